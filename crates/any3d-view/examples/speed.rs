//! Times 1080p frames of 1M splats, 10M points, 2M triangles and a volume, without their encoding.
//!
//! `cargo run --release -p any3d-view --example speed [SHARE]` draws that share of each, on `ANY3D_DEVICE`.

use std::array::from_fn;
use std::f32::consts::TAU;
use std::time::Instant;

use any3d_device::Random;
use any3d_runtime::{Device, Result};
use any3d_view::{Field, Frame, Look, Object, Pinhole, Splats, Style, Vertices, VolumeMode};

const FRAMES: u32 = 20;

/// A rippled torus that fills the picture.
fn surface(u: f32, v: f32) -> [f32; 3] {
    let (u, v) = (TAU * u, TAU * v);
    let tube = 0.45 + 0.03 * (24.0 * u).sin() * (12.0 * v).sin();
    [(1.0 + tube * v.cos()) * u.cos(), (1.0 + tube * v.cos()) * u.sin(), tube * v.sin()]
}

fn random<const N: usize>(seed: u64, count: u32) -> Vec<[f32; N]> {
    (0..count).map(|nth| from_fn(|part| Random::new(seed).at(nth).at(part as u32).uniform())).collect()
}

/// In no order, which is the worst for caches.
fn scattered(count: u32) -> Vec<[f32; 3]> {
    random(1, count).into_iter().map(|[u, v]| surface(u, v)).collect()
}

fn points(device: &Device, count: u32) -> Result<Object> {
    let mut vertices = Vertices::new(device.upload(&scattered(count))?);
    vertices.colors = Some(device.upload(&random(2, count))?.into());
    Object::points(vertices)
}

fn mesh(device: &Device, count: u32) -> Result<Object> {
    let side = (count / 2).isqrt().max(3);
    let share = |at: u32| at as f32 / side as f32;
    let vertices = Vec::from_iter((0..side * side).map(|at| surface(share(at / side), share(at % side))));
    let faces = Vec::from_iter((0..side * side).flat_map(|at| {
        let corner = |u: u32, v: u32| (at / side + u) % side * side + (at + v) % side;
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    }));
    Object::mesh(Vertices::new(device.upload(&vertices)?), device.upload(&faces)?, None)
}

fn splats(device: &Device, count: u32) -> Result<Object> {
    let scales = Vec::from_iter(
        random::<3>(3, count).iter().map(|shares| shares.map(|share| 0.001 * 12_f32.powf(share))),
    );
    let harmonics = Vec::from_iter(random(4, 48 * count).iter().map(|&[share]| 0.5 * (share - 0.5)));
    Object::splats(Splats::new(
        device.upload(&scattered(count))?,
        device.upload(&random(5, count))?,
        device.upload(&scales)?,
        device.upload(random::<1>(6, count).as_flattened())?,
        device.upload(&harmonics)?,
        3,
    ))
}

/// A shell around the torus.
fn volume(device: &Device, count: u32) -> Result<Object> {
    let side = f64::from(count).cbrt().round().max(2.0) as usize;
    let value = |at: usize| {
        let [x, y, z] =
            [at % side, at / side % side, at / side / side].map(|at| 3.2 * at as f32 / side as f32 - 1.6);
        (255.0 - 2000.0 * ((x.hypot(y) - 1.0).hypot(z) - 0.45).abs()) as u8
    };
    let mut field = Field::new(device.upload(&Vec::from_iter((0..side.pow(3)).map(value)))?, [side; 3]);
    let step = 3.2 / side as f64;
    field.index_to_world = [[step, 0.0, 0.0, -1.6], [0.0, step, 0.0, -1.6], [0.0, 0.0, step, -1.6]];
    Object::volume(field)
}

fn camera(turn: u32) -> Pinhole {
    let (sin, cos) = (0.05 * f64::from(turn)).sin_cos();
    let pose =
        [[cos, sin, 0.0, 0.0], [0.6 * sin, -0.6 * cos, -0.8, -0.15], [-0.8 * sin, 0.8 * cos, -0.6, 2.8]];
    Pinhole::new(pose, [1920, 1080], [1400.0; 2], [960.0, 540.0])
}

/// The median time of some work in milliseconds, with the wait for the device.
fn median(device: &Device, mut work: impl FnMut(u32) -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for nth in 0..FRAMES {
        let start = Instant::now();
        work(nth)?;
        device.synchronize()?;
        times.push(1e3 * start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn time(name: &str, objects: &[(Object, Style)]) -> Result<()> {
    let device = objects[0].0.device();
    let draw = |turn| Frame::draw(device, objects, &camera(turn), &Look::default());
    let drawn = median(device, |turn| draw(turn).map(drop))?;
    let downloaded = median(device, |turn| draw(turn)?.pixels().download().map(drop))?;
    let mut frame = draw(0)?;
    let refined = median(device, |_| frame.refine())?;
    let covered =
        100 * frame.depths().download()?.iter().filter(|&&depth| depth > 0.0).count() / frame.pixels().len();
    println!(
        "{name:<18} {:>10} {covered:>7}% {drawn:>9.2} {downloaded:>11.2} {refined:>9.2}",
        objects[0].0.len()
    );
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let share: f64 = std::env::args().nth(1).map_or(Ok(1.0), |share| share.parse())?;
    let (device, count) = (Device::open_default()?, |whole: u32| (f64::from(whole) * share) as u32);
    let styled = |object: Object| (object.clone(), object.style());
    println!("{device}, in milliseconds");
    println!(
        "{:<18} {:>10} {:>8} {:>9} {:>11} {:>9}",
        "", "count", "covered", "drawn", "downloaded", "a sample"
    );
    let (splats, mesh) =
        (styled(splats(&device, count(1_000_000))?), styled(mesh(&device, count(2_000_000))?));
    time("splats", std::slice::from_ref(&splats))?;
    time("points", &[styled(points(&device, count(10_000_000))?)])?;
    time("triangles", std::slice::from_ref(&mesh))?;
    time("splats and a mesh", &[splats, mesh])?;
    let mut volume = [styled(volume(&device, count(1 << 24))?)];
    time("volume", &volume)?;
    volume[0].1.volume_mode = VolumeMode::Surface;
    Ok(time("isosurface", &volume)?)
}
