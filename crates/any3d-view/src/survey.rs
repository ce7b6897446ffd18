//! Bounds and samples of arrays, which the host keeps to choose views and ranges.

use std::array::from_fn;

use any3d_runtime::{Buffer, Device, Element, In, Result};
use any3d_view_kernels::survey::{BOUNDS_RUN, FindBounds, TakeSample, ranked};

use crate::KERNELS;

/// The lowest and the highest corner of a box.
pub(crate) type Bounds = [[f64; 3]; 2];

/// The size of a sample of vertices.
pub(crate) const VERTEX_SAMPLE: usize = 4096;

/// The bits of the corners of the box around vectors of `f32` or `i32`, if any is finite.
pub(crate) fn bounding_bits(
    device: &Device,
    vectors: In<[u32; 3]>,
    are_floats: bool,
) -> Result<Option<[[u32; 3]; 2]>> {
    let mut ranks = device.zeros(6)?;
    let kernel = FindBounds { vectors, are_floats, ranks: ranks.out() };
    device.map(&KERNELS, vectors.len().div_ceil(BOUNDS_RUN), kernel)?;
    let ranks = ranks.download()?;
    let corners = [from_fn(|axis| !ranks[axis]), from_fn(|axis| ranks[3 + axis])];
    Ok((corners[0][0] <= corners[1][0])
        .then(|| corners.map(|corner| corner.map(|rank| ranked(rank, are_floats)))))
}

/// Up to twice `count` elements, from all over an array.
pub(crate) fn sample<T: Element>(device: &Device, values: In<T>, count: usize) -> Result<Vec<T>> {
    let stride = (values.len() / count).max(1);
    let mut sample = device.allocate::<T>(values.len() / stride)?;
    let (len, width) = (sample.len(), size_of::<T>());
    let kernel =
        TakeSample { bytes: values.cast(), width, stride: stride as u32, sample: sample.out().cast() };
    device.map(&KERNELS, len, kernel)?;
    sample.download()
}

/// The finite values in rising order.
pub(crate) fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values.filter(|value| value.is_finite()));
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The range of the values, but for a share of strays at each end that lie far from the others.
pub(crate) fn usual_range(values: impl Iterator<Item = f64>, strays: f64) -> Option<[f64; 2]> {
    let values = sorted(values);
    let (all, skipped) = ([*values.first()?, *values.last()?], (strays * values.len() as f64) as usize);
    let [low, high] = [values[skipped], values[values.len() - 1 - skipped]];
    let margin = 0.15 * (high - low);
    Some(if low < high { [all[0].max(low - margin), all[1].min(high + margin)] } else { all })
}

/// Where an object is.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub bounds: Option<Bounds>,
    /// Some of its points.
    pub sample: Vec<[f64; 3]>,
}

impl Outline {
    pub fn of(positions: &Buffer<[f32; 3]>) -> Result<Self> {
        let bits = bounding_bits(positions.device(), positions.view().cast(), true)?;
        let sample = sample(positions.device(), positions.view(), VERTEX_SAMPLE)?;
        let finite = sample.into_iter().filter(|point| point.iter().all(|part| part.is_finite()));
        Ok(Self {
            bounds: bits.map(|corners| corners.map(|corner| corner.map(|bits| f32::from_bits(bits).into()))),
            sample: finite.map(|point| point.map(f64::from)).collect(),
        })
    }

    pub fn around(sample: Vec<[f64; 3]>) -> Self {
        let outline = Self { bounds: None, sample };
        Self { bounds: outline.middle(0.0), ..outline }
    }

    /// The box around the sample, without a share of strays.
    pub fn middle(&self, strays: f64) -> Option<Bounds> {
        let [x, y, z] = from_fn(|axis| usual_range(self.sample.iter().map(|point| point[axis]), strays));
        let ranges = [x?, y?, z?];
        Some(from_fn(|end| ranges.map(|range| range[end])))
    }
}
