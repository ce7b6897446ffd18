//! Cameras as lines, and a capture as an item.

use super::Item;
use crate::formats::{Camera, Capture, Geometry};
use crate::view::vector::{Vector, combination, difference, length};
use crate::{Device, Result};

const COLOR: [f32; 3] = [1.0, 0.62, 0.2];
/// From the eye to each corner, and round the picture.
const PYRAMID: [[u32; 2]; 8] = [[0, 1], [0, 2], [0, 3], [0, 4], [1, 2], [2, 3], [3, 4], [4, 1]];

/// A pyramid of this depth for each camera, and a line through the points of `path`.
pub(crate) fn camera_lines(cameras: &[Camera], depth: f64, path: &[Vector]) -> Geometry {
    let (mut points, mut lines) =
        (path.to_vec(), Vec::from_iter((1..path.len() as u32).map(|end| [end - 1, end])));
    for camera in cameras {
        let (start, eye, [right, down, forward]) =
            (points.len() as u32, camera.position(), camera.pose.map(|[x, y, z, _]| [x, y, z]));
        let corner = |place: [u32; 2]| {
            let [x, y] = [0, 1]
                .map(|at| (f64::from(place[at] * camera.size[at]) - camera.centre[at]) / camera.focal[at]);
            combination([1.0, depth * x, depth * y, depth], [eye, right, down, forward])
        };
        points.extend([eye].into_iter().chain([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner)));
        lines.extend(PYRAMID.map(|line| line.map(|end| start + end)));
    }
    let mut geometry = Geometry::new(points);
    (geometry.colors, geometry.lines) = (Some(vec![COLOR; geometry.len()]), lines);
    geometry
}

impl Item {
    /// The points and the cameras of a capture, without its photos.
    pub fn of_capture(device: &Device, name: impl Into<String>, capture: &Capture) -> Result<Self> {
        let cameras = Vec::from_iter(capture.views.iter().map(|view| view.camera));
        let distance = |camera: &Camera| length(difference(camera.position(), cameras[0].position()));
        let spread =
            Some(cameras.iter().map(distance).fold(0.0, f64::max)).filter(|spread| spread.is_normal());
        let mut cloud = Geometry::new(capture.points.clone());
        cloud.colors =
            Some(capture.colors.iter().map(|color| color.map(|level| f32::from(level) / 255.0)).collect());
        let lines = camera_lines(&cameras, 0.03 * spread.unwrap_or(1.0), &[]);
        let both = [Self::of_geometry(device, "", &cloud)?, Self::of_geometry(device, "", &lines)?];

        let parts = both.iter().flat_map(Self::parts).filter(|part| !part.is_empty()).cloned().collect();
        let up = crate::training::likely_up(&capture.views).map(|up| up.map(f64::from));
        let mut item =
            Self::of_parts(name, parts).outlined(both.iter().flat_map(Self::outline).collect(), up, false);
        item.warnings = capture.warnings.clone();
        Ok(item)
    }
}
