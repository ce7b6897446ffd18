//! Quick pictures of things that are uploaded once, and cameras that frame them.
//!
//! A [`Frame`] shows any [`Object`]s together, as the viewer does. A [`SplatScene`] gives splats alone, in floats.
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
mod viewpoint;

pub(crate) use any3d_view::vector;
pub use any3d_view::{
    ColorMap, Coloring, Field, FieldValue, Frame, Histogram, KERNELS, Kind, Knot, Look, Object, Pinhole,
    SplatMethod, Splats, Style, Texture, Vertices, VolumeMode,
};
pub use framing::Framing;
pub(crate) use framing::direction;
pub use picture::Picture;
pub use splat_scene::{SplatScene, upload_splats};
pub use viewpoint::Viewpoint;
