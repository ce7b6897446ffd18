//! Elliptical weighted average splatting (Zwicker et al., 2001): a Gaussian through the camera's Jacobian.

use any3d_device::arguments;
use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::fma;

use super::{Differentiable, Footprint, Gaussian, Projection, Pull, Views};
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
    fn new(splat: &impl Gaussian, pose: &Pose, lens: &Linearised) -> Self {
        let covariance = if let Some(covariance) = splat.covariance() {
            covariance
        } else {
            let (quat, scale) = splat.orientation();
            let axes = quat.rotation().scale_columns(scale);
            axes * axes.transposed()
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
    fn lens(&self, views: &Views, image: u32, point: Vec3) -> Linearised {
        Linearised { model: self.model, intrinsics: views.intrinsics(image), size: views.size, point }
    }
}

/// The symmetric gradient of the covariance in the image.
#[inline(always)]
fn by_flat(views: &Views, Vec3 { x: a, y: b, z: c }: Vec3, compensation: f32, by: &Footprint) -> [f32; 3] {
    let (by_a, by_b, by_c) = (by.shape.x.x, 0.5 * by.shape.x.y, by.shape.x.z);
    let (top, bottom) =
        ([a * by_a + b * by_b, a * by_b + b * by_c], [b * by_a + c * by_b, b * by_b + c * by_c]);
    let through_conic = [top[0] * a + top[1] * b, top[0] * b + top[1] * c, bottom[0] * b + bottom[1] * c];
    let by_square = if views.is_antialiased { 0.5 * by.compensation / (compensation + 1e-6) } else { 0.0 };
    let (lost, blur) =
        (by_square * (1.0 - compensation * compensation), by_square * views.blur * (a * c - b * b));
    [
        fma(lost, a, -blur) - through_conic[0],
        lost * b - through_conic[1],
        fma(lost, c, -blur) - through_conic[2],
    ]
}

impl Projection for Ewa {
    #[inline(always)]
    fn project(&self, views: &Views, image: u32, splat: &impl Gaussian) -> Option<Footprint> {
        let pose = views.pose(image);
        let point = pose.apply(splat.mean());
        (views.depths[0]..=views.depths[1]).contains(&point.z).then_some(())?;
        let Steps { centre, flat, .. } = Steps::new(splat, &pose, &self.lens(views, image, point));
        let (conic, compensation) = views.blurred(flat)?;
        let compensation = if views.is_antialiased { compensation } else { 1.0 };
        let (radii, shape) = (views.radii(splat, flat, compensation)?, Mat3 { x: conic, ..Mat3::ZERO });
        views.admit(Footprint { radii, centre, depth: point.z, compensation, shape, normal: Vec3::ZERO })
    }
}

impl Differentiable for Ewa {
    #[inline(always)]
    fn pull(&self, views: &Views, image: u32, splat: &impl Gaussian, by: &Footprint) -> Pull {
        let (pose, mean) = (views.pose(image), splat.mean());
        let lens = self.lens(views, image, pose.apply(mean));
        let Steps { jacobian, map, spread, flat, .. } = Steps::new(splat, &pose, &lens);
        let (conic, compensation) = views.blurred(flat).unwrap_or_default();
        let [xx, xy, yy] = by_flat(views, conic, compensation, by);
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
            compensation: if views.is_antialiased { compensation } else { 1.0 },
            ..Pull::default()
        }
    }

    #[inline(always)]
    fn finish(splat: &impl Gaussian, mut pull: Pull) -> Pull {
        if splat.covariance().is_none() {
            let (quat, scale) = splat.orientation();
            let by_axes = pull.covariance * quat.rotation().scale_columns(scale * 2.0);
            pull.scale = by_axes.column_dots(quat.rotation());
            pull.quat = quat.rotation_gradient(by_axes.scale_columns(scale));
        }
        pull
    }
}
