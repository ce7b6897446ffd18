//! Wavefront OBJ.

mod details;
mod read;
mod write;

pub(crate) use details::Details;
pub(super) use read::read;
pub(crate) use read::read_with_details;
pub(crate) use write::Obj;
pub(super) use write::uv_of;
