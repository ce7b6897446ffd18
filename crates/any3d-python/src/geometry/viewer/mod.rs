//! The viewer, which draws on any3d's own queue of its device.

mod handle;
mod item;
mod style;

pub use handle::Viewer;
pub use item::Item;
