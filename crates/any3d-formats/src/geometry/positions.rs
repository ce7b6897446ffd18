//! Coordinates in the precision that their file gives them.

use std::array;
use std::borrow::Cow;

use rayon::prelude::*;

use crate::SampleType;
use crate::mesh::ITEMS_PER_TASK;

/// The positions of vertices. Survey coordinates need `F64`: 5,000 km out, `f32` has steps of half a metre.
#[derive(Clone, Debug, PartialEq)]
pub enum Positions {
    /// Single precision.
    F32(Vec<[f32; 3]>),
    /// Double precision.
    F64(Vec<[f64; 3]>),
}

impl Positions {
    /// The number of vertices.
    pub fn len(&self) -> usize {
        match self {
            Self::F32(points) => points.len(),
            Self::F64(points) => points.len(),
        }
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The type of a coordinate.
    pub fn sample_type(&self) -> SampleType {
        match self {
            Self::F32(_) => SampleType::F32,
            Self::F64(_) => SampleType::F64,
        }
    }

    /// One position. Panics if `index` is out of range.
    #[inline]
    pub fn at(&self, index: usize) -> [f64; 3] {
        match self {
            Self::F32(points) => points[index].map(f64::from),
            Self::F64(points) => points[index],
        }
    }

    /// Each position in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The positions in single precision, rounded to nearest.
    pub fn to_f32(&self) -> Cow<'_, [[f32; 3]]> {
        match self {
            Self::F32(points) => Cow::Borrowed(points),
            Self::F64(points) => points.iter().map(|point| point.map(|value| value as f32)).collect(),
        }
    }

    /// The positions in double precision.
    pub fn to_f64(&self) -> Cow<'_, [[f64; 3]]> {
        match self {
            Self::F32(_) => self.iter().collect(),
            Self::F64(points) => Cow::Borrowed(points),
        }
    }

    /// The least and the greatest corner of the finite positions, if there are any.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.finite().map(|point| [point; 2]).reduce_with(|[low, high], [min, max]| {
            // Unlike `f64::min`, a comparison picks between 0 and -0 alike on every machine.
            let low = array::from_fn(|axis| if min[axis] < low[axis] { min[axis] } else { low[axis] });
            [low, array::from_fn(|axis| if max[axis] > high[axis] { max[axis] } else { high[axis] })]
        })
    }

    /// The number of positions with a coordinate that is NaN or infinite.
    pub fn count_not_finite(&self) -> usize {
        self.len() - self.finite().count()
    }

    pub(super) fn finite(&self) -> impl ParallelIterator<Item = [f64; 3]> {
        let points = (0..self.len()).into_par_iter().with_min_len(ITEMS_PER_TASK).map(|index| self.at(index));
        points.filter(|point| point.iter().all(|value| value.is_finite()))
    }

    pub(super) fn finite_indices(&self) -> Vec<usize> {
        (0..self.len()).filter(|&index| self.at(index).iter().all(|value| value.is_finite())).collect()
    }

    pub(super) fn narrow(&mut self) {
        if matches!(self, Self::F64(_)) {
            *self = Self::F32(self.to_f32().into_owned());
        }
    }
}

impl Default for Positions {
    fn default() -> Self {
        Self::F32(Vec::new())
    }
}

impl From<Vec<[f32; 3]>> for Positions {
    fn from(points: Vec<[f32; 3]>) -> Self {
        Self::F32(points)
    }
}

impl From<Vec<[f64; 3]>> for Positions {
    fn from(points: Vec<[f64; 3]>) -> Self {
        Self::F64(points)
    }
}
