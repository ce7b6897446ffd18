//! Pictures of host data: a scene that is uploaded once, and cameras that frame it.
//!
//! ```no_run
//! use any3d::Device;
//! use any3d::formats::{read_splats, write_png};
//! use any3d::view::{Framing, SplatScene};
//!
//! let cloud = read_splats("scene.spz")?;
//! let scene = SplatScene::upload(&Device::open_default()?, &cloud)?;
//! let camera = Framing::new([1280, 720]).splats(&cloud).camera()?;
//! write_png("view.png", &scene.render(&camera)?.over([1.0; 3]))?;
//! # Ok::<(), any3d::Error>(())
//! ```

mod discs;
mod framing;
mod picture;
mod splat_scene;
pub(crate) mod vector;
mod viewpoint;

pub use framing::Framing;
pub(crate) use framing::direction;
pub use picture::Picture;
pub use splat_scene::SplatScene;
pub use viewpoint::Viewpoint;
