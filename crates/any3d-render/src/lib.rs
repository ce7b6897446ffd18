//! A path tracer for surfaces and volumes, with light sampling and multiple importance sampling (Veach, 1997).
//!
//! [`Surface`]s, [`Volume`]s and [`Isosurface`]s make a [`Group`]. [`Instance`]s of groups and [`Light`]s make a
//! [`Scene`]. A [`Frame`] gathers samples of it through a [`Camera`]. Several devices can share the work in a
//! [`SharedFrame`], and [`Ranks`] can each hold a [part](Scene::part) of the scene.
//!
//! ```
//! use any3d_render::{Background, Camera, Frame, Geometry, Group, Light, Material, Scene, Settings, Shape, Surface};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let ball = Geometry::new(Shape::Sphere, device.upload(&[[0.0_f32; 3]])?);
//! let group = Group::new(&device, vec![Surface::new(ball, Material::matte([0.5; 3]))])?;
//! let scene = Scene::new(&device, &[group.into()], &[Light::Ambient { radiance: [1.0; 3] }])?;
//!
//! let mut frame = Frame::new(&device, [32, 32], &[])?;
//! let camera = Camera::perspective([0.0, 0.0, 4.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 0.7);
//! frame.render(&scene, &camera, Settings::default(), 16)?;
//! let middle = frame.color(&Background::TRANSPARENT)?.download()?[16 * 32 + 16];
//! assert!((middle[0] - 0.5).abs() < 1e-4);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod array;
mod balance;
mod camera;
mod check;
mod denoise;
mod field;
mod finds;
mod frame;
mod geometry;
mod group;
mod light;
mod material;
mod ranks;
mod relay;
mod scene;
mod shared_frame;
mod sky;
mod texture;
mod tracer;
mod volume;

pub use any3d_ray::Shape;
pub use any3d_render_kernels::film::NO_ID;
pub use any3d_render_kernels::surface::texture::Wrap;
pub use array::Array;
pub use camera::{Camera, Projection};
pub use denoise::Denoiser;
pub use field::{AmrBlock, Brick, CellValues, Field, Resampled, Samples, Tile};
pub use frame::{Background, Channel, Frame, MAX_PIXELS};
pub use geometry::{Attribute, Geometry, Rate};
pub use group::{Group, Instance, Surface};
pub use light::Light;
pub use material::{Input, Material};
#[cfg(feature = "mpi")]
pub use ranks::Mpi;
pub use ranks::{Ranks, ThreadRank};
pub use scene::Scene;
pub use shared_frame::SharedFrame;
pub use sky::Sky;
pub use texture::{Affine, Image, Texture};
pub use tracer::Settings;
pub use volume::{Isosurface, Volume};

/// The GPU images of the path tracer.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
