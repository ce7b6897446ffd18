//! `any3d bench`.
//!
//! Each figure is a median wall time, with the volume on the device and the queue empty before and after.
//! A cold call finds the memory pool empty.

use std::io::Write;
use std::num::NonZeroUsize;
use std::time::Instant;

use serde_json::json;

use super::devices::{report_heading, report_json};
use super::{DeviceChoice, Outcome};
use crate::Device;
use crate::primitives::{Reduction, reduce};
use crate::runtime::Result;
use crate::surface::{Grid, MarchingCubes};

const WORKLOADS: [(&str, usize); 4] = [("blob", 256), ("blob", 512), ("gyroid", 256), ("gyroid", 512)];

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    device: DeviceChoice,
    /// The number of calls that each median is taken over
    #[arg(long, default_value = "30")]
    repeats: NonZeroUsize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Measurement {
    call_ms: f64,
    cold_ms: f64,
    /// Of a sum over the volume, which no extraction can beat.
    read_ms: f64,
    vertices: usize,
    triangles: usize,
    scratch_bytes_per_voxel: f64,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let device = arguments.device.open()?;
    if !arguments.json {
        writeln!(out, "{}", report_heading(device.info()))?;
        writeln!(
            out,
            "marching cubes  call, ms  cold, ms  one read, ms  vertices  triangles  scratch, bytes a voxel"
        )?;
    }
    let mut workloads = Vec::new();
    for (shape, side) in WORKLOADS {
        let Measurement { call_ms, cold_ms, read_ms, vertices, triangles, scratch_bytes_per_voxel: scratch } =
            measure(&device, shape, side, arguments.repeats.get())?;
        if arguments.json {
            workloads.push(json!({
                "operation": "marching_cubes",
                "field": shape,
                "side": side,
                "call_ms": call_ms,
                "cold_ms": cold_ms,
                "read_ms": read_ms,
                "vertices": vertices,
                "triangles": triangles,
                "scratch_bytes_per_voxel": scratch,
            }));
        } else {
            let times = format!("{call_ms:11.3} {cold_ms:9.3} {read_ms:13.3}");
            writeln!(out, "{shape:6} {side}^3 {times} {vertices:9} {triangles:10} {scratch:23.2}")?;
        }
    }
    if arguments.json {
        let mut report = report_json(device.info());
        report["workloads"] = workloads.into();
        writeln!(out, "{report:#}")?;
    }
    Ok(())
}

fn measure(device: &Device, shape: &str, side: usize, repeats: usize) -> Result<Measurement> {
    let values = device.upload(&field(shape, side))?;
    let grid = Grid::new(values.view(), [side; 3])?;
    let extract = || MarchingCubes::at(0.0).run(device, &grid);

    device.take_peak_memory();
    let (vertices, triangles) = extract().map(|mesh| (mesh.vertices.len(), mesh.faces.len()))?;
    let scratch = device.take_peak_memory() - 4 * values.len() - 12 * (vertices + triangles);
    Ok(Measurement {
        call_ms: median_ms(device, repeats, false, extract)?,
        cold_ms: median_ms(device, repeats, true, extract)?,
        read_ms: median_ms(device, repeats, false, || reduce(device, values.view(), Reduction::Sum))?,
        vertices,
        triangles,
        scratch_bytes_per_voxel: scratch as f64 / values.len() as f64,
    })
}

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
