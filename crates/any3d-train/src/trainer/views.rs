//! The cameras of the photos.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_splat::{CameraModel, Cameras};

use super::Method;

/// What bends a camera's rays, with OpenCV's coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Lens {
    /// Nothing does.
    #[default]
    Pinhole,
    /// A pinhole with distortion.
    Distorted { radial: [f32; 6], tangential: [f32; 2], prism: [f32; 4] },
    /// An equidistant fisheye with distortion.
    Fisheye { radial: [f32; 4] },
}

/// A photo's camera. It looks along +z, with x to the right and y down, and pixel centres lie at +0.5.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The rigid map from the world to the camera, by rows.
    pub pose: [[f32; 4]; 3],
    /// The width and the height.
    pub size: [u32; 2],
    /// In pixels.
    pub focal: [f32; 2],
    /// The principal point.
    pub centre: [f32; 2],
    /// Only 3DGUT takes any but a pinhole.
    pub lens: Lens,
}

impl View {
    /// A camera with no distortion.
    pub fn pinhole(pose: [[f32; 4]; 3], size: [u32; 2], focal: [f32; 2], centre: [f32; 2]) -> Self {
        Self { pose, size, focal, centre, lens: Lens::Pinhole }
    }

    /// The camera's axes in the world.
    pub(super) fn axes(&self) -> Mat3 {
        let [x, y, z] = self.pose.map(|[x, y, z, _]| vec3(x, y, z));
        Mat3::from_rows(x, y, z)
    }

    pub(super) fn eye(&self) -> Vec3 {
        -self.axes().transposed_times(self.pose.map(|row| row[3]).into())
    }

    pub(super) fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    fn problem(&self, method: Method) -> Option<&'static str> {
        let numbers = [self.pose.as_flattened(), &self.focal, &self.centre, &self.coefficients()].concat();
        if !numbers.iter().all(|number| number.is_finite()) || self.focal.iter().any(|&focal| focal <= 0.0) {
            Some("must be finite, with positive focal lengths")
        } else if !self.size.iter().all(|side| (1..=32768).contains(side)) || self.pixels() >= 1 << 29 {
            Some("must have sides from 1 to 32768, and fewer than 2^29 pixels")
        } else {
            (self.lens != Lens::Pinhole && method != Method::Unscented)
                .then_some("has a lens that only 3DGUT follows")
        }
    }

    fn coefficients(&self) -> Vec<f32> {
        match self.lens {
            Lens::Pinhole => vec![0.0; 12],
            Lens::Distorted { radial, tangential, prism } => [&radial[..], &tangential, &prism].concat(),
            Lens::Fisheye { radial } => [&radial[..], &[0.0; 8]].concat(),
        }
    }

    /// The pose, the intrinsics and the coefficients.
    fn floats(&self) -> Vec<f32> {
        let Self { focal: [fx, fy], centre: [cx, cy], .. } = *self;
        [
            self.pose.as_flattened(),
            &[0.0, 0.0, 0.0, 1.0],
            &[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
            &self.coefficients(),
        ]
        .concat()
    }
}

/// Views, with their numbers on a device.
pub(super) struct Rig {
    pub views: Vec<View>,
    floats: Buffer<f32>,
}

impl Rig {
    pub fn check(views: &[View], method: Method) -> Result<()> {
        if views.is_empty() {
            return Err(Error::argument("views", "is empty"));
        }
        let found = views.iter().enumerate().find_map(|(nth, view)| Some((nth, view.problem(method)?)));
        found.map_or(Ok(()), |(nth, problem)| {
            Err(Error::argument("views", format!("has one, number {nth}, that {problem}")))
        })
    }

    pub fn new(device: &Device, views: &[View], method: Method) -> Result<Self> {
        Self::check(views, method)?;
        Ok(Self {
            views: views.to_vec(),
            floats: device.upload(&views.iter().flat_map(View::floats).collect::<Vec<_>>())?,
        })
    }

    pub fn cameras(&self, nth: usize) -> Cameras<'_> {
        let first = nth * self.floats.len() / self.views.len();
        let part =
            |start: usize, end: usize| -> In<f32> { self.floats.view().slice(first + start..first + end) };
        let mut cameras = Cameras::new(part(0, 16).cast(), part(16, 25).cast(), self.views[nth].size);
        match self.views[nth].lens {
            Lens::Pinhole => {}
            Lens::Distorted { .. } => {
                (cameras.radial, cameras.tangential, cameras.prism) =
                    (part(25, 31), part(31, 33).cast(), part(33, 37).cast());
            }
            Lens::Fisheye { .. } => (cameras.model, cameras.radial) = (CameraModel::Fisheye, part(25, 29)),
        }
        cameras
    }
}

/// Where the cameras stand, which sets the scale of all lengths in the recipe.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub centre: Vec3,
    /// A tenth more than the greatest distance of a camera from there.
    pub extent: f32,
}

impl Spread {
    pub fn of(views: &[View]) -> Self {
        let centre = views.iter().fold(Vec3::ZERO, |sum, view| sum + view.eye()) * (1.0 / views.len() as f32);
        Self {
            centre,
            extent: 1.1 * views.iter().map(|view| (view.eye() - centre).length()).fold(0.0, f32::max),
        }
    }

    /// Cameras that hardly move say nothing of the scale, which the distance of these points then gives.
    pub fn or_reaching(self, points: &[[f32; 3]]) -> Self {
        let mut distances: Vec<_> =
            points.iter().map(|&point| (Vec3::from(point) - self.centre).length()).collect();
        let middle = distances.len() / 2;
        let reach =
            if points.is_empty() { 0.0 } else { *distances.select_nth_unstable_by(middle, f32::total_cmp).1 };
        let extent = if self.extent < 0.01 * reach { reach } else { self.extent };
        Self {
            extent: if extent > 1e-6 * self.centre.length() && extent.is_normal() { extent } else { 1.0 },
            ..self
        }
    }
}
