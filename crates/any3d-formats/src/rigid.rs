//! Rigid maps, and the quaternions that files store them as.

/// A map in space, as the first three rows of its matrix.
pub(crate) type Rigid = [[f64; 4]; 3];

/// From a quaternion of any length, w first, and a translation.
pub(crate) fn from_quaternion([w, x, y, z, tx, ty, tz]: [f64; 7]) -> Rigid {
    let s = 2.0 / (w * w + x * x + y * y + z * z);
    [
        [1.0 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), tx],
        [s * (x * y + w * z), 1.0 - s * (x * x + z * z), s * (y * z - w * x), ty],
        [s * (x * z - w * y), s * (y * z + w * x), 1.0 - s * (x * x + y * y), tz],
    ]
}

/// The unit quaternion, with a w that is not negative, and the translation.
pub(crate) fn to_quaternion([x, y, z]: &Rigid) -> [f64; 7] {
    // Each row is the quaternion times one of its own parts. The largest part divides best.
    let products = [
        [1.0 + x[0] + y[1] + z[2], z[1] - y[2], x[2] - z[0], y[0] - x[1]],
        [z[1] - y[2], 1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0]],
        [x[2] - z[0], x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1]],
        [y[0] - x[1], x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2]],
    ];
    let row =
        products[(1..4).fold(0, |best, at| if products[at][at] > products[best][best] { at } else { best })];
    let length = row.iter().map(|part| part * part).sum::<f64>().sqrt().copysign(row[0]);
    [row[0] / length, row[1] / length, row[2] / length, row[3] / length, x[3], y[3], z[3]]
}

/// The map a share of the way from one to another that is near it.
pub(crate) fn between(from: &Rigid, to: &Rigid, share: f64) -> Rigid {
    let (from, mut to) = (to_quaternion(from), to_quaternion(to));
    if (0..4).map(|at| from[at] * to[at]).sum::<f64>() < 0.0 {
        to[..4].iter_mut().for_each(|part| *part = -*part);
    }
    from_quaternion(std::array::from_fn(|at| from[at] + share * (to[at] - from[at])))
}

/// Whether the map is a rotation and a shift, as far as three printed digits can be.
pub(crate) fn is_rigid(map: &Rigid) -> bool {
    let nearest = from_quaternion(to_quaternion(map));
    map.as_flattened().iter().zip(nearest.as_flattened()).all(|(a, b)| (a - b).abs() < 0.01)
}
