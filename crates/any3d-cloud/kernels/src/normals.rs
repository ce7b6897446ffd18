//! Normals: the direction in which a point's neighbours spread least.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::fma;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::eigen::Eigen;
use crate::search::limits::Around;

const UP: Vec3 = vec3(0.0, 0.0, 1.0);

/// The number of some offsets, their sum, and the upper triangle of the sum of their outer products.
///
/// Measure the offsets from a point among them, or the covariance is lost to cancellation.
#[derive(Clone, Copy, Default)]
pub struct Moments(pub [f32; 10]);

impl Moments {
    /// Adds one offset.
    #[inline(always)]
    pub fn add(&mut self, Vec3 { x, y, z }: Vec3) {
        let [count, sx, sy, sz, xx, xy, xz, yy, yz, zz] = self.0;
        let (xx, xy, xz) = (fma(x, x, xx), fma(x, y, xy), fma(x, z, xz));
        self.0 =
            [count + 1.0, sx + x, sy + y, sz + z, xx, xy, xz, fma(y, y, yy), fma(y, z, yz), fma(z, z, zz)];
    }

    /// The number of offsets.
    #[inline(always)]
    pub fn count(&self) -> f32 {
        self.0[0]
    }

    /// The variances along the principal axes, and those axes.
    #[inline(always)]
    pub fn axes(&self) -> Eigen<3> {
        let [count, x, y, z, xx, xy, xz, yy, yz, zz] = self.0;
        let share = 1.0 / count;
        let mean = vec3(x, y, z) * share;
        let Mat3 { x, y, z } = Mat3::symmetric([xx, xy, xz, yy, yz, zz]) * share - mean.outer(mean);
        Eigen::of([x.to_array(), y.to_array(), z.to_array()])
    }
}

#[inline(always)]
fn facing(normal: Vec3, direction: Vec3) -> Vec3 {
    if normal.dot(direction) < 0.0 { -normal } else { normal }
}

arguments! {
    /// Estimates each point's normal. It is +z where there are under three neighbours, or only duplicates.
    pub struct EstimateNormals<'a> {
        /// The cloud's neighbourhoods.
        pub around: Around<'a>,
        /// The side that each normal is to face. If this is empty, it is +z.
        pub sides: In<'a, Vec3>,
        /// The result.
        pub normals: Out<'a, Vec3>,
    }
}

impl MapKernel for EstimateNormals<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (own, mut moments) = (self.around.entry(position), Moments::default());
        let index = own.index() as usize;
        self.around.for_each(
            position,
            #[inline(always)]
            |_, other, _| moments.add(other.point() - own.point()),
        );
        let mut normal = UP;
        if moments.count() >= 3.0 {
            let Eigen { values, vectors } = moments.axes();
            if values[2] > 0.0 && values[2].is_finite() {
                normal = Vec3::from(vectors[0]).normalized();
            }
        }
        self.normals
            .set(index, facing(normal, if self.sides.is_empty() { UP } else { self.sides.get(index) }));
    }
}

arguments! {
    /// Flips the normals that face away from a direction or a place. One that is zero takes that direction.
    pub struct OrientNormals<'a> {
        /// The input.
        pub normals: In<'a, Vec3>,
        /// The cloud, or nothing if `toward` is a direction.
        pub points: In<'a, Vec3>,
        /// The direction or the place.
        pub toward: Vec3,
        /// The result.
        pub oriented: Out<'a, Vec3>,
    }
}

impl MapKernel for OrientNormals<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let direction =
            if self.points.is_empty() { self.toward } else { self.toward - self.points.get(index) };
        let (normal, unit) = (self.normals.get(index), direction.normalized());
        let fallback = if unit.is_finite() { unit } else { UP };
        self.oriented.set(index, if normal == Vec3::ZERO { fallback } else { facing(normal, direction) });
    }
}

entry_point!(map estimate_normals: EstimateNormals<'_>);
entry_point!(map orient_normals: OrientNormals<'_>);
