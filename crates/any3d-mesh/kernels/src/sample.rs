//! Random points on the faces. Areas become whole numbers, whose sums are exact however many there are.

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, Random, arguments, entry_point};

use crate::faces::{Triangles, direction_and_length};
use crate::runs::partition_point;

/// About what all shares add up to.
const WHOLE: f32 = (1_u64 << 62) as f32;

arguments! {
    /// Writes each face's share of the area.
    pub struct ShareArea<'a> {
        /// The input.
        pub triangles: Triangles<'a>,
        /// The area of all.
        pub area: f32,
        /// The result.
        pub shares: Out<'a, u64>,
    }
}

impl MapKernel for ShareArea<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        self.shares.set(face, (self.triangles.area(face) / self.area * WHOLE) as u64);
    }
}

arguments! {
    /// Draws one point from each of equal parts of the area.
    pub struct DrawPoints<'a> {
        /// The input.
        pub triangles: Triangles<'a>,
        /// The sum of the shares before each face.
        pub offsets: In<'a, u64>,
        /// The size of a part.
        pub part: u64,
        /// The source of the draws.
        pub random: Random,
        /// If this is empty, a point gets the normal of its face.
        pub vertex_normals: In<'a, Vec3>,
        /// Needed for `colors`.
        pub vertex_colors: In<'a, Vec3>,
        /// The points on a float32 mesh.
        pub single: Out<'a, Vec3>,
        /// The points on a float64 mesh.
        pub double: Out<'a, [f64; 3]>,
        /// May be empty.
        pub normals: Out<'a, Vec3>,
        /// May be empty.
        pub colors: Out<'a, Vec3>,
    }
}

impl MapKernel for DrawPoints<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let random = self.random.at(index as u32);
        let drawn = index as u64 * self.part + random.below(self.part);
        let face = partition_point(self.offsets.len(), |face| self.offsets.get(face) <= drawn) - 1;
        let [a, b, c] = self.triangles.faces.get(face).map(|vertex| vertex as usize);
        // The far half of the parallelogram folds onto the face.
        let (u, v) = (random.at(1).uniform(), random.at(2).uniform());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        let blend = |values: In<Vec3>| {
            let corner = values.get(a);
            corner + ((values.get(b) - corner) * u + (values.get(c) - corner) * v)
        };

        let points = self.triangles.points;
        if self.double.is_empty() {
            self.single.set(index, blend(points.single));
        } else {
            let (a, b, c) = (points.double.get(a), points.double.get(b), points.double.get(c));
            let along = |at: usize| a[at] + ((b[at] - a[at]) * u as f64 + (c[at] - a[at]) * v as f64);
            self.double.set(index, [along(0), along(1), along(2)]);
        }
        if !self.normals.is_empty() {
            let normal = if self.vertex_normals.is_empty() {
                self.triangles.cross(face)
            } else {
                blend(self.vertex_normals)
            };
            self.normals.set(index, direction_and_length(normal).0);
        }
        if !self.colors.is_empty() {
            self.colors.set(index, blend(self.vertex_colors));
        }
    }
}

entry_point!(map share_area: ShareArea<'_>);
entry_point!(map draw_points: DrawPoints<'_>);
