//! Gaussian splat training: a whole [`Trainer`], and its parts for other loops.
//!
//! ```
//! use any3d_runtime::Device;
//! use any3d_train::{Adam, adam_step};
//!
//! let device = Device::open("cpu")?;
//! let (mut values, gradients) = (device.upload(&[1.0, 1.0])?, device.upload(&[2.0, 2.0])?);
//! let (mut first, mut second) = (device.zeros(2)?, device.zeros(2)?);
//! let adam = Adam { learning_rate: 0.25, betas: [0.0, 0.0], epsilon: 0.0 };
//! let (moments, selected) = ([first.out(), second.out()], device.upload(&[0, 1])?);
//! adam_step(&device, adam, values.out(), gradients.view(), moments, Some(selected.view()))?;
//! assert_eq!(values.download()?, [1.0, 0.75]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod adam;
mod bilateral;
mod check;
mod images;
mod mcmc;
mod ssim;
mod total;
mod trainer;
mod variation;

pub use adam::adam_step;
pub use any3d_train_kernels::adam::Adam;
pub use bilateral::{BilateralSlice, PixelGradient, Positions};
pub use images::{Images, Layout};
pub use mcmc::{Relocated, StoredShapes, add_position_noise, relocate};
pub use ssim::{Padding, Similarity, Ssim};
pub use trainer::{Lens, Method, Parameters, Photo, Score, Settings, Snapshot, Strategy, Trainer, View};
pub use variation::{total_variation, total_variation_gradients};

/// The GPU images of this crate.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
