//! Path-traces views from all around, and writes them as a capture.

use std::array::from_fn;

use serde_json::{Value, json};

use super::studio::{self, APART};
use super::{Folder, Sizes};
use crate::Result;
use crate::formats::{self, Camera, Geometry, Image};
use crate::render::Scene;
use crate::view::Viewpoint;

pub(super) const TRANSFORMS: &str = "views/transforms.json";
pub(super) const POINTS: &str = "views/points.ply";

/// Every so many views, one is kept from training.
const HOLD_OUT: usize = 8;
const GOLDEN_ANGLE: f64 = 137.507_764;

pub(super) fn name(view: usize) -> String {
    format!("views/{view:03}.png")
}

fn in_capture(name: &str) -> &str {
    name.trim_start_matches("views/")
}

/// A spiral from the front to the back, which is densest at the front, where the chambers are.
fn viewpoint(view: usize, sizes: &Sizes) -> Viewpoint {
    let front = 1.0 - 2.0 * ((view as f64 + 0.5) / sizes.views as f64).powf(1.7);
    let (up, right) = (view as f64 * GOLDEN_ANGLE).to_radians().sin_cos();
    let aside = (1.0 - front * front).sqrt();
    let [azimuth, elevation] = [(aside * right).atan2(front), (aside * up).asin()].map(f64::to_degrees);
    studio::viewpoint(azimuth, elevation, sizes.view_width)
}

/// `transforms.json` has maps from the camera to the world, with y up and z back.
fn entry(name: &str, camera: &Camera) -> Value {
    let ([right, down, forward], eye) = (camera.pose, camera.position());
    let row = |axis: usize| [right[axis], -down[axis], -forward[axis], eye[axis]];
    json!({
        "file_path": name,
        "w": camera.size[0],
        "h": camera.size[1],
        "fl_x": camera.focal[0],
        "transform_matrix": [row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]],
    })
}

/// The points that a view sees, with their colours.
fn seen(camera: &Camera, image: &Image, distances: Vec<f32>) -> impl Iterator<Item = ([f32; 3], [f32; 3])> {
    let pixels = distances.into_iter().zip(image.to_rgba8()).enumerate();
    pixels.filter(|(_, (distance, _))| distance.is_finite()).map(|(pixel, (distance, color))| {
        let (eye, ray) = (camera.position(), studio::ray(camera, pixel));
        let point = from_fn(|axis| (eye[axis] + f64::from(distance) * ray[axis]) as f32);
        (point, from_fn(|part| f32::from(color[part]) / 255.0))
    })
}

pub(super) fn capture(scene: &Scene, sizes: &Sizes, folder: &Folder) -> Result<Vec<Image>> {
    let (mut images, mut entries, mut held_out, mut points) = (vec![], vec![], vec![], vec![]);
    for view in 0..sizes.views {
        let (name, viewpoint, is_held_out) = (name(view), viewpoint(view, sizes), view % HOLD_OUT == 2);
        let frame =
            studio::trace(scene, &viewpoint, sizes.view_samples * if is_held_out { 4 } else { 1 }, 1)?;
        let (image, camera) = (studio::develop(&frame)?, studio::shifted(viewpoint, APART).camera()?);
        folder.write(&name, |path| formats::write_png(path, &image))?;
        if is_held_out {
            held_out.push(in_capture(&name).to_owned());
        } else if let Some(distances) = frame.depths() {
            let stride = (distances.len() * sizes.views / sizes.splats / 8).max(1);
            points.extend(seen(&camera, &image, distances.download()?).step_by(stride));
        }
        entries.push(entry(in_capture(&name), &camera));
        images.push(image);
    }

    // They stand in for those of structure from motion, and leave the trainer room to add splats.
    let count = points.len().min(sizes.splats * 3 / 4);
    let (positions, colors): (Vec<_>, _) = (0..count).map(|nth| points[nth * points.len() / count]).unzip();
    let mut cloud = Geometry::new(positions);
    cloud.colors = Some(colors);
    folder.write(POINTS, |path| formats::write_geometry(path, &cloud))?;

    let json = json!({ "frames": entries, "test_filenames": held_out, "ply_file_path": in_capture(POINTS) });
    folder.write(TRANSFORMS, |path| formats::write_atomically(path, |file| writeln!(file, "{json:#}")))?;
    Ok(images)
}
