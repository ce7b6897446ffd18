//! Descriptors of the shape around each point, and the search among them.

mod descriptors;
mod keypoints;
mod nearest;

use std::sync::Arc;

use any3d_cloud::{MAX_POINTS, Selection, check};
use any3d_runtime::{Buffer, Device, Error, Result};
pub use descriptors::{fpfh, shot};
pub use keypoints::{Iss, iss_keypoints};
pub use nearest::match_features;

/// A row of numbers for each point, on a device. It never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct Features {
    values: Arc<Buffer<f32>>,
    dimension: usize,
}

impl Features {
    /// Rows of `dimension` values, one after the other.
    pub fn new(values: impl Into<Arc<Buffer<f32>>>, dimension: usize) -> Result<Self> {
        let values = values.into();
        if !values.len().is_multiple_of(check::at_least_one("dimension", dimension)?) {
            let problem = format!("has {} elements, which are not rows of {dimension}", values.len());
            return Err(Error::argument("values", problem));
        }
        match values.len() / dimension {
            ..=MAX_POINTS => Ok(Self { values, dimension }),
            rows => Err(Error::argument("values", format!("has {rows} rows, and the limit is {MAX_POINTS}"))),
        }
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.dimension
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in a row.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The values, row by row.
    pub fn values(&self) -> &Arc<Buffer<f32>> {
        &self.values
    }

    /// The selected rows, such as those of keypoints.
    pub fn select(&self, selection: &Selection) -> Result<Self> {
        Self::new(selection.gather(&self.values, self.dimension)?, self.dimension)
    }
}
