//! Structural similarity (Wang et al., 2004), with an 11 x 11 Gaussian window and zeros beyond the border.
//!
//! The forward pass blurs four moments of the two images. The backward pass blurs three derivatives with the same
//! window, which is its own transpose.

mod backward;
mod forward;
mod index;
mod tile;
mod window;

pub use backward::SsimBackward;
pub use forward::SsimForward;
pub use index::{moments, pixel_gradient, similarity};
pub use tile::{Pixels, Strides, Tiling};
pub use window::{RADIUS, blur};
