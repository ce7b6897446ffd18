//! Scalar volumes, as media or as surfaces.
//!
//! A sample fills the cell around it, so a grid reaches half a step past its outer samples. Rays pass over the
//! bricks whose range of values has nothing to show.

mod grid;
mod isosurface;
mod media;

pub use grid::{ALIGNMENT, BRICK, FindRanges, Grid, Placed, stored};
pub use isosurface::DrawIsosurface;
pub use media::{MAX_MEDIA, Media, Medium, TABLE};
