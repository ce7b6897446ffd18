//! Resamples a photo as a pinhole camera would have taken it.

use std::array::from_fn;
use std::f64::consts::TAU;

use super::{Blend, Photo};
use crate::{Camera, Lens};

/// Past 120 degrees across, a pinhole spends most of its pixels on the rim.
const WIDEST_HALF_ANGLE: f64 = 60.0;
/// A lens that needs more than this to fill the frame keeps its focal length, and gets a mask.
const GREATEST_ZOOM: f64 = 2.0;

/// The result has the same size and principal point, and the widest view that the photo fills.
pub(super) fn photo(photo: &Photo) -> Photo {
    let source = Source { camera: photo.camera, reach_squared: reach(&photo.camera.lens).powi(2) };
    let camera = source.pinhole(source.zoom());
    let [width, height] = camera.size.map(|side| side as usize);
    let ray = |axis: usize, pixel: usize| (pixel as f64 + 0.5 - camera.centre[axis]) / camera.focal[axis];
    let columns: Vec<f64> = (0..width).map(|x| ray(0, x)).collect();
    let (mut pixels, mut mask) = (vec![[0, 0, 0, 255]; width * height], vec![false; width * height]);
    for (row, (pixels, mask)) in pixels.chunks_exact_mut(width).zip(mask.chunks_exact_mut(width)).enumerate()
    {
        let y = ray(1, row);
        for ((pixel, counts), &x) in pixels.iter_mut().zip(mask).zip(&columns) {
            if let Some(place) = source.place_of([x, y]) {
                (*pixel, *counts) = interpolate(photo, place);
            }
        }
    }
    Photo { camera, pixels, mask: Some(mask) }
}

struct Source {
    camera: Camera,
    reach_squared: f64,
}

impl Source {
    /// Where the ray through (x, y, 1) lies in the photo, if it does.
    #[inline]
    fn place_of(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let place = self.camera.pixel_of([x, y]);
        let is_inside = (0..2).all(|i| (0.0..=f64::from(self.camera.size[i])).contains(&place[i]));
        (is_inside && x * x + y * y <= self.reach_squared).then_some(place)
    }

    fn pinhole(&self, zoom: f64) -> Camera {
        Camera { focal: self.camera.focal.map(|focal| focal * zoom), lens: Lens::Pinhole, ..self.camera }
    }

    /// The least factor on the focal length at which the photo fills the frame.
    fn zoom(&self) -> f64 {
        if !self.fills(GREATEST_ZOOM) {
            return 1.0;
        }
        let half_extent = |i: usize| f64::from(self.camera.size[i]) / 2.0 / self.camera.focal[i];
        let widest = half_extent(0).max(half_extent(1)) / WIDEST_HALF_ANGLE.to_radians().tan();
        let (mut low, mut high) = (widest.min(1.0), GREATEST_ZOOM);
        for _ in 0..24 {
            let middle = (low + high) / 2.0;
            *(if self.fills(middle) { &mut high } else { &mut low }) = middle;
        }
        high
    }

    /// Without folds, it is enough that the frame's border lies in the photo.
    fn fills(&self, zoom: f64) -> bool {
        const STEPS: u32 = 64;
        let Camera { size, focal, centre, .. } = self.pinhole(zoom);
        let along = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        along.flat_map(|t| [[t, 0.0], [t, 1.0], [0.0, t], [1.0, t]]).all(|border| {
            self.place_of(from_fn(|i| (border[i] * f64::from(size[i]) - centre[i]) / focal[i])).is_some()
        })
    }
}

/// How far from the axis, at z = 1, wider rays still land further out. Fitted polynomials turn back
/// beyond that, and would show parts of the photo twice.
fn reach(lens: &Lens) -> f64 {
    const DIRECTIONS: u32 = 8;
    let directions: [_; DIRECTIONS as usize] =
        from_fn(|n| (n as f64 * TAU / f64::from(DIRECTIONS)).sin_cos());
    let (mut reach, mut last, mut landings) = (0.0, 0.0, [0.0; DIRECTIONS as usize]);
    for quarter_degrees in 1..4 * 89 {
        let r = (f64::from(quarter_degrees) / 4.0).to_radians().tan();
        let next = directions.map(|(sin, cos)| {
            let [x, y] = lens.distort([r * cos, r * sin]);
            x * cos + y * sin
        });
        if !next.iter().zip(&landings).all(|(next, landing)| next > landing) {
            break;
        }
        // One step behind, since the turn can lie on either side of the last good one.
        (reach, last, landings) = (last, r, next);
    }
    reach
}

/// The bilinear colour at a place in the photo, and whether all that went into it counts.
#[inline]
fn interpolate(photo: &Photo, place: [f64; 2]) -> ([u8; 4], bool) {
    let size = photo.camera.size;
    let [columns, rows] = from_fn(|i| {
        let at = (place[i] - 0.5).max(0.0);
        let first = at as u32;
        let share = (at - f64::from(first)) as f32;
        [(first as usize, 1.0 - share), ((first + 1).min(size[i] - 1) as usize, share)]
    });
    let (mut blend, mut counts) = (Blend::default(), true);
    for (y, y_share) in rows {
        for (x, x_share) in columns {
            let index = y * size[0] as usize + x;
            blend.add_pixel(photo.pixels[index], x_share * y_share);
            counts &= photo.mask.as_ref().is_none_or(|mask| mask[index]);
        }
    }
    (blend.mean(1.0), counts)
}
