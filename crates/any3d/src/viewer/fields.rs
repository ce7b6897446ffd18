//! Fields as items.

use super::Item;
use crate::formats::{FieldFile, SparseClass, Values};
use crate::rendering::{field_outline, resampled};
use crate::view::{Field, Object, VolumeMode};
use crate::{Device, Result};

impl Item {
    /// A volume. Sparse grids, cells and blocks are resampled to one, and a level set starts as its surface at zero.
    pub fn of_field(device: &Device, name: impl Into<String>, file: &FieldFile) -> Result<Self> {
        let FieldFile::Regular(volume) = file else {
            let mut item = Self::of_field(device, name, &FieldFile::Regular(resampled(file)?))?;
            if matches!(file, FieldFile::Sparse(grid) if grid.class == SparseClass::LevelSet) {
                (item.style.volume_mode, item.style.level) = (VolumeMode::Surface, 0.0);
            }
            return Ok(item);
        };
        let mut field = match &volume.values {
            Values::U8(values) => Field::new(device.upload(values)?, volume.size),
            Values::I16(values) => Field::new(device.upload(values)?, volume.size),
            Values::U16(values) => Field::new(device.upload(values)?, volume.size),
            Values::F16(values) => Field::new(device.upload(values)?, volume.size),
            Values::F32(values) => Field::new(device.upload(values)?, volume.size),
        };
        (field.index_to_world, field.slope, field.intercept) =
            (volume.index_to_world, volume.slope, volume.intercept);
        let item = Self::new(name, Object::volume(field)?);
        Ok(item.outlined(field_outline(file, volume.index_to_world)?, Some([0.0, 0.0, 1.0]), false))
    }
}
