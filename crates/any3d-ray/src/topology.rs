//! The shape of a wide tree, apart from its boxes.

use any3d_primitives::exclusive_scan;
use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::build::collapse::{Binary, ChooseSlots, LinkLevel};
use any3d_ray_kernels::build::fit::FitLevel;
use any3d_ray_kernels::node::{LEAF, Links, Node};
use any3d_ray_kernels::trace::MAX_LEVELS;
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::KERNELS;
use crate::clustering::Clustering;

/// The most primitives in a tree or a world, with a quad counted as two.
pub const MAX_PRIMITIVES: usize = 1 << 29;

/// Which node holds what. It is built from boxes alone, so it serves any kind of primitive.
#[derive(Debug)]
pub struct Topology {
    levels: Vec<Buffer<Links>>,
    positions: Buffer<u32>,
}

pub(crate) fn check_count(name: &'static str, count: usize) -> Result<()> {
    match count {
        ..=MAX_PRIMITIVES => Ok(()),
        _ => Err(Error::argument(name, format!("has {count} primitives, and the limit is {MAX_PRIMITIVES}"))),
    }
}

impl Topology {
    /// Builds a tree over boxes, each of which is empty or within [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn new(device: &Device, boxes: In<'_, Aabb>) -> Result<Self> {
        Self::build(device, boxes, false)
    }

    pub(crate) fn build(device: &Device, boxes: In<'_, Aabb>, has_portals: bool) -> Result<Self> {
        device.check_owns("boxes", &boxes)?;
        check_count("boxes", boxes.len())?;
        if boxes.is_empty() {
            return Ok(Self { levels: Vec::new(), positions: device.allocate(0)? });
        }
        let build = |is_balanced| {
            let leaf_limit = if has_portals { 1 } else { LEAF };
            Self::collapse(device, &Clustering::new(device, boxes, leaf_limit, is_balanced)?, has_portals)
        };
        let tree = build(false)?;
        if tree.depth() <= MAX_LEVELS { Ok(tree) } else { build(true) }
    }

    fn collapse(device: &Device, clustering: &Clustering, has_portals: bool) -> Result<Self> {
        let binary = Binary { forks: clustering.forks.view(), has_portals };
        let mut positions = device.allocate(clustering.centers.len())?;
        let mut stubs = device.upload(&[[2 * clustering.forks.len() as u32, 0]])?;
        let (mut levels, mut first_node, mut first_primitive) = (Vec::new(), 0, 0);
        while !stubs.is_empty() {
            let len = stubs.len();
            let (mut slots, mut counts) = (device.allocate(8 * len)?, device.allocate(len)?);
            let kernel = ChooseSlots {
                binary,
                centers: clustering.centers.view().cast(),
                fork_centers: clustering.fork_centers.view(),
                reach: clustering.reach.view(),
                stubs: stubs.view(),
                is_root: levels.is_empty(),
                slots: slots.out(),
                counts: counts.out(),
            };
            device.map(&KERNELS, len, kernel)?;
            let (offsets, totals) = exclusive_scan(device, counts.view())?;
            let totals = totals.wait()?;
            let (mut links, mut next) = (device.allocate(len)?, device.allocate(totals as u32 as usize)?);
            let kernel = LinkLevel {
                binary,
                stubs: stubs.view(),
                slots: slots.view(),
                offsets: offsets.view(),
                first_node,
                first_primitive,
                links: links.out(),
                next: next.out(),
                positions: positions.out(),
            };
            device.map(&KERNELS, len, kernel)?;
            levels.push(links);
            (stubs, first_node, first_primitive) =
                (next, first_node + len as u32, first_primitive + (totals >> 32) as u32);
        }
        Ok(Self { levels, positions })
    }

    /// The number of levels.
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// For each box, its position among the tree's primitives.
    pub fn positions(&self) -> &Buffer<u32> {
        &self.positions
    }

    /// The nodes around these boxes, which are in the order of their positions, and the box around all.
    pub fn fit(&self, boxes: In<'_, Aabb>) -> Result<(Buffer<Node>, Aabb)> {
        let device = self.positions.device();
        if boxes.len() != self.positions.len() {
            let problem = format!("has {} elements, but the tree has {}", boxes.len(), self.positions.len());
            return Err(Error::argument("boxes", problem));
        }
        if boxes.is_empty() {
            return Ok((device.zeros(1)?, Aabb::empty()));
        }
        let mut first = self.levels.iter().map(Buffer::len).sum();
        let (mut nodes, mut bounds) = (device.allocate(first)?, device.allocate(first)?);
        for links in self.levels.iter().rev().map(Buffer::view) {
            first -= links.len();
            device.map(
                &KERNELS,
                links.len(),
                FitLevel { links, first, boxes, bounds: bounds.out(), nodes: nodes.out() },
            )?;
        }
        Ok((nodes, device.download(bounds.view().slice(0..1))?[0]))
    }
}
