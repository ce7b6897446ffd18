//! The shapes that are a profile turned about the z axis, and those that are made of them.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

use any3d_cloud::{Transform, check};
use any3d_runtime::{Device, Result};

use super::draft::{Draft, check_segments, check_sizes, check_vertices};
use crate::TriangleMesh;

/// Poles at some heights, and then rings from the first pole to the second, each a radius and a height.
///
/// The faces look outward if the rings go down.
fn lathe(poles: &[f64], rings: usize, around: usize, ring: impl Fn(usize) -> (f64, f64)) -> Result<Draft> {
    check_vertices("resolution", poles.len() + rings * around)?;
    let mut draft = Draft { vertices: poles.iter().map(|&z| [0.0, 0.0, z]).collect(), faces: Vec::new() };
    let turns: Vec<_> = (0..around).map(|step| (TAU * step as f64 / around as f64).sin_cos()).collect();
    for (radius, z) in (0..rings).map(ring) {
        draft.vertices.extend(turns.iter().map(|(sine, cosine)| [radius * cosine, radius * sine, z]));
    }
    let index = |ring: usize, step: usize| poles.len() + ring * around + step % around;
    for step in 0..around {
        let caps = [
            [0, index(0, step), index(0, step + 1)],
            [1, index(rings - 1, step + 1), index(rings - 1, step)],
        ];
        draft.faces.extend(caps[..poles.len()].iter().map(|cap| cap.map(|vertex| vertex as u32)));
    }
    for (ring, step) in (1..rings).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        draft.add_quad([
            index(ring, step),
            index(ring, step + 1),
            index(ring - 1, step + 1),
            index(ring - 1, step),
        ]);
    }
    Ok(draft)
}

/// The ring of a sphere at so many of the steps that make up an angle from its top.
fn parallel(radius: f64, angle: f64, step: usize, steps: usize) -> (f64, f64) {
    let (sine, cosine) = (angle * step as f64 / steps as f64).sin_cos();
    (radius * sine, radius * cosine)
}

fn check_column(radius: f64, height: f64, resolution: usize, split: usize) -> Result<()> {
    check_sizes(&[("radius", radius), ("height", height)])?;
    check_segments("resolution", resolution, 3)?;
    check_segments("split", split, 1)
}

fn column(poles: &[f64], radius: f64, height: f64, resolution: usize, split: usize) -> Result<Draft> {
    check_column(radius, height, resolution, split)?;
    lathe(poles, split + 1, resolution, |ring| (radius, height * (0.5 - ring as f64 / split as f64)))
}

/// A sphere about the origin, with `resolution` segments from pole to pole and twice as many around.
pub fn sphere(device: &Device, radius: f64, resolution: usize) -> Result<TriangleMesh> {
    check_sizes(&[("radius", radius)])?;
    check_segments("resolution", resolution, 2)?;
    let ring = |ring| parallel(radius, PI, ring + 1, resolution);
    lathe(&[radius, -radius], resolution - 1, 2 * resolution, ring)?.upload(device)
}

/// The half of a [`sphere`] above z = 0, which is open below.
pub fn half_sphere(device: &Device, radius: f64, resolution: usize) -> Result<TriangleMesh> {
    check_sizes(&[("radius", radius)])?;
    check_segments("resolution", resolution, 2)?;
    let rings = resolution.div_ceil(2);
    lathe(&[radius], rings, 2 * resolution, |ring| parallel(radius, FRAC_PI_2, ring + 1, rings))?
        .upload(device)
}

/// A closed cylinder along z, with its middle at the origin.
pub fn cylinder(
    device: &Device,
    radius: f64,
    height: f64,
    resolution: usize,
    split: usize,
) -> Result<TriangleMesh> {
    column(&[height / 2.0, -height / 2.0], radius, height, resolution, split)?.upload(device)
}

/// A [`cylinder`] with open ends.
pub fn tube(
    device: &Device,
    radius: f64,
    height: f64,
    resolution: usize,
    split: usize,
) -> Result<TriangleMesh> {
    column(&[], radius, height, resolution, split)?.upload(device)
}

/// A [`tube`] with a [`half_sphere`] on each end, as one closed surface with twice `resolution` segments around.
///
/// cupoch's is three loose parts, and so has other vertices.
pub fn capsule(
    device: &Device,
    radius: f64,
    height: f64,
    resolution: usize,
    split: usize,
) -> Result<TriangleMesh> {
    check_column(radius, height, resolution, split)?;
    let (in_cap, top) = (resolution.div_ceil(2), height / 2.0);
    let rings = 2 * in_cap + split - 1;
    let upper = |ring: usize| {
        let (distance, z) = parallel(radius, FRAC_PI_2, in_cap.min(ring + 1), in_cap);
        (distance, top + z - height * (ring + 1).saturating_sub(in_cap) as f64 / split as f64)
    };
    let ring = |ring| match 2 * ring < rings {
        true => upper(ring),
        false => (upper(rings - 1 - ring).0, -upper(rings - 1 - ring).1),
    };
    lathe(&[top + radius, -top - radius], rings, 2 * resolution, ring)?.upload(device)
}

/// A closed cone with its base about the origin and its tip at z = `height`.
pub fn cone(
    device: &Device,
    radius: f64,
    height: f64,
    resolution: usize,
    split: usize,
) -> Result<TriangleMesh> {
    check_column(radius, height, resolution, split)?;
    let ring = |ring| (radius * (split - ring) as f64 / split as f64, height * ring as f64 / split as f64);
    let mut draft = lathe(&[0.0, height], split, resolution, ring)?;
    // These rings go up.
    draft.faces.iter_mut().for_each(|face| face.swap(1, 2));
    draft.upload(device)
}

/// An arrow from the origin along z: a [`cylinder`] with a [`cone`] on it. Each pair is the former's and the latter's.
pub fn arrow(
    device: &Device,
    radii: [f64; 2],
    heights: [f64; 2],
    resolution: usize,
    splits: [usize; 2],
) -> Result<TriangleMesh> {
    let shaft = cylinder(device, radii[0], heights[0], resolution, splits[0])?;
    let head = cone(device, radii[1], heights[1], resolution, splits[1])?;
    let lift = |z| Transform::shift([0.0, 0.0, z]);
    shaft.transformed(&lift(heights[0] / 2.0))?.merged(&head.transformed(&lift(heights[0]))?)
}

/// A grey ball at `origin`, and red, green and blue arrows of length `size` along x, y and z, with normals.
pub fn coordinate_frame(device: &Device, size: f64, origin: [f64; 3]) -> Result<TriangleMesh> {
    check_sizes(&[("size", size)])?;
    check::finite("origin", &origin)?;
    let along_z = arrow(device, [0.035 * size, 0.06 * size], [0.8 * size, 0.2 * size], 20, [4, 1])?;
    let mut frame = sphere(device, 0.06 * size, 20)?.painted([0.5; 3])?;
    for axis in 0..3 {
        let turn = from_fn(|row| from_fn(|column| f64::from(row == (column + axis + 1) % 3)));
        let turned = along_z.transformed(&Transform::from_parts(turn, [0.0; 3])?)?;
        frame = frame.merged(&turned.painted(from_fn(|channel| f32::from(channel == axis)))?)?;
    }
    frame.with_computed_normals(true)?.transformed(&Transform::shift(origin))
}
