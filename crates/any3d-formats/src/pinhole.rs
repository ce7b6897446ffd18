//! The JSON in which Open3D and cupoch keep a pinhole camera. Its matrices go by columns.

use std::array::from_fn;
use std::path::Path;

use serde_json::{Value, json};

use crate::Result;
use crate::error::{bail, error};
use crate::io::{Fields, read_json, write_unsynced};

/// Open3D's `PinholeCameraIntrinsic`, or with a pose its `PinholeCameraParameters`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinhole {
    /// The width and the height.
    pub size: [u32; 2],
    /// The focal lengths, in pixels.
    pub focal: [f64; 2],
    /// The pixel on the optical axis. Pixel centres lie at whole numbers.
    pub centre: [f64; 2],
    /// The extrinsic matrix, by rows.
    pub world_to_camera: Option<[[f64; 4]; 4]>,
}

/// Reads either kind of file.
pub fn read_pinhole(path: impl AsRef<Path>) -> Result<Pinhole> {
    read_json(path.as_ref()).and_then(|json| parse(&json)).map_err(|error| error.in_file(path))
}

/// Writes the kind of file that suits the camera. It appears complete or not at all.
pub fn write_pinhole(path: impl AsRef<Path>, camera: &Pinhole) -> Result<()> {
    let Pinhole { size: [width, height], focal: [fx, fy], centre: [cx, cy], world_to_camera } = *camera;
    let matrix = [fx, 0.0, 0.0, 0.0, fy, 0.0, cx, cy, 1.0];
    let mut json = json!({ "width": width, "height": height, "intrinsic_matrix": matrix });
    if let Some(rows) = world_to_camera {
        let extrinsic: [f64; 16] = from_fn(|at| rows[at % 4][at / 4]);
        json = json!({
            "class_name": "PinholeCameraParameters", "version_major": 1, "version_minor": 0,
            "intrinsic": json, "extrinsic": extrinsic,
        });
    }
    let write = |_| write_unsynced(path.as_ref(), |out| writeln!(out, "{json:#}"));
    // What could not be read back is refused.
    parse(&json).and_then(write).map_err(|error| error.in_file(path))
}

fn parse(json: &Value) -> Result<Pinhole> {
    let outer = Fields(json);
    let inner = if outer.has("intrinsic") { Fields(&json["intrinsic"]) } else { outer };
    let [fx, 0.0, 0.0, 0.0, fy, 0.0, cx, cy, 1.0] = numbers(inner, "intrinsic_matrix")? else {
        bail!(
            Unsupported,
            "`intrinsic_matrix` must go by columns, with no skew: fx, 0, 0, 0, fy, 0, cx, cy, 1"
        );
    };
    if fx.min(fy) <= 0.0 {
        bail!(Invalid, "the focal lengths must be positive, not {fx} and {fy}");
    }
    let extrinsic = outer.has("extrinsic").then(|| numbers::<16>(outer, "extrinsic")).transpose()?;
    Ok(Pinhole {
        size: [side(inner, "width")?, side(inner, "height")?],
        focal: [fx, fy],
        centre: [cx, cy],
        world_to_camera: extrinsic.map(|values| from_fn(|row| from_fn(|column| values[4 * column + row]))),
    })
}

fn numbers<const N: usize>(fields: Fields, key: &str) -> Result<[f64; N]> {
    let values = fields.numbers(key)?.ok_or_else(|| error!(Invalid, "`{key}` is missing"))?;
    values[..].try_into().map_err(|_| error!(Invalid, "`{key}` must have {N} numbers, not {}", values.len()))
}

fn side(fields: Fields, key: &str) -> Result<u32> {
    match fields.number(key)? {
        Some(pixels) if pixels == f64::from(pixels as u32) => Ok(pixels as u32),
        Some(other) => bail!(Invalid, "`{key}` must be a number of pixels, not {other}"),
        None => bail!(Invalid, "`{key}` is missing"),
    }
}
