//! Normals from the field's gradient. A lane takes one vertex.

use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

use super::Field;
use super::field::step;
use super::lattice::EdgeId;
use crate::Affine;
use crate::samples::{Stored, with_values};

arguments! {
    /// Writes each vertex's outward unit normal.
    pub struct Normals<'a> {
        /// The values.
        pub field: Field<'a>,
        /// The grid edge of each vertex.
        pub edges: In<'a, u64>,
        /// From the world to sample coordinates.
        pub to_index: Affine,
        /// The result.
        pub normals: Out<'a, [f32; 3]>,
    }
}

/// The unit vector, or `None` for zero and for what is not finite.
#[inline(always)]
fn normalised([x, y, z]: [f32; 3]) -> Option<[f32; 3]> {
    // Scaling first keeps the squares from overflowing or vanishing.
    let largest = math::max(x.abs(), math::max(y.abs(), z.abs()));
    let [x, y, z] = [x / largest, y / largest, z / largest];
    let length = math::sqrt(x * x + y * y + z * z);
    length.is_finite().then(|| [x / length, y / length, z / length])
}

impl Normals<'_> {
    /// The central difference at a point with this value, or a one-sided one beside a gap.
    #[inline(always)]
    fn slope(&self, values: In<impl Stored>, point: [i32; 3], value: f32, axis: u32) -> f32 {
        let [before, after] = self.field.pair(values, step(point, axis, -1), step(point, axis, 1));
        match (before.is_finite(), after.is_finite()) {
            (true, true) => 0.5 * (after - before),
            (true, false) => value - before,
            (false, true) => after - value,
            (false, false) => 0.0,
        }
    }

    #[inline(always)]
    fn normal(&self, values: In<impl Stored>, edge: EdgeId) -> Option<[f32; 3]> {
        let lower = self.field.lattice.lower_end(edge);
        let upper = step(lower, edge.axis, 1);
        let ends = self.field.pair(values, lower, upper);
        if let Some(fraction) = self.field.crossing(ends) {
            let outward = |axis| {
                let (from, to) =
                    (self.slope(values, lower, ends[0], axis), self.slope(values, upper, ends[1], axis));
                let slope = from + fraction * (to - from);
                if self.field.inside_is_below { slope } else { -slope }
            };
            if let Some(normal) = normalised(self.to_index.pull_back([outward(0), outward(1), outward(2)])) {
                return Some(normal);
            }
        }
        // With no gradient to go by, the surface faces along the edge, toward its outside end.
        let [x, y, z] = step([0; 3], edge.axis, if self.field.is_inside(ends[0]) { 1 } else { -1 });
        normalised(self.to_index.pull_back([x as f32, y as f32, z as f32]))
    }
}

impl MapKernel for Normals<'_> {
    #[inline(always)]
    fn run(&self, vertex: usize) {
        let edge = EdgeId::unpack(self.edges.get(vertex));
        let normal = with_values!(self.field.samples, |values| self.normal(values, edge));
        self.normals.set(vertex, normal.unwrap_or([0.0; 3]));
    }
}

entry_point!(map normals: Normals<'_>);
