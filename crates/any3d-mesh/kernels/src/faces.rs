//! Normals, areas and volume. A face with a corner that is not finite adds to none of them.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_cloud_kernels::sum_kernel;
use any3d_cloud_kernels::sums::Tiles;
use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

use crate::runs::RunSums;

/// The vector from one point to another, which is rounded only after the subtraction.
#[inline(always)]
pub(crate) fn step(points: Coordinates, from: usize, to: usize) -> Vec3 {
    match points.double.is_empty() {
        true => points.single.get(to) - points.single.get(from),
        false => difference(points.double.get(to), points.double.get(from)),
    }
}

#[inline(always)]
fn difference(to: [f64; 3], from: [f64; 3]) -> Vec3 {
    vec3((to[0] - from[0]) as f32, (to[1] - from[1]) as f32, (to[2] - from[2]) as f32)
}

/// The direction and the length, even of a vector whose square leaves float32's range. Zero if it has none.
#[inline(always)]
pub(crate) fn direction_and_length(vector: Vec3) -> (Vec3, f32) {
    let size = math::max(math::max(vector.x.abs(), vector.y.abs()), vector.z.abs());
    let scaled = vec3(vector.x / size, vector.y / size, vector.z / size);
    if scaled.is_finite() { (scaled.normalized(), size * scaled.length()) } else { (Vec3::ZERO, 0.0) }
}

arguments! {
    /// The geometry of a mesh.
    pub struct Triangles<'a> {
        /// The vertices.
        pub points: Coordinates<'a>,
        /// Each index is a vertex.
        pub faces: In<'a, [u32; 3]>,
    }
}

impl Triangles<'_> {
    /// The normal of a face, as long as twice its area.
    #[inline(always)]
    pub(crate) fn cross(&self, face: usize) -> Vec3 {
        let [a, b, c] = self.faces.get(face).map(|vertex| vertex as usize);
        let (ab, bc, ca) = (step(self.points, a, b), step(self.points, b, c), step(self.points, c, a));
        // A needle's long sides are all but parallel, so the shortest side must be one of the two.
        let cross = if bc.dot(bc) < ca.dot(ca) { ab.cross(bc) } else { ca.cross(ab) };
        if cross.is_finite() { cross } else { Vec3::ZERO }
    }

    #[inline(always)]
    pub(crate) fn area(&self, face: usize) -> f32 {
        0.5 * direction_and_length(self.cross(face)).1
    }
}

arguments! {
    /// Writes the normal or the area of each face.
    pub struct MeasureFaces<'a> {
        /// The input.
        pub triangles: Triangles<'a>,
        /// Whether the normals get unit length.
        pub is_unit: bool,
        /// May be empty.
        pub normals: Out<'a, Vec3>,
        /// May be empty.
        pub areas: Out<'a, f32>,
    }
}

impl MapKernel for MeasureFaces<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        let cross = self.triangles.cross(face);
        let (direction, length) = direction_and_length(cross);
        if !self.normals.is_empty() {
            self.normals.set(face, if self.is_unit { direction } else { cross });
        }
        if !self.areas.is_empty() {
            self.areas.set(face, 0.5 * length);
        }
    }
}

arguments! {
    /// Adds up the normals of the faces at each vertex, by their areas.
    pub struct SumNormals<'a> {
        /// Over `corners`.
        pub sums: RunSums<'a>,
        /// Three times a face, plus the place in it, by vertex.
        pub corners: In<'a, u32>,
        /// The input.
        pub triangles: Triangles<'a>,
        /// Whether the sums get unit length.
        pub is_unit: bool,
        /// The result.
        pub normals: Out<'a, Vec3>,
    }
}

impl MapKernel for SumNormals<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let sums = self.sums.add(
            index,
            #[inline(always)]
            |_, position| (self.triangles.cross((self.corners.get(position) / 3) as usize), 0.0),
        );
        if let Some((sum, _)) = sums {
            self.normals.set(index, if self.is_unit { direction_and_length(sum).0 } else { sum });
        }
    }
}

arguments! {
    /// Adds up the area, and six times the volume of the tetrahedra between the faces and a point.
    pub struct SumMeasures<'a> {
        /// Two sums.
        pub tiles: Tiles<'a>,
        /// The input.
        pub triangles: Triangles<'a>,
        /// The point.
        pub apex: [f64; 3],
    }
}

impl SumMeasures<'_> {
    #[inline(always)]
    fn add(&self, face: usize, sums: &mut [f32; 2]) {
        let corner = self.triangles.points.get(self.triangles.faces.get(face)[0] as usize);
        let area = self.triangles.area(face);
        if area > 0.0 {
            *sums = [sums[0] + area, sums[1] + difference(corner, self.apex).dot(self.triangles.cross(face))];
        }
    }
}

entry_point!(map measure_faces: MeasureFaces<'_>);
entry_point!(map sum_normals: SumNormals<'_>);
sum_kernel!(sum_measures: SumMeasures<'_>, 2);
