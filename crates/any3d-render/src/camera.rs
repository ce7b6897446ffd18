//! Cameras.

use std::f32::consts::PI;

use any3d_device::linear::Mat3;
use any3d_ray::{MAX_COORDINATE, Ray};
use any3d_render_kernels::batch::Batch;
use any3d_render_kernels::camera::{Lens, StartPaths};
use any3d_render_kernels::space::{frame_of, unit_or};
use any3d_runtime::{Error, Out, Result};

use crate::check;

/// How a camera maps its frame to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Through a point or a lens.
    Perspective {
        /// The angle from the bottom to the top, in radians.
        fov_y: f32,
        /// The lens's. With zero, all is sharp.
        aperture_radius: f32,
        /// The depth that is sharp.
        focus_distance: f32,
    },
    /// In parallel, from the plane through the camera.
    Orthographic {
        /// The length from the bottom to the top.
        height: f32,
    },
    /// The whole sphere, by longitude and latitude.
    Panoramic,
}

/// Where a frame is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub position: [f32; 3],
    /// Where it looks.
    pub direction: [f32; 3],
    /// What is up in the frame. If that is along the direction, some other is.
    pub up: [f32; 3],
    /// Its kind.
    pub projection: Projection,
    /// The whole view's width over its height. Without it, pixels are square.
    pub aspect: Option<f32>,
    /// The part of the view that fills the frame: left, top, right and bottom, each from zero to one.
    pub region: [f32; 4],
    /// The least and the greatest depth that shows. A panorama takes them as distances.
    pub clip: [f32; 2],
}

/// Right, up and forward, of which the last is along `forward`.
pub(crate) fn axes(forward: [f32; 3], up: [f32; 3]) -> Result<Mat3> {
    let forward = check::direction("direction", forward)?;
    let right = forward.cross(check::direction("up", up)?);
    let right = if right.length() > 1e-5 { unit_or(right, right) } else { frame_of(forward).x };
    Ok(Mat3::from_rows(right, right.cross(forward), forward))
}

impl Camera {
    /// A camera that sees its whole view.
    pub fn new(position: [f32; 3], direction: [f32; 3], up: [f32; 3], projection: Projection) -> Self {
        Self {
            position,
            direction,
            up,
            projection,
            aspect: None,
            region: [0.0, 0.0, 1.0, 1.0],
            clip: [0.0, f32::INFINITY],
        }
    }

    /// A pinhole, with the angle from the bottom to the top in radians.
    pub fn perspective(position: [f32; 3], direction: [f32; 3], up: [f32; 3], fov_y: f32) -> Self {
        Self::new(
            position,
            direction,
            up,
            Projection::Perspective { fov_y, aperture_radius: 0.0, focus_distance: 1.0 },
        )
    }

    pub(crate) fn start<'a>(&self, batch: Batch, rays: Out<'a, Ray>) -> Result<StartPaths<'a>> {
        let ([left, top, right, bottom], [width, height]) = (self.region, batch.size.map(|side| side as f32));
        self.region.iter().try_for_each(|&edge| check::within("region", edge, -1e3..=1e3).map(drop))?;
        let square = width / height * ((bottom - top) / (right - left)).abs();
        let aspect = check::within("aspect", self.aspect.unwrap_or(square), 1e-9..=1e9)?;
        let (lens, half, aperture, focus) = match self.projection {
            Projection::Perspective { fov_y, aperture_radius, focus_distance } => {
                let half = (check::within("fov_y", fov_y, 1e-9..=PI - 1e-3)? / 2.0).tan();
                let aperture = check::within("aperture_radius", aperture_radius, 0.0..=MAX_COORDINATE)?;
                let focus =
                    check::within("focus_distance", focus_distance, (aperture * 1e-6).max(1e-30)..=f32::MAX)?;
                (Lens::Perspective, [half * aspect, half], aperture, focus)
            }
            Projection::Orthographic { height } => {
                let half = check::within("height", height, 1e-30..=MAX_COORDINATE / aspect.max(1.0))? / 2.0;
                (Lens::Orthographic, [half * aspect, half], 0.0, 1.0)
            }
            Projection::Panoramic => (Lens::Panoramic, [1.0; 2], 0.0, 1.0),
        };
        if !(0.0..self.clip[1]).contains(&self.clip[0]) {
            return Err(Error::argument("clip", format!("must rise from zero or more, not {:?}", self.clip)));
        }
        Ok(StartPaths {
            batch,
            lens,
            position: check::point("position", self.position)?,
            axes: axes(self.direction, self.up)?,
            corner: [half[0] * (2.0 * left - 1.0), half[1] * (1.0 - 2.0 * top)],
            step: [2.0 * half[0] * (right - left) / width, 2.0 * half[1] * (top - bottom) / height],
            aperture,
            focus,
            clip: self.clip,
            rays,
        })
    }
}
