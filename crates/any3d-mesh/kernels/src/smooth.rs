//! One step of a filter over each vertex's neighbours.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::faces::step;
use crate::runs::RunSums;

/// Added to each distance, so that a neighbour in the same place has a finite weight.
const LEAST_DISTANCE: f32 = 1e-12;

arguments! {
    /// How the steps to a vertex's neighbours make one.
    pub enum Blend {
        /// Their sum.
        Sum,
        /// The mean of them and of no step.
        MeanWithOwn,
        /// Their mean by inverse distance.
        MeanByNearness,
    }
}

arguments! {
    /// Moves a value at each vertex towards its neighbours'. Those that are not finite stay, and pull no other.
    pub struct PullValues<'a> {
        /// Over `pairs`.
        pub sums: RunSums<'a>,
        /// Each vertex with each of its neighbours.
        pub pairs: In<'a, [u32; 2]>,
        /// Where the vertices are, for their distances.
        pub places: Coordinates<'a>,
        /// Positions, normals or colours.
        pub values: Coordinates<'a>,
        /// The way to go.
        pub blend: Blend,
        /// The share of that way.
        pub factor: f32,
        /// The result for float32 values.
        pub single: Out<'a, Vec3>,
        /// The result for float64 values.
        pub double: Out<'a, [f64; 3]>,
    }
}

impl PullValues<'_> {
    #[inline(always)]
    fn pull(&self, vertex: usize, position: usize) -> (Vec3, f32) {
        let neighbor = self.pairs.get(position)[1] as usize;
        let weight = match self.blend {
            Blend::MeanByNearness => 1.0 / (step(self.places, vertex, neighbor).length() + LEAST_DISTANCE),
            _ => 1.0,
        };
        let pull = step(self.values, vertex, neighbor) * weight;
        if pull.is_finite() { (pull, weight) } else { (Vec3::ZERO, 0.0) }
    }
}

impl MapKernel for PullValues<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let sums = self.sums.add(
            index,
            #[inline(always)]
            |vertex, position| self.pull(vertex, position),
        );
        let Some((sum, weight)) = sums else { return };
        let divisor = match self.blend {
            Blend::Sum => 1.0,
            Blend::MeanWithOwn => weight + 1.0,
            Blend::MeanByNearness => weight,
        };
        let (moves, by) = (weight > 0.0, sum * (self.factor / divisor));
        if self.double.is_empty() {
            let own = self.values.single.get(index);
            self.single.set(index, if moves { own + by } else { own });
        } else {
            let [x, y, z] = self.values.double.get(index);
            let moved = |own: f64, by: f32| if moves { own + by as f64 } else { own };
            self.double.set(index, [moved(x, by.x), moved(y, by.y), moved(z, by.z)]);
        }
    }
}

entry_point!(map pull_values: PullValues<'_>);
