//! Point clouds, against brute force in float64.

mod clusters;
mod filters;
mod neighbors;
mod normals;
mod tables;
mod voxels;

use any3d::Device;
use any3d::cloud::PointCloud;
use fastrand::Rng;

pub type Point = [f32; 3];

pub fn upload(device: &Device, points: &[Point]) -> PointCloud {
    PointCloud::upload(device, points).unwrap()
}

pub fn cube(count: usize, seed: u64) -> Vec<Point> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| [(); 3].map(|()| rng.f32())).collect()
}

/// Rolling ground over a square of side 3.
pub fn hills(count: usize, seed: u64) -> Vec<Point> {
    let ground = |x: f32, y: f32| [x, y, 0.4 * (1.3 * x).sin() * (1.7 * y).cos()];
    cube(count, seed).iter().map(|&[x, y, _]| ground(3.0 * x - 1.5, 3.0 * y - 1.5)).collect()
}

/// A cube's points with a tiny clump, duplicates, a lattice full of ties, a far outlier and some that are not finite.
pub fn awkward(each: usize) -> Vec<Point> {
    let mut points = cube(each, 1);
    points.extend(cube(each, 2).iter().map(|point| point.map(|value| value * 1e-6)));
    points.extend(vec![[0.25, 0.5, 0.75]; each]);
    points.extend((0..each).map(|at| [at % 5, at / 5 % 5, at / 25].map(|step| 1.0 + step as f32 / 8.0)));
    points.extend([[3e9, 0.0, 1.0], [f32::NAN, 0.0, 0.0], [0.5, f32::NEG_INFINITY, 0.5], [f32::NAN; 3]]);
    Rng::with_seed(3).shuffle(&mut points);
    points
}

pub fn is_finite(point: &Point) -> bool {
    point.iter().all(|value| value.is_finite())
}

/// The points nearer than `radius` with their squared distances, which have the roundings that the manual states.
pub fn by_distance(points: &[Point], query: Point, radius: f64) -> Vec<(usize, f32)> {
    let square = |point: &Point| {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - query[axis]);
        z.mul_add(z, y.mul_add(y, x * x))
    };
    let mut found: Vec<_> = points
        .iter()
        .map(square)
        .enumerate()
        .filter(|&(_, square)| square < (radius * radius) as f32)
        .collect();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found
}

pub fn far_away(points: &[Point]) -> Vec<[f64; 3]> {
    points.iter().map(|point| [0, 1, 2].map(|axis| point[axis] as f64 + SURVEY[axis])).collect()
}

/// A place in survey coordinates, where float32 has steps of half a metre.
pub const SURVEY: [f64; 3] = [512_345.678, 5_012_345.678, 321.5];
