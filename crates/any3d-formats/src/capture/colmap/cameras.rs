//! COLMAP's camera models, and what their parameters mean.

use std::array::from_fn;
use std::collections::HashMap;

use crate::error::{bail, error, quoted};
use crate::{Camera, Error, Lens, Result};

/// A model's cameras by id. Each stands at the origin until a photo gives it a pose.
pub(super) type Cameras = HashMap<u32, Camera>;

/// The parameters are one or two focal lengths, the principal point, and the lens's coefficients.
pub(super) struct CameraModel {
    name: &'static str,
    focals: usize,
    coefficients: usize,
    lens: fn(&[f64]) -> Lens,
}

const fn model(
    name: &'static str,
    focals: usize,
    coefficients: usize,
    lens: fn(&[f64]) -> Lens,
) -> CameraModel {
    CameraModel { name, focals, coefficients, lens }
}

/// In the order of their numbers in binary files.
static MODELS: [CameraModel; 17] = [
    model("SIMPLE_PINHOLE", 1, 0, opencv),
    model("PINHOLE", 2, 0, opencv),
    model("SIMPLE_RADIAL", 1, 1, opencv),
    model("RADIAL", 1, 2, opencv),
    model("OPENCV", 2, 4, opencv),
    model("OPENCV_FISHEYE", 2, 4, fisheye),
    model("FULL_OPENCV", 2, 8, opencv),
    model("FOV", 2, 1, |k| Lens::FieldOfView { omega: k[0] }),
    model("SIMPLE_RADIAL_FISHEYE", 1, 1, fisheye),
    model("RADIAL_FISHEYE", 1, 2, fisheye),
    model("THIN_PRISM_FISHEYE", 2, 8, |k| {
        let [k1, k2, p1, p2, k3, k4, sx, sy] = padded(k);
        Lens::ThinPrismFisheye { radial: [k1, k2, k3, k4], tangential: [p1, p2], prism: [sx, sy] }
    }),
    model("RAD_TAN_THIN_PRISM_FISHEYE", 2, 12, |k| Lens::Fisheye624 {
        radial: padded(k),
        tangential: padded(&k[6..]),
        prism: padded(&k[8..]),
    }),
    model("SIMPLE_DIVISION", 1, 1, |k| Lens::Division { k: k[0] }),
    model("DIVISION", 2, 1, |k| Lens::Division { k: k[0] }),
    model("SIMPLE_FISHEYE", 1, 0, fisheye),
    model("FISHEYE", 2, 0, fisheye),
    model("EUCM", 2, 2, |k| Lens::EnhancedUnified { alpha: k[0], beta: k[1] }),
];
const EQUIRECTANGULAR: u32 = 17;

fn padded<const N: usize>(coefficients: &[f64]) -> [f64; N] {
    from_fn(|index| coefficients.get(index).copied().unwrap_or(0.0))
}

fn opencv(coefficients: &[f64]) -> Lens {
    let [k1, k2, p1, p2, k3, k4, k5, k6] = padded(coefficients);
    Lens::opencv([k1, k2, k3, k4, k5, k6], [p1, p2])
}

fn fisheye(coefficients: &[f64]) -> Lens {
    Lens::Fisheye { radial: padded(coefficients) }
}

impl CameraModel {
    pub fn numbered(number: u32) -> Result<&'static Self> {
        let name = || if number == EQUIRECTANGULAR { "EQUIRECTANGULAR".into() } else { number.to_string() };
        MODELS.get(number as usize).ok_or_else(|| unsupported(&name()))
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(name)).ok_or_else(|| unsupported(name))
    }

    pub fn parameter_count(&self) -> usize {
        self.focals + 2 + self.coefficients
    }

    pub fn add(&self, cameras: &mut Cameras, id: u32, size: [u64; 2], parameters: &[f64]) -> Result<()> {
        if parameters.len() != self.parameter_count() {
            bail!(
                Invalid,
                "{} takes {} parameters, not {}",
                self.name,
                self.parameter_count(),
                parameters.len()
            );
        }
        let (focals, rest) = parameters.split_at(self.focals);
        let camera = Camera {
            pose: from_fn(|row| from_fn(|column| f64::from(row == column))),
            size: size.map(|side| side.try_into().unwrap_or(u32::MAX)),
            focal: [focals[0], focals[self.focals - 1]],
            centre: padded(rest),
            lens: (self.lens)(&rest[2..]),
        };
        camera.validate()?;
        if cameras.insert(id, camera).is_some() {
            bail!(Invalid, "there are two cameras with the id {id}");
        }
        Ok(())
    }
}

fn unsupported(name: &str) -> Error {
    error!(
        Unsupported,
        "the camera model {} is not read; convert the photos to PINHOLE cameras",
        quoted(name)
    )
}
