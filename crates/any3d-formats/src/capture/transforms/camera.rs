//! A frame's camera. What the frame does not state, the file's top level does.

use std::array::from_fn;
use std::f64::consts::PI;
use std::path::Path;

use crate::error::{bail, error, quoted};
use crate::image::read_image_size;
use crate::io::Fields;
use crate::{Camera, Lens, Result};

pub(super) fn of(frame: Fields, root: Fields, photo: &Path) -> Result<Camera> {
    let source = |key: &str| if frame.has(key) { frame } else { root };
    let number = |key: &str| source(key).number(key);
    let size = match (number("w")?, number("h")?) {
        (Some(width), Some(height)) => [width, height].map(|side| side.round() as u32),
        _ => read_image_size(photo)?,
    };
    let [width, height] = size.map(f64::from);
    let Some(focal) = focal(frame, [width, height])?.or(focal(root, [width, height])?) else {
        bail!(Invalid, "there is no focal length: `fl_x` or `camera_angle_x` is needed");
    };
    let centre = [number("cx")?.unwrap_or(width / 2.0), number("cy")?.unwrap_or(height / 2.0)];
    let to_world = frame.matrix("transform_matrix")?;
    let pose = pose(to_world.ok_or_else(|| error!(Invalid, "`transform_matrix` is missing"))?)?;
    let camera = Camera { pose, size, focal, centre, lens: lens(source)? };
    camera.validate().map(|()| camera)
}

/// If only one axis is given, pixels are square.
fn focal(fields: Fields, size: [f64; 2]) -> Result<Option<[f64; 2]>> {
    let along = |axis: &str, side: f64| {
        if let Some(focal) = fields.number(&format!("fl_{axis}"))? {
            return Ok(Some(focal));
        }
        let degrees = fields.number(&format!("{axis}_fov"))?;
        match fields.number(&format!("camera_angle_{axis}"))?.or(degrees.map(f64::to_radians)) {
            Some(angle) if angle <= 0.0 || angle >= PI => {
                bail!(Invalid, "the camera's angle along {axis} is {angle} radians, not between 0 and pi")
            }
            angle => Ok(angle.map(|angle| side / 2.0 / (angle / 2.0).tan())),
        }
    };
    let (x, y) = (along("x", size[0])?, along("y", size[1])?);
    Ok(x.or(y).zip(y.or(x)).map(Into::into))
}

fn lens<'a>(source: impl Fn(&str) -> Fields<'a>) -> Result<Lens> {
    let model = source("camera_model").text("camera_model")?.unwrap_or("OPENCV").to_uppercase();
    let listed = source("distortion_params").numbers("distortion_params")?;
    let is_624 = model == "FISHEYE624";
    let mut k = [0.0; 12];
    match listed {
        Some(listed) if listed.len() == if is_624 { 12 } else { 6 } => {
            k[..listed.len()].copy_from_slice(&listed)
        }
        None if !is_624 => {
            for (value, key) in k.iter_mut().zip(["k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6"]) {
                *value = source(key).number(key)?.unwrap_or(0.0);
            }
        }
        _ => {
            bail!(Invalid, "`distortion_params` must be k1, k2, k3, k4, p1, p2, or 12 numbers for FISHEYE624")
        }
    }
    let is_set = |key| source(key).flag(key);
    if is_set("latlong")? || is_set("equirectangular")? || source("ftheta_p0").has("ftheta_p0") {
        bail!(
            Unsupported,
            "panoramic and f-theta cameras are not read; convert the photos to pinhole cameras"
        );
    }
    let [k1, k2, k3, k4, p1, p2, k5, k6, ..] = k;
    let (radial, tangential) = ([k1, k2, k3, k4], [p1, p2]);
    Ok(match model.as_str() {
        "FISHEYE624" => Lens::Fisheye624 {
            radial: from_fn(|i| k[i]),
            tangential: [k[6], k[7]],
            prism: from_fn(|i| k[8 + i]),
        },
        "OPENCV_FISHEYE" | "FISHEYE" | "RADIAL_FISHEYE" | "SIMPLE_RADIAL_FISHEYE" => Lens::Fisheye { radial },
        _ if is_set("is_fisheye")? => Lens::Fisheye { radial },
        "OPENCV" | "FULL_OPENCV" | "PERSPECTIVE" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL"
        | "SIMPLE_RADIAL" => {
            // nerfstudio's k4 continues the polynomial, while OpenCV's starts the denominator.
            if k4 != 0.0 && model != "FULL_OPENCV" && [k5, k6] == [0.0; 2] {
                Lens::Polynomial { radial, tangential }
            } else {
                Lens::opencv([k1, k2, k3, k4, k5, k6], tangential)
            }
        }
        _ => bail!(
            Unsupported,
            "the camera model {} is not read; convert the photos to pinhole cameras",
            quoted(&model)
        ),
    })
}

/// Inverts an OpenGL camera's map to the world, in which y is up and z points back, and drops its scale.
fn pose(to_world: [[f64; 4]; 3]) -> Result<[[f64; 4]; 3]> {
    /// Allows for matrices that were printed with three digits.
    const LEAST_AGREEMENT: f64 = 0.9995;
    let column = |index: usize, sign: f64| to_world.map(|row| sign * row[index]);
    let stated = [column(0, 1.0), column(1, -1.0), column(2, -1.0)].map(unit);
    let forward = stated[2];
    let right = unit(cross(stated[1], forward));
    let axes = [right, cross(forward, right), forward];
    if !axes.iter().zip(stated).all(|(&axis, stated)| dot(axis, stated) > LEAST_AGREEMENT) {
        bail!(
            Invalid,
            "`transform_matrix` is not a rotation and a shift: it is mirrored, sheared or singular"
        );
    }
    Ok(axes.map(|axis| [axis[0], axis[1], axis[2], -dot(axis, column(3, 1.0))]))
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn unit(vector: [f64; 3]) -> [f64; 3] {
    let length = dot(vector, vector).sqrt();
    vector.map(|value| value / length)
}
