//! Scalar volumes, as media or as surfaces.
//!
//! A sample fills the cell around it, so a grid reaches half a step past its outer samples. Rays leap over the
//! bricks whose range of values has nothing to show, as far as the nearest that has.

mod bricks;
mod grid;
mod isosurface;
mod media;

pub use bricks::{MarkBricks, SpreadClearances};
pub use grid::{ALIGNMENT, FindRanges, Grid, Placed, stored};
pub use isosurface::DrawIsosurface;
pub use media::{MAX_MEDIA, Media, Medium, Scale, TABLE};
