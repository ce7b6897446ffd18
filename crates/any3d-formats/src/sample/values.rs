//! Samples in memory.

use half::f16;
use rayon::prelude::*;

/// The samples of a volume, in one of the types that kernels take.
///
/// Readers convert the other stored types: booleans to `U8` (0 or 1), `i8` to `I16`, and 32- and 64-bit
/// integers and `f64` to `F32`. The last rounds to nearest, ties to even: integers are exact up to 2^24 in
/// magnitude, and an `f64` past the range of `f32` becomes infinite.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Unsigned 8-bit integers.
    U8(Vec<u8>),
    /// Signed 16-bit integers.
    I16(Vec<i16>),
    /// Unsigned 16-bit integers.
    U16(Vec<u16>),
    /// Half-precision floats.
    F16(Vec<f16>),
    /// Single-precision floats.
    F32(Vec<f32>),
}

impl Values {
    /// The number of samples.
    pub fn len(&self) -> usize {
        match self {
            Self::U8(values) => values.len(),
            Self::I16(values) => values.len(),
            Self::U16(values) => values.len(),
            Self::F16(values) => values.len(),
            Self::F32(values) => values.len(),
        }
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The samples as `f32`, which holds each exactly.
    pub fn into_f32(self) -> Vec<f32> {
        match self {
            Self::U8(values) => values.into_iter().map(f32::from).collect(),
            Self::I16(values) => values.into_iter().map(f32::from).collect(),
            Self::U16(values) => values.into_iter().map(f32::from).collect(),
            Self::F16(values) => values.into_iter().map(f32::from).collect(),
            Self::F32(values) => values,
        }
    }

    /// The least and the greatest finite sample.
    pub(crate) fn finite_range(&self) -> Option<(f32, f32)> {
        match self {
            Self::U8(values) => integer_range(values),
            Self::I16(values) => integer_range(values),
            Self::U16(values) => integer_range(values),
            Self::F16(values) => float_range(values),
            Self::F32(values) => float_range(values),
        }
    }
}

const SAMPLES_PER_TASK: usize = 1 << 18;

fn integer_range<T: Copy + Ord + Sync + Into<f32>>(values: &[T]) -> Option<(f32, f32)> {
    let ranges = values.par_chunks(SAMPLES_PER_TASK).map(|chunk| {
        let (low, high) =
            chunk.iter().fold((chunk[0], chunk[0]), |(low, high), &v| (low.min(v), high.max(v)));
        (low.into(), high.into())
    });
    ranges.reduce_with(union)
}

fn float_range<T: Copy + Sync + Into<f32>>(values: &[T]) -> Option<(f32, f32)> {
    let ranges = values.par_chunks(SAMPLES_PER_TASK).filter_map(|chunk| {
        chunk.iter().map(|&v| v.into()).filter(|v| v.is_finite()).map(|v| (v, v)).reduce(union)
    });
    ranges.reduce_with(union)
}

fn union(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0.min(b.0), a.1.max(b.1))
}
