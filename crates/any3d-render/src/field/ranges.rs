//! The coarse grid of a field that is given in pieces.

use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_device::linear::Vec3;
use any3d_ray::Topology;
use any3d_ray_kernels::aabb::{Aabb, magnitude};
use any3d_ray_kernels::node::Node;
use any3d_render_kernels::field::coarse::{Grid, Range};
use any3d_runtime::{Buffer, Device, Result};

use super::{Field, Kind, Stored};

/// The most cells along an axis.
pub(super) const MOST_CELLS: u32 = 128;

pub(super) struct Ranges {
    grid: Grid,
    ranges: Vec<Range>,
}

impl Ranges {
    /// A grid over a box, with about a cell for each eight pieces. With an empty box, it has one cell.
    pub fn new(bounds: Aabb, pieces: usize) -> Self {
        let bounds = if bounds.is_empty() { Aabb::around(Vec3::ZERO, 0.5) } else { bounds };
        let (sides, most) =
            (bounds.sides(), ((pieces / 8) as f32).cbrt().clamp(1.0, MOST_CELLS as f32).floor());
        let longest = magnitude(sides).max(1e-20);
        let size = sides.to_array().map(|side| (side / longest * most).ceil().max(1.0));
        let cell: [f32; 3] =
            std::array::from_fn(|axis| sides.to_array()[axis].max(1e-6 * longest) / size[axis]);
        let grid = Grid {
            low: bounds.low(),
            high: bounds.high(),
            cell: cell.into(),
            size: size.map(|len| len as u32),
        };
        Self { grid, ranges: vec![Range::EMPTY; size.iter().product::<f32>() as usize] }
    }

    /// Notes that these values, with detail of some size, may occur in a box.
    pub fn add(&mut self, bounds: Aabb, values: impl IntoIterator<Item = f32>, detail: f32) {
        let (own, Grid { low, cell, size, .. }) =
            (values.into_iter().fold(Range::EMPTY, Range::with), self.grid);
        if own.low > own.high || bounds.is_empty() {
            return;
        }
        let span = |axis: usize| {
            let at = |corner: Vec3, margin: f32| {
                (((corner - low).to_array()[axis] / cell.to_array()[axis] + margin) as u32)
                    .min(size[axis] - 1)
            };
            at(bounds.low(), -1e-3)..=at(bounds.high(), 1e-3)
        };
        for z in span(2) {
            for y in span(1) {
                for x in span(0) {
                    let range = &mut self.ranges[((z * size[1] + y) * size[0] + x) as usize];
                    *range = Range { detail: range.detail.min(detail), ..range.with(own.low).with(own.high) };
                }
            }
        }
    }

    pub fn into_field(self, device: &Device, kind: Kind, transform: Transform) -> Result<Field> {
        let detail = self.ranges.iter().fold(self.grid.diagonal(), |least, range| least.min(range.detail));
        let stored = Stored { kind, grid: self.grid, ranges: device.upload(&self.ranges)?, detail };
        Ok(Field { stored: Arc::new(stored), transform })
    }
}

/// The items in the order of their positions in a tree.
pub(super) fn by_position<T: Copy>(items: &[T], positions: &[u32]) -> Vec<T> {
    let mut sorted = items.to_vec();
    items.iter().zip(positions).for_each(|(&item, &position)| sorted[position as usize] = item);
    sorted
}

/// A tree over some boxes, and the position of each in it.
pub(super) fn tree_over(device: &Device, boxes: &[Aabb]) -> Result<(Buffer<Node>, Vec<u32>)> {
    let topology = Topology::new(device, device.input(boxes)?.view())?;
    let positions = topology.positions().download()?;
    Ok((topology.fit(device.input(&by_position(boxes, &positions))?.view())?.0, positions))
}
