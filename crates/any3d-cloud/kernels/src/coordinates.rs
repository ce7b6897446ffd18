//! Points in single or double precision, and affine maps of them.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// The points of a cloud, as precisely as it has them.
    pub struct Coordinates<'a> {
        /// The points, less the cloud's origin.
        pub single: In<'a, Vec3>,
        /// The points themselves. If this is empty, the origin is zero.
        pub double: In<'a, [f64; 3]>,
    }
}

impl Coordinates<'_> {
    /// One point.
    #[inline(always)]
    pub fn get(&self, index: usize) -> [f64; 3] {
        match self.double.is_empty() {
            true => self.single.get(index).to_array().map(f64::from),
            false => self.double.get(index),
        }
    }
}

arguments! {
    /// The upper three rows of a 4x4 matrix.
    pub struct Affine {
        /// Each holds a row of the linear part, and a shift.
        pub rows: [[f64; 4]; 3],
    }
}

impl Affine {
    /// The image of a point.
    #[inline(always)]
    pub fn apply(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        self.rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }
}

arguments! {
    /// Moves points, and writes them in either precision or both.
    pub struct MovePoints<'a> {
        /// The input.
        pub points: Coordinates<'a>,
        /// The map, if `is_moved`.
        pub affine: Affine,
        /// Without a map, a point that is not finite keeps its other coordinates.
        pub is_moved: bool,
        /// What `single` is measured from.
        pub origin: [f64; 3],
        /// May be empty.
        pub single: Out<'a, [f32; 3]>,
        /// May be empty.
        pub double: Out<'a, [f64; 3]>,
    }
}

impl MapKernel for MovePoints<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let point = self.points.get(index);
        let point = if self.is_moved { self.affine.apply(point) } else { point };
        if !self.single.is_empty() {
            self.single.set(index, core::array::from_fn(|axis| (point[axis] - self.origin[axis]) as f32));
        }
        if !self.double.is_empty() {
            self.double.set(index, point);
        }
    }
}

arguments! {
    /// Multiplies vectors by a matrix, and gives them unit length. Zero stays zero.
    pub struct TurnNormals<'a> {
        /// The input.
        pub normals: In<'a, Vec3>,
        /// The matrix.
        pub matrix: Mat3,
        /// The result.
        pub turned: Out<'a, Vec3>,
    }
}

impl MapKernel for TurnNormals<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let turned = self.matrix * self.normals.get(index);
        self.turned.set(index, if turned.dot(turned) > 0.0 { turned.normalized() } else { turned });
    }
}

entry_point!(map move_points: MovePoints<'_>);
entry_point!(map turn_normals: TurnNormals<'_>);
