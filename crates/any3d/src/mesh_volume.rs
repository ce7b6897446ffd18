//! From a volume on the host to a mesh on the host.

use any3d_formats::{Mesh, Values, Volume};
use any3d_surface::{Grid, GridValue, MarchingCubes};

use crate::{Device, Result};

/// Meshes a volume on a device, in the volume's own coordinates and units.
pub fn mesh_volume(device: &Device, volume: &Volume, surface: MarchingCubes) -> Result<Mesh> {
    match &volume.values {
        Values::U8(values) => mesh_values(device, volume, values, surface),
        Values::I16(values) => mesh_values(device, volume, values, surface),
        Values::U16(values) => mesh_values(device, volume, values, surface),
        Values::F16(values) => mesh_values(device, volume, values, surface),
        Values::F32(values) => mesh_values(device, volume, values, surface),
    }
}

fn mesh_values<T: GridValue>(
    device: &Device,
    volume: &Volume,
    values: &[T],
    surface: MarchingCubes,
) -> Result<Mesh> {
    let values = device.input(values)?;
    let grid = Grid::new(values.view(), volume.size)?
        .placed(volume.index_to_world)?
        .scaled(volume.slope, volume.intercept)?;
    let on_device = surface.run(device, &grid)?;
    let mut mesh = Mesh::new(on_device.vertices.download()?, on_device.faces.download()?);
    mesh.normals = on_device.normals.map(|normals| normals.download()).transpose()?;
    Ok(mesh)
}
