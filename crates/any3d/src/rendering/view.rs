//! Cameras in the sources' coordinates.

use super::Model;
use crate::Result;
use crate::formats::{self, SceneCamera};
use crate::render::{Camera, Projection};
use crate::view::Viewpoint;
use crate::view::vector::{Vector, combination, difference, dot, length, narrow, unit};

/// The field of view that gives a file's orthographic camera its height, in degrees.
const ORTHOGRAPHIC_FOV: f64 = 30.0;

/// How a [`View`] maps its picture to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// Through a point, so that all is sharp.
    Pinhole,
    /// Through a disc, so that one depth is sharp.
    Thin {
        /// The disc's.
        aperture_radius: f64,
        /// That depth. By default the target's.
        focus_distance: Option<f64>,
    },
    /// In parallel, over what the pinhole sees at the target's depth.
    Orthographic,
    /// The whole sphere.
    Panoramic,
}

/// Where a [`Model`] is seen from, in its sources' coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The eye, the target, the field of view and the size.
    pub viewpoint: Viewpoint,
    /// The projection.
    pub lens: Lens,
}

impl From<Viewpoint> for View {
    fn from(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, lens: Lens::Pinhole }
    }
}

impl View {
    /// Its target is as deep as the middle of `bounds`. None for a camera that sees nothing.
    pub(super) fn of_file(camera: &SceneCamera, bounds: [Vector; 2], size: [u32; 2]) -> Option<Self> {
        let (eye, forward) = (camera.position, unit(camera.direction)?);
        let (lens, fov, depth) = if camera.is_orthographic {
            (
                Lens::Orthographic,
                ORTHOGRAPHIC_FOV,
                camera.height / 2.0 / (ORTHOGRAPHIC_FOV / 2.0).to_radians().tan(),
            )
        } else {
            let middle = dot(difference(combination([0.5; 2], bounds), eye), forward);
            (
                Lens::Pinhole,
                camera.height.to_degrees(),
                middle.max(0.1 * length(difference(bounds[1], bounds[0]))),
            )
        };
        let viewpoint = Viewpoint::new(eye, combination([1.0, depth], [eye, forward]), camera.up, fov, size);
        viewpoint.camera().is_ok().then_some(Self { viewpoint, lens })
    }
}

impl Model {
    /// The sources' first camera, or else one that shows them well.
    pub fn view(&self, size: [u32; 2]) -> Result<View> {
        match self.own_views(size).first() {
            Some(&own) => Ok(own),
            None => Ok(self.viewpoint(&self.framing(size)?).into()),
        }
    }

    /// The path tracer's camera for a view.
    pub fn camera(&self, View { viewpoint, lens }: &View) -> Result<Camera> {
        let mut camera = self.pinhole(&viewpoint.camera()?);
        let (depth, fov) = (length(difference(viewpoint.target, viewpoint.eye)), viewpoint.fov.to_radians());
        camera.projection = match *lens {
            Lens::Pinhole => camera.projection,
            Lens::Thin { aperture_radius, focus_distance } => Projection::Perspective {
                fov_y: fov as f32,
                aperture_radius: aperture_radius as f32,
                focus_distance: focus_distance.unwrap_or(depth) as f32,
            },
            Lens::Orthographic => {
                Projection::Orthographic { height: (2.0 * depth * (fov / 2.0).tan()) as f32 }
            }
            Lens::Panoramic => Projection::Panoramic,
        };
        Ok(camera)
    }

    /// The path tracer's camera for one of a capture, without its distortion.
    pub fn pinhole(&self, own: &formats::Camera) -> Camera {
        let [_, down, forward] = own.pose.map(|[x, y, z, _]| [x, y, z]);
        let [across, upward] = [0, 1].map(|axis| f64::from(own.size[axis]) / own.focal[axis]);
        let (position, fov) = (difference(own.position(), self.origin), 2.0 * (upward / 2.0).atan());
        let mut camera = Camera::perspective(
            narrow(position),
            narrow(forward),
            narrow(down).map(|part| -part),
            fov as f32,
        );
        let [left, top] = [0, 1].map(|axis| (0.5 - own.centre[axis] / f64::from(own.size[axis])) as f32);
        (camera.aspect, camera.region) = (Some((across / upward) as f32), [left, top, left + 1.0, top + 1.0]);
        camera
    }
}
