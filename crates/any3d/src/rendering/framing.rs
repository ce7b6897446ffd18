//! Finds a viewpoint that shows a model.

use super::Model;
use super::outline::bounds;
use crate::Result;
use crate::view::vector::{Vector, combination, cross, difference, dot, length, unit, upright_axes};
use crate::view::{Framing, Viewpoint, direction};

const FOV: f64 = 30.0;
/// The azimuth and the elevation that show three sides of a solid.
const THREE_QUARTERS: [f64; 2] = [35.0, 22.0];
const MARGIN: f64 = 1.1;
/// A side that is at most this share of the others makes a panel, or a ground.
pub(super) const THIN: f64 = 0.3;
/// Stands in for one that is zero, which the viewpoint then refuses.
const ANY_UP: Vector = [0.0, 1.0, 0.0];
const ORBIT_STEPS: u32 = 24;

impl Model {
    /// Angles that suit the model: from the front for a panel, from higher up for a ground, into the open side of a
    /// room, and else three quarters on.
    pub fn framing(&self, size: [u32; 2]) -> Result<Framing> {
        let ((axes, [low, high]), mut framing) = (self.upright_box(self.up), Framing::new(size));
        let [width, depth, height] = difference(high, low);
        // Files disagree on which way a long body faces, and its head tends to have more vertices.
        let is_behind = |point: &&Vector| dot(**point, axes[1]) < f64::midpoint(low[1], high[1]);
        let faces_away = depth > 1.3 * width
            && 100 * self.outline.iter().filter(is_behind).count() > 53 * self.outline.len();
        let [azimuth, elevation] = THREE_QUARTERS;
        [framing.azimuth, framing.elevation] = match self.room()? {
            Some(room) => [room.azimuth, 0.0],
            None if depth < THIN * width.min(height) => [0.0, 0.0],
            None if height < THIN * width.min(depth) => [azimuth, 40.0],
            None if self.is_turned.unwrap_or(faces_away) => [180.0 + azimuth, elevation],
            None => THREE_QUARTERS,
        };
        (framing.fov, framing.up) = (FOV, Some(self.up));
        Ok(framing)
    }

    /// The view from the framing's angles that the model just fills.
    pub fn viewpoint(&self, framing: &Framing) -> Viewpoint {
        let mut target = self.middle(framing);
        // Perspective makes the near side larger, so the middle of the picture is not that of the box.
        for _ in 0..3 {
            target = self.fit(framing, framing.azimuth, target).1;
        }
        self.looking_at(framing, target, self.fit(framing, framing.azimuth, target).0)
    }

    /// The same, from far enough to keep the model in the picture all through an [orbit](Viewpoint::orbited).
    pub fn orbit_viewpoint(&self, framing: &Framing) -> Viewpoint {
        let (target, azimuths) =
            (self.middle(framing), (0..ORBIT_STEPS).map(|step| f64::from(step * 360 / ORBIT_STEPS)));
        self.looking_at(
            framing,
            target,
            azimuths.map(|azimuth| self.fit(framing, azimuth, target).0).fold(0.0, f64::max),
        )
    }

    /// Right, front and up, and the ends of the model along them.
    pub(super) fn upright_box(&self, up: Vector) -> ([Vector; 3], [Vector; 2]) {
        let axes = upright_axes(unit(up).unwrap_or(ANY_UP));
        (axes, bounds(&Vec::from_iter(self.outline.iter().map(|&point| axes.map(|axis| dot(axis, point))))))
    }

    fn middle(&self, framing: &Framing) -> Vector {
        let (axes, ends) = self.upright_box(framing.up.unwrap_or(self.up));
        combination(combination([0.5; 2], ends), axes)
    }

    /// The picture's right and up, and the way to the eye.
    fn picture_axes(&self, framing: &Framing, azimuth: f64) -> [Vector; 3] {
        let axes = upright_axes(unit(framing.up.unwrap_or(self.up)).unwrap_or(ANY_UP));
        // Straight from above, the azimuth would be lost.
        let back = combination(direction(azimuth, framing.elevation.clamp(-89.99, 89.99)), axes);
        let right = unit(cross(axes[2], back)).unwrap_or(axes[0]);
        [right, cross(back, right), back]
    }

    fn looking_at(&self, framing: &Framing, target: Vector, distance: f64) -> Viewpoint {
        let eye = combination([1.0, distance], [target, self.picture_axes(framing, framing.azimuth)[2]]);
        Viewpoint::new(eye, target, framing.up.unwrap_or(self.up), framing.fov, framing.size)
    }

    /// How far from `target` the eye sees all, and the target that would leave equal margins.
    fn fit(&self, framing: &Framing, azimuth: f64, target: Vector) -> (f64, Vector) {
        let (axes, tall) =
            (self.picture_axes(framing, azimuth), (framing.fov.to_radians() / 2.0).tan() / MARGIN);
        let slopes = [tall * f64::from(framing.size[0]) / f64::from(framing.size[1]), tall];
        let places = Vec::from_iter(
            self.outline.iter().map(|&point| axes.map(|axis| dot(axis, difference(point, target)))),
        );
        // Each side of the view is a plane that must clear every point.
        let needed = |axis: usize, sign: f64| {
            places.iter().map(|place| place[2] + sign * place[axis] / slopes[axis]).fold(0.0, f64::max)
        };
        let sides = [0, 1].map(|axis| [needed(axis, 1.0), needed(axis, -1.0)]);
        let [right, up] = [0, 1].map(|axis| (sides[axis][0] - sides[axis][1]) * slopes[axis] / 2.0);
        let [low, high] = bounds(&places);
        let distance =
            sides.into_iter().flatten().fold(high[2] + 0.1 * length(difference(high, low)), f64::max);
        (
            if distance.is_normal() { distance } else { 3.0 },
            combination([1.0, right, up], [target, axes[0], axes[1]]),
        )
    }
}
