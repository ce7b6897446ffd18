//! Builds the tree of boxes over a set of bodies.

use any3d_cloud::{Aabb, Queries};
use any3d_runtime::{Buffer, Device, In, Result};
use any3d_voxel_kernels::collision::bodies::BodySet;
use any3d_voxel_kernels::collision::tree::{BoxBodies, Corners, JoinBoxes, LEVELS, Tree};

use crate::KERNELS;

#[derive(Debug)]
pub(super) struct BoxTree {
    origin: [f64; 3],
    nodes: Buffer<Corners>,
    order: Queries,
}

impl BoxTree {
    pub fn new(device: &Device, bodies: BodySet, len: usize, origin: [f64; 3]) -> Result<Self> {
        let (mut boxes, mut centers) = (device.allocate(len)?, device.allocate(len)?);
        device.map(
            &KERNELS,
            len,
            BoxBodies { bodies, origin, boxes: boxes.out(), centers: centers.out() },
        )?;
        let (order, leaves) = (Queries::new(&centers)?, len.next_power_of_two() as u32);
        let mut nodes = device.allocate(2 * leaves as usize)?;
        let fill = JoinBoxes {
            first: leaves,
            source: leaves,
            boxes: boxes.view(),
            order: order.view(),
            nodes: nodes.out(),
        };
        device.map(&KERNELS, leaves as usize, fill)?;
        let mut source = leaves;
        while source > 1 {
            let first = (source >> LEVELS).max(1);
            device.map(
                &KERNELS,
                (source - first) as usize,
                JoinBoxes { first, source, boxes: In::EMPTY, ..fill },
            )?;
            source = first;
        }
        Ok(Self { origin, nodes, order })
    }

    pub fn view(&self) -> Tree<'_> {
        Tree { origin: self.origin, nodes: self.nodes.view(), order: self.order.view() }
    }

    /// A box a little larger than all finite bodies, if there are any.
    pub fn bounds(&self) -> Result<Option<Aabb>> {
        let root = self.nodes.device().download(self.nodes.view().slice(1..2))?[0];
        let [min, max] =
            root.map(|corner| std::array::from_fn(|axis| self.origin[axis] + f64::from(corner[axis])));
        Ok((min[0] <= max[0]).then_some(Aabb { min, max }))
    }
}
