//! gsplat's lists of tiles.

use any3d::splat::{RowBoxes, TileGrid};
use pyo3::prelude::*;

use super::{Capsule, Held, give, give_flat};
use crate::array::Array;
use crate::error::Result;
use crate::queue::Queue;

/// Radii, centres, depths and the images of packed rows.
pub struct HeldBoxes<'a>(Held<'a, [i32; 2]>, Held<'a, [f32; 2]>, Held<'a, f32>, Held<'a, u64>);

impl<'a> HeldBoxes<'a> {
    pub fn new(queue: &Queue, [radii, centres, depths, images]: [&'a Capsule; 4]) -> Result<Self> {
        let (radii, centres) = (Held::new(queue, "radii", radii)?, Held::new(queue, "means2d", centres)?);
        Ok(Self(radii, centres, Held::new(queue, "depths", depths)?, Held::new(queue, "image_ids", images)?))
    }

    pub fn view(&self) -> RowBoxes<'_> {
        RowBoxes {
            radii: self.0.view(),
            centres: self.1.view(),
            depths: self.2.view(),
            images: self.3.view(),
        }
    }
}

/// Each row's number of tiles in the rows' `shape`, and each entry's key and row.
#[pyfunction]
pub fn splat_intersect(
    py: Python<'_>,
    queue: &Queue,
    boxes: [Capsule; 4],
    images: usize,
    size: [u32; 2],
    tiling: (u32, bool),
    shape: Vec<usize>,
) -> Result<[Option<Array>; 3]> {
    let held = HeldBoxes::new(queue, boxes.each_ref())?;
    let (boxes, (tile, sorts)) = (held.view(), tiling);
    queue.run(py, || {
        let entries = TileGrid { images, size }.intersect(&queue.device, boxes, tile, sorts)?;
        let counts = give(queue, entries.counts, &shape, &[])?;
        Ok([Some(counts), give_flat(queue, true, entries.keys)?, give_flat(queue, true, entries.rows)?])
    })
}

/// Each tile's first entry.
#[pyfunction]
pub fn splat_tile_starts(
    py: Python<'_>,
    queue: &Queue,
    keys: Capsule,
    images: usize,
    size: [u32; 2],
) -> Result<Array> {
    let held = Held::new(queue, "isect_ids", &keys)?;
    let (keys, shape) = (held.view(), [images, size[1] as usize, size[0] as usize]);
    queue.run(py, || give(queue, TileGrid { images, size }.starts(&queue.device, keys)?, &shape, &[]))
}
