//! Fusion of depth images into a truncated signed distance field, with the same results on every device.
//!
//! The field is that of Curless and Levoy, "A volumetric method for building complex models from range images"
//! (1996). It is kept in blocks, as by Nießner et al., "Real-time 3D reconstruction at scale using voxel hashing"
//! (2013).
//!
//! ```
//! use any3d_cloud::Transform;
//! use any3d_fusion::{Integration, RayCast, Settings, TsdfVolume};
//! use any3d_image::{Image, Intrinsics, Rgbd};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let camera = Intrinsics { width: 64, height: 48, fx: 60.0, fy: 60.0, cx: 31.5, cy: 23.5 };
//! let wall = Rgbd::new(Image::upload(&device, &[1.5_f32; 64 * 48], 64, 48, 1)?, None)?;
//!
//! let mut volume = TsdfVolume::scalable(&device, Settings::new(0.02, 0.08))?;
//! let outcome = volume.integrate(&wall, &camera, &Transform::IDENTITY)?;
//! assert!(matches!(outcome, Integration::Fused { .. }));
//! assert!(!volume.extract_mesh()?.faces().is_empty());
//!
//! let maps = volume.ray_cast(&camera, &Transform::shift([0.0, 0.0, 0.5]), RayCast::default())?;
//! assert!((maps.depth.buffer().download()?[24 * 64 + 32] - 1.0).abs() < 1e-3);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod camera;
mod extract;
mod integrate;
mod ray_cast;
mod settings;
mod store;
mod volume;

pub use camera::Pose;
pub use integrate::Integration;
pub use ray_cast::{RayCast, SurfaceMaps};
pub use settings::{ColorMode, MAX_BLOCKS, MAX_RESOLUTION, MAX_TRUNCATION, Settings};
pub use volume::{TsdfVolume, Voxels};

/// The GPU images of fusion.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
