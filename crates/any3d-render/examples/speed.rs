//! Times the path tracer on two million triangles, a million spheres and a 256³ volume, under a sun and ambient light.
//!
//! ```sh
//! cargo run --release -p any3d-render --example speed -- cuda 1920 1080 64
//! ```
//!
//! A frame's time includes reading its pixels back. A folder as a fifth argument gets the pictures.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use any3d_cloud::Transform;
use any3d_device::Random;
use any3d_render::{
    Background, Camera, Field, Frame, Geometry, Group, Light, Material, Samples, Scene, Settings, Shape,
    Surface, Volume,
};
use any3d_runtime::{Device, Result};

const REPEATS: usize = 3;

/// The median time in milliseconds of the calls after the first, and the last result.
fn time<T>(device: &Device, mut call: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut times, mut result) = (Vec::new(), call()?);
    for _ in 0..REPEATS {
        device.synchronize()?;
        let start = Instant::now();
        result = call()?;
        device.synchronize()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok((times[REPEATS / 2], result))
}

fn matte(device: &Device, geometry: Geometry) -> Result<(f64, Group)> {
    time(device, || {
        Group::new(device, vec![Surface::new(geometry.clone(), Material::matte([0.8, 0.6, 0.4]))])
    })
}

fn terrain(device: &Device) -> Result<(f64, Group)> {
    const SIDE: u32 = 1001;
    let vertex = |at: u32| {
        let [x, y] = [at % SIDE, at / SIDE].map(|index| 4.0 * index as f32 / (SIDE - 1) as f32 - 2.0);
        [x, y, 0.15 * (9.0 * x).sin() * (11.0 * y).sin() + 0.02 * (70.0 * x + 50.0 * y).sin()]
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let faces: Vec<_> =
        corners.flat_map(|a| [[a, a + 1, a + SIDE], [a + 1, a + SIDE + 1, a + SIDE]]).collect();
    let vertices: Vec<_> = (0..SIDE * SIDE).map(vertex).collect();
    matte(device, Geometry::mesh(device.upload(&vertices)?, device.upload(&faces)?))
}

fn spheres(device: &Device) -> Result<(f64, Group)> {
    let center = |at: u32| {
        let [x, y, z] = [0, 1, 2].map(|axis| Random::new(0).at(3 * at + axis).uniform());
        [4.0 * x - 2.0, 4.0 * y - 2.0, 0.8 * z - 0.5]
    };
    let centers = device.upload(&(0..1_000_000).map(center).collect::<Vec<_>>())?;
    matte(device, Geometry::new(Shape::Sphere, centers).with_radius(0.006))
}

fn volume(device: &Device) -> Result<(f64, Group)> {
    let waves: Vec<_> = (0..256).map(|index| (index as f32 * 16.0 / 255.0 - 8.0).sin_cos()).collect();
    let value = |at: usize| {
        let [x, y, z] = [at % 256, at / 256 % 256, at / 65_536].map(|index| waves[index]);
        (x.0 * y.1 + y.0 * z.1 + z.0 * x.1) / 3.0 + 0.5
    };
    let values = Arc::new(device.upload(&(0..1 << 24).map(value).collect::<Vec<_>>())?);
    let spacing = Transform::IDENTITY.linear().map(|row| row.map(|part| part * 2.0 / 255.0));
    let ramp = || (0..64).map(|entry| entry as f32 / 63.0);
    time(device, || {
        let field = Field::regular(Samples::F32(values.clone().into()), [256; 3], false)?;
        let field = field.transformed(&Transform::from_parts(spacing, [-1.0, -1.0, -1.5])?);
        let extinctions = ramp().map(|share| Volume::extinction_of(0.9 * (4.0 * share - 3.0), 0.1)).collect();
        let mut group = Group::new(device, Vec::new())?;
        group.volumes.push(Volume::new(
            field,
            [0.0, 1.0],
            ramp().map(|share| [share, 0.6, 1.0 - share]).collect(),
            extinctions,
        ));
        Ok(group)
    })
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let [_, device, width, height, samples, folder @ ..] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a device, a width, a height and a number of samples".into());
    };
    let (device, size, samples) =
        (Device::open(device)?, [width.parse()?, height.parse()?], samples.parse()?);
    let sun =
        Light::Directional { direction: [-1.0, -1.0, -1.5], irradiance: [2.0; 3], angular_diameter: 0.0 };
    let lights = [sun, Light::Ambient { radiance: [0.3; 3] }];
    let camera = Camera::perspective([0.0, 0.0, 2.5], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 0.7);
    let mut frame = Frame::new(&device, size, &[])?;
    println!("on {}", device.info().name);
    for (name, build) in ["terrain", "spheres", "volume"].into_iter().zip([terrain, spheres, volume]) {
        let (build_time, group) = build(&device)?;
        let scene = Scene::new(&device, &[group.into()], &lights)?;
        println!("{name}: built in {build_time:.2} ms");
        for bounces in [1, 4] {
            let (frame_time, pixels) = time(&device, || {
                frame.restart();
                frame.render(&scene, &camera, Settings::with_bounces(bounces), samples)?;
                frame.srgb(&Background::Color([0.0, 0.0, 0.0, 1.0]))?.download()
            })?;
            let rate = pixels.len() as f64 * f64::from(samples) / frame_time / 1e3;
            println!("  {bounces} bounces: {frame_time:8.1} ms {rate:8.1} M paths/s");
            if let [folder] = folder {
                let mut file = format!("P6 {width} {height} 255\n").into_bytes();
                file.extend(pixels.iter().flat_map(|pixel| &pixel[..3]));
                std::fs::write(format!("{folder}/{name}-{bounces}.ppm"), file)?;
            }
        }
    }
    Ok(())
}
