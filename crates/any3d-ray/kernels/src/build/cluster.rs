//! Parallel locally-ordered clustering (Meister and Bittner, 2018).
//!
//! Clusters lie along a curve. In each round, two that are each other's best partner within a window merge. A merge
//! also works out how its subtree is best spread over 1 to 8 slots of a wide node (Ylitie, Karras and Laine, 2017).

use any3d_cloud_kernels::index::Entry;
use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};
use bytemuck::{Pod, Zeroable};

use crate::aabb::{Aabb, magnitude, scale_to};

/// How far a cluster looks to each side, up to 16.
const WINDOW: usize = 8;

/// The cost of testing a primitive, where that of a wide node is one.
const PRIMITIVE_COST: f32 = 0.5;

/// The scale that keeps areas in range, from [`FindCenters::reach`].
#[inline(always)]
pub(super) fn area_scale(reach: In<u32>) -> f32 {
    scale_to(f32::from_bits(reach.get(0)), 24)
}

/// A node of the binary tree. Primitives are numbered first, and then the forks.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Fork {
    /// One child.
    pub left: u32,
    /// The other.
    pub right: u32,
    /// For each number of slots, three bits with the left child's share. Zero keeps the subtree in one slot.
    shares: u32,
    /// The number of primitives if that one slot had best list them, and zero if it had best hold a node.
    pub leaf_len: u32,
}

impl Fork {
    /// The left child's share of 1 to 8 slots, or zero.
    #[inline(always)]
    pub fn share(self, slots: u32) -> u32 {
        self.shares >> (3 * slots) & 7
    }
}

/// The expected cost of a subtree in 1 to 7 slots, and the number of its primitives.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Costs([f32; 7], u32);

arguments! {
    /// Finds the middle of each box, and the largest coordinate.
    pub struct FindCenters<'a> {
        /// The input.
        pub boxes: In<'a, Aabb>,
        /// A result.
        pub centers: Out<'a, Vec3>,
        /// The bits of the largest coordinate, from zero.
        pub reach: Out<'a, u32>,
    }
}

impl MapKernel for FindCenters<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let bounds = self.boxes.get(index);
        self.centers.set(index, bounds.center());
        // Only the exponent counts, so few lanes need the atomic operation.
        let reach = magnitude(bounds.low()).to_bits().max(magnitude(bounds.high()).to_bits()) >> 23 << 23;
        if !bounds.is_empty() && reach > self.reach.atomic(0).load() {
            self.reach.atomic(0).max(reach);
        }
    }
}

arguments! {
    /// Makes a cluster of each primitive.
    pub struct FirstClusters<'a> {
        /// The input.
        pub boxes: In<'a, Aabb>,
        /// Their order.
        pub order: In<'a, Entry>,
        /// Boxes, each with the number of its node.
        pub clusters: Out<'a, Aabb>,
    }
}

impl MapKernel for FirstClusters<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let primitive = self.order.get(index).index();
        self.clusters.set(index, self.boxes.get(primitive as usize).tagged(primitive));
    }
}

arguments! {
    /// Finds the partner with which each cluster makes the smallest box.
    pub struct FindPartners<'a> {
        /// The input.
        pub clusters: In<'a, Aabb>,
        /// From [`FindCenters`].
        pub reach: In<'a, u32>,
        /// Whether to pair neighbours whatever their boxes, which halves the number of clusters.
        pub is_forced: bool,
        /// The result.
        pub partners: Out<'a, u32>,
    }
}

impl MapKernel for FindPartners<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (own, scale, last) = (self.clusters.get(index), area_scale(self.reach), self.clusters.len() - 1);
        let (mut least, mut partner) = (u32::MAX, last.min(index ^ 1));
        for other in index.saturating_sub(WINDOW)..last.min(index + WINDOW) + 1 {
            let area = own.union(self.clusters.get(other)).half_area(scale);
            // Ties favour neighbours that start at an even place, so that equal boxes all pair up at once.
            let tie = index.abs_diff(other).wrapping_sub(1) << 1 | index.min(other) & 1;
            let key = area.to_bits() & 0x7fff_ffe0 | tie as u32;
            if (key < least) & (other != index) & !self.is_forced {
                (least, partner) = (key, other);
            }
        }
        self.partners.set(index, partner as u32);
    }
}

