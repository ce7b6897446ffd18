//! Trilinear sampling of a grid with any number of channels. A lane takes one point, with all its channels.

mod backward;
mod cell;
mod forward;

pub use backward::{PointGradients, Sampled, ValueGradients};
pub use cell::Channels;
pub use forward::Sample;
