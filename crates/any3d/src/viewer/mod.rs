//! A viewer in the browser. The device renders, and a page shows the frames.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use any3d::Device;
//! use any3d::viewer::{Item, Listen, Viewer};
//!
//! let viewer = Viewer::new(&Device::open_default()?);
//! viewer.add(Item::read(viewer.device(), "scan.nii.gz")?);
//! println!("open {}", viewer.serve(&Listen::default())?);
//! viewer.wait(Duration::MAX);
//! # Ok::<(), any3d::Error>(())
//! ```
//!
//! Objects, styles and frames are those of [`view`](crate::view).

mod calls;
mod cameras;
mod fields;
pub(crate) mod frames;
mod handle;
mod item;
#[cfg(test)]
mod odd_calls;
mod pace;
mod scene;
mod shapes;
mod stage;
#[cfg(test)]
mod tests;
mod wire;

pub use any3d_web::Listen;
#[cfg(feature = "cli")]
pub(crate) use cameras::camera_lines;
pub use handle::{ItemId, Viewer};
pub use item::{Item, tell_apart};
pub(crate) use pace::Pace;
pub(crate) use wire::grouped;
