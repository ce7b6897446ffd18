//! Bilateral grids of colour transforms (Wang et al., "Bilateral Guided Radiance Field Processing", 2024).
//!
//! A grid holds a 3 x 4 affine matrix at each of its points, as twelve planes. A pixel interpolates them at its
//! position in the image and at the level of its grey value.

mod cell;
mod centre;
mod grid_gradients;
mod slice;
mod variation;

pub use cell::{COEFFICIENTS, Cell, GREY, Grids, Slicing};
pub use centre::{CentreGrids, identity};
pub use grid_gradients::{GridGradients, PIXELS_PER_GROUP};
pub use slice::{PixelGradients, Slice};
pub use variation::{Differences, VALUES_PER_GROUP, VariationGradients, VariationSums};
