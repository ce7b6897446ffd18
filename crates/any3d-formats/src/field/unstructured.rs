//! VTK's unstructured grids, in its legacy and its XML format.

use super::cells::{CellMesh, VtkCells};
use crate::error::{bail, error};
use crate::io::Input;
use crate::vtk::legacy::Dataset;
use crate::vtk::xml::{self, array};
use crate::vtk::{Site, Wanted};
use crate::{Result, Values};

pub(super) fn read_legacy(mut dataset: Dataset, wanted: Wanted) -> Result<CellMesh> {
    let coordinates =
        dataset.part::<Values>("POINTS")?.ok_or_else(|| error!(Invalid, "there is no POINTS"))?;
    let types: Vec<u32> = dataset.part("CELL_TYPES")?.unwrap_or_default();
    let (connectivity, ends) = if dataset.has_offsets {
        let mut offsets: Vec<u32> = dataset.part("OFFSETS")?.unwrap_or_default();
        if !offsets.is_empty() && offsets.remove(0) != 0 {
            bail!(Invalid, "OFFSETS does not start with 0");
        }
        (dataset.part("CONNECTIVITY")?.unwrap_or_default(), offsets)
    } else {
        split_counted(&dataset.part::<Vec<u32>>("CELLS")?.unwrap_or_default())?
    };
    if coordinates.is_empty() && ends.is_empty() {
        return Ok(CellMesh::empty());
    }
    let (site, values) = dataset.scalars(wanted)?;
    let (coordinates, values) = (coordinates.into_f32(), values.into_f32());
    CellMesh::from_vtk(VtkCells { coordinates, connectivity, ends, types, site, values })
}

/// Takes apart a list in which each cell starts with its number of points.
fn split_counted(mut list: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    if list.len() >= u32::MAX as usize {
        bail!(Limit, "CELLS has {} entries, and the limit is {}", list.len(), u32::MAX - 1);
    }
    let (mut connectivity, mut ends) = (Vec::new(), Vec::new());
    while let Some((&count, rest)) = list.split_first() {
        let Some((cell, rest)) = rest.split_at_checked(count as usize) else {
            bail!(
                Invalid,
                "cell {} has {count} points, but CELLS has {} entries left",
                ends.len(),
                rest.len()
            );
        };
        connectivity.extend_from_slice(cell);
        ends.push(connectivity.len() as u32);
        list = rest;
    }
    Ok((connectivity, ends))
}

pub(super) fn read_xml(mut input: Input, wanted: Wanted) -> Result<CellMesh> {
    let input = &mut input;
    let document = xml::open(input, "UnstructuredGrid")?;
    let piece = xml::only_piece(&document, document.child(document.root(), "UnstructuredGrid")?)?;
    let count = |key| piece.numbers(key, None).map(|[count]: [u32; 1]| count as usize);
    let (points, cells) = (count("NumberOfPoints")?, count("NumberOfCells")?);
    if cells == 0 {
        return Ok(CellMesh::empty());
    }
    let scalars = xml::scalars(&document, piece, wanted)?;
    let section = document.child(piece, "Cells")?;
    let mut indices = |name: &str, count: usize| -> Result<Vec<u32>> {
        let element = document.children(section, "DataArray").find(|array| array.get("Name") == Some(name));
        let element = element.ok_or_else(|| error!(Invalid, "{} has no array `{name}`", section.place()))?;
        array::read(input, &document, element, count)
    };
    let (types, ends) = (indices("types", cells)?, indices("offsets", cells)?);
    let connectivity = indices("connectivity", ends[cells - 1] as usize)?;
    let mut floats = |element, count| array::read(input, &document, element, count).map(Values::into_f32);
    let coordinates = floats(document.child(document.child(piece, "Points")?, "DataArray")?, 3 * points)?;
    let values = floats(scalars.source, if scalars.site == Site::Points { points } else { cells })?;
    CellMesh::from_vtk(VtkCells { coordinates, connectivity, ends, types, site: scalars.site, values })
}
