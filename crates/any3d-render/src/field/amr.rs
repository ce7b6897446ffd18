//! Fields of blocks at several levels of refinement.

use any3d_cloud::Transform;
use any3d_device::linear::{Vec3, vec3};
use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::node::Node;
use any3d_render_kernels::field::amr::{self, Block};
use any3d_runtime::{Buffer, Device, Error, Result};

use super::ranges::{Ranges, by_position, tree_over};
use super::{Field, Kind};
use crate::check;

/// A box of cubic cells, with a value in the middle of each.
#[derive(Clone, Copy, Debug)]
pub struct AmrBlock<'a> {
    /// Its lowest corner, in its own cells.
    pub origin: [i32; 3],
    /// The side of a cell. All blocks of a level have the same.
    pub cell_width: f32,
    /// The number of cells along each axis.
    pub size: [usize; 3],
    /// For each cell, with x running fastest.
    pub values: &'a [f32],
}

#[derive(Debug)]
pub(crate) struct Amr {
    nodes: Buffer<Node>,
    blocks: Buffer<Block>,
    values: Buffer<f32>,
}

impl Amr {
    pub fn view(&self) -> amr::Amr<'_> {
        amr::Amr { nodes: self.nodes.view(), blocks: self.blocks.view(), values: self.values.view() }
    }
}

impl AmrBlock<'_> {
    /// The box between two corners that are given in its cells, grown by some cells.
    fn part(&self, low: [usize; 3], high: [usize; 3], margin: f32) -> Aabb {
        let corner = |cells: [usize; 3], margin: f32| {
            let at = |axis: usize| (self.origin[axis] as f32 + cells[axis] as f32 + margin) * self.cell_width;
            vec3(at(0), at(1), at(2))
        };
        Aabb::new(corner(low, -margin), corner(high, margin))
    }
}

impl Field {
    /// A field that is trilinear within a level, and blends between levels. Finer blocks hide coarser ones.
    pub fn amr(device: &Device, blocks: &[AmrBlock<'_>]) -> Result<Self> {
        for block in blocks {
            check::within("cell_width", block.cell_width, 1e-15..=1e15)?;
            check::len("values", block.values.len(), check::product(&block.size), "its block")?;
        }
        let count = blocks.iter().map(|block| block.values.len()).sum::<usize>();
        if count > u32::MAX as usize {
            return Err(Error::argument(
                "blocks",
                format!("has {count} cells, and the limit is {}", u32::MAX),
            ));
        }
        let blocks: Vec<_> = blocks.iter().filter(|block| !block.values.is_empty()).collect();
        let bounds = blocks
            .iter()
            .fold(Aabb::empty(), |bounds, block| bounds.union(block.part([0; 3], block.size, 0.0)));
        let (mut ranges, mut rows, mut values) = (Ranges::new(bounds, count / 8), Vec::new(), Vec::new());
        for block in &blocks {
            let (low, [width, height, _]): (Vec3, _) = (block.part([0; 3], [0; 3], 0.0).low(), block.size);
            let size = block.size.map(|len| len as u32);
            rows.push(Block { low, fineness: 1.0 / block.cell_width, size, first: values.len() as u32 });
            values.extend_from_slice(block.values);
            for (row, cells) in block.values.chunks(width).enumerate() {
                for (x, run) in (0..).step_by(4).zip(cells.chunks(4)) {
                    let (y, z) = (row % height, row / height);
                    ranges.add(
                        block.part([x, y, z], [x + run.len(), y + 1, z + 1], 0.5),
                        run.iter().copied(),
                        block.cell_width,
                    );
                }
            }
        }
        let boxes: Vec<_> = blocks.iter().map(|block| block.part([0; 3], block.size, 0.5)).collect();
        let (nodes, positions) = tree_over(device, &boxes)?;
        let amr = Amr {
            nodes,
            blocks: device.upload(&by_position(&rows, &positions))?,
            values: device.upload(&values)?,
        };
        ranges.into_field(device, Kind::Amr(amr), Transform::IDENTITY)
    }
}
