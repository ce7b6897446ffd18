//! The colour of each row: a copy of the splat's, or its spherical harmonics toward the camera.

mod basis;
mod harmonics;
mod harmonics_backward;
mod plain;

pub use basis::{Basis, MAX_DEGREE};
pub use harmonics::{EvaluateHarmonics, Harmonics};
pub use harmonics_backward::HarmonicsBackward;
pub use plain::{CopyColors, CopyColorsBackward, PlainLayout};
