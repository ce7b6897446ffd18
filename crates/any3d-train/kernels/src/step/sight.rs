//! The harmonics of a table's splats, as one eye sees them.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{arguments, unroll};
use any3d_splat_kernels::color::Basis;

use crate::table::MAX_QUADS;

arguments! {
    /// Where colours are seen from, and how finely.
    pub struct Sight {
        /// Where the camera stands.
        pub eye: [f32; 3],
        /// The number of terms that count so far.
        pub terms: u32,
    }
}

/// The functions of four terms, and their gradients by the direction. Those that do not count are zeros.
pub(super) type Functions = [(f32, Vec3); 4];

impl Sight {
    /// The direction toward a point and one over its distance, or zeros.
    #[inline(always)]
    pub(super) fn toward(&self, point: Vec3) -> (Vec3, f32) {
        let offset = point - self.eye.into();
        let nearness = 1.0 / offset.length();
        if nearness.is_normal() { (offset * nearness, nearness) } else { (Vec3::ZERO, 0.0) }
    }

    /// Calls `visit` with each set of four terms that has any that count.
    #[inline(always)]
    pub(super) fn for_each_quad(&self, direction: Vec3, mut visit: impl FnMut(usize, Functions)) {
        let basis = Basis::new(direction);
        unroll::<MAX_QUADS>(
            #[inline(always)]
            |quad| {
                if 4 * quad < self.terms as usize {
                    let mut functions = [(0.0, Vec3::ZERO); 4];
                    unroll::<4>(
                        #[inline(always)]
                        |nth| {
                            if 4 * quad + nth < self.terms as usize {
                                functions[nth] = basis.function(4 * quad + nth);
                            }
                        },
                    );
                    visit(quad, functions);
                }
            },
        );
    }

    /// The colour toward a point, from the colours of each four terms.
    #[inline(always)]
    pub(super) fn color(&self, point: Vec3, quad: impl Fn(usize) -> [Vec3; 4]) -> [f32; 3] {
        let mut sum = vec3(0.5, 0.5, 0.5);
        self.for_each_quad(
            self.toward(point).0,
            #[inline(always)]
            |nth, functions| {
                let terms = quad(nth);
                unroll::<4>(|term| sum = sum.plus_scaled(terms[term], functions[term].0));
            },
        );
        [sum.x.max(0.0), sum.y.max(0.0), sum.z.max(0.0)]
    }
}
