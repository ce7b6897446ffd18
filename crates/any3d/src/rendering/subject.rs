//! What the viewer shares with the path tracer: where a subject lies, and from where to see it.

use super::Model;
use super::fields::{VISIBLE_SHARE, outline_of, upload};
use super::probes::probes;
use super::share::Share;
use super::surfaces::transform;
use crate::formats::{FieldFile, Values, Volume};
use crate::view::vector::Vector;
use crate::{Device, Result};
use any3d_view::transfer::Transfer;

impl Model {
    /// A model with nothing to draw, which can only be framed.
    pub(crate) fn of_outline(
        device: &Device,
        outline: Vec<Vector>,
        up: Vector,
        is_turned: Option<bool>,
    ) -> Self {
        Self {
            instances: Vec::new(),
            lights: Vec::new(),
            origin: [0.0; 3],
            up,
            warnings: Vec::new(),
            device: device.clone(),
            share: Share::default(),
            outline,
            cameras: Vec::new(),
            has_lamps: false,
            is_turned,
        }
    }

    /// If it is a room with an open side, the azimuth of that.
    pub(crate) fn open_side(&self) -> Option<f64> {
        Some(self.room().ok()??.azimuth)
    }
}

/// Any field on a regular grid.
pub(crate) fn resampled(file: &FieldFile) -> Result<Volume> {
    // A value among cells or blocks takes a search through a tree.
    let most = if matches!(file, FieldFile::Sparse(_)) { 1 << 27 } else { 1 << 22 };
    let uploaded = upload(&Device::open("cpu")?, file, &Share::default(), 0)?;
    let field = uploaded.field.expect("with no ranks, it is held whole");
    let grid = field.transformed(&uploaded.to_world).resampled(most)?;
    let (mut volume, [x, y, z, _]) =
        (Volume::new(grid.size, Values::F32(grid.values))?, grid.transform.matrix());
    (volume.index_to_world, volume.slope, volume.intercept) = ([x, y, z], uploaded.slope, uploaded.intercept);
    Ok(volume)
}

/// The outline of a valid field without its empty space. `to_world` is the field's own.
pub(crate) fn field_outline(file: &FieldFile, to_world: [[f64; 4]; 3]) -> Result<Vec<Vector>> {
    let probes = probes(file);
    let mut values = Vec::from_iter(probes.iter().map(|probe| probe.value));
    values.sort_unstable_by(f64::total_cmp);
    let transfer = Transfer::fit(&values, None);
    Ok(outline_of(&probes, &transform(to_world)?, |value| transfer.share(value) > VISIBLE_SHARE))
}
