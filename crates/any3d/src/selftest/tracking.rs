//! The work that checks RGB-D odometry.

use super::Answer;
use crate::Device;
use crate::cloud::Transform;
use crate::image::{Color, Image, Intrinsics, Rgbd};
use crate::runtime::Result;
use crate::tracking::{Odometry, Weights};

const CAMERA: Intrinsics = Intrinsics { width: 24, height: 18, fx: 20.0, fy: 20.0, cx: 11.5, cy: 8.5 };

/// A shaded bowl, so many pixels to the side.
fn bowl(device: &Device, shift: f32) -> Result<Rgbd> {
    let Intrinsics { width, height, .. } = CAMERA;
    let image = |value: fn(f32, f32) -> f32| {
        let pixel = |at| value(((at % width) as f32 + shift) / 12.0 - 1.0, (at / width) as f32 / 9.0 - 1.0);
        Image::upload(device, &Vec::from_iter((0..width * height).map(pixel)), width, height, 1)
    };
    let shades = Color::Intensity(image(|x, y| 0.5 + 0.4 * x * y)?);
    Rgbd::new(image(|x, y| 1.0 - 0.2 * x * x - 0.1 * y * y)?, Some(shades))
}

pub(super) fn odometry(device: &Device) -> Result<Answer> {
    let (mut options, mut answer) = (Odometry::default(), Answer::default());
    (options.iterations, options.weights) = (vec![1, 2], Some(Weights::default()));
    let motion = options.align(&bowl(device, 0.3)?, &bowl(device, 0.0)?, &CAMERA, &Transform::IDENTITY)?;
    answer.exact("the motion", &motion.transform.matrix());
    answer.exact("its information", &motion.information);
    Ok(answer)
}
