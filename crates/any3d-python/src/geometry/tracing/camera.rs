//! Cameras, which Python keeps as dictionaries.

use any3d::render::{self, Projection};
use pyo3::prelude::*;

use crate::error::Result;
use crate::geometry::choose;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Camera {
    position: [f32; 3],
    direction: [f32; 3],
    up: [f32; 3],
    projection: String,
    fov_y: f32,
    aperture_radius: f32,
    focus_distance: f32,
    height: f32,
    aspect: Option<f32>,
    region: [f32; 4],
}

impl Camera {
    pub fn made(&self) -> Result<render::Camera> {
        let &Self { fov_y, aperture_radius, focus_distance, height, .. } = self;
        let projections = [
            ("perspective", Projection::Perspective { fov_y, aperture_radius, focus_distance }),
            ("orthographic", Projection::Orthographic { height }),
            ("panoramic", Projection::Panoramic),
        ];
        let projection = choose("projection", &self.projection, &projections)?;
        let mut made = render::Camera::new(self.position, self.direction, self.up, projection);
        (made.aspect, made.region) = (self.aspect, self.region);
        Ok(made)
    }
}

impl From<render::Camera> for Camera {
    fn from(
        render::Camera { position, direction, up, projection, aspect, region, .. }: render::Camera,
    ) -> Self {
        let (name, [fov_y, aperture_radius, focus_distance, height]) = match projection {
            Projection::Perspective { fov_y, aperture_radius, focus_distance } => {
                ("perspective", [fov_y, aperture_radius, focus_distance, 0.0])
            }
            Projection::Orthographic { height } => ("orthographic", [0.0, 0.0, 0.0, height]),
            _ => ("panoramic", [0.0; 4]),
        };
        let projection = name.into();
        Self {
            position,
            direction,
            up,
            projection,
            fov_y,
            aperture_radius,
            focus_distance,
            height,
            aspect,
            region,
        }
    }
}
