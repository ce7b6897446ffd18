//! A patterned unit ball, and its photos. Rays are traced, so that nothing is shared with the renderer.

use std::array::from_fn;

use any3d::formats::{Camera, Channels, Image};
use any3d::view::Viewpoint;

pub const SIZE: [u32; 2] = [40, 32];

/// The `nth` of some points that cover the unit sphere evenly.
pub fn on_sphere(nth: usize, count: usize) -> [f64; 3] {
    let (z, turn) = (1.0 - (2 * nth + 1) as f64 / count as f64, nth as f64 * 2.399_963);
    [turn.cos() * (1.0 - z * z).sqrt(), turn.sin() * (1.0 - z * z).sqrt(), z]
}

/// The `nth` of some cameras round the ball.
pub fn camera(nth: usize, count: usize, size: [u32; 2]) -> Camera {
    let eye = on_sphere(nth + count / 2, 2 * count).map(|part| 3.0 * part);
    Viewpoint::new(eye, [0.0; 3], [0.0, 0.0, 1.0], 50.0, size).camera().unwrap()
}

/// The depth and the place at which a pixel's ray meets the ball, through a lens with OpenCV's `k1`.
pub fn hit(camera: &Camera, k1: f64, pixel: [f64; 2]) -> Option<(f64, [f64; 3])> {
    let seen: [f64; 2] = from_fn(|axis| (pixel[axis] - camera.centre[axis]) / camera.focal[axis]);
    let [x, y] = (0..30).fold(seen, |[x, y], _| seen.map(|part| part / (1.0 + k1 * (x * x + y * y))));
    let ([right, down, forward], eye) = (camera.pose, camera.position());
    let ray = from_fn(|axis| x * right[axis] + y * down[axis] + forward[axis]);
    let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|axis| a[axis] * b[axis]).sum::<f64>();
    let middle = -dot(eye, ray) / dot(ray, ray);
    let depth = middle - (middle * middle - (dot(eye, eye) - 1.0) / dot(ray, ray)).sqrt();
    depth.is_finite().then(|| (depth, from_fn(|axis| eye[axis] + depth * ray[axis])))
}

/// Red, green, blue and straight alpha from 0 to 1, by rows.
pub fn photo(camera: &Camera, k1: f64) -> Vec<[f64; 4]> {
    let [width, height] = camera.size;
    let pixel = |at: u32| {
        let sample = |nth: u32| {
            [(at % width, nth % 3), (at / width, nth / 3)]
                .map(|(at, nth)| f64::from(6 * at + 2 * nth + 1) / 6.0)
        };
        let hits: Vec<_> = (0..9).filter_map(|nth| hit(camera, k1, sample(nth))).collect();
        let color = |channel: usize| {
            hits.iter().map(|(_, point)| 0.5 + 0.3 * (4.0 * point[channel]).sin()).sum::<f64>()
        };
        let count = hits.len() as f64;
        from_fn(|channel| if channel < 3 { color(channel) / count.max(1.0) } else { count / 9.0 })
    };
    (0..width * height).map(pixel).collect()
}

pub fn on_black(pixel: [f64; 4]) -> [f64; 4] {
    from_fn(|channel| if channel < 3 { pixel[channel] * pixel[3] } else { 1.0 })
}

pub fn image(size: [u32; 2], pixels: impl IntoIterator<Item = [f64; 4]>) -> Image {
    Image::new(
        size,
        Channels::Rgba,
        Vec::from_iter(pixels.into_iter().flatten().map(|it| (255.0 * it).round() as u8)),
    )
}
