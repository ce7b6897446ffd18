//! Voxel grids in PLY, as Open3D and cupoch write them: an origin, a voxel size, and a vertex for each cell.

use std::io::{self, Write};
use std::path::Path;

use crate::error::{bail, error};
use crate::io::{has_suffix, write_records, write_unsynced};
use crate::ply::Ply;
use crate::{GeometryEncoding, Result, geometry};

/// Some cubes of a lattice.
#[derive(Clone, Debug, PartialEq)]
pub struct Voxels {
    /// The lowest corner of the cell `[0, 0, 0]`.
    pub origin: [f64; 3],
    /// The side of a cube.
    pub voxel_size: f64,
    /// The index of each voxel along x, y and z.
    pub cells: Vec<[i32; 3]>,
    /// Red, green and blue of each voxel, from 0 to 1. A file keeps 8 bits of each.
    pub colors: Option<Vec<[f32; 3]>>,
}

impl Voxels {
    fn validate(&self) -> Result<()> {
        let Self { origin, voxel_size, cells, colors } = self;
        if !(origin.iter().all(|value| value.is_finite()) && voxel_size.is_finite() && *voxel_size > 0.0) {
            bail!(
                Invalid,
                "the origin must be finite and the voxel size positive, not {origin:?} and {voxel_size}"
            );
        }
        if let Some(colors) = colors.as_ref().filter(|colors| colors.len() != cells.len()) {
            bail!(Invalid, "there are {} colours for {} voxels", colors.len(), cells.len());
        }
        Ok(())
    }
}

/// Reads a voxel grid from a PLY file.
pub fn read_voxels(path: impl AsRef<Path>) -> Result<Voxels> {
    read(path.as_ref()).map_err(|error| error.in_file(path))
}

/// Writes a voxel grid to a PLY file, which appears complete or not at all.
pub fn write_voxels(path: impl AsRef<Path>, voxels: &Voxels, encoding: GeometryEncoding) -> Result<()> {
    let write = |path: &Path| {
        if !has_suffix(path, ".ply") {
            bail!(Unsupported, "voxel grids are only written as .ply");
        }
        let format = match encoding {
            GeometryEncoding::Ascii => "ascii",
            GeometryEncoding::Binary => "binary_little_endian",
            other => bail!(Unsupported, "voxel grids are written as binary or ascii, not as {other}"),
        };
        voxels.validate()?;
        write_unsynced(path, |out| write_ply(out, voxels, format))
    };
    write(path.as_ref()).map_err(|error| error.in_file(path))
}

/// The only row of an element, if the file has that.
fn only_row<const N: usize>(ply: &mut Ply, name: &str, properties: [&str; N]) -> Result<Option<[f64; N]>> {
    let Some(element) = ply.header.element(name) else { return Ok(None) };
    if element.count != 1 {
        bail!(Invalid, "the element `{name}` has {} rows, not one", element.count);
    }
    let (scalars, rows) = (element.scalars(properties)?, ply.read(name)?);
    Ok(Some(scalars.map(|scalar| rows.get(0, scalar))))
}

fn read(path: &Path) -> Result<Voxels> {
    let mut ply = Ply::open(path)?;
    let missing = |name: &str| error!(Invalid, "the file is no voxel grid, since it has no element `{name}`");
    let origin = only_row(&mut ply, "origin", ["x", "y", "z"])?.ok_or_else(|| missing("origin"))?;
    let [voxel_size] = only_row(&mut ply, "voxel_size", ["val"])?.ok_or_else(|| missing("voxel_size"))?;
    let entries = ["r00", "r01", "r02", "r10", "r11", "r12", "r20", "r21", "r22"];
    if only_row(&mut ply, "rotation", entries)?
        .is_some_and(|turn| turn != [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0])
    {
        bail!(Unsupported, "the grid is rotated, and only grids along the axes are read");
    }

    let vertices = geometry::ply::read(path)?;
    let cell = |(voxel, index): (usize, &[f64; 3])| match index.map(|value| value as i32) {
        cell if cell.map(f64::from) == *index => Ok(cell),
        _ => {
            Err(error!(Invalid, "voxel {voxel} has the index {index:?}, which is not three 32-bit integers"))
        }
    };
    let cells = vertices.positions.to_f64().iter().enumerate().map(cell).collect::<Result<_>>()?;
    let voxels = Voxels { origin, voxel_size, cells, colors: vertices.colors };
    voxels.validate().map(|()| voxels)
}

fn write_ply(out: &mut dyn Write, voxels: &Voxels, format: &str) -> io::Result<()> {
    const XYZ: &str = "property double x\nproperty double y\nproperty double z";
    let Voxels { origin: [x, y, z], voxel_size, cells, colors } = voxels;
    writeln!(out, "ply\nformat {format} 1.0\nelement origin 1\n{XYZ}")?;
    writeln!(out, "element voxel_size 1\nproperty double val\nelement vertex {}\n{XYZ}", cells.len())?;
    if colors.is_some() {
        writeln!(out, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
    }
    writeln!(out, "end_header")?;

    let is_text = format == "ascii";
    match is_text {
        true => writeln!(out, "{x:?} {y:?} {z:?}\n{voxel_size:?}")?,
        false => out.write_all([x, y, z, voxel_size].map(|value| value.to_le_bytes()).as_flattened())?,
    }
    write_records(out, cells.len(), |voxel, bytes| {
        let color = colors.as_ref().map(|colors| colors[voxel].map(|level| (level * 255.0).round() as u8));
        if is_text {
            for number in cells[voxel].into_iter().chain(color.into_iter().flatten().map(i32::from)) {
                bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                bytes.push(b' ');
            }
            bytes.pop();
            bytes.push(b'\n');
        } else {
            bytes.extend_from_slice(cells[voxel].map(|index| f64::from(index).to_le_bytes()).as_flattened());
            bytes.extend(color.into_iter().flatten());
        }
    })
}
