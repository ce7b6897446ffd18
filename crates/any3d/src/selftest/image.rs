//! The work that checks images, RGB-D frames and laser scans.

use super::{Answer, noise, signed_noise};
use crate::Device;
use crate::cloud::Transform;
use crate::image::{
    Bilateral, Color, DepthEncoding, Filter, Image, Intrinsics, LaserScans, Projection, Rgbd, ShadowFilter,
    Slicing,
};
use crate::runtime::Result;

const CAMERA: Intrinsics = Intrinsics { width: 24, height: 6, fx: 20.0, fy: 21.0, cx: 11.3, cy: 2.6 };

pub(super) fn frames(device: &Device) -> Result<Answer> {
    let (Intrinsics { width, height, .. }, mut answer) = (CAMERA, Answer::default());
    let millimetres = Vec::from_iter(noise(width * height).map(|word| (word % 5000) as u16));
    let colors = Vec::from_iter(noise(3 * width * height).map(|word| word as u8));
    let depth = Image::upload(device, &millimetres, width, height, 1)?.to_depth(DepthEncoding::REDWOOD)?;
    let color = Color::Rgb(Image::upload(device, &colors, width, height, 3)?.flipped_horizontally()?);
    answer.exact("slopes", &color.to_intensity()?.filtered(Filter::SobelX)?.download()?);
    let frame = Rgbd::new(depth, Some(color))?.smoothed(Bilateral {
        radius: 1,
        sigma_value: 0.5,
        sigma_space: 1.0,
    })?;
    answer.exact("smoothed depths", &frame.depth().download()?);
    let projection = Projection { with_normals: true, ..Projection::default() };
    let cloud = frame.halved(0.5)?.to_cloud(&CAMERA.halved(), projection)?;
    for vectors in [Some(cloud.offsets()), cloud.normals(), cloud.colors()].into_iter().flatten() {
        answer.exact("points, normals and colours", &vectors.download()?);
    }
    Ok(answer)
}

pub(super) fn laser_scans(device: &Device) -> Result<Answer> {
    let (mut scans, mut answer) = (LaserScans::new(device, 90, 2, [-2.0, 2.0])?, Answer::default());
    let ranges = Vec::from_iter(signed_noise(90).iter().map(|value| 2.0 + value));
    scans.push(device.upload(&ranges)?.view(), None, Transform::shift([0.1, 0.2, 0.3]))?;
    let filter = ShadowFilter { min_angle: 0.1, max_angle: 3.0, window: 1, neighbors: 1, drops_start: false };
    let cloud = scans.within(1.1, 2.9)?.without_shadows(filter)?.to_cloud()?;
    answer.exact("returns", &cloud.download()?);
    let sliced = LaserScans::from_cloud(&cloud, &Transform::IDENTITY, Slicing::new(0.2, [0.0, 1.0]))?;
    // Devices give NaN different bits.
    answer.exact("ranges", &Vec::from_iter(sliced.ranges()?.download()?.iter().map(|range| range.max(0.0))));
    Ok(answer)
}
