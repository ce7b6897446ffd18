//! The map from sample indices to the world.

use std::array;

use crate::Result;
use crate::error::bail;

pub(crate) type Affine = [[f64; 4]; 3];

pub(crate) const IDENTITY: Affine = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

pub(super) const NO_ROTATION: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Scales each index by its spacing, applies the matrix with these `rows`, and adds the origin.
pub(super) fn compose(rows: [[f64; 3]; 3], spacing: [f64; 3], origin: [f64; 3]) -> Affine {
    array::from_fn(|r| array::from_fn(|c| if c < 3 { rows[r][c] * spacing[c] } else { origin[r] }))
}

/// The unit vector along which an index axis runs.
pub(super) fn direction(map: &Affine, axis: usize) -> [f64; 3] {
    let step = map.map(|row| row[axis]);
    let length = step[0].hypot(step[1]).hypot(step[2]);
    step.map(|component| component / length)
}

/// Passes a finite, invertible map. `source` names the fields it came from.
pub(crate) fn checked(map: Affine, source: &str) -> Result<Affine> {
    if !map.as_flattened().iter().all(|entry| entry.is_finite()) {
        bail!(Invalid, "{source}: the map from indices to the world is not finite: {map:?}");
    }
    // Unit directions make the test independent of the file's unit of length.
    let [a, b, c] = array::from_fn(|axis| direction(&map, axis));
    let determinant: f64 =
        [(0, 1, 2), (1, 2, 0), (2, 0, 1)].iter().map(|&(x, y, z)| a[x] * (b[y] * c[z] - b[z] * c[y])).sum();
    if determinant.is_nan() || determinant.abs() < 1e-9 {
        bail!(Invalid, "{source}: the map from indices to the world is singular: {map:?}");
    }
    Ok(map)
}
