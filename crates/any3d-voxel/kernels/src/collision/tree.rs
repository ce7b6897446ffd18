//! A complete binary tree of boxes over bodies in the order of a space-filling curve.
//!
//! The root is node 1, and the children of node `n` are `2n` and `2n + 1`, so a walk needs no stack.

use core::array::from_fn;

use any3d_cloud_kernels::index::Entry;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, math, unroll};

use super::bodies::{BodySet, Outline};
use crate::vector::Wide;

/// The lowest corner of a box, and the highest.
pub type Corners = [[f32; 3]; 2];

/// The number of levels that one launch of [`JoinBoxes`] makes.
pub const LEVELS: u32 = 4;

const NOTHING: Corners = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

/// The share of a coordinate by which boxes grow, to cover all rounding in float32.
const PADDING: f64 = 1e-6;

#[inline(always)]
fn narrow(vector: Wide) -> [f32; 3] {
    vector.to_array().map(|value| value as f32)
}

impl Outline {
    /// The centre from an origin, how far the body reaches from its segment with padding, and whether it is finite.
    #[inline(always)]
    fn padded(&self, origin: [f64; 3]) -> (Wide, Wide, bool) {
        let center = self.center - origin.into();
        let size = center.taxicab() + self.along.taxicab() + self.rest.taxicab() + self.radius;
        let padding = PADDING * size + 1e-14 * self.center.taxicab() + 1e-30;
        (center, self.rest + Wide::splat(self.radius + padding), size < 1e37)
    }
}

arguments! {
    /// Finds a box around each body, and its middle. A body that is not finite gets an empty box.
    pub struct BoxBodies<'a> {
        /// The input.
        pub bodies: BodySet<'a>,
        /// What boxes are measured from.
        pub origin: [f64; 3],
        /// The result.
        pub boxes: Out<'a, Corners>,
        /// The middles.
        pub centers: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for BoxBodies<'_> {
    #[inline(always)]
    fn run(&self, body: usize) {
        let outline = self.bodies.outline(body);
        let (center, rest, is_finite) = outline.padded(self.origin);
        let half = (rest + outline.along.abs()).or_else(is_finite, Wide::splat(f64::NEG_INFINITY));
        let center = center.or_else(is_finite, Wide::ZERO);
        self.boxes.set(body, [narrow(center - half), narrow(center + half)]);
        self.centers.set(body, narrow(center));
    }
}

arguments! {
    /// Makes the nodes of up to [`LEVELS`] levels, each from its descendants in the level below those.
    pub struct JoinBoxes<'a> {
        /// The first node to make, which starts a level.
        pub first: u32,
        /// The first node of the level that they are made from.
        pub source: u32,
        /// If that is the leaves', the box of each body, and else nothing.
        pub boxes: In<'a, Corners>,
        /// The centre and then the number of each leaf's body.
        pub order: In<'a, Entry>,
        /// The tree.
        pub nodes: Out<'a, Corners>,
    }
}

impl MapKernel for JoinBoxes<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let node = self.first + index as u32;
        let depth = node.leading_zeros() - self.source.leading_zeros();
        let [mut low, mut high] = NOTHING;
        let mut include = |[from, to]: Corners| {
            low = from_fn(|axis| math::min(low[axis], from[axis]));
            high = from_fn(|axis| math::max(high[axis], to[axis]));
        };
        for below in node << depth..(node + 1) << depth {
            let leaf = (below - self.source) as usize;
            if self.boxes.is_empty() {
                include(self.nodes.get(below as usize));
            } else if leaf < self.order.len() {
                include(self.boxes.get(self.order.get(leaf).index() as usize));
            }
        }
        self.nodes.set(node as usize, [low, high]);
    }
}

arguments! {
    /// A finished tree.
    pub struct Tree<'a> {
        /// What boxes are measured from.
        pub origin: [f64; 3],
        /// A power of two of them, of which the upper half are leaves.
        pub nodes: In<'a, Corners>,
        /// The centre and then the number of the body of each leaf that has one.
        pub order: In<'a, Entry>,
    }
}

/// A box that moves along a segment. Unlike a box around it all, it meets few nodes when it is long and slanted.
pub(super) struct Probe {
    /// The box's corners at the start.
    low: [f32; 3],
    high: [f32; 3],
    pace: [f32; 3],
}

impl Probe {
    /// The probe of a body and a margin, and whether the body is finite.
    #[inline(always)]
    pub fn new(outline: Outline, margin: f64, origin: [f64; 3]) -> (Self, bool) {
        let (center, rest, is_finite) = outline.padded(origin);
        let (start, half) = (center - outline.along, rest + Wide::splat(margin * (1.0 + PADDING)));
        let pace = narrow(outline.along).map(|half| if half.abs() > 1e-36 { 0.5 / half } else { 1e36 });
        (Self { low: narrow(start - half), high: narrow(start + half), pace }, is_finite)
    }

    #[inline(always)]
    pub fn meets(&self, [low, high]: Corners) -> bool {
        let (mut enter, mut leave) = (0.0, 1.0);
        unroll::<3>(|axis| {
            let (a, b) = (
                (low[axis] - self.high[axis]) * self.pace[axis],
                (high[axis] - self.low[axis]) * self.pace[axis],
            );
            let (near, far) = if a < b { (a, b) } else { (b, a) };
            enter = if near > enter { near } else { enter };
            leave = if far < leave { far } else { leave };
        });
        (enter <= leave) & (low[0] <= high[0])
    }
}

entry_point!(map box_bodies: BoxBodies<'_>);
entry_point!(map join_boxes: JoinBoxes<'_>);
