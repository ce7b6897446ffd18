//! NIfTI's three ways to place a grid in the world.

use std::array;

use super::header::Header;
use crate::Result;
use crate::volume::affine::{self, Affine};

pub(super) fn index_to_world(header: &Header) -> Result<Affine> {
    if header.sform_code > 0 {
        return affine::checked(header.srow, "sform");
    }
    // Writers leave the spacing of an axis that they do not use at zero.
    let mut spacing: [f64; 3] = array::from_fn(|axis| match header.pixdim[axis + 1].abs() {
        0.0 => 1.0,
        width => width,
    });
    if header.qform_code <= 0 {
        return affine::checked(affine::compose(affine::NO_ROTATION, spacing, [0.0; 3]), "pixdim");
    }
    if header.pixdim[0] < 0.0 {
        spacing[2] = -spacing[2];
    }
    affine::checked(affine::compose(rotation(header.quatern), spacing, header.qoffset), "qform")
}

/// The rows of the rotation by the unit quaternion with this vector part.
fn rotation(vector: [f64; 3]) -> [[f64; 3]; 3] {
    let squared: f64 = vector.iter().map(|v| v * v).sum();
    // In a half turn the scalar part is zero, and the square root would magnify the fields' rounding.
    let (w, [x, y, z]) = match 1.0 - squared {
        rest if rest < 1e-7 => (0.0, vector.map(|v| v / squared.sqrt())),
        rest => (rest.sqrt(), vector),
    };
    [
        [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y)],
        [2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x)],
        [2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)],
    ]
}
