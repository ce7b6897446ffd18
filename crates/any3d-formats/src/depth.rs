//! Writes depth images with their cameras.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use crate::error::{bail, error};
use crate::io::{has_suffix, write_unsynced};
use crate::{Camera, Channels, Image, Result, write_png};

/// A file format for depth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DepthFormat {
    /// A NumPy array of `float32`, in the scene's units.
    Npy,
    /// A 16-bit grey PNG, in which a depth past the range is 0.
    Png {
        /// The steps in one of the scene's units: 1000 gives millimetres if those are metres.
        scale: f64,
    },
}

impl DepthFormat {
    /// The format that a file's extension names, in any case, with this scale if it is PNG.
    pub fn from_path(path: impl AsRef<Path>, scale: f64) -> Result<Self> {
        let path = path.as_ref();
        let formats = [(".npy", Self::Npy), (".png", Self::Png { scale })];
        let found =
            formats.into_iter().find_map(|(suffix, format)| has_suffix(path, suffix).then_some(format));
        found.ok_or_else(|| error!(UnknownFormat, "the name does not end in .npy or .png").in_file(path))
    }

    /// The greatest depth that is kept.
    pub fn max_depth(self) -> f64 {
        match self {
            Self::Npy => f64::INFINITY,
            Self::Png { scale } => f64::from(u16::MAX) / scale,
        }
    }
}

/// Writes a depth for each of a camera's pixels, by rows, and the camera's pinhole part beside it as `.json`.
///
/// The JSON has `width`, `height`, `fx`, `fy`, `cx`, `cy`, the rows of `world_to_camera`, and the
/// `depth_scale` by which a stored value is divided. Each file appears complete or not at all.
pub fn write_depth(
    path: impl AsRef<Path>,
    format: DepthFormat,
    camera: &Camera,
    depths: &[f32],
) -> Result<()> {
    let path = path.as_ref();
    let scale = write_values(path, format, camera.size, depths).map_err(|error| error.in_file(path))?;
    let Camera { pose: [x, y, z], size: [width, height], focal: [fx, fy], centre: [cx, cy], .. } = *camera;
    let description = json!({
        "width": width, "height": height, "fx": fx, "fy": fy, "cx": cx, "cy": cy,
        "world_to_camera": [x, y, z, [0.0, 0.0, 0.0, 1.0]],
        "depth_scale": scale,
    });
    let beside = path.with_extension("json");
    write_unsynced(&beside, |out| writeln!(out, "{description:#}")).map_err(|error| error.in_file(beside))
}

/// Gives the scale of what it wrote.
fn write_values(path: &Path, format: DepthFormat, size: [u32; 2], depths: &[f32]) -> Result<f64> {
    if depths.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
        bail!(Invalid, "there are {} depths for {} x {} pixels", depths.len(), size[0], size[1]);
    }
    match format {
        DepthFormat::Npy => write_unsynced(path, |out| write_npy(out, size, depths)).map(|()| 1.0),
        DepthFormat::Png { scale } if !(scale.is_normal() && scale > 0.0) => {
            bail!(Invalid, "the scale {scale} is not positive and finite")
        }
        DepthFormat::Png { scale } => {
            let steps = |&depth| u16::try_from((f64::from(depth) * scale).round() as i64).unwrap_or(0);
            let samples: Vec<u16> = depths.iter().map(steps).collect();
            write_png(path, &Image::new(size, Channels::Grey, samples)).map(|()| scale)
        }
    }
}

fn write_npy(out: &mut dyn Write, [width, height]: [u32; 2], depths: &[f32]) -> io::Result<()> {
    // With the ten bytes before it, this puts the data at a multiple of 64.
    const HEADER_BYTES: u16 = 118;
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&HEADER_BYTES.to_le_bytes())?;
    writeln!(out, "{header:0$}", usize::from(HEADER_BYTES) - 1)?;
    depths.iter().try_for_each(|depth| out.write_all(&depth.to_le_bytes()))
}
