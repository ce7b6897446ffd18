//! Quick pictures of point clouds, meshes, line sets, voxel grids, volumes and splats, with true depth between them.
//!
//! ```
//! use any3d_runtime::Device;
//! use any3d_view::{Frame, Look, Object, Pinhole, Vertices};
//!
//! let device = Device::open("cpu")?;
//! let corners = device.upload(&[[-1.0, -1.0, 2.0], [1.0, -1.0, 2.0], [0.0, 1.0, 2.0]])?;
//! let mesh = Object::mesh(Vertices::new(corners), device.upload(&[[0, 1, 2]])?, None)?;
//! let pose = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
//! let camera = Pinhole::new(pose, [64, 48], [50.0; 2], [32.0, 24.0]);
//!
//! let mut frame = Frame::draw(&device, &[(mesh.clone(), mesh.style())], &camera, &Look::default())?;
//! frame.finish()?;
//! assert_eq!(frame.pixels().len(), 64 * 48);
//! assert!((frame.depths().download()?[24 * 64 + 32] - 2.0).abs() < 1e-6);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```
//!
//! An [`Object`] stays on its device and never changes. A [`Frame`] is a whole picture after one sample, and more
//! samples smooth its edges and add ambient occlusion. Colours run from 0 to 1, and are encoded as files have them.

mod check;
mod field;
mod frame;
mod marks;
mod media;
mod mesh;
mod object;
mod pinhole;
mod splats;
mod style;
mod survey;
#[doc(hidden)]
pub mod transfer;
#[doc(hidden)]
pub mod vector;
mod veil;
mod vertices;
mod volume;
mod voxels;

pub use field::{Field, FieldValue};
pub use frame::{Frame, Look};
pub use mesh::Texture;
pub use object::{Kind, Object};
pub use pinhole::Pinhole;
pub use splats::{SplatMethod, Splats};
pub use style::{ColorMap, Coloring, Knot, Style, VolumeMode};
pub use vertices::Vertices;
pub use volume::Histogram;

/// The GPU images of the viewer's renderer.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
