//! A ball, seen from all sides.

use any3d::Device;
use any3d::cloud::{PointCloud, Transform};
use any3d::fusion::{ColorMode, Integration, Settings, TsdfVolume};
use any3d::image::{Color, Image, Intrinsics, Rgbd};
use any3d_suite::vector::{cross, dot, minus, unit};

/// Neither side is a multiple of a tile.
pub const CAMERA: Intrinsics = Intrinsics { width: 37, height: 35, fx: 60.0, fy: 61.0, cx: 18.2, cy: 16.9 };
pub const CENTRE: [f64; 3] = [0.013, -0.021, 0.008];
pub const RADIUS: f64 = 0.3;
pub const VOXEL: f64 = 0.05;
pub const SIDES: [usize; 3] = [19, 20, 21];

/// The pose of a camera that looks at the origin.
pub fn looking_from(place: [f64; 3]) -> Transform {
    let z = unit(place).map(|part| -part);
    let x = unit(cross([0.1, 1.0, 0.2], z));
    let y = cross(z, x);
    Transform::from_parts([0, 1, 2].map(|row| [x[row], y[row], z[row]]), place).unwrap()
}

/// From the corners of a cube.
pub fn poses() -> Vec<Transform> {
    (0..8)
        .map(|corner| looking_from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.8 } else { 0.8 })))
        .collect()
}

pub fn color_at(point: [f64; 3]) -> [f64; 3] {
    point.map(|part| 0.5 + part)
}

/// The depth and the point at which a pixel shows the ball. As with a sensor, a ray that grazes it gives none.
pub fn hit(pose: &Transform, pixel: usize) -> Option<(f64, [f64; 3])> {
    let (x, y) = ((pixel % CAMERA.width) as f64, (pixel / CAMERA.width) as f64);
    let at = |depth: f64| {
        pose.apply([(x - CAMERA.cx) / CAMERA.fx, (y - CAMERA.cy) / CAMERA.fy, 1.0].map(|part| part * depth))
    };
    let (ray, offset) = (minus(at(1.0), at(0.0)), minus(at(0.0), CENTRE));
    let (a, b, c) = (dot(ray, ray), dot(ray, offset), dot(offset, offset) - RADIUS * RADIUS);
    let depth = (-b - (b * b - a * c).sqrt()) / a;
    (dot(unit(minus(CENTRE, at(depth))), unit(ray)) > 0.4).then(|| (depth, at(depth)))
}

/// The depths and colours of a view. What misses the ball has the depth `backdrop`.
pub fn render(pose: &Transform, backdrop: f32) -> (Vec<f32>, Vec<[u8; 3]>) {
    let shade = |(depth, point)| (depth as f32, color_at(point).map(|part| (255.0 * part).round() as u8));
    (0..CAMERA.width * CAMERA.height)
        .map(|pixel| hit(pose, pixel).map_or((backdrop, [128; 3]), shade))
        .unzip()
}

pub fn frame(device: &Device, (depths, colors): &(Vec<f32>, Vec<[u8; 3]>), mode: ColorMode) -> Rgbd {
    let Intrinsics { width, height, .. } = CAMERA;
    let reds: Vec<_> = colors.iter().map(|color| f32::from(color[0]) / 255.0).collect();
    let color = match mode {
        ColorMode::None => None,
        ColorMode::Rgb => {
            Some(Color::Rgb(Image::upload(device, colors.as_flattened(), width, height, 3).unwrap()))
        }
        ColorMode::Gray => Some(Color::Intensity(Image::upload(device, &reds, width, height, 1).unwrap())),
    };
    Rgbd::new(Image::upload(device, depths, width, height, 1).unwrap(), color).unwrap()
}

pub fn settings() -> Settings {
    Settings::new(VOXEL, 3.0 * VOXEL).color(ColorMode::Rgb)
}

pub fn uniform(device: &Device, settings: Settings) -> TsdfVolume {
    TsdfVolume::uniform(device, settings.origin([-0.5; 3]), SIDES).unwrap()
}

pub fn scalable(device: &Device) -> TsdfVolume {
    TsdfVolume::scalable(device, settings()).unwrap()
}

/// With views along the axes too, which leave no voxel near the surface unseen.
pub fn whole(volume: TsdfVolume) -> TsdfVolume {
    let place =
        |side: usize| [0, 1, 2].map(|axis| if axis == side / 2 { [-1.4, 1.4][side % 2] } else { 0.0 });
    fused(volume, &(0..6).map(|side| looking_from(place(side))).chain(poses()).collect::<Vec<_>>())
}

pub fn fused(mut volume: TsdfVolume, poses: &[Transform]) -> TsdfVolume {
    for pose in poses {
        let frame = frame(volume.device(), &render(pose, 0.0), volume.settings().color);
        assert!(matches!(volume.integrate(&frame, &CAMERA, pose).unwrap(), Integration::Fused { .. }));
    }
    volume
}

/// The points, and any normals and colours.
pub fn vectors(cloud: &PointCloud) -> Vec<Vec<[f64; 3]>> {
    let all = [cloud.offsets()].into_iter().chain(cloud.normals()).chain(cloud.colors());
    all.map(|vectors| vectors.download().unwrap().iter().map(|vector| vector.map(f64::from)).collect())
        .collect()
}

pub fn mesh_of(volume: &TsdfVolume) -> (Vec<Vec<[f64; 3]>>, Vec<[u32; 3]>) {
    let mesh = volume.extract_mesh().unwrap();
    (vectors(mesh.vertices()), mesh.faces().download().unwrap())
}
