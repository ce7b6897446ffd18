//! Depth from a rectified stereo pair, with the same results on every device.
//!
//! The method is that of Hirschmüller, "Stereo Processing by Semiglobal Matching and Mutual Information" (2008), with
//! the census cost of Zabih and Woodfill (1994).
//!
//! ```
//! use any3d_image::Image;
//! use any3d_runtime::Device;
//! use any3d_stereo::SemiGlobalMatching;
//!
//! let device = Device::open("cpu")?;
//! let wall: Vec<u8> = (0..64 * 32 + 5_u32).map(|at| (at.pow(2).wrapping_mul(2_654_435_761) >> 24) as u8).collect();
//! let left = Image::upload(&device, &wall[..64 * 32], 64, 32, 1)?;
//! let right = Image::upload(&device, &wall[5..], 64, 32, 1)?;
//! let disparity = SemiGlobalMatching::new().disparities(64).compute(&left, &right)?;
//! assert_eq!(disparity.download()?[16 * 64 + 32].round(), 5.0);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod matching;
mod volumes;

pub use matching::SemiGlobalMatching;
pub use volumes::Sample;

/// The GPU images of stereo matching.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
