//! VTK's XML image data.

use super::image_grid::{ImageGrid, NO_DIRECTION};
use super::{Volume, shape};
use crate::io::Input;
use crate::vtk::{Site, Wanted, xml};
use crate::{Result, Values};

/// Also gives the name of the array, unless the image is empty.
pub(crate) fn read(mut input: Input, wanted: Wanted) -> Result<(Volume, Option<String>)> {
    let document = xml::open(&mut input, "ImageData")?;
    let image = document.child(document.root(), "ImageData")?;
    let piece = xml::only_piece(&document, image)?;
    let grid = ImageGrid {
        extent: piece.numbers("Extent", None)?,
        origin: image.numbers("Origin", Some([0.0; 3]))?,
        spacing: image.numbers("Spacing", Some([1.0; 3]))?,
        direction: image.numbers("Direction", Some(NO_DIRECTION))?,
    };
    if grid.size(Site::Points).contains(&0) {
        return Ok((Volume::new(grid.size(Site::Points), Values::U8(Vec::new()))?, None));
    }
    let scalars = xml::scalars(&document, piece, wanted)?;
    let (size, source) =
        (grid.size(scalars.site), format!("{} `Origin`, `Spacing` and `Direction`", image.place()));
    let index_to_world = grid.index_to_world(scalars.site, &source)?;
    let values = xml::array::read(&mut input, &document, scalars.source, shape::sample_count(size)?)?;
    Ok((Volume { index_to_world, ..Volume::new(size, values)? }, Some(scalars.name.to_owned())))
}
