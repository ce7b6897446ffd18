//! From a formula to a volume, and from that to a coloured mesh.

use std::path::Path;

use rayon::prelude::*;

use super::Folder;
use super::shell::{LEVEL, Shell};
use crate::formats::{self, Geometry, Values, Volume};
use crate::surface::MarchingCubes;
use crate::{Device, Result, mesh_volume};

pub(super) const VOLUME: &str = "volume.nrrd";
pub(super) const MESH: &str = "mesh.ply";

pub(super) fn densities(volume: &Volume) -> &[u16] {
    let Values::U16(values) = &volume.values else { unreachable!("the shell's densities have 16 bits") };
    values
}

fn write_nrrd(path: &Path, volume: &Volume) -> formats::Result<()> {
    let ([width, height, depth], [[step, _, _, x], [.., y], [.., z]]) = (volume.size, volume.index_to_world);
    let endian = if cfg!(target_endian = "big") { "big" } else { "little" };
    formats::write_atomically(path, |file| {
        writeln!(file, "NRRD0004\ntype: uint16\nendian: {endian}\nencoding: raw")?;
        writeln!(file, "dimension: 3\nsizes: {width} {height} {depth}\nspace dimension: 3")?;
        writeln!(file, "space directions: ({step},0,0) (0,{step},0) (0,0,{step})")?;
        writeln!(file, "space origin: ({x},{y},{z})\n")?;
        file.write_all(bytemuck::cast_slice(densities(volume)))
    })
}

pub(super) fn generate(shell: Shell, folder: &Folder) -> Result<Volume> {
    let volume = shell.volume()?;
    folder.write(VOLUME, |path| write_nrrd(path, &volume))?;
    Ok(volume)
}

pub(super) fn mesh(device: &Device, shell: Shell, volume: &Volume, folder: &Folder) -> Result<Geometry> {
    let mesh = mesh_volume(device, volume, MarchingCubes::at(LEVEL).closed(true).normals(true))?;
    let colors = mesh.vertices.par_iter().map(|&vertex| shell.color(vertex)).collect();
    let mut geometry = Geometry::from(mesh);
    geometry.colors = Some(colors);
    folder.write(MESH, |path| formats::write_geometry(path, &geometry))?;
    Ok(geometry)
}
