//! Generates a ball of gyroid, meshes it on the best device and writes `gyroid.ply`.

use std::time::Instant;

use any3d::formats::{Values, Volume, write_mesh};
use any3d::surface::MarchingCubes;
use any3d::{Device, mesh_volume};

const SIDE: usize = 200;

/// Positive within a thin sheet, which a sphere cuts off.
fn density(index: usize) -> f32 {
    let [x, y, z] = [index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE]
        .map(|at| 20.0 * at as f32 / SIDE as f32 - 10.0);
    let gyroid = x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos();
    (0.3 - gyroid.abs()).min(9.5 - (x * x + y * y + z * z).sqrt())
}

fn main() -> any3d::Result<()> {
    let device = Device::open_default()?;
    let volume = Volume::new([SIDE; 3], Values::F32((0..SIDE.pow(3)).map(density).collect()))?;

    let start = Instant::now();
    let mesh = mesh_volume(&device, &volume, MarchingCubes::at(0.0).normals(true))?;
    let took = start.elapsed();

    write_mesh("gyroid.ply", &mesh)?;
    println!("gyroid.ply: {} triangles from {SIDE}^3 samples, in {took:.0?} on {device}", mesh.faces.len());
    Ok(())
}
