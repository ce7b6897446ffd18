//! Turns the binary tree into a wide one, a level at a time from the root.

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};

use super::cluster::{Fork, area_scale};
use crate::node::{Contents, LEAF, Links};

const VACANT: u32 = u32::MAX;

/// A wide node that is yet to be written: the binary node that it stands for, and its [`Links::parent`].
pub type Stub = [u32; 2];

arguments! {
    /// The binary tree.
    pub struct Binary<'a> {
        /// Its forks.
        pub forks: In<'a, Fork>,
        /// Whether each primitive becomes a node with no contents, which names it as its first primitive.
        pub has_portals: bool,
    }
}

impl Binary<'_> {
    #[inline(always)]
    fn fork_index(&self, node: u32) -> Option<usize> {
        (node as usize).checked_sub(self.forks.len() + 1)
    }

    /// The number of primitives that a slot with this binary node lists. Zero means that it holds a wide node.
    #[inline(always)]
    fn leaf_len(&self, node: u32) -> u32 {
        match self.fork_index(node) {
            Some(fork) => self.forks.get(fork).leaf_len,
            None => !self.has_portals as u32,
        }
    }

    #[inline(always)]
    fn is_portal(&self, [node, _]: Stub, is_root: bool) -> bool {
        self.fork_index(node).is_none() & !is_root
    }

    /// The subtree that gets one of the eight shares of a wide node.
    #[inline(always)]
    fn child(&self, mut node: u32, mut share: u32) -> u32 {
        let mut slots = 8;
        while let Some(index) = self.fork_index(node) {
            let fork = self.forks.get(index);
            (node, share, slots) = match fork.share(slots) {
                0 => break,
                left if share < left => (fork.left, share, left),
                left => (fork.right, share - left, slots - left),
            };
        }
        if share == 0 { node } else { VACANT }
    }
}

arguments! {
    /// Finds the children of each node of a level, and gives each the slot of its octant.
    pub struct ChooseSlots<'a> {
        /// The input.
        pub binary: Binary<'a>,
        /// Of the primitives.
        pub centers: In<'a, Vec3>,
        /// Of the forks.
        pub fork_centers: In<'a, Vec3>,
        /// From [`FindCenters`](super::cluster::FindCenters).
        pub reach: In<'a, u32>,
        /// The level.
        pub stubs: In<'a, Stub>,
        /// Whether it is the first.
        pub is_root: bool,
        /// Eight binary nodes for each stub.
        pub slots: Out<'a, u32>,
        /// For each stub its number of nodes, and from bit 32 that of its primitives.
        pub counts: Out<'a, u64>,
    }
}

impl ChooseSlots<'_> {
    #[inline(always)]
    fn center(&self, node: u32) -> Vec3 {
        match self.binary.fork_index(node) {
            Some(fork) => self.fork_centers.get(fork),
            None => self.centers.get(node as usize),
        }
    }
}

/// Greedily takes the child and the slot that agree best, and gives the slot of each child in four bits.
#[inline(always)]
fn assign(offsets: &[Vec3; 8], mut children: u32) -> u32 {
    let (mut assigned, mut slots) = (0, 0xff);
    while children != 0 {
        let (mut best, mut pair) = (f32::NEG_INFINITY, 0);
        unroll::<8>(
            #[inline(always)]
            |child| {
                let (Vec3 { x, y, z }, open) =
                    (offsets[child], if children >> child & 1 != 0 { slots } else { 0 });
                unroll::<8>(
                    #[inline(always)]
                    |slot| {
                        let signed = |part: f32, bit: usize| if slot & bit != 0 { part } else { -part };
                        let score = signed(x, 1) + signed(y, 2) + signed(z, 4);
                        if (open >> slot & 1 != 0) & (score > best) {
                            (best, pair) = (score, (8 * child + slot) as u32);
                        }
                    },
                );
            },
        );
        let (child, slot) = (pair / 8, pair % 8);
        (assigned, children, slots) =
            (assigned | slot << (4 * child), children ^ 1 << child, slots ^ 1 << slot);
    }
    assigned
}

