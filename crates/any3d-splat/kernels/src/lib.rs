//! The kernels of Gaussian splatting.
//!
//! [`project`] gives each splat a row for each image that sees it, and [`color`] gives the row its colour. [`binning`]
//! lists the rows that may reach each cell of an image, nearest first. [`blend`] composites them as a [`shape`].
//!
//! A name that starts with `by_` holds the gradient of the loss with respect to that thing.
#![no_std]

mod accumulate;
pub mod binning;
pub mod blend;
pub mod color;
mod columns;
pub mod lens;
mod pose;
pub mod project;
mod rows;
pub mod shape;

pub use accumulate::Accumulate;
pub use columns::Columns;
pub use rows::{ROW_LANES, Rows};

/// A splat leaves a pixel alone where its alpha is less.
const MIN_ALPHA: f32 = 1.0 / 255.0;
