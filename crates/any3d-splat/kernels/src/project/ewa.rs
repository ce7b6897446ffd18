//! Elliptical weighted average splatting (Zwicker et al., 2001): a Gaussian through the camera's Jacobian.

use any3d_device::arguments;
use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::fma;

use super::{Differentiable, Footprint, Projection, Pull, Scene};
use crate::lens::CameraModel;
use crate::lens::linearised::Linearised;
use crate::pose::{Pose, PoseGradient};

arguments! {
    /// The projection of 3DGS.
    pub struct Ewa {
        /// Any but f-theta.
        pub model: CameraModel,
    }
}

/// The steps from a splat to its covariance in the image.
struct Steps {
    centre: [f32; 2],
    jacobian: [Vec3; 2],
    /// The Jacobian from the world.
    map: [Vec3; 2],
    /// That times the covariance.
    spread: [Vec3; 2],
    flat: [f32; 3],
}

impl Steps {
    #[inline(always)]
    fn new(scene: &Scene, source: usize, pose: &Pose, lens: &Linearised) -> Self {
        let covariance = if scene.covariances.is_empty() {
            let (quat, scale) = scene.orientation(source);
            let axes = quat.rotation().scale_columns(scale);
            axes * axes.transposed()
        } else {
            Mat3::symmetric(scene.covariances.get(source))
        };
        let (centre, jacobian) = lens.evaluate();
        let map = [pose.linear.transposed_times(jacobian[0]), pose.linear.transposed_times(jacobian[1])];
        let spread = [covariance * map[0], covariance * map[1]];
        let flat = [map[0].dot(spread[0]), map[0].dot(spread[1]), map[1].dot(spread[1])];
        Self { centre, jacobian, map, spread, flat }
    }
}

impl Ewa {
    #[inline(always)]
    fn lens(&self, scene: &Scene, image: u32, point: Vec3) -> Linearised {
        Linearised { model: self.model, intrinsics: scene.intrinsics(image), size: scene.size, point }
    }
}

/// The symmetric gradient of the covariance in the image.
#[inline(always)]
fn by_flat(scene: &Scene, Vec3 { x: a, y: b, z: c }: Vec3, compensation: f32, by: &Footprint) -> [f32; 3] {
    let (by_a, by_b, by_c) = (by.shape.x.x, 0.5 * by.shape.x.y, by.shape.x.z);
    let (top, bottom) =
        ([a * by_a + b * by_b, a * by_b + b * by_c], [b * by_a + c * by_b, b * by_b + c * by_c]);
    let through_conic = [top[0] * a + top[1] * b, top[0] * b + top[1] * c, bottom[0] * b + bottom[1] * c];
    let by_square = if scene.is_antialiased { 0.5 * by.compensation / (compensation + 1e-6) } else { 0.0 };
    let (lost, blur) =
        (by_square * (1.0 - compensation * compensation), by_square * scene.blur * (a * c - b * b));
    [
        fma(lost, a, -blur) - through_conic[0],
        lost * b - through_conic[1],
        fma(lost, c, -blur) - through_conic[2],
    ]
}

impl Projection for Ewa {
    #[inline(always)]
    fn project(&self, scene: &Scene, image: u32, source: usize) -> Option<Footprint> {
        let pose = scene.pose(image);
        let point = pose.apply(scene.means.get(source).into());
        (scene.depths[0]..=scene.depths[1]).contains(&point.z).then_some(())?;
        let Steps { centre, flat, .. } = Steps::new(scene, source, &pose, &self.lens(scene, image, point));
        let (conic, compensation) = scene.blurred(flat)?;
        let compensation = if scene.is_antialiased { compensation } else { 1.0 };
        let (radii, shape) = (scene.radii(source, flat, compensation)?, Mat3 { x: conic, ..Mat3::ZERO });
        scene.admit(Footprint { radii, centre, depth: point.z, compensation, shape, normal: Vec3::ZERO })
    }
}

impl Differentiable for Ewa {
    #[inline(always)]
    fn pull(&self, scene: &Scene, image: u32, source: usize, by: &Footprint) -> Pull {
        let (pose, mean) = (scene.pose(image), Vec3::from(scene.means.get(source)));
        let lens = self.lens(scene, image, pose.apply(mean));
        let Steps { jacobian, map, spread, flat, .. } = Steps::new(scene, source, &pose, &lens);
        let (conic, compensation) = scene.blurred(flat).unwrap_or_default();
        let [xx, xy, yy] = by_flat(scene, conic, compensation, by);
        let weigh = |[across, down]: [Vec3; 2]| {
            [(across * xx).plus_scaled(down, xy), (across * xy).plus_scaled(down, yy)]
        };

        let (weighted, half) = (weigh(map), weigh(spread));
        let by_map = [half[0] * 2.0, half[1] * 2.0];
        let mut by_point = lens.gradient(by.centre, [pose.linear * by_map[0], pose.linear * by_map[1]]);
        by_point.z += by.depth;
        let linear = jacobian[0].outer(by_map[0]) + jacobian[1].outer(by_map[1]) + by_point.outer(mean);
        Pull {
            mean: pose.linear.transposed_times(by_point),
            covariance: map[0].outer(weighted[0]) + map[1].outer(weighted[1]),
            pose: PoseGradient::new(linear, by_point),
            compensation: if scene.is_antialiased { compensation } else { 1.0 },
            ..Pull::default()
        }
    }

    #[inline(always)]
    fn finish(scene: &Scene, source: usize, mut pull: Pull) -> Pull {
        if scene.covariances.is_empty() {
            let (quat, scale) = scene.orientation(source);
            let by_axes = pull.covariance * quat.rotation().scale_columns(scale * 2.0);
            pull.scale = by_axes.column_dots(quat.rotation());
            pull.quat = quat.rotation_gradient(by_axes.scale_columns(scale));
        }
        pull
    }
}
