//! The weights of edges.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

/// The distance between two nodes, which is infinite if either is not finite.
#[inline(always)]
pub(crate) fn length(nodes: Coordinates<'_>, [from, to]: [u32; 2]) -> f32 {
    let (a, b) = (nodes.get(from as usize), nodes.get(to as usize));
    let (x, y, z) = (b[0] - a[0], b[1] - a[1], b[2] - a[2]);
    math::min(math::sqrt((x * x + y * y + z * z) as f32), f32::INFINITY)
}

arguments! {
    /// Measures an edge.
    pub struct Lengths<'a> {
        /// The nodes.
        pub nodes: Coordinates<'a>,
        /// The edges.
        pub pairs: In<'a, [u32; 2]>,
        /// The result.
        pub lengths: Out<'a, f32>,
    }
}

impl MapKernel for Lengths<'_> {
    #[inline(always)]
    fn run(&self, edge: usize) {
        self.lengths.set(edge, length(self.nodes, self.pairs.get(edge)));
    }
}

arguments! {
    /// Looks for a weight that is negative or NaN.
    pub struct CheckWeights<'a> {
        /// The input.
        pub weights: In<'a, f32>,
        /// The complement of the first such edge. It starts as zero.
        pub fault: Out<'a, u32>,
    }
}

impl MapKernel for CheckWeights<'_> {
    #[inline(always)]
    fn run(&self, edge: usize) {
        let weight = self.weights.get(edge);
        if weight < 0.0 || weight.is_nan() {
            self.fault.atomic(0).max(!(edge as u32));
        }
    }
}

arguments! {
    /// Copies a weight, or replaces it where there is a flag.
    pub struct WeighMarked<'a> {
        /// The input.
        pub weights: In<'a, f32>,
        /// Set where not zero.
        pub flags: In<'a, u8>,
        /// The new weight.
        pub weight: f32,
        /// The result.
        pub changed: Out<'a, f32>,
    }
}

impl MapKernel for WeighMarked<'_> {
    #[inline(always)]
    fn run(&self, edge: usize) {
        let (old, new) = (self.weights.get(edge), self.weight);
        self.changed.set(edge, if self.flags.get(edge) != 0 { new } else { old });
    }
}

entry_point!(map lengths: Lengths<'_>);
entry_point!(map check_weights: CheckWeights<'_>);
entry_point!(map weigh_marked: WeighMarked<'_>);
