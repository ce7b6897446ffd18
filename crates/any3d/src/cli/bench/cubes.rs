//! The marching cubes workloads.

use serde_json::json;

use super::{Row, median_ms};
use crate::Device;
use crate::primitives::{Reduction, reduce};
use crate::runtime::Result;
use crate::surface::{Grid, MarchingCubes};

pub(super) const HEADING: &str =
    "marching cubes  call, ms  cold, ms  one read, ms  vertices  triangles  scratch, bytes a voxel";

pub(super) fn measure(device: &Device, shape: &str, side: usize, repeats: usize) -> Result<Row> {
    let values = device.upload(&field(shape, side))?;
    let grid = Grid::new(values.view(), [side; 3])?;
    let extract = || MarchingCubes::at(0.0).run(device, &grid);

    device.take_peak_memory();
    let (vertices, triangles) = extract().map(|mesh| (mesh.vertices.len(), mesh.faces.len()))?;
    let scratch = device.take_peak_memory() - 4 * values.len() - 12 * (vertices + triangles);
    let scratch = scratch as f64 / values.len() as f64;
    let (call_ms, cold_ms) =
        (median_ms(device, repeats, false, extract)?, median_ms(device, repeats, true, extract)?);
    // No extraction can beat a sum over the volume.
    let read_ms = median_ms(device, repeats, false, || reduce(device, values.view(), Reduction::Sum))?;

    let times = format!("{call_ms:11.3} {cold_ms:9.3} {read_ms:13.3}");
    let json = json!({
        "operation": "marching_cubes",
        "field": shape,
        "side": side,
        "call_ms": call_ms,
        "cold_ms": cold_ms,
        "read_ms": read_ms,
        "vertices": vertices,
        "triangles": triangles,
        "scratch_bytes_per_voxel": scratch,
    });
    Ok(Row { text: format!("{shape:6} {side}^3 {times} {vertices:9} {triangles:10} {scratch:23.2}"), json })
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
