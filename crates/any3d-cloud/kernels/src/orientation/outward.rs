//! Turns each tree so that its normals, on the whole, point away from its centroid.
//!
//! The sums are in fixed point, so that their order does not matter.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{max, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};

use super::Link;

/// The number of sums for a tree: its points, their offsets, their normals, and the products of the two.
pub const SUMS: usize = 8;

/// The number of points that a lane adds up before it turns to atomics.
pub const RUN: usize = 16;

const ONE: f32 = (1 << 26) as f32;

/// A tree is flat if its points lie less far than this, in its own radii, in front of or behind its centroid.
const FLAT: f32 = 1e-3;

arguments! {
    /// A finished forest.
    pub struct Trees<'a> {
        /// The cloud.
        pub points: In<'a, Vec3>,
        /// Of unit length.
        pub normals: In<'a, Vec3>,
        /// Each point's link to its root.
        pub roots: In<'a, u32>,
        /// For each root, the bits of its tree's greatest squared distance from it. From zeros.
        pub squares: Out<'a, u32>,
        /// [`SUMS`] for each root. From zeros.
        pub sums: Out<'a, u64>,
    }
}

impl Trees<'_> {
    #[inline(always)]
    fn offset(&self, point: usize) -> (Link, Vec3) {
        let root = Link(self.roots.get(point));
        (root, self.points.get(point) - self.points.get(root.target()))
    }
}

arguments! {
    /// Finds the size of each tree.
    pub struct MeasureTrees<'a> {
        /// The state.
        pub trees: Trees<'a>,
    }
}

impl MapKernel for MeasureTrees<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let (root, offset) = self.trees.offset(point);
        let (square, greatest) =
            (max(0.0, offset.dot(offset)).to_bits(), self.trees.squares.atomic(root.target()));
        if greatest.load() < square {
            greatest.max(square);
        }
    }
}

arguments! {
    /// Adds up each tree. There is an index for each [`RUN`] points.
    pub struct SumTrees<'a> {
        /// The state.
        pub trees: Trees<'a>,
    }
}

impl MapKernel for SumTrees<'_> {
    #[inline(always)]
    fn run(&self, run: usize) {
        let (trees, mut sums) = (&self.trees, [0_i32; SUMS]);
        let end = trees.points.len().min((run + 1) * RUN);
        for point in run * RUN..end {
            let (root, offset) = trees.offset(point);
            let offset = offset * (1.0 / sqrt(f32::from_bits(trees.squares.get(root.target()))));
            let normal = if root.flips() { -trees.normals.get(point) } else { trees.normals.get(point) };
            let terms = [1.0, offset.x, offset.y, offset.z, normal.x, normal.y, normal.z, normal.dot(offset)];
            // NaN becomes zero.
            unroll::<SUMS>(|at| sums[at] = sums[at].wrapping_add((terms[at] * ONE) as i32));
            if point + 1 == end || Link(trees.roots.get(point + 1)).target() != root.target() {
                unroll::<SUMS>(|at| {
                    _ = trees.sums.atomic(root.target() * SUMS + at).add(sums[at] as i64 as u64)
                });
                sums = [0; SUMS];
            }
        }
    }
}

arguments! {
    /// Flips the normals that need it. In a flat tree, the largest part of the mean normal becomes positive.
    pub struct FaceOutward<'a> {
        /// The state.
        pub trees: Trees<'a>,
        /// The normals at their own lengths.
        pub normals: In<'a, Vec3>,
        /// The result.
        pub oriented: Out<'a, Vec3>,
    }
}

impl MapKernel for FaceOutward<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let (root, normal) = (Link(self.trees.roots.get(point)), self.normals.get(point));
        let sum = |at: usize| self.trees.sums.get(root.target() * SUMS + at) as i64 as f32;
        let mean = |at: usize| sum(at) / sum(0);
        let (centroid, side) = (vec3(mean(1), mean(2), mean(3)), vec3(mean(4), mean(5), mean(6)));
        let (flux, larger) =
            (mean(7) - side.dot(centroid), |a: f32, b: f32| if b.abs() > a.abs() { b } else { a });
        let is_inward = if flux.abs() > FLAT { flux } else { larger(larger(side.x, side.y), side.z) } < 0.0;
        self.oriented.set(point, if is_inward != root.flips() { -normal } else { normal });
    }
}

entry_point!(map measure_trees: MeasureTrees<'_>);
entry_point!(map sum_trees: SumTrees<'_>);
entry_point!(map face_outward: FaceOutward<'_>);
