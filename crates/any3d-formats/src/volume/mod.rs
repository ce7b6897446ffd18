//! Scalar volumes on regular grids.

pub(crate) mod affine;
mod image_grid;
mod nifti;
mod npy;
mod nrrd;
mod raw;
mod read;
mod shape;
pub(crate) mod structured_points;
pub(crate) mod vti;

pub use raw::{RawLayout, read_raw_volume};
pub use read::read_volume;

use crate::error::bail;
use crate::{Result, Values};

/// A grid of scalar samples and its place in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The number of samples along each axis, the fastest-varying first.
    pub size: [usize; 3],
    /// The stored samples: (i, j, k) is at `i + size[0] * (j + size[1] * k)`.
    pub values: Values,
    /// The rows of the affine map from a sample's index (i, j, k, 1) to its world x, y and z.
    ///
    /// From a reader it is finite and invertible. It may mirror.
    pub index_to_world: [[f64; 4]; 3],
    /// A sample's real value is `slope * stored + intercept`. From a reader it is finite and not zero.
    pub slope: f64,
    /// See [`slope`](Self::slope).
    pub intercept: f64,
    /// The file lists its axes as k, j, i, and so does a user who gives their spacing.
    slowest_axis_first: bool,
}

impl Volume {
    /// A volume with unit spacing at the origin and no value scaling.
    ///
    /// Fails unless there is one value for each grid point.
    pub fn new(size: [usize; 3], values: Values) -> Result<Self> {
        let count = shape::sample_count(size)?;
        if count != values.len() {
            bail!(
                Invalid,
                "a volume of {} needs {count} values, not {}",
                shape::display(&size),
                values.len()
            );
        }
        let index_to_world = affine::IDENTITY;
        Ok(Self { size, values, index_to_world, slope: 1.0, intercept: 0.0, slowest_axis_first: false })
    }

    /// The least and the greatest finite value in scaled units, or `None` if no value is finite.
    pub fn value_range(&self) -> Option<(f64, f64)> {
        let (low, high) = self.values.finite_range()?;
        let [a, b] = [low, high].map(|stored| self.slope * f64::from(stored) + self.intercept);
        Some((a.min(b), a.max(b)))
    }

    /// Sets the distance between samples along each axis. The axes' directions and the origin stay.
    ///
    /// Axes are in the file's own order: array axes 0, 1, 2 for `.npy`, and otherwise i, j, k. A negative
    /// spacing reverses its axis. One that is zero or not finite leaves a map that cannot be inverted.
    pub fn set_spacing(&mut self, mut spacing: [f64; 3]) {
        if self.slowest_axis_first {
            spacing.reverse();
        }
        for (axis, spacing) in spacing.into_iter().enumerate() {
            let direction = affine::direction(&self.index_to_world, axis);
            for (row, component) in self.index_to_world.iter_mut().zip(direction) {
                row[axis] = component * spacing;
            }
        }
    }

    /// Sets the world position of the first sample. The axes' directions and spacing stay.
    pub fn set_origin(&mut self, origin: [f64; 3]) {
        for (row, coordinate) in self.index_to_world.iter_mut().zip(origin) {
            row[3] = coordinate;
        }
    }
}
