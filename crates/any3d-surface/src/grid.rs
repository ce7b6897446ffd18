//! A regular grid of values in a device's memory.

use any3d_runtime::{Element, Error, In, Result};
use any3d_surface_kernels::{SampleType, Samples};

use crate::placement::Placement;

/// A type that a grid can hold: `u8`, `i16`, `u16`, [`half::f16`] or `f32`.
pub trait GridValue: Element + sealed::Stored {}

mod sealed {
    pub trait Stored {
        const TYPE: super::SampleType;
    }
}

macro_rules! grid_values {
    ($($type:ty => $name:ident),*) => {$(
        impl GridValue for $type {}
        impl sealed::Stored for $type {
            const TYPE: SampleType = SampleType::$name;
        }
    )*};
}

grid_values!(u8 => U8, i16 => I16, u16 => U16, half::f16 => F16, f32 => F32);

/// How the channels of a grid are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelLayout {
    /// One whole volume after another, as in PyTorch.
    Planar,
    /// All channels of a point together, as in an image.
    Interleaved,
}

/// A view of values on a regular grid, with its place in the world.
///
/// The sample at (i, j, k) is value number `i + size[0] * (j + size[1] * k)`, and lies at (i, j, k) in the world
/// until the grid is placed elsewhere.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub(crate) samples: Samples<'a>,
    pub(crate) size: [usize; 3],
    pub(crate) channels: usize,
    pub(crate) layout: ChannelLayout,
    pub(crate) batch: usize,
    pub(crate) placement: Placement,
    pub(crate) slope: f64,
    pub(crate) intercept: f64,
}

impl<'a> Grid<'a> {
    /// A grid with one value at each point.
    pub fn new<T: GridValue>(values: In<'a, T>, size: [usize; 3]) -> Result<Self> {
        Self::with_channels(values, size, 1, ChannelLayout::Planar)
    }

    /// A grid with `channels` values at each point.
    pub fn with_channels<T: GridValue>(
        values: In<'a, T>,
        size: [usize; 3],
        channels: usize,
        layout: ChannelLayout,
    ) -> Result<Self> {
        Self::batch(values, 1, size, channels, layout)
    }

    /// `batch` grids of one shape and place, stored one after another. Sampling gives each an equal share
    /// of the points.
    pub fn batch<T: GridValue>(
        values: In<'a, T>,
        batch: usize,
        size: [usize; 3],
        channels: usize,
        layout: ChannelLayout,
    ) -> Result<Self> {
        let [x, y, z] = size;
        if [x, y, z, channels].into_iter().try_fold(batch, usize::checked_mul) != Some(values.len()) {
            let shape = format!("{batch} x {x} x {y} x {z} points with {channels} each");
            return Err(Error::argument(
                "values",
                format!("has {} elements, which does not fit {shape}", values.len()),
            ));
        }
        let samples = Samples { bytes: values.cast(), kind: T::TYPE };
        Ok(Self {
            samples,
            size,
            channels,
            layout,
            batch,
            placement: Placement::IDENTITY,
            slope: 1.0,
            intercept: 0.0,
        })
    }

    /// Places the sample (i, j, k) at `origin + spacing * (i, j, k)`. A negative spacing mirrors that axis.
    pub fn spaced(self, spacing: [f64; 3], origin: [f64; 3]) -> Result<Self> {
        if !origin.iter().all(|&coordinate| (coordinate as f32).is_finite()) {
            return Err(Error::argument("origin", format!("must be finite, not {origin:?}")));
        }
        let [x, y, z] = spacing;
        let rows = [[x, 0.0, 0.0, origin[0]], [0.0, y, 0.0, origin[1]], [0.0, 0.0, z, origin[2]]];
        self.placed(rows)
            .map_err(|_| Error::argument("spacing", format!("must be finite and not zero, not {spacing:?}")))
    }

    /// Places the samples with the rows of an affine map from (i, j, k, 1) to the world.
    pub fn placed(self, index_to_world: [[f64; 4]; 3]) -> Result<Self> {
        let refusal = || {
            Error::argument(
                "index_to_world",
                format!("must be finite and invertible, not {index_to_world:?}"),
            )
        };
        Ok(Self { placement: Placement::new(index_to_world).ok_or_else(refusal)?, ..self })
    }

    /// Makes a stored value `v` stand for `slope * v + intercept`.
    pub fn scaled(self, slope: f64, intercept: f64) -> Result<Self> {
        if !slope.is_finite() || slope == 0.0 {
            return Err(Error::argument("slope", format!("must be finite and not zero, not {slope}")));
        }
        if !intercept.is_finite() {
            return Err(Error::argument("intercept", format!("must be finite, not {intercept}")));
        }
        Ok(Self { slope, intercept, ..self })
    }

    /// The number of points along i, j and k.
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The number of values at each point.
    pub fn channels(&self) -> usize {
        self.channels
    }
}
