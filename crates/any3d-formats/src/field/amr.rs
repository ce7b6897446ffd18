//! VTK's adaptive mesh refinement: an XML list of image files, each of which says where it lies.

use std::array::from_fn;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{bail, quoted};
use crate::io::xml::Document;
use crate::io::{Input, has_suffix};
use crate::volume::affine::{self, Affine};
use crate::volume::vti;
use crate::vtk::Wanted;
use crate::{Result, Volume};

const KINDS: [&str; 3] = ["vtkOverlappingAMR", "vtkNonOverlappingAMR", "vtkHierarchicalBoxDataSet"];
const MAX_CELLS: usize = u32::MAX as usize;
const MAX_REFINEMENT: f64 = (1 << 30) as f64;
/// How far a block may lie off its level's grid, in its cells. Files round positions to as few as six digits.
const TOLERANCE: f64 = 0.1;

/// Blocks of cells at several levels of refinement. Finer blocks hide coarser ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmrGrid {
    /// In the order of the file.
    pub blocks: Vec<AmrGridBlock>,
    /// The rows of the affine map to the world from the grid, in which the coarsest cells are unit cubes.
    pub grid_to_world: [[f64; 4]; 3],
}

/// A box of cubic cells, with a value in the middle of each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmrGridBlock {
    /// Its lowest corner, in its own cells.
    pub origin: [i32; 3],
    /// The side of a cell, which is 1 on the coarsest level.
    pub cell_width: f32,
    /// The number of cells along each axis.
    pub size: [usize; 3],
    /// For each cell, with x running fastest.
    pub values: Vec<f32>,
}

pub(super) fn read(mut input: Input, path: &Path, name: Option<&str>) -> Result<AmrGrid> {
    let document = Document::read(&mut input)?;
    let content = document.root().get("type").unwrap_or(&document.root().name);
    if !KINDS.contains(&content) {
        bail!(Unsupported, "the content is {} in XML, not one of {}", quoted(content), KINDS.join(", "));
    }
    let (mut name, mut seen) = (name.map(str::to_owned), HashSet::new());
    let (mut images, mut cells) = (Vec::new(), 0);
    for element in document.elements().filter(|element| element.name == "DataSet") {
        let Some(file) = element.get("file").filter(|file| !file.is_empty()) else { continue };
        let place = format!("{}: {}", element.place(), quoted(file));
        let file = path.with_file_name(file.replace('\\', "/"));
        let (image, found) =
            read_block(&file, name.as_deref(), &mut seen).map_err(|error| error.at(&place))?;
        name = name.or(found);
        cells += image.values.len();
        if cells > MAX_CELLS {
            bail!(Limit, "{place}: there are more cells than the limit of {MAX_CELLS}");
        }
        if !image.values.is_empty() {
            images.push((image, place));
        }
    }

    let maps = images.iter().map(|(image, _)| corner_map(image));
    let coarsest = maps.reduce(|best, map| if step(&map) > step(&best) { map } else { best });
    let grid_to_world = coarsest.unwrap_or(affine::IDENTITY);
    let blocks =
        images.into_iter().map(|(image, at)| place(image, &grid_to_world).map_err(|error| error.at(at)));
    Ok(AmrGrid { blocks: blocks.collect::<Result<_>>()?, grid_to_world })
}

fn read_block(
    file: &Path,
    name: Option<&str>,
    seen: &mut HashSet<PathBuf>,
) -> Result<(Volume, Option<String>)> {
    if !has_suffix(file, ".vti") {
        bail!(Unsupported, "a block must be a .vti file");
    }
    let input = Input::open(file)?;
    if !seen.insert(file.canonicalize()?) {
        bail!(Invalid, "this block is listed twice");
    }
    vti::read(input, Wanted { name, cells_only: true })
}

/// The map from the corners of an image's cells to the world.
fn corner_map(image: &Volume) -> Affine {
    image.index_to_world.map(|[x, y, z, middle]| [x, y, z, middle - (x + y + z) / 2.0])
}

fn step(map: &Affine) -> f64 {
    map[0][0].hypot(map[1][0]).hypot(map[2][0])
}

fn place(image: Volume, grid: &Affine) -> Result<AmrGridBlock> {
    let own = corner_map(&image);
    let refinement = (step(grid) / step(&own)).round();
    // A vector of the world in this level's cells. The axes of an image are at right angles.
    let in_cells = |vector: [f64; 3]| -> [f64; 3] {
        from_fn(|axis| {
            let dot = |other: [f64; 3]| (0..3).map(|row| grid[row][axis] * other[row]).sum::<f64>();
            refinement * dot(vector) / dot(grid.map(|row| row[axis]))
        })
    };
    let origin = in_cells(from_fn(|row| own[row][3] - grid[row][3]));
    if refinement > MAX_REFINEMENT || origin.iter().any(|index| index.abs() > MAX_REFINEMENT) {
        bail!(Limit, "its refinement or its position in cells is past the limit of {MAX_REFINEMENT}");
    }
    let is_near = |a: [f64; 3], b: [f64; 3]| (0..3).all(|axis| (a[axis] - b[axis]).abs() <= TOLERANCE);
    let fits = |axis: usize| {
        let len = image.size[axis] as f64;
        is_near(
            in_cells(own.map(|row| row[axis] * len)),
            from_fn(|other| if other == axis { len } else { 0.0 }),
        )
    };
    if !is_near(origin, origin.map(f64::round)) || !(0..3).all(fits) {
        bail!(
            Unsupported,
            "its cells do not divide those of the coarsest block evenly, and alike on all three axes"
        );
    }
    Ok(AmrGridBlock {
        origin: origin.map(|index| index.round() as i32),
        cell_width: refinement.recip() as f32,
        size: image.size,
        values: image.values.into_f32(),
    })
}
