//! From a capture's coordinates, which have double precision, to the trainer's.

use std::array::from_fn;

use any3d_device::linear::{Mat3, Vec3};

use crate::formats::{self, Camera, Capture};
use crate::train::{Lens, View};
use crate::view::vector::{difference, length};

/// Cameras that stand this many times farther from the origin than from each other would lose too many digits.
const MAX_REMOTENESS: f64 = 1000.0;

/// How much a photo's tilt says about which way is up, beside its roll.
const TILT_WEIGHT: f32 = 0.02;

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    length(difference(a, b))
}

fn mean(vectors: impl ExactSizeIterator<Item = [f64; 3]>) -> [f64; 3] {
    let count = vectors.len() as f64;
    vectors.fold([0.0; 3], |sum, vector| from_fn(|axis| sum[axis] + vector[axis] / count))
}

/// Photos are held level but look up or down, so up is across their x axes, and as near to their tops as that allows.
pub(crate) fn likely_up(views: &[formats::View]) -> Option<[f32; 3]> {
    let axis =
        |view: &formats::View, row: usize| Vec3::from(from_fn(|column| view.camera.pose[row][column] as f32));
    let share = 1.0 / views.len() as f32;
    let tops = views.iter().fold(Vec3::ZERO, |sum, view| sum.plus_scaled(axis(view, 1), -share));
    let leeway = Mat3::symmetric([TILT_WEIGHT, 0.0, 0.0, TILT_WEIGHT, 0.0, TILT_WEIGHT]);
    let roll = views.iter().fold(leeway, |sum, view| sum + axis(view, 0).outer(axis(view, 0)) * share);
    (tops.length() > 0.2).then(|| (roll.inverse() * tops).normalized().to_array())
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The point of the capture that is the splats' origin.
    pub origin: [f64; 3],
    /// Where the tops of the photos point, if they agree.
    pub up: Option<[f32; 3]>,
}

impl Frame {
    pub fn of(Capture { views, points, .. }: &Capture) -> Self {
        let positions = views.iter().map(|view| view.camera.position());
        let centre = mean(positions.clone());
        // For cameras that stand still. Any other point may be a stray one.
        let nearest = points.iter().map(|&point| distance(point, centre)).reduce(f64::min);
        let reach = positions.map(|position| distance(position, centre)).chain(nearest).fold(0.0, f64::max);
        let is_remote = reach > 0.0 && distance(centre, [0.0; 3]) > MAX_REMOTENESS * reach;
        Self { origin: if is_remote { centre } else { [0.0; 3] }, up: likely_up(views) }
    }

    pub fn point(&self, point: [f64; 3]) -> [f32; 3] {
        from_fn(|axis| (point[axis] - self.origin[axis]) as f32)
    }

    /// For the camera of a photo that was loaded.
    pub fn view(&self, camera: &Camera) -> View {
        fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
            values.map(|value| value as f32)
        }
        let [x, y, z] = self.origin;
        let pose = camera.pose.map(|[a, b, c, shift]| narrow([a, b, c, a * x + b * y + c * z + shift]));
        let mut view = View::pinhole(pose, camera.size, narrow(camera.focal), narrow(camera.centre));
        view.lens = match camera.lens {
            formats::Lens::Pinhole => Lens::Pinhole,
            formats::Lens::Fisheye { radial } => Lens::Fisheye { radial: narrow(radial) },
            formats::Lens::Distorted { radial, tangential, prism } => Lens::Distorted {
                radial: narrow(radial),
                tangential: narrow(tangential),
                prism: narrow(prism),
            },
            _ => unreachable!("loading undistorts the other lenses"),
        };
        view
    }
}