arguments! {
    /// Writes zero for each cluster that merges into an earlier one, and else one.
    pub struct MarkSurvivors<'a> {
        /// From [`FindPartners`].
        pub partners: In<'a, u32>,
        /// The result.
        pub flags: Out<'a, u32>,
    }
}

impl MapKernel for MarkSurvivors<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let partner = self.partners.get(index) as usize;
        self.flags.set(index, ((partner >= index) | (self.partners.get(partner) as usize != index)) as u32);
    }
}

arguments! {
    /// Writes the next round's clusters, and a fork for each merge.
    pub struct MergeClusters<'a> {
        /// The input.
        pub clusters: In<'a, Aabb>,
        /// From [`FindPartners`].
        pub partners: In<'a, u32>,
        /// The scan of [`MarkSurvivors`].
        pub offsets: In<'a, u32>,
        /// From [`FindCenters`].
        pub reach: In<'a, u32>,
        /// The most primitives in a slot.
        pub leaf_limit: u32,
        /// The result.
        pub merged: Out<'a, Aabb>,
        /// One fewer than there are primitives.
        pub forks: Out<'a, Fork>,
        /// For each fork.
        pub costs: Out<'a, Costs>,
        /// For each fork.
        pub centers: Out<'a, Vec3>,
    }
}

impl MergeClusters<'_> {
    /// Even a point has some, so that a tree of points fills its nodes.
    #[inline(always)]
    fn area(&self, bounds: Aabb) -> f32 {
        bounds.half_area(area_scale(self.reach)) + 1e-20
    }

    #[inline(always)]
    fn costs_of(&self, cluster: Aabb) -> Costs {
        match (cluster.tag() as usize).checked_sub(self.forks.len() + 1) {
            Some(fork) => self.costs.get(fork),
            None => Costs([PRIMITIVE_COST * self.area(cluster); 7], 1),
        }
    }

    #[inline(always)]
    fn write_fork(&self, fork: usize, left: Aabb, right: Aabb) {
        let (Costs(first, first_len), Costs(second, second_len)) =
            (self.costs_of(left), self.costs_of(right));
        let mut spread = [(f32::INFINITY, 1); 9];
        unroll::<7>(
            #[inline(always)]
            |a| {
                unroll::<7>(
                    #[inline(always)]
                    |b| {
                        if a + b < 7 && first[a] + second[b] < spread[a + b + 2].0 {
                            spread[a + b + 2] = (first[a] + second[b], a as u32 + 1);
                        }
                    },
                );
            },
        );
        let (area, len) = (self.area(left.union(right)), first_len + second_len);
        let (as_node, as_leaf) = (area + spread[8].0, PRIMITIVE_COST * area * len as f32);
        let is_leaf = (len <= self.leaf_limit) & (as_leaf <= as_node);
        let whole = if is_leaf { as_leaf } else { as_node };
        let (mut costs, mut shares) = ([whole; 7], spread[8].1 << 24);
        unroll::<6>(
            #[inline(always)]
            |step| {
                let (cost, share) = spread[step + 2];
                if cost < whole {
                    (costs[step + 1], shares) = (cost, shares | share << (3 * (step + 2)));
                }
            },
        );
        let leaf_len = if is_leaf { len } else { 0 };
        self.forks.set(fork, Fork { left: left.tag(), right: right.tag(), shares, leaf_len });
        self.costs.set(fork, Costs(costs, len));
        self.centers.set(fork, left.union(right).center());
    }
}

impl MapKernel for MergeClusters<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (own, partner) = (self.clusters.get(index), self.partners.get(index) as usize);
        let place = self.offsets.get(index) as usize;
        if partner == index || self.partners.get(partner) as usize != index {
            self.merged.set(place, own);
        } else if index < partner {
            // Each merge, in this round or an earlier one, has taken one cluster away.
            let (other, primitives) = (self.clusters.get(partner), self.forks.len() + 1);
            let fork = primitives - self.clusters.len() + partner - self.offsets.get(partner) as usize;
            self.write_fork(fork, own, other);
            self.merged.set(place, own.union(other).tagged((primitives + fork) as u32));
        }
    }
}

entry_point!(map find_centers: FindCenters<'_>);
entry_point!(map first_clusters: FirstClusters<'_>);
entry_point!(map find_partners: FindPartners<'_>);
entry_point!(map mark_survivors: MarkSurvivors<'_>);
entry_point!(map merge_clusters: MergeClusters<'_>);
