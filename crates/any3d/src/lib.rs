//! 3D computing on any GPU. One build runs on NVIDIA, AMD and the CPU, with the same results.
//!
//! ```
//! use any3d::formats::{Values, Volume};
//! use any3d::surface::MarchingCubes;
//! use any3d::{Device, mesh_volume};
//!
//! let device = Device::open_default()?;
//! let cube = Volume::new([2, 2, 2], Values::U8(vec![255; 8]))?;
//! let mesh = mesh_volume(&device, &cube, MarchingCubes::at(127.5).closed(true))?;
//! assert_eq!(mesh.vertices.len(), 24);
//! # Ok::<(), any3d::Error>(())
//! ```
//!
//! The functions at this level take and give host data. Those in [`surface`] and [`primitives`] work on
//! [`Buffer`]s, which stay on their device.

#[cfg(feature = "cli")]
pub mod cli;
mod color;
pub mod geometry;
pub mod image_files;
mod mesh_volume;
mod recording;
pub mod rendering;
pub mod selftest;
pub mod training;
pub mod view;
pub mod viewer;
pub mod voxel_files;

pub use any3d_cloud as cloud;
pub use any3d_formats as formats;
pub use any3d_fusion as fusion;
pub use any3d_image as image;
pub use any3d_mesh as mesh;
pub use any3d_primitives as primitives;
pub use any3d_ray as ray;
pub use any3d_register as register;
pub use any3d_render as render;
pub use any3d_robot as robot;
pub use any3d_runtime as runtime;
pub use any3d_runtime::{Buffer, Device};
pub use any3d_splat as splat;
pub use any3d_stereo as stereo;
pub use any3d_surface as surface;
pub use any3d_tracking as tracking;
pub use any3d_train as train;
pub use any3d_voxel as voxel;
pub use half::f16;
pub use mesh_volume::mesh_volume;
pub use recording::Recording;

/// Any failure of any3d.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Work on a device failed.
    #[error(transparent)]
    Runtime(#[from] runtime::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    Format(#[from] formats::Error),
}

impl From<robot::LoadError> for Error {
    fn from(error: robot::LoadError) -> Self {
        match error {
            robot::LoadError::Runtime(error) => error.into(),
            robot::LoadError::Format(error) => error.into(),
        }
    }
}

/// The result of a call that may touch both files and a device.
pub type Result<T> = std::result::Result<T, Error>;
