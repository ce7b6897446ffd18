//! Path-traced pictures of files, with a camera and lights that suit them.
//!
//! ```
//! use any3d::Device;
//! use any3d::render::{Frame, Settings};
//! use any3d::rendering::{Finish, Lighting, Model, Style};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let (path, picture) = (folder.path().join("sail.obj"), folder.path().join("sail.png"));
//! # std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
//! let device = Device::open_default()?;
//! let model = Model::read(&device, &[path], &Style::default())?;
//! let camera = model.camera(&model.view([64, 48])?)?;
//! let scene = model.scene(&camera, &Lighting::Automatic)?;
//!
//! let mut frame = Frame::new(&device, [64, 48], &[])?;
//! frame.render(&scene, &camera, Settings::default(), 16)?;
//! Finish::default().write(&picture, &frame)?;
//! # Ok::<(), any3d::Error>(())
//! ```
//!
//! A [`Model`]'s instances and lights are those of [`render`](crate::render), and mix with others.

mod fields;
mod finish;
mod framing;
mod lighting;
mod materials;
mod model;
mod normals;
mod outline;
mod probes;
mod room;
mod share;
mod subject;
mod surfaces;
mod view;

pub use finish::{Finish, metered_exposure};
pub use lighting::{Lighting, read_sky, studio_lights};
pub use model::{Model, Source, Style};
pub(crate) use model::{PALETTE, is_turned};
pub(crate) use normals::smooth_normals;
pub(crate) use outline::{of_cloud as cloud_outline, of_vertices as mesh_outline};
pub(crate) use subject::{field_outline, resampled};
pub(crate) use surfaces::likely_up;
pub use view::{Lens, View};
