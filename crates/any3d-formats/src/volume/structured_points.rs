//! The images of legacy VTK files.

use super::Volume;
use super::image_grid::{ImageGrid, NO_DIRECTION};
use crate::error::{bail, quoted};
use crate::vtk::legacy::Dataset;
use crate::vtk::{Site, Wanted};
use crate::{Result, Values};

pub(crate) const KIND: &str = "STRUCTURED_POINTS";

pub(crate) fn read(mut dataset: Dataset, wanted: Wanted) -> Result<Volume> {
    if dataset.kind != KIND {
        bail!(Unsupported, "the dataset is {}, but a volume is {KIND}", quoted(&dataset.kind));
    }
    let Some(extent) = dataset.extent else { bail!(Invalid, "there is no DIMENSIONS") };
    let grid = ImageGrid {
        extent,
        origin: dataset.origin.unwrap_or([0.0; 3]),
        spacing: dataset.spacing.unwrap_or([1.0; 3]),
        direction: dataset.direction.unwrap_or(NO_DIRECTION),
    };
    if grid.size(Site::Points).contains(&0) {
        return Volume::new(grid.size(Site::Points), Values::U8(Vec::new()));
    }
    let (site, values) = dataset.scalars(wanted)?;
    let index_to_world = grid.index_to_world(site, "ORIGIN, SPACING and DIRECTION")?;
    Ok(Volume { index_to_world, ..Volume::new(grid.size(site), values)? })
}
