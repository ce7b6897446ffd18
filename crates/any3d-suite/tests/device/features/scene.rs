//! A surface to test on, and float64 brute force.

use std::array::from_fn;
use std::fmt::Debug;

use any3d::cloud::PointCloud;
use any3d::runtime::{Device, Result};
use any3d_suite::devices;
use any3d_suite::vector::{Vector, cross, dot, minus, unit};

pub fn narrow(vectors: &[Vector]) -> Vec<[f32; 3]> {
    vectors.iter().map(|vector| vector.map(|value| value as f32)).collect()
}

/// The eigenvalues and unit eigenvectors of a weighted sum of outer products, from the least.
pub fn principal_axes(offsets: impl Iterator<Item = (f64, Vector)> + Clone) -> [(f64, Vector); 3] {
    let matrix: [Vector; 3] =
        from_fn(|p| from_fn(|q| offsets.clone().map(|(weight, at)| weight * at[p] * at[q]).sum()));
    // A high power of a matrix has its top eigenvector for rows.
    let top = |mut power: [Vector; 3]| {
        for _ in 0..40 {
            let trace = power[0][0] + power[1][1] + power[2][2];
            power = from_fn(|p| from_fn(|q| dot(power[p], power[q]) / (trace * trace)));
        }
        unit(power.into_iter().max_by(|a, b| dot(*a, *a).total_cmp(&dot(*b, *b))).unwrap())
    };
    let trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    let (long, short) =
        (top(matrix), top(from_fn(|p| from_fn(|q| f64::from(p == q) * trace - matrix[p][q]))));
    [short, cross(short, long), long].map(|axis| (dot(axis, matrix.map(|row| dot(row, axis))), axis))
}

/// Points with normals.
#[derive(Clone)]
pub struct Scene {
    pub points: Vec<Vector>,
    pub normals: Vec<Vector>,
}

impl Scene {
    /// Random points on hills over the unit square, which float32 holds exactly.
    pub fn hills(len: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(len as u64);
        let (points, normals) = (0..len)
            .map(|_| {
                let (x, y) = (random.f64(), random.f64());
                let ((sx, cx), (sy, cy)) = ((7.0 * x).sin_cos(), (5.0 * y).sin_cos());
                let point = [x, y, 0.15 * sx * cy].map(|value| (value * 1048576.0).round() / 1048576.0);
                (point, unit([-1.05 * cx * cy, 0.75 * sx * sy, 1.0]))
            })
            .unzip();
        Self { points, normals }
    }

    /// The same with a NaN point, three more copies of a point, and a stray one.
    pub fn untidy(mut self) -> Self {
        self.points[3][1] = f64::NAN;
        for copy in [20, 21, 40] {
            (self.points[copy], self.normals[copy]) = (self.points[7], self.normals[7]);
        }
        self.points[11] = [0.5, 0.5, 4.0];
        self
    }

    /// The same after a turn about a slanted axis and a shift.
    pub fn moved(&self) -> Self {
        let turn =
            |vector| [[2.0, -1.0, 2.0], [2.0, 2.0, -1.0], [-1.0, 2.0, 2.0]].map(|row| dot(row, vector) / 3.0);
        let points = self.points.iter().map(|&point| minus(turn(point), [0.3, -0.2, 0.1])).collect();
        Self { points, normals: self.normals.iter().copied().map(turn).collect() }
    }

    /// The same pressed onto the plane z = 0.
    pub fn flattened(&self) -> Self {
        let points = self.points.iter().map(|&[x, y, _]| [x, y, 0.0]).collect();
        Self { points, normals: vec![[0.0, 0.0, 1.0]; self.points.len()] }
    }

    pub fn cloud(&self, device: &Device) -> Result<PointCloud> {
        let normals = device.upload(&narrow(&self.normals))?;
        PointCloud::upload(device, &narrow(&self.points))?.with_normals(Some(normals.into()))
    }

    /// The same in float64, 5,000 km from the origin.
    pub fn far_cloud(&self, device: &Device) -> Result<PointCloud> {
        let points: Vec<_> = self.points.iter().map(|&point| minus(point, FAR.map(|value| -value))).collect();
        self.cloud(device)?.with_points_of(&PointCloud::upload_f64(device, &points)?)
    }

    /// The squared distances and indices of a point's neighbours, from the nearest on.
    pub fn neighbors(&self, own: usize, radius: f64, count: usize) -> Vec<(f64, usize)> {
        let squares =
            self.points.iter().map(|&point| minus(point, self.points[own])).map(|offset| dot(offset, offset));
        let mut found: Vec<_> = squares.zip(0..).filter(|&(square, _)| square < radius * radius).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.truncate(count);
        found
    }
}

pub const FAR: Vector = [4e6, 3e6, 100.0];

/// The result of some work, which must be the same on all devices.
pub fn everywhere<T: Debug>(work: impl Fn(&Device) -> Result<T>) -> T {
    let mut results = devices().into_iter().map(|device| (work(&device).unwrap(), device));
    let (on_cpu, _) = results.next().unwrap();
    for (result, device) in results {
        // As text, so that NaN equals NaN.
        assert!(format!("{result:?}") == format!("{on_cpu:?}"), "{device} differs from the CPU");
    }
    on_cpu
}

#[track_caller]
pub fn assert_close(got: &[f32], wanted: &[f64], tolerance: f64) {
    assert_eq!(got.len(), wanted.len());
    for (at, (&got, wanted)) in got.iter().zip(wanted).enumerate() {
        let is_close = (got as f64 - wanted).abs() <= tolerance || got.is_nan() && wanted.is_nan();
        assert!(is_close, "value {at} is {got}, not {wanted}");
    }
}
