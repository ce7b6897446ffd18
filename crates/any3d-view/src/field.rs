//! The values and the grid from which a volume is made.

use std::fmt;
use std::sync::Arc;

use any3d_runtime::{Buffer, Device, Element, In, Result};
use any3d_view_kernels::volume::stored;

use crate::check;
use crate::survey::sample;

const MAX_SIDE: usize = 1 << 16;
const MAX_SAMPLES: usize = 1 << 35;
/// The size of the sample that the histogram and the style come from.
const SAMPLE: usize = 1 << 16;

/// A type that a field can hold: `u8`, `i16`, `u16`, [`half::f16`] or `f32`.
pub trait FieldValue: Element + Into<f64> + sealed::Stored {}

mod sealed {
    pub trait Stored {
        const STORED: u32;
    }
}

macro_rules! field_values {
    ($($type:ty => $name:ident),*) => {$(
        impl FieldValue for $type {}
        impl sealed::Stored for $type {
            const STORED: u32 = stored::$name;
        }
    )*};
}

field_values!(u8 => U8, i16 => I16, u16 => U16, half::f16 => F16, f32 => F32);

/// A buffer of any of those types.
pub(crate) trait Values: Send + Sync {
    fn device(&self) -> &Device;
    fn count(&self) -> usize;
    fn stored(&self) -> u32;
    fn bytes(&self) -> In<'_, u8>;
    fn sample(&self) -> Result<Vec<f64>>;
}

impl<T: FieldValue> Values for Buffer<T> {
    fn device(&self) -> &Device {
        self.device()
    }

    fn count(&self) -> usize {
        self.len()
    }

    fn stored(&self) -> u32 {
        T::STORED
    }

    fn bytes(&self) -> In<'_, u8> {
        self.view().cast()
    }

    fn sample(&self) -> Result<Vec<f64>> {
        Ok(sample(self.device(), self.view(), SAMPLE)?.into_iter().map(T::into).collect())
    }
}

/// Values on a regular grid. Each fills the cell around its sample, and those that are not finite are empty space.
#[derive(Clone)]
pub struct Field {
    pub(crate) values: Arc<dyn Values>,
    /// The number of samples along each axis, the fastest-varying first. Each is up to 65536.
    pub size: [usize; 3],
    /// The rows of the affine map from a sample's index (i, j, k, 1) to the world.
    pub index_to_world: [[f64; 4]; 3],
    /// A sample's real value is `slope * stored + intercept`.
    pub slope: f64,
    /// See [`slope`](Self::slope).
    pub intercept: f64,
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Field({:?}) on {}", self.size, self.values.device())
    }
}

impl Field {
    /// A field with unit spacing at the origin, whose stored values are its real ones.
    pub fn new<T: FieldValue>(values: impl Into<Arc<Buffer<T>>>, size: [usize; 3]) -> Self {
        let values: Arc<Buffer<T>> = values.into();
        let index_to_world = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        Self { values, size, index_to_world, slope: 1.0, intercept: 0.0 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (size, len) = (self.size, self.values.count());
        check::that(size.iter().all(|&side| side <= MAX_SIDE) && len <= MAX_SAMPLES, "size", || {
            format!("is {size:?}, and the limits are {MAX_SIDE} along an axis and 2^35 in all")
        })?;
        check::that(size.iter().product::<usize>() == len, "values", || {
            format!("has {len} elements, which is not the product of {size:?}")
        })?;
        check::finite("index_to_world", self.index_to_world.as_flattened())?;
        check::that(self.slope.is_normal(), "slope", || "must be finite and not zero".into())?;
        check::finite("intercept", &[self.intercept])
    }

    pub(crate) fn bytes(&self) -> In<'_, u8> {
        self.values.bytes()
    }

    pub(crate) fn real(&self, stored: f64) -> f64 {
        self.slope * stored + self.intercept
    }

    pub(crate) fn stored(&self, real: f64) -> f64 {
        (real - self.intercept) / self.slope
    }
}
