//! Times whole calls of marching cubes: `cargo bench --bench surface -- [DEVICE] [REPEATS]`.
//!
//! Each figure is a median wall time, with the volume on the device and the queue empty before and after.
//! A cold call finds the memory pool empty.

use std::time::Instant;

use any3d::Device;
use any3d::primitives::{Reduction, reduce};
use any3d::runtime::Result;
use any3d::surface::{Grid, MarchingCubes};

/// `blob` is one bumpy object, as image-to-3D models give. `gyroid` fills the volume with surface.
fn field(shape: &str, side: usize) -> Vec<f32> {
    let axis: Vec<f32> = (0..side).map(|index| 2.0 * index as f32 / (side - 1) as f32 - 1.0).collect();
    let wave = |frequency: f32| axis.iter().map(|at| (frequency * at).sin_cos()).collect::<Vec<_>>();
    let (bumps, gyroid) = ([11.0, 13.0, 7.0].map(wave), wave(25.0));
    let points = (0..side).flat_map(|z| (0..side).flat_map(move |y| (0..side).map(move |x| (x, y, z))));
    let value = |(x, y, z): (usize, usize, usize)| {
        if shape == "blob" {
            let radius = (axis[x] * axis[x] + axis[y] * axis[y] + axis[z] * axis[z]).sqrt();
            0.7 - radius + 0.1 * (bumps[0][x].0 * bumps[1][y].0 * bumps[2][z].0)
        } else {
            gyroid[x].0 * gyroid[y].1 + gyroid[y].0 * gyroid[z].1 + gyroid[z].0 * gyroid[x].1
        }
    };
    points.map(value).collect()
}

fn median_ms<T>(device: &Device, repeats: usize, cold: bool, call: impl Fn() -> Result<T>) -> Result<f64> {
    let time = |_| {
        if cold {
            device.release_cached_memory();
        }
        device.synchronize()?;
        let start = Instant::now();
        let _result = call()?;
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let warm_up = repeats / 6;
    let mut times = (0..warm_up + repeats).map(time).collect::<Result<Vec<_>>>()?.split_off(warm_up);
    times.sort_by(f64::total_cmp);
    Ok(times[repeats / 2])
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let device = arguments.next().map_or_else(Device::open_default, |name| Device::open(&name))?;
    let repeats = arguments.next().and_then(|text| text.parse().ok()).unwrap_or(30).max(1);
    println!(
        "{device}\nfield         call, ms  cold, ms  one read, ms  vertices  triangles  scratch, bytes a voxel"
    );
    for (shape, side) in [("blob", 256), ("blob", 512), ("gyroid", 256), ("gyroid", 512)] {
        let values = device.upload(&field(shape, side))?;
        let grid = Grid::new(values.view(), [side; 3])?;
        let extract = || MarchingCubes::at(0.0).run(&device, &grid);

        device.take_peak_memory();
        let (vertices, faces) = extract().map(|mesh| (mesh.vertices.len(), mesh.faces.len()))?;
        let scratch = (device.take_peak_memory() - 4 * values.len() - 12 * (vertices + faces)) as f64
            / values.len() as f64;
        let call = median_ms(&device, repeats, false, extract)?;
        let cold = median_ms(&device, repeats, true, extract)?;
        let read = median_ms(&device, repeats, false, || reduce(&device, values.view(), Reduction::Sum))?;
        println!(
            "{shape:6} {side}^3 {call:9.3} {cold:9.3} {read:13.3} {vertices:9} {faces:10} {scratch:23.2}"
        );
    }
    Ok(())
}
