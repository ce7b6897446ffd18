//! A sample of a field's values, with their places.

use std::array::from_fn;

use crate::formats::{AmrGridBlock, CellMeshValues, FieldFile, Values};

const PROBES: usize = 1 << 17;

/// A finite value, at a place in the field's own coordinates.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub place: [f32; 3],
    pub value: f64,
}

/// Indices below `len` that keep to no row or plane of a grid. They repeat if there are more than that.
fn scattered(len: usize, count: usize) -> impl Iterator<Item = usize> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    (0..if len > 0 { count } else { 0 }).map(move |at| ((at as f64 * GOLDEN).fract() * len as f64) as usize)
}

/// All indices, or a share of many.
fn spread(len: usize) -> Vec<usize> {
    if len <= PROBES { (0..len).collect() } else { scattered(len, PROBES).collect() }
}

fn place_in([width, height, _]: [usize; 3], index: usize) -> [f32; 3] {
    [index % width, index / width % height, index / width / height].map(|part| part as f32)
}

fn value_at(values: &Values, index: usize) -> f64 {
    match values {
        Values::U8(values) => values[index].into(),
        Values::I16(values) => values[index].into(),
        Values::U16(values) => values[index].into(),
        Values::F16(values) => values[index].into(),
        Values::F32(values) => values[index].into(),
    }
}

/// Of a field that is known to be valid.
pub(super) fn probes(file: &FieldFile) -> Vec<Probe> {
    let mut probes = Vec::new();
    let mut add = |place, value: f64| probes.extend(value.is_finite().then_some(Probe { place, value }));
    match file {
        FieldFile::Regular(volume) => spread(volume.values.len()).into_iter().for_each(|index| {
            add(
                place_in(volume.size, index),
                volume.slope * value_at(&volume.values, index) + volume.intercept,
            )
        }),
        FieldFile::Sparse(grid) => {
            let tiles = grid.tiles.len();
            for index in spread(512 * (tiles + grid.bricks.len())) {
                let (origin, step, value) = match grid.tiles.get(index / 512) {
                    Some(tile) => (tile.origin, tile.side / 8, tile.value),
                    None => (
                        grid.bricks[index / 512 - tiles].origin,
                        1,
                        grid.bricks[index / 512 - tiles].values[index % 512],
                    ),
                };
                let within = place_in([8; 3], index % 512);
                add(from_fn(|axis| origin[axis] as f32 + step as f32 * within[axis]), value.into());
            }
        }
        FieldFile::Unstructured(mesh) => {
            for index in spread(mesh.corners.len()) {
                let vertex = mesh.corners[index] as usize;
                let value = match &mesh.values {
                    CellMeshValues::Vertices(values) => values.get(vertex),
                    CellMeshValues::Cells(values) => values
                        .get(mesh.offsets.partition_point(|&start| start as usize <= index).wrapping_sub(1)),
                };
                mesh.vertices
                    .get(vertex)
                    .zip(value)
                    .into_iter()
                    .for_each(|(&place, &value)| add(place, value.into()));
            }
        }
        FieldFile::Amr(grid) => {
            let space =
                |block: &AmrGridBlock| block.values.len() as f64 * f64::from(block.cell_width).powi(3);
            let total: f64 = grid.blocks.iter().map(space).sum();
            for block in &grid.blocks {
                for index in
                    scattered(block.values.len(), (PROBES as f64 * space(block) / total).ceil() as usize)
                {
                    let within = place_in(block.size, index);
                    let place =
                        from_fn(|axis| (block.origin[axis] as f32 + within[axis] + 0.5) * block.cell_width);
                    add(place, block.values[index].into());
                }
            }
        }
    }
    probes
}
