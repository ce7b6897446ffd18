//! Scenes whose geometry is known.

use any3d::Device;
use any3d::formats::{SplatCloud, SplatKind};
use any3d::view::SplatScene;

/// Adds a solid splat whose third axis is the unit vector `normal`.
pub fn add(cloud: &mut SplatCloud, mean: [f32; 3], normal: [f32; 3], scale: f32, color: [f32; 3]) {
    cloud.means.push(mean);
    cloud.quats.push([1.0 + normal[2], -normal[1], normal[0], 0.0]);
    cloud.log_scales.push([scale.ln(); 3]);
    cloud.opacity_logits.push(5.0);
    cloud.harmonics.push(color.map(|channel| (channel - 0.5) / 0.282_094_8));
}

/// Adds splats that cover a sphere evenly.
pub fn add_sphere(cloud: &mut SplatCloud, centre: [f32; 3], radius: f32, count: usize, color: [f32; 3]) {
    for nth in 0..count {
        let (z, turn) = (1.0 - (2 * nth + 1) as f32 / count as f32, nth as f32 * 2.399_963);
        let normal = [turn.cos() * (1.0 - z * z).sqrt(), turn.sin() * (1.0 - z * z).sqrt(), z];
        let mean = [0, 1, 2].map(|axis| centre[axis] + radius * normal[axis]);
        add(cloud, mean, normal, 2.5 * radius / (count as f32).sqrt(), color);
    }
}

/// A red sphere of radius 1 about the origin.
pub fn ball(kind: SplatKind) -> SplatCloud {
    let mut cloud = SplatCloud::default();
    cloud.kind = kind;
    add_sphere(&mut cloud, [0.0; 3], 1.0, 4000, [1.0, 0.0, 0.0]);
    cloud
}

pub fn on_cpu(cloud: &SplatCloud) -> SplatScene {
    SplatScene::upload(&Device::open("cpu").unwrap(), cloud).unwrap()
}
