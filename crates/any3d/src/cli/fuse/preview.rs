//! Shows the growing surface and the camera's path in a viewer.

use std::time::Instant;

use super::tally::Tally;
use crate::formats::{Camera, Geometry};
use crate::fusion::TsdfVolume;
use crate::view::Viewpoint;
use crate::view::vector::{Vector, combination, difference, dot};
use crate::viewer::{Item, ItemId, Pace, Viewer, camera_lines, grouped};
use crate::{Result, geometry};

/// The depth of the camera's pyramid, in voxels.
const CAMERA_DEPTH: f64 = 15.0;
/// How far behind the first camera the view starts, and how far above, for the depth of what that sees.
const STAND_OFF: [f64; 2] = [0.7, 0.25];

pub(super) struct Preview {
    pub viewer: Viewer,
    /// The surface's and the camera's.
    ids: [ItemId; 2],
    pace: Pace,
    cameras: Vec<Camera>,
    is_placed: bool,
    /// Why the surface on show is old.
    problem: String,
}

fn behind(camera: &Camera, surface: &Geometry) -> Viewpoint {
    let (eye, [_, down, forward]) = (camera.position(), camera.pose.map(|[x, y, z, _]| [x, y, z]));
    let sample = (0..surface.len()).step_by(surface.len() / 1000 + 1).map(|at| surface.positions.at(at));
    let mut depths = Vec::from_iter(sample.map(|point| dot(forward, difference(point, eye)).abs()));
    depths.sort_by(f64::total_cmp);
    let (depth, [back, rise]) = (depths[depths.len() / 2], STAND_OFF);
    let target = combination([1.0, depth], [eye, forward]);
    let eye = combination([1.0, -back * depth, -rise * depth], [eye, forward, down]);
    Viewpoint::new(eye, target, down.map(|part| -part), 45.0, camera.size)
}

impl Preview {
    pub fn new(viewer: Viewer) -> Self {
        let ids = ["Surface", "Camera"].map(|name| viewer.add(Item::of_parts(name, Vec::new())));
        Self { viewer, ids, pace: Pace::new(), cameras: Vec::new(), is_placed: false, problem: String::new() }
    }

    /// After each frame, with its camera if it was fused.
    pub fn follow(&mut self, volume: &TsdfVolume, camera: Option<Camera>, tally: &Tally) {
        self.cameras.extend(camera);
        if self.pace.wants_update(&self.viewer) {
            let start = Instant::now();
            let surface = volume.extract_mesh().and_then(|mesh| geometry::download_mesh(&mesh));
            let shown = surface.map_err(Into::into).and_then(|surface| self.show(volume, &surface));
            self.note(shown);
            self.pace.note_update(start);
        }
        if self.pace.takes_status() {
            self.tell(tally);
        }
    }

    pub fn finish(&mut self, volume: &TsdfVolume, surface: &Geometry, tally: &Tally) {
        let shown = self.show(volume, surface);
        self.note(shown);
        self.tell(tally);
    }

    /// A failure to show the work does not stop it.
    fn note(&mut self, shown: Result<()>) {
        self.problem =
            shown.err().map_or(String::new(), |error| format!(" · The surface cannot be shown: {error}"));
    }

    fn tell(&self, Tally { fused, total, .. }: &Tally) {
        let text = format!("Fused {} of {} frames{}", grouped(*fused), grouped(*total), self.problem);
        self.viewer.set_status(&text, Some(*fused as f64 / *total as f64));
    }

    fn show(&mut self, volume: &TsdfVolume, surface: &Geometry) -> Result<()> {
        let (Some(first), Some(last), false) =
            (self.cameras.first(), self.cameras.last(), surface.is_empty())
        else {
            return Ok(());
        };
        let path: Vec<Vector> = self.cameras.iter().map(Camera::position).collect();
        let lines = camera_lines(&[*last], CAMERA_DEPTH * volume.settings().voxel_size, &path);
        if !std::mem::replace(&mut self.is_placed, true) {
            self.viewer.set_viewpoint(behind(first, surface))?;
        }
        let [surface, lines] =
            [surface, &lines].map(|shapes| Item::of_geometry(self.viewer.device(), "", shapes));
        self.viewer.replace(self.ids[0], surface?);
        self.viewer.replace(self.ids[1], lines?);
        Ok(())
    }
}
