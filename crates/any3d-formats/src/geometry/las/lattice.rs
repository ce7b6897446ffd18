//! The scale and offset by which LAS turns coordinates into 32-bit integers.

use std::array;

use rayon::prelude::*;

use crate::Positions;

/// Leaves room for rounding.
const REACH: f64 = (i32::MAX - 1) as f64;
const MIN_DECIMALS: i32 = 2;
const MAX_DECIMALS: i32 = 18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lattice {
    pub scale: [f64; 3],
    pub offset: [f64; 3],
}

impl Lattice {
    /// The `former` one if the points lie on it; else the coarsest power of ten on which they do; else the
    /// finest that spans them.
    pub fn choose(positions: &Positions, former: Option<Self>) -> Self {
        let [low, high] = positions.bounds().unwrap_or_default();
        let offset = array::from_fn(|axis| (low[axis] / 2.0 + high[axis] / 2.0).round());
        let reach =
            (0..3).map(|axis| (high[axis] - offset[axis]).max(offset[axis] - low[axis])).fold(0.0, f64::max);
        let finest = ((REACH / reach).log10().floor() as i32).min(MAX_DECIMALS);
        let with = |decimals: i32| Self { scale: [1.0 / 10f64.powi(decimals); 3], offset };
        let mut coarser = former.into_iter().chain((MIN_DECIMALS..finest).map(with));
        coarser.find(|lattice| lattice.holds(positions)).unwrap_or_else(|| with(finest))
    }

    pub fn steps(&self, point: [f64; 3]) -> [i32; 3] {
        array::from_fn(|axis| ((point[axis] - self.offset[axis]) / self.scale[axis]).round() as i32)
    }

    pub fn point(&self, steps: [f64; 3]) -> [f64; 3] {
        array::from_fn(|axis| steps[axis] * self.scale[axis] + self.offset[axis])
    }

    pub fn nearest(&self, point: [f64; 3]) -> [f64; 3] {
        self.point(self.steps(point).map(f64::from))
    }

    pub fn holds(&self, positions: &Positions) -> bool {
        positions.finite().all(|point| {
            let nearest = self.nearest(point);
            let noise = |axis: usize| 4.0 * f64::EPSILON * point[axis].abs().max(self.offset[axis].abs());
            (0..3).all(|axis| (nearest[axis] - point[axis]).abs() <= noise(axis))
        })
    }
}