impl MapKernel for ChooseSlots<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (stub, slots) = (self.stubs.get(index), self.slots.slice(8 * index..8 * index + 8));
        if self.binary.is_portal(stub, self.is_root) {
            return self.counts.set(index, 0);
        }
        let (middle, scale) = (self.center(stub[0]), area_scale(self.reach));
        let (mut children, mut offsets, mut present, mut counts) = ([VACANT; 8], [Vec3::ZERO; 8], 0, 0);
        unroll::<8>(
            #[inline(always)]
            |share| {
                let child = self.binary.child(stub[0], share as u32);
                slots.set(share, VACANT);
                if child != VACANT {
                    let (offset, len) = ((self.center(child) - middle) * scale, self.binary.leaf_len(child));
                    (children[share], present) = (child, present | 1 << share);
                    offsets[share] = if offset.is_finite() { offset } else { Vec3::ZERO };
                    counts += (len as u64) << 32 | (len == 0) as u64;
                }
            },
        );
        let assigned = assign(&offsets, present);
        unroll::<8>(
            #[inline(always)]
            |share| {
                if children[share] != VACANT {
                    slots.set((assigned >> (4 * share) & 7) as usize, children[share]);
                }
            },
        );
        self.counts.set(index, counts);
    }
}

arguments! {
    /// Writes the links of a level, the stubs of the next, and the positions of its primitives.
    pub struct LinkLevel<'a> {
        /// The input.
        pub binary: Binary<'a>,
        /// The level.
        pub stubs: In<'a, Stub>,
        /// From [`ChooseSlots`].
        pub slots: In<'a, u32>,
        /// The scan of its counts.
        pub offsets: In<'a, u64>,
        /// The number of nodes in earlier levels.
        pub first_node: u32,
        /// The number of primitives in earlier levels.
        pub first_primitive: u32,
        /// A result.
        pub links: Out<'a, Links>,
        /// A result.
        pub next: Out<'a, Stub>,
        /// For each primitive.
        pub positions: Out<'a, u32>,
    }
}

impl LinkLevel<'_> {
    /// Gives positions to a subtree of up to three primitives.
    #[inline(always)]
    fn place(&self, mut node: u32, mut position: u32) {
        while let Some(index) = self.binary.fork_index(node) {
            let Fork { left, right, .. } = self.binary.forks.get(index);
            self.positions.set(left.min(right) as usize, position);
            (node, position) = (left.max(right), position + 1);
        }
        self.positions.set(node as usize, position);
    }
}

impl MapKernel for LinkLevel<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (stub @ [node, parent], offsets) = (self.stubs.get(index), self.offsets.get(index));
        if self.binary.is_portal(stub, self.first_node == 0) {
            let links = Links { contents: Contents(0), parent, first_node: 0, first_primitive: node };
            return self.links.set(index, links);
        }
        let first_node = self.first_node + self.stubs.len() as u32 + offsets as u32;
        let first_primitive = self.first_primitive + (offsets >> 32) as u32;
        let (mut contents, mut next, mut position) = (0, offsets as u32 as usize, first_primitive);
        for slot in 0..8 {
            let child = self.slots.get(8 * index + slot as usize);
            if child == VACANT {
                continue;
            }
            let len = self.binary.leaf_len(child);
            if len == 0 {
                self.next.set(next, [child, 8 * (self.first_node + index as u32) + slot]);
                (contents, next) = (contents | 1 << (24 + slot), next + 1);
            } else {
                self.place(child, position);
                (contents, position) = (contents | ((1 << len) - 1) << (LEAF * slot), position + len);
            }
        }
        self.links.set(index, Links { contents: Contents(contents), parent, first_node, first_primitive });
    }
}

entry_point!(map choose_slots: ChooseSlots<'_>);
entry_point!(map link_level: LinkLevel<'_>);
