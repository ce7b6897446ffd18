//! Recognises a room with an open side, which needs its own camera and light.

use super::Model;
use super::framing::THIN;
use crate::Result;
use crate::render::{Camera, Channel, Frame, Light, Projection, Settings};
use crate::view::direction;
use crate::view::vector::{Vector, combination, difference, narrow};

const PROBE_SIDE: usize = 16;
/// The share of the ceiling's width and depth that its lamp takes.
const LAMP_SIDE: f64 = 0.3;
/// What the lamp gives to the floor below it.
const LAMP_IRRADIANCE: f64 = 0.45;

pub(super) struct Room {
    /// That of its open side.
    pub azimuth: f64,
    middle: Vector,
    /// Right, front and up.
    axes: [Vector; 3],
    sides: Vector,
}

impl Room {
    /// The way out.
    pub fn opening(&self) -> Vector {
        combination(direction(self.azimuth, 0.0), self.axes)
    }

    /// One under the ceiling, which the camera does not see.
    pub fn lamp(&self, origin: Vector) -> Light {
        let ([right, front, up], [width, depth, height]) = (self.axes, self.sides);
        let (across, along) = (LAMP_SIDE * width, LAMP_SIDE * depth);
        let corner = combination(
            [1.0, -1.0, -across / 2.0, -along / 2.0, 0.46 * height],
            [self.middle, origin, right, front, up],
        );
        let edges = [combination([across], [right]), combination([along], [front])].map(narrow);
        let radiance = [(LAMP_IRRADIANCE * height * height / (across * along)) as f32; 3];
        Light::Quad { corner: narrow(corner), edges, radiance, sides: [true, false], is_visible: false }
    }
}

impl Model {
    /// Looks for a side from which nearly all rays hit, and many deep inside.
    pub(super) fn room(&self) -> Result<Option<Room>> {
        let (axes, ends @ [low, high]) = self.upright_box(self.up);
        let (sides, middle) = (difference(high, low), combination(combination([0.5; 2], ends), axes));
        let has_surfaces = self.instances.iter().any(|instance| !instance.group.surfaces().is_empty());
        let has_surfaces = self.share.gather(&[u8::from(has_surfaces)])?.concat().contains(&1);
        let is_thin = sides[1] < THIN * sides[0].min(sides[2]) || sides[2] < THIN * sides[0].min(sides[1]);
        if is_thin || !has_surfaces || !sides.iter().all(|side| (1e-12..1e12).contains(side)) {
            return Ok(None);
        }
        let scene = self.share.scene(&self.device, &self.instances, &[])?;
        let mut frame = Frame::new(&self.device, [PROBE_SIDE; 2], &[Channel::Depth])?;
        for (azimuth, along) in [(0.0, 1), (180.0, 1), (90.0, 0), (270.0, 0)] {
            let back = combination(direction(azimuth, 0.0), axes);
            let eye = combination([1.0, -1.0, sides[along]], [middle, self.origin, back]);
            let [eye, forward, up] = [eye, back.map(|part| -part), axes[2]].map(narrow);
            let mut camera =
                Camera::new(eye, forward, up, Projection::Orthographic { height: 0.9 * sides[2] as f32 });
            camera.aspect = Some((sides[1 - along] / sides[2]).clamp(1e-3, 1e3) as f32);
            frame.restart();
            frame.render(&scene, &camera, Settings::with_bounces(0), 1)?;
            let depths = frame.depths().map_or(Ok(Vec::new()), |depths| depths.download())?;
            // The box starts half its depth from the eye.
            let count = |least: f64| {
                depths
                    .iter()
                    .filter(|&&depth| depth.is_finite() && f64::from(depth) > least * sides[along])
                    .count()
            };
            if count(0.0) * 20 >= depths.len() * 19 && count(1.25) * 5 >= depths.len() * 2 {
                return Ok(Some(Room { azimuth, middle, axes, sides }));
            }
        }
        Ok(None)
    }
}
