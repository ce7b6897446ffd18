//! A primitive's move from one pose to another, as convex steps that cover it.

use any3d_cloud::Transform;
use any3d_runtime::Result;
use any3d_voxel_kernels::vector::Wide;

use super::primitive::{Core, Primitive, rigid_axes};

pub(super) struct Sweep {
    start: Core,
    shift: Wide,
    /// The unit axis of the turn, in the world's frame.
    pivot: Wide,
    angle: f64,
}

/// The axis and the angle of the rotation that takes one frame to another.
fn turn_between(from: [Wide; 3], to: [Wide; 3]) -> (Wide, f64) {
    let sum =
        |term: &dyn Fn(Wide, Wide) -> Wide| (0..3).fold(Wide::ZERO, |sum, at| sum + term(from[at], to[at]));
    let sine = sum(&Wide::cross) * 0.5;
    let cosine = ((0..3).map(|at| from[at].dot(to[at])).sum::<f64>() - 1.0) / 2.0;
    let mut pivot = sine;
    if cosine < 0.0 {
        // Near a half turn the sine vanishes, but the symmetric part takes any vector to the axis.
        let onto_axis = |v: Wide| sum(&|a, b| b * a.dot(v) + a * b.dot(v)) - v * (2.0 * cosine);
        let longest = |a: Wide, b: Wide| if b.squared() > a.squared() { b } else { a };
        pivot = from.into_iter().map(onto_axis).fold(Wide::ZERO, longest);
        pivot = if pivot.dot(sine) < 0.0 { -pivot } else { pivot };
    }
    match pivot.squared().sqrt() {
        0.0 => (Wide::ZERO, 0.0),
        length => (pivot * (1.0 / length), sine.squared().sqrt().atan2(cosine)),
    }
}

impl Sweep {
    pub fn new(primitive: &Primitive, to: &Transform) -> Result<Self> {
        let start = primitive.core()?;
        let (pivot, angle) =
            turn_between(rigid_axes("pose", &primitive.pose)?, rigid_axes("destination", to)?);
        Ok(Self { start, shift: Wide::from(to.translation()) - start.center, pivot, angle })
    }

    /// The primitive halfway through a step, drawn out along the step's shift and thickened for its turn.
    pub fn step(&self, step: usize, steps: usize) -> Core {
        let (time, half_step) = ((step as f64 + 0.5) / steps as f64, 0.5 / steps as f64);
        let (sine, cosine) = (self.angle * time).sin_cos();
        let mut axes = self.start.axes.map(|axis| {
            let across = self.pivot.cross(axis);
            axis + across * sine + self.pivot.cross(across) * (1.0 - cosine)
        });
        let [a, b, c, _] = axes.map(|axis| self.pivot.cross(axis));
        let lever = [a + b + c, a + b - c, a - b + c, a - b - c]
            .map(Wide::squared)
            .into_iter()
            .fold(0.0, f64::max)
            .sqrt();
        axes[3] = self.shift * half_step;
        Core {
            center: self.start.center + self.shift * time,
            axes,
            radius: self.start.radius + lever * self.angle * half_step,
        }
    }
}
