//! Affine maps, and moving a cloud by one.

use std::array::from_fn;
use std::ops::Mul;

use any3d_cloud_kernels::coordinates::{Affine, Coordinates, MovePoints, TurnNormals};
use any3d_device::linear::{Mat3, Vec3};
use any3d_runtime::{Buffer, Device, Error, Result};

use crate::{KERNELS, PointCloud, Vectors, check};

/// An affine map in float64, which takes `p` to `linear * p + translation`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    linear: [[f64; 3]; 3],
    translation: [f64; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Moves nothing.
    pub const IDENTITY: Self = Self::shift([0.0; 3]);

    /// A translation.
    pub const fn shift(translation: [f64; 3]) -> Self {
        Self { linear: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], translation }
    }

    /// The rotation of a quaternion of any length, in the order w, x, y, z.
    pub fn rotation([w, x, y, z]: [f64; 4]) -> Result<Self> {
        let scale = 2.0 / (w * w + x * x + y * y + z * z);
        let change = [
            [-y * y - z * z, x * y - w * z, x * z + w * y],
            [x * y + w * z, -x * x - z * z, y * z - w * x],
            [x * z - w * y, y * z + w * x, -x * x - y * y],
        ];
        Self::from_parts(
            from_fn(|p| from_fn(|q| Self::IDENTITY.linear[p][q] + scale * change[p][q])),
            [0.0; 3],
        )
    }

    /// The map with these rows of its linear part.
    pub fn from_parts(linear: [[f64; 3]; 3], translation: [f64; 3]) -> Result<Self> {
        check::finite("transform", &[linear.as_flattened(), &translation].concat())?;
        Ok(Self { linear, translation })
    }

    /// The map of a 4x4 matrix, by rows, whose last is 0, 0, 0, 1.
    pub fn from_matrix(rows: [[f64; 4]; 4]) -> Result<Self> {
        if !rows[3].iter().zip([0.0, 0.0, 0.0, 1.0]).all(|(value, wanted)| (value - wanted).abs() < 1e-5) {
            return Err(Error::argument(
                "transform",
                format!("must end in the row 0, 0, 0, 1, not {:?}", rows[3]),
            ));
        }
        Self::from_parts(from_fn(|row| from_fn(|column| rows[row][column])), from_fn(|row| rows[row][3]))
    }

    /// The 4x4 matrix, by rows.
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        let [x, y, z] = self.affine().rows;
        [x, y, z, [0.0, 0.0, 0.0, 1.0]]
    }

    /// The linear part, by rows.
    pub fn linear(&self) -> [[f64; 3]; 3] {
        self.linear
    }

    /// Where the origin goes.
    pub fn translation(&self) -> [f64; 3] {
        self.translation
    }

    /// Where a point goes.
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        self.affine().apply(point)
    }

    /// The factor by which volumes grow, which is negative for a mirror.
    pub fn determinant(&self) -> f64 {
        (0..3).map(|column| self.linear[0][column] * self.cofactors()[0][column]).sum()
    }

    /// The map back. It fails if this one flattens space.
    pub fn inverse(&self) -> Result<Self> {
        let (cofactors, determinant) = (self.cofactors(), self.determinant());
        let linear = from_fn(|row| from_fn(|column| cofactors[column][row] / determinant));
        let inverse =
            Self { linear, translation: [0.0; 3] } * Self::shift(self.translation.map(|value| -value));
        Self::from_parts(inverse.linear, inverse.translation)
            .map_err(|_| Error::argument("transform", "has no inverse"))
    }

    pub(crate) fn affine(&self) -> Affine {
        let row =
            |at: usize| [self.linear[at][0], self.linear[at][1], self.linear[at][2], self.translation[at]];
        Affine { rows: from_fn(row) }
    }

    fn cofactors(&self) -> [[f64; 3]; 3] {
        let at = |row: usize, column: usize| self.linear[row % 3][column % 3];
        from_fn(|p| from_fn(|q| at(p + 1, q + 1) * at(p + 2, q + 2) - at(p + 1, q + 2) * at(p + 2, q + 1)))
    }

    /// The inverse transpose up to a positive factor, which a singular map has too.
    fn for_normals(&self) -> Mat3 {
        let cofactors = self.cofactors();
        let size =
            cofactors.as_flattened().iter().fold(f64::MIN_POSITIVE, |size, value| size.max(value.abs()));
        let scale = if self.determinant() < 0.0 { -size } else { size };
        let [x, y, z] = cofactors.map(|row| Vec3::from(row.map(|value| (value / scale) as f32)));
        Mat3::from_rows(x, y, z)
    }
}

/// The right one first.
impl Mul for Transform {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        let entry = |row: usize, column: usize| {
            (0..3).map(|at| self.linear[row][at] * first.linear[at][column]).sum()
        };
        Self {
            linear: from_fn(|row| from_fn(|column| entry(row, column))),
            translation: self.apply(first.translation),
        }
    }
}

type BothPrecisions = (Buffer<[f32; 3]>, Buffer<[f64; 3]>);

/// The moved points as float32 offsets if there is an origin for them, and in float64 if that is wanted.
pub(crate) fn move_points(
    device: &Device,
    points: Coordinates,
    transform: Option<&Transform>,
    origin: Option<[f64; 3]>,
    wants_double: bool,
) -> Result<BothPrecisions> {
    let count = points.single.len().max(points.double.len());
    let mut single = device.allocate(if origin.is_some() { count } else { 0 })?;
    let mut double = device.allocate(if wants_double { count } else { 0 })?;
    let kernel = MovePoints {
        points,
        affine: transform.unwrap_or(&Transform::IDENTITY).affine(),
        is_moved: transform.is_some(),
        origin: origin.unwrap_or_default(),
        single: single.out(),
        double: double.out(),
    };
    device.map(&KERNELS, count, kernel)?;
    Ok((single, double))
}

impl Transform {
    /// Unit normals of the moved surface. Zero stays zero.
    pub fn turn_normals(&self, normals: &Buffer<[f32; 3]>) -> Result<Vectors> {
        let mut turned = normals.device().allocate(normals.len())?;
        let kernel = TurnNormals {
            normals: normals.view().cast(),
            matrix: self.for_normals(),
            turned: turned.out().cast(),
        };
        normals.device().map(&KERNELS, normals.len(), kernel)?;
        Ok(turned.into())
    }
}

impl PointCloud {
    /// The cloud after a map, which is computed in float64. Its normals stay normal, and get unit length.
    pub fn transformed(&self, transform: &Transform) -> Result<Self> {
        check::finite("transform", transform.matrix().as_flattened())?;
        let is_precise = self.precise.is_some();
        let origin = if is_precise { transform.apply(self.origin) } else { [0.0; 3] };
        let (offsets, points) =
            move_points(self.device(), self.coordinates(), Some(transform), Some(origin), is_precise)?;
        Ok(Self {
            offsets: offsets.into(),
            origin,
            precise: is_precise.then(|| points.into()),
            normals: self.normals.as_ref().map(|normals| transform.turn_normals(normals)).transpose()?,
            ..self.clone()
        })
    }
}
