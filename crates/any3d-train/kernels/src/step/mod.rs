//! The kernels of one training step that rendering and SSIM do not have.
//!
//! [`Expose`] takes splats from their table to rows for blending. After blending's backward pass, [`Update`] takes the
//! rows' gradients back through colour, projection and activation and into Adam, so no gradient of a parameter is stored.

mod expose;
mod pixels;
mod pull;
mod report;
mod sight;
mod surface;
mod update;

pub use expose::Expose;
pub use pixels::{ClearMasked, ComposeTargets, DropDepths, MASKED};
pub use pull::{AlongRays, Pulling};
pub use report::{FileReport, Report};
pub use sight::Sight;
pub use surface::SurfaceGradients;
pub use update::{Noise, Rates, Update};
