//! The work that checks TSDF volumes.

use super::{Answer, noise};
use crate::Device;
use crate::cloud::Transform;
use crate::fusion::{ColorMode, RayCast, Settings, TsdfVolume};
use crate::image::{Color, Image, Intrinsics, Rgbd};
use crate::runtime::Result;

pub(super) fn volumes(device: &Device) -> Result<Answer> {
    let (width, height) = (20, 12);
    let camera = Intrinsics { width, height, fx: 20.0, fy: 20.0, cx: 9.5, cy: 5.5 };
    let depths: Vec<_> = noise(width * height).map(|word| 1.0 + (word >> 24) as f32 / 2000.0).collect();
    let colors: Vec<_> = noise(3 * width * height).map(|word| word as u8).collect();
    let color = Color::Rgb(Image::upload(device, &colors, width, height, 3)?);
    let frame = Rgbd::new(Image::upload(device, &depths, width, height, 1)?, Some(color))?;
    let settings = Settings::new(0.08, 0.24).color(ColorMode::Rgb).origin([-0.5, -0.3, 0.5]);

    let mut answer = Answer::default();
    for mut volume in
        [TsdfVolume::scalable(device, settings)?, TsdfVolume::uniform(device, settings, [20, 8, 12])?]
    {
        for pose in [Transform::IDENTITY, Transform::shift([0.9, 0.0, 0.02])] {
            _ = volume.integrate(&frame, &camera, &pose)?;
        }
        // A copy enters every block in a new table.
        let volume = volume.try_clone()?;
        let mesh = volume.extract_mesh()?;
        answer.exact("faces", &mesh.faces().download()?);
        let vertices = mesh.vertices();
        for vectors in [vertices.offsets()].into_iter().chain(vertices.normals()).chain(vertices.colors()) {
            answer.exact("vertices", &vectors.download()?);
        }
        let maps = volume.ray_cast(&camera, &Transform::shift([0.3, 0.0, 0.1]), RayCast::default())?;
        answer.exact("depths", &maps.depth.download()?);
        let voxels = volume.voxels_at(device.upload(&[[9, 3, 6], [-99, 0, 0]])?.view())?;
        answer.exact("distances", &voxels.distances.download()?);
    }
    Ok(answer)
}
