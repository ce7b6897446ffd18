//! Finds a viewpoint that shows a scene's subject.
//!
//! Everything goes by medians and other quantiles, so that floaters and a far background do not count.

use std::array::from_fn;
use std::f64::consts::TAU;

use super::Viewpoint;
use super::vector::{Vector, combination, difference, dot, length, unit, upright_axes};
use crate::formats::{SplatCloud, SplatKind};

const MAX_SAMPLES: usize = 20_000;
/// The subject ends at this multiple of the median distance from the middle.
const SUBJECT_REACH: f64 = 2.5;
/// The share of the subject that may lie outside the picture.
const STRAYS: f64 = 0.003;
const STRAYS_WITH_SURROUNDINGS: f64 = 0.1;
const MARGIN: f64 = 1.08;
/// Inside a room, the eye is at most this share of the way to the walls.
const WAY_TO_WALLS: f64 = 0.45;
const DIRECTIONS: usize = 12;

/// The wishes from which a [`Viewpoint`] is found. An object stays in the picture all through an orbit, and
/// a room is seen from inside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Framing {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The vertical field of view in degrees. By default 50.
    pub fov: f64,
    /// Which way is up. By default as the scene says, and else -y for splats.
    pub up: Option<[f64; 3]>,
    /// How far the eye has gone to its right from the front, in degrees. By default 0.
    pub azimuth: f64,
    /// How far the eye is above the horizon, in degrees. By default 15.
    pub elevation: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    /// Along the upright axes.
    place: Vector,
    size: f64,
}

impl Framing {
    /// The defaults, for a picture of this size.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, fov: 50.0, up: None, azimuth: 0.0, elevation: 15.0 }
    }

    /// A view of splats. With none to see, it looks at the origin.
    pub fn splats(&self, cloud: &SplatCloud) -> Viewpoint {
        let up = self.up.or(cloud.up.map(|up| up.map(f64::from))).unwrap_or([0.0, -1.0, 0.0]);
        let axes = upright_axes(unit(up).unwrap_or(up));
        let (target, distance) = self.target_and_distance(samples_of(cloud, axes));
        let target = combination(target, axes);
        // Straight from above, the azimuth would be lost.
        let toward_eye = combination(direction(self.azimuth, self.elevation.clamp(-89.99, 89.99)), axes);
        Viewpoint::new(combination([1.0, distance], [target, toward_eye]), target, up, self.fov, self.size)
    }

    fn target_and_distance(&self, mut samples: Vec<Sample>) -> (Vector, f64) {
        if samples.is_empty() {
            return ([0.0; 3], 1.0);
        }
        let coordinate = |samples: &[Sample], axis: usize, share| quantile(samples, share, |s| s.place[axis]);
        let middle = from_fn(|axis| coordinate(&samples, axis, 0.5));
        let radius = |sample: &Sample| length(difference(sample.place, middle));
        samples.sort_by(|a, b| radius(a).total_cmp(&radius(b)));

        let reach = SUBJECT_REACH * radius(&samples[samples.len() / 2]);
        let within = |reach: f64| samples.partition_point(|sample| radius(sample) <= reach);
        let subject = &samples[..within(reach).max(1)];
        let ends = |axis| [STRAYS, 1.0 - STRAYS].map(|share| coordinate(subject, axis, share));
        let centre = [0, 1, 2].map(ends).map(|[low, high]| f64::midpoint(low, high));
        // Where a floor or a wall goes on past the reach, the subject has no edge that must be in the picture.
        let (centre, strays) = if within(2.0 * reach) > subject.len() + samples.len() / 50 {
            ([middle[0], middle[1], centre[2]], STRAYS_WITH_SURROUNDINGS)
        } else {
            (centre, STRAYS)
        };
        let distance =
            MARGIN * quantile(subject, 1.0 - strays, |sample| self.distance_to_see(sample, centre));
        match walls(&samples, middle).map(|walls| WAY_TO_WALLS * walls).filter(|&inside| inside < distance) {
            Some(inside) => {
                // The median height is often the floor's.
                let [low, high] =
                    [0.02, 0.98].map(|share| coordinate(&samples[..samples.len() / 2], 2, share));
                ([middle[0], middle[1], f64::midpoint(low, high)], inside)
            }
            None => (centre, if distance.is_normal() { distance } else { 1.0 }),
        }
    }

    /// How far from `target` the eye must orbit to keep a sample in the picture.
    fn distance_to_see(&self, sample: &Sample, target: Vector) -> f64 {
        let half_height = (self.fov.to_radians() / 2.0).tan();
        let half_width = half_height * f64::from(self.size[0]) / f64::from(self.size[1]);
        let [x, y, height] = difference(sample.place, target);
        let (radius, (rise, run)) = (x.hypot(y), self.elevation.to_radians().sin_cos());
        // The sample goes round a circle, and each side of the view is a plane that must clear it.
        let sides = height * rise + radius * run.hypot(1.0 / half_width);
        let [top, bottom] = [1.0, -1.0].map(|sign: f64| {
            height * (rise + sign * run / half_height) + radius * (run - sign * rise / half_height).abs()
        });
        sides.max(top).max(bottom) + 2.0 * sample.size / half_height.min(half_width)
    }
}

