//! Carries the vertices' gradients back to the samples. A lane takes one vertex.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Field;
use super::field::{component, step};
use super::lattice::EdgeId;
use crate::Affine;
use crate::samples::with_values;

arguments! {
    /// Adds each vertex's share to the two ends of its edge.
    pub struct Backward<'a> {
        /// The values.
        pub field: Field<'a>,
        /// The grid edge of each vertex.
        pub edges: In<'a, u64>,
        /// From sample coordinates to the world.
        pub to_world: Affine,
        /// The gradient with respect to each vertex.
        pub vertex_gradients: In<'a, [f32; 3]>,
        /// The gradient with respect to each stored value, which starts at zero.
        pub value_gradients: Out<'a, f32>,
    }
}

impl MapKernel for Backward<'_> {
    #[inline(always)]
    fn run(&self, vertex: usize) {
        let edge = EdgeId::unpack(self.edges.get(vertex));
        let lower = self.field.lattice.lower_end(edge);
        let upper = step(lower, edge.axis, 1);
        let values = with_values!(self.field.samples, |values| self.field.pair(values, lower, upper));
        // A vertex that lies halfway for want of values does not move with them.
        if let (Some(fraction), Some(lower), Some(upper)) =
            (self.field.crossing(values), self.field.index(lower), self.field.index(upper))
        {
            let along_edge = component(self.to_world.pull_back(self.vertex_gradients.get(vertex)), edge.axis);
            let scale = along_edge / (values[1] - values[0]);
            self.value_gradients.atomic(lower).add(scale * (fraction - 1.0));
            self.value_gradients.atomic(upper).add(-scale * fraction);
        }
    }
}

entry_point!(map cubes_backward: Backward<'_>);
