//! Wavefront OBJ.

mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::Obj;
pub(super) use write::uv_of;
