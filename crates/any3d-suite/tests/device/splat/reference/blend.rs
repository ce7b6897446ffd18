//! One pixel's rows, from front to back.

use std::array::from_fn;

use any3d::splat::Depth;

use super::linear::*;
use super::project::{FAINTEST, Footprint, Splat};
use super::tape::{self, Real};
use crate::splat::case::Case;

const MOST_OPAQUE: f64 = 0.999;
const DARKEST: f64 = 1e-4;

enum Shape {
    Ellipse,
    /// From a pixel to homogeneous coordinates in the plane, by columns.
    Surfel(Matrix),
    /// The mean, and the map to the space in which the splat is a unit ball.
    Ellipsoid(Vector, Matrix),
}

/// A splat that an image sees.
pub struct Row {
    pub splat: usize,
    pub footprint: Footprint,
    /// The colour, and then any depth.
    pub channels: Vec<Real>,
    /// Moves a surfel's map by zero pixels, and is there for its gradient.
    pub shift: [Real; 2],
    shape: Shape,
}

impl Row {
    pub fn new(
        case: &Case,
        index: usize,
        splat: &Splat,
        footprint: Footprint,
        mut channels: Vec<Real>,
    ) -> Self {
        let shift = [0.0; 2].map(Real::variable);
        let shape = if case.is_surface() {
            let [mut a, mut b, c] = footprint.map;
            (a[2], b[2]) = (a[2] + shift[0] * footprint.depth.value, b[2] + shift[1] * footprint.depth.value);
            Shape::Surfel([cross(b, c), cross(c, a), cross(a, b)])
        } else if case.renderer.follows_rays {
            let axes = axes(splat.quat);
            Shape::Ellipsoid(splat.mean, from_fn(|axis| axes[axis].map(|part| part / splat.scale[axis])))
        } else {
            Shape::Ellipse
        };
        channels.extend((case.renderer.depth != Depth::None).then_some(footprint.depth));
        Self { splat: index, footprint, channels, shift, shape }
    }

    /// Whether its box shares some area with the pixel's tile.
    pub fn reaches(&self, pixel: [f64; 2], tile: u32) -> bool {
        let (Footprint { centre, radii, .. }, tile) = (&self.footprint, f64::from(tile));
        let middle = pixel.map(|at| ((at / tile).floor() + 0.5) * tile);
        (0..2).all(|axis| (centre[axis].value - middle[axis]).abs() < radii[axis] + tile / 2.0)
    }

    fn alpha(&self, pixel: [f64; 2], [origin, direction]: [Vector; 2]) -> Real {
        let Footprint { centre, vector: [xx, xy, yy], opacity, .. } = self.footprint;
        let [x, y] = minus(centre, constants(pixel));
        let square = match self.shape {
            Shape::Ellipse => xx * x * x + xy * x * y * 2.0 + yy * y * y,
            Shape::Surfel(columns) => {
                let [u, v, w] = times(transposed(columns), constants([pixel[0], pixel[1], 1.0]));
                ((u * u + v * v) / (w * w)).min((x * x + y * y) * 2.0)
            }
            Shape::Ellipsoid(mean, whiten) => {
                let direction = times(whiten, direction);
                let area = cross(times(whiten, minus(origin, mean)), direction);
                dot(area, area) / dot(direction, direction)
            }
        };
        (opacity * (square * -0.5).exp()).min(MOST_OPAQUE)
    }
}

pub struct Hit<'a> {
    pub row: &'a Row,
    weight: Real,
    /// What reaches the row.
    light: f64,
}

/// The rows that count in a pixel, and whether it ended early.
pub fn hits<'a>(
    rows: impl Iterator<Item = &'a Row>,
    pixel: [f64; 2],
    ray: [Vector; 2],
    light: f64,
) -> (Vec<Hit<'a>>, bool) {
    let (mut hits, mut light) = (Vec::new(), Real::from(light));
    for row in rows {
        let (mark, alpha) = (tape::len(), row.alpha(pixel, ray));
        if alpha.value < FAINTEST {
            tape::rewind(mark);
            continue;
        }
        if light.value * (1.0 - alpha.value) <= DARKEST {
            return (hits, true);
        }
        let weight = alpha * light;
        hits.push(Hit { row, weight, light: light.value });
        light = light - weight;
    }
    (hits, false)
}

/// The pixel's values in each of [`IMAGES`](crate::splat::outcome::IMAGES).
pub fn composite(case: &Case, hits: &[Hit], background: &[Real]) -> [Vec<Real>; 5] {
    let blend =
        |value: &dyn Fn(&Row) -> Real| hits.iter().map(|hit| hit.weight * value(hit.row)).sum::<Real>();
    let (alpha, last) = (blend(&|_| 1.0.into()), case.channels() - 1);
    let mut colors: Vec<_> = (0..=last).map(|channel| blend(&|row| row.channels[channel])).collect();
    for (color, &behind) in colors.iter_mut().zip(background) {
        *color = *color + behind - behind * alpha;
    }
    if case.renderer.depth == Depth::Expected {
        colors[last] = colors[last] / alpha.max(1e-10);
    }
    if !case.is_surface() {
        return [colors, vec![alpha], vec![], vec![], vec![]];
    }
    let normal = (0..3).map(|axis| blend(&|row| row.footprint.vector[axis])).collect();
    let depth = |hit: &Hit| hit.row.channels[last];
    let pairs =
        hits.iter().enumerate().flat_map(|(nth, back)| hits[..nth].iter().map(move |front| (front, back)));
    let distortion: Real =
        pairs.map(|(front, back)| front.weight * back.weight * (depth(back) - depth(front))).sum();
    let median = hits.iter().rfind(|hit| hit.light > 0.5).map(depth).unwrap_or_default();
    [colors, vec![alpha], normal, vec![distortion * 2.0], vec![median]]
}
