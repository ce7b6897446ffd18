//! Linear and bilateral filters. Past an image's edge, its outermost pixels repeat.

use any3d_cloud::check;
use any3d_device::{Entry, GroupKernel};
use any3d_image_kernels::filter::{Correlate, Planes, SmoothBilaterally, TILE};
use any3d_runtime::{Device, Error, In, Result};

use crate::{Image, KERNELS, Sample};

/// The most pixels that a filter may look to each side.
const MAX_RADIUS: usize = 64;

/// Up to this many weights, one pass over all of them is quicker than one for each direction.
const MAX_WEIGHTS_AT_ONCE: usize = 9;

/// The usual separable filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// A blur over 3 x 3 pixels.
    Gaussian3,
    /// Over 5 x 5.
    Gaussian5,
    /// Over 7 x 7.
    Gaussian7,
    /// Eight times the slope to the right.
    SobelX,
    /// Eight times the slope downward.
    SobelY,
}

impl Filter {
    /// The weights across and down.
    pub fn weights(self) -> [&'static [f32]; 2] {
        let (slope, blur) = (&[-1.0, 0.0, 1.0], &[1.0, 2.0, 1.0]);
        match self {
            Self::Gaussian3 => [&[0.25, 0.5, 0.25]; 2],
            Self::Gaussian5 => [&[0.0625, 0.25, 0.375, 0.25, 0.0625]; 2],
            Self::Gaussian7 => [&[0.03125, 0.109375, 0.21875, 0.28125, 0.21875, 0.109375, 0.03125]; 2],
            Self::SobelX => [slope, blur],
            Self::SobelY => [blur, slope],
        }
    }
}

/// A blur that stops at edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bilateral {
    /// The number of pixels to each side, up to 64.
    pub radius: usize,
    /// The standard deviation of the weights by difference in value.
    pub sigma_value: f64,
    /// That by distance, in pixels.
    pub sigma_space: f64,
}

fn check_weights(name: &'static str, weights: &[f32]) -> Result<()> {
    let (count, limit) = (weights.len(), 2 * MAX_RADIUS + 1);
    if count.is_multiple_of(2) || count > limit {
        return Err(Error::argument(
            name,
            format!("must have an odd number of weights up to {limit}, not {count}"),
        ));
    }
    check::finite(name, &Vec::from_iter(weights.iter().map(|&weight| f64::from(weight))))
}

/// The logarithm of a Gaussian at 1.
fn falloff(name: &'static str, sigma: f64) -> Result<f32> {
    Ok(((-0.5 / check::positive(name, sigma)?.powi(2)) as f32).max(f32::MIN))
}

fn launch(device: &Device, samples: usize, kernel: impl GroupKernel + Entry) -> Result<()> {
    device.groups(&KERNELS, samples.div_ceil(TILE), kernel)
}

impl Image<f32> {
    /// Each channel after a filter.
    pub fn filtered(&self, filter: Filter) -> Result<Self> {
        let [across, down] = filter.weights();
        self.filtered_by(across, down)
    }

    /// Each channel after any separable filter: an odd number of weights from the left, and from the top.
    pub fn filtered_by(&self, across: &[f32], down: &[f32]) -> Result<Self> {
        check_weights("across", across)?;
        check_weights("down", down)?;
        let weights = self.device().upload(&[&[1.0], across, down].concat())?;
        let (view, middle) = (weights.view(), 1 + across.len());
        let [one, across, down] = [0..1, 1..middle, middle..view.len()].map(|part| view.slice(part));
        match across.len() * down.len() <= MAX_WEIGHTS_AT_ONCE {
            true => self.correlated(across, down),
            false => self.correlated(across, one)?.correlated(one, down),
        }
    }

    /// Each channel after a bilateral filter. Samples that are not finite stay, and affect no other.
    pub fn bilateral(&self, filter: Bilateral) -> Result<Self> {
        self.bilateral_above(f32::NEG_INFINITY, filter)
    }

    pub(crate) fn bilateral_above(&self, floor: f32, filter: Bilateral) -> Result<Self> {
        if filter.radius > MAX_RADIUS {
            return Err(Error::argument(
                "radius",
                format!("is {}, and the limit is {MAX_RADIUS}", filter.radius),
            ));
        }
        let (radius, value_falloff) = (filter.radius as u32, falloff("sigma_value", filter.sigma_value)?);
        let space_falloff = falloff("sigma_space", filter.sigma_space)?;
        self.derive(self.size(), self.channels(), |output| {
            let planes = Planes { input: self.view(), shape: self.shape(), output };
            launch(
                self.device(),
                output.len(),
                SmoothBilaterally { planes, radius, space_falloff, value_falloff, floor },
            )
        })
    }

    fn correlated(&self, across: In<f32>, down: In<f32>) -> Result<Self> {
        self.derive(self.size(), self.channels(), |output| {
            let planes = Planes { input: self.view(), shape: self.shape(), output };
            launch(self.device(), output.len(), Correlate { planes, across, down })
        })
    }
}

impl<T: Sample> Image<T> {
    /// Half the size, after a blur over 3 x 3 pixels against aliasing. Integers are rounded once.
    pub fn blurred_and_halved(&self) -> Result<Self> {
        self.converted::<f32>(1.0, 0.0)?.filtered(Filter::Gaussian3)?.halved_as()
    }
}