/// How far the walls are, if the samples, which are in order of their distance from `middle`, were captured
/// from inside. Then the outer ones surround the middle, and are coarser for being far from the cameras.
fn walls(samples: &[Sample], middle: Vector) -> Option<f64> {
    let quarter = samples.len() / 4;
    if quarter < 4 * DIRECTIONS {
        return None;
    }
    let (inner, outer) = (&samples[..quarter], &samples[samples.len() - quarter..]);
    let walls = length(difference(outer[quarter / 2].place, middle));
    let mut counts = [0; DIRECTIONS];
    for offset @ [x, y, height] in samples.iter().map(|sample| difference(sample.place, middle)) {
        // What is near, below or overhead would not be in the way of an eye outside.
        if length(offset) > WAY_TO_WALLS * walls && (0.1..1.0).contains(&(height / x.hypot(y))) {
            counts[((y.atan2(x) / TAU + 1.0) * DIRECTIONS as f64) as usize % DIRECTIONS] += 1;
        }
    }
    let is_surrounded = counts.iter().filter(|&&count| count > quarter / 200).count() >= DIRECTIONS * 3 / 4;
    let [inner_size, outer_size] = [inner, outer].map(|part| quantile(part, 0.5, |sample| sample.size));
    (is_surrounded && outer_size > 1.5 * inner_size).then_some(walls)
}

/// An even share of the splats that can be seen, and of those the solid ones if there are enough.
fn samples_of(cloud: &SplatCloud, axes: [Vector; 3]) -> Vec<Sample> {
    let count = if cloud.validate().is_ok() { cloud.len() } else { 0 };
    let spaced = (0..count).step_by(count.div_ceil(MAX_SAMPLES).max(1));
    let drawable: Vec<_> = spaced.filter(|&splat| cloud.is_drawable(splat)).collect();
    let solid: Vec<_> =
        drawable.iter().copied().filter(|&splat| cloud.opacity_logits[splat] > -2.0).collect();
    let scales = if cloud.kind == SplatKind::Surfels { 2 } else { 3 };
    let sample = |splat: usize| Sample {
        place: axes.map(|axis| dot(axis, cloud.means[splat].map(f64::from))),
        size: cloud.log_scales[splat][..scales]
            .iter()
            .map(|&scale| f64::from(scale).exp())
            .fold(0.0, f64::max),
    };
    (if solid.len() * 10 > drawable.len() { solid } else { drawable }).into_iter().map(sample).collect()
}

fn quantile(samples: &[Sample], share: f64, value: impl Fn(&Sample) -> f64) -> f64 {
    let mut values: Vec<_> = samples.iter().map(value).collect();
    let rank = (share * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// A unit vector along the upright axes.
pub(crate) fn direction(azimuth: f64, elevation: f64) -> Vector {
    let ((right, front), (rise, run)) = (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    [run * right, run * front, rise]
}
