//! ASPRS LAS 1.0 to 1.4, and its compressed form LAZ.

mod extra_bytes;
mod header;
mod lattice;
mod layout;
mod laz;
mod read;
mod write;

use header::Record;
use lattice::Lattice;
pub(super) use read::read;
pub(super) use write::{losses, write};

/// What a LAS file says beside its points, kept so that writing LAS or LAZ again loses none of it: the
/// coordinate system, the kind of GPS time, and the steps of the coordinates while the points still lie on them.
#[derive(Clone, Debug, PartialEq)]
pub struct LasMetadata {
    is_legacy: bool,
    global_encoding: u16,
    lattice: Lattice,
    projection: Vec<Record>,
}

impl LasMetadata {
    /// Whether the file named a coordinate system, as WKT or as GeoTIFF keys.
    pub fn has_coordinate_system(&self) -> bool {
        !self.projection.is_empty()
    }
}
