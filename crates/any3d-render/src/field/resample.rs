//! Any field as a regular grid.

use std::array::from_fn;

use any3d_cloud::Transform;
use any3d_render_kernels::field::Field as _;
use any3d_runtime::{Backend, Error, Result};
use rayon::prelude::*;

use super::{Field, Kind, with_view};

/// A field's values at the points of a grid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resampled {
    /// With x running fastest, and NaN where the field has none.
    pub values: Vec<f32>,
    /// The number of points along each axis.
    pub size: [usize; 3],
    /// From a point's index to the field's group.
    pub transform: Transform,
}

impl Field {
    /// Samples a field that is on the CPU over its box, as finely as its detail needs, at up to about `most` points.
    pub fn resampled(&self, most: usize) -> Result<Resampled> {
        let stored = &*self.stored;
        if stored.ranges.device().info().backend != Backend::Cpu {
            return Err(Error::argument("field", "must be on the CPU to be resampled"));
        }
        let (low, sides) = (stored.grid.low.to_array(), (stored.grid.high - stored.grid.low).to_array());
        let is_lattice = matches!(stored.kind, Kind::Regular(_) | Kind::Sparse(_));
        let longest = sides.into_iter().fold(1e-20, f32::max);
        let mut step = (stored.detail * if is_lattice { 1.0 } else { 0.5 }).max(longest / 4096.0);
        let size_at = |step: f32| sides.map(|side| ((side / step) as usize).saturating_add(1).clamp(2, 4097));
        while size_at(step).iter().product::<usize>() > most.max(8) {
            step *= 1.05;
        }
        let size @ [width, height, depth] = size_at(step);
        let steps: [f32; 3] = from_fn(|axis| step.min(sides[axis]).max(1e-6 * step));
        let mut values = vec![0.0; width * height * depth];
        values.par_chunks_mut(width).enumerate().for_each(|(row, values)| {
            let point = |x: usize| {
                from_fn(|axis| low[axis] + steps[axis] * [x, row % height, row / height][axis] as f32)
            };
            with_view!(&stored.kind, |view| {
                values.iter_mut().enumerate().for_each(|(x, value)| *value = view.value(point(x).into()))
            })
        });
        let scaling = from_fn(|row| from_fn(|column| if row == column { steps[row].into() } else { 0.0 }));
        Ok(Resampled {
            values,
            size,
            transform: self.transform * Transform::from_parts(scaling, low.map(f64::from))?,
        })
    }
}
