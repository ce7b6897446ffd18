//! Scans the mesh from two places, loses the second scan's pose, and finds it again.

use std::array::from_fn;

use any3d_device::Random;

use super::studio::{self, APART};
use super::{Folder, Sizes};
use crate::cloud::{PointCloud, Transform};
use crate::formats::{self, Geometry};
use crate::geometry::download_cloud;
use crate::ray::{Bvh, Rays};
use crate::register::{RegisterOptions, Status, register};
use crate::view::Viewpoint;
use crate::view::vector::narrow;
use crate::{Device, Result};

pub(super) const FIRST: &str = "scan-1.ply";
pub(super) const SECOND: &str = "scan-2.ply";
pub(super) const ALIGNED: &str = "scan-2-aligned.ply";
pub(super) const TRUTH: &str = "scan-2-true-pose.txt";

/// The standard deviation of a measured distance.
pub(super) const NOISE: f32 = 0.003;
const COLORS: [[f32; 3]; 2] = [[0.2, 0.7, 1.0], [1.0, 0.62, 0.2]];

pub(super) struct Scans {
    pub first: PointCloud,
    pub second: PointCloud,
    pub aligned: PointCloud,
    pub status: Status,
    /// How far the found pose is from the true one: its angle, and the most that it misplaces a point.
    pub degrees: f64,
    pub distance: f64,
}

fn scan(bvh: &Bvh, viewpoint: Viewpoint, number: usize) -> Result<PointCloud> {
    let (device, camera) = (bvh.device(), viewpoint.camera()?);
    let (eye, pixels) = (narrow(viewpoint.eye), camera.size[0] * camera.size[1]);
    let rays = Vec::from_iter((0..pixels as usize).map(|at| narrow(studio::ray(&camera, at))));
    let (origins, directions) = (device.upload(&[eye])?, device.upload(&rays)?);
    let distances = bvh.intersect(Rays::new(origins.view(), directions.view()))?.distances.download()?;

    let hits = (0..).zip(rays).zip(distances).filter(|(_, distance)| distance.is_finite());
    let points = Vec::from_iter(hits.map(|((pixel, ray), distance)| {
        let measured = distance + NOISE * Random::new(number as u64).at(pixel).normals().x;
        from_fn(|axis| eye[axis] + measured * ray[axis])
    }));
    let colors = device.upload(&vec![COLORS[number]; points.len()])?;
    Ok(PointCloud::upload(device, &points)?.with_colors(Some(colors.into()))?)
}

/// The angle of a rotation, and the most that it moves one of the points.
fn size_of(motion: &Transform, points: &[[f64; 3]]) -> (f64, f64) {
    let length = |vector: [f64; 3]| vector[0].hypot(vector[1]).hypot(vector[2]);
    let [x, y, z] = motion.linear();
    let angle = length([z[1] - y[2], x[2] - z[0], y[0] - x[1]]).atan2(x[0] + y[1] + z[2] - 1.0);
    let moves = points.iter().map(|&point| length(from_fn(|axis| motion.apply(point)[axis] - point[axis])));
    (angle.to_degrees(), moves.fold(0.0, f64::max))
}

pub(super) fn scan_and_register(
    device: &Device,
    mesh: &Geometry,
    sizes: &Sizes,
    folder: &Folder,
) -> Result<Scans> {
    let (vertices, faces) = (device.upload(&mesh.positions.to_f32())?, device.upload(&mesh.faces)?);
    let bvh = Bvh::new(device, vertices.view(), faces.view())?;
    let aside = Transform::shift([-APART, 0.0, 0.0]);
    let lost = aside * Transform::shift([0.6, 0.3, 0.2]) * Transform::rotation([0.55, -0.15, 0.1, 0.8])?;
    let first = scan(&bvh, studio::viewpoint(-24.0, 22.0, sizes.scan_width), 0)?.transformed(&aside)?;
    let second = scan(&bvh, studio::viewpoint(14.0, -2.0, sizes.scan_width), 1)?.transformed(&lost)?;

    let found = register(&second, &first, &RegisterOptions::default())?;
    let (aligned, truth) = (second.transformed(&found.transform)?, aside * lost.inverse()?);
    let (degrees, distance) = size_of(&(truth * found.transform.inverse()?), &aligned.download()?);

    for (name, cloud) in [(FIRST, &first), (SECOND, &second), (ALIGNED, &aligned)] {
        let geometry = download_cloud(cloud)?;
        folder.write(name, |path| formats::write_geometry(path, &geometry))?;
    }
    let rows = truth.matrix().map(|[x, y, z, w]| format!("{x} {y} {z} {w}\n")).concat();
    folder.write(TRUTH, |path| formats::write_atomically(path, |file| file.write_all(rows.as_bytes())))?;
    Ok(Scans { first, second, aligned, status: found.status, degrees, distance })
}
