//! A painted room, seen from any pose.

use std::array::from_fn;

use any3d::Device;
use any3d::cloud::Transform;
use any3d::image::{Color, Image, Intrinsics, Rgbd};

/// The walls lie so far to each side of the origin.
pub const HALF: [f64; 3] = [0.8, 0.6, 2.0];

pub fn camera(width: usize) -> Intrinsics {
    let (height, focal) = (width * 3 / 4, 0.8 * width as f64);
    let [cx, cy] = [width, height].map(|side| (side as f64 - 1.0) / 2.0);
    Intrinsics { width, height, fx: focal, fy: 1.02 * focal, cx, cy }
}

/// A step of the camera's walk is 2.3 cm and 0.9 degrees.
pub fn pose(step: f64) -> Transform {
    let turn = Transform::rotation([1.0, 0.004 * step, -0.006 * step, 0.003 * step]).unwrap();
    Transform::shift([0.015, -0.008, 0.016].map(|pace| pace * step)) * turn
}

/// So near to the far wall that nothing else is in view.
pub fn at_wall() -> Transform {
    Transform::shift([0.0, 0.0, 1.1])
}

/// A frame on the host.
#[derive(Clone)]
pub struct Shot {
    pub camera: Intrinsics,
    pub depths: Vec<f32>,
    pub shades: Vec<f32>,
}

impl Shot {
    pub fn new(camera: Intrinsics, pose: &Transform) -> Self {
        let Intrinsics { width, height, fx, fy, cx, cy } = camera;
        let pixel = |at: usize| {
            let ahead = pose.apply([((at % width) as f64 - cx) / fx, ((at / width) as f64 - cy) / fy, 1.0]);
            let eye = pose.translation();
            let ray: [f64; 3] = from_fn(|axis| ahead[axis] - eye[axis]);
            let to_wall = |axis: usize| (HALF[axis].copysign(ray[axis]) - eye[axis]) / ray[axis];
            let depth = (0..3).map(to_wall).fold(f64::INFINITY, f64::min);
            let [x, y, z] = from_fn(|axis| eye[axis] + depth * ray[axis]);
            let shade = 0.5 + 0.2 * (7.0 * x + 3.0 * z).sin() + 0.2 * (8.0 * y - 2.0 * z).cos();
            (depth as f32, shade as f32)
        };
        let (depths, shades) = (0..width * height).map(pixel).unzip();
        Self { camera, depths, shades }
    }

    pub fn upload(&self, device: &Device) -> Rgbd {
        let image = |values| Image::upload(device, values, self.camera.width, self.camera.height, 1).unwrap();
        Rgbd::new(image(&self.depths), Some(Color::Intensity(image(&self.shades)))).unwrap()
    }

    pub fn with_depths(mut self, depth: impl Fn(usize, f32) -> f32) -> Self {
        self.depths.iter_mut().enumerate().for_each(|(at, value)| *value = depth(at, *value));
        self
    }

    /// With each kind of value that is no depth.
    pub fn blinded(self) -> Self {
        self.with_depths(|at, _| [0.0, f32::NAN, -1.0, f32::INFINITY][at / 200 % 4])
    }
}
