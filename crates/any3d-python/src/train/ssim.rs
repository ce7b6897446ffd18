//! Structural similarity.

use any3d::runtime::Input;
use any3d::train::{Images, Layout, Padding, Ssim};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::Capsule;
use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

/// An array, and whether its axes are (N, H, W, C) instead of (N, C, H, W).
type Stored<'py> = (Bound<'py, PyCapsule>, bool);

struct Batch<'a> {
    tensor: Tensor<'a>,
    shape: [usize; 4],
    layout: Layout,
}

impl<'a> Batch<'a> {
    fn borrow(name: &'static str, (capsule, is_interleaved): &'a Stored<'_>) -> Result<Self> {
        let tensor = Tensor::borrow(name, capsule)?;
        let (shape, layout) = match tensor.shape[..] {
            [images, height, width, channels] if *is_interleaved => {
                ([images, channels, height, width], Layout::Interleaved)
            }
            [images, channels, height, width] => ([images, channels, height, width], Layout::Planar),
            _ => return Err(tensor.wrong_shape("(N, C, H, W)").into()),
        };
        Ok(Self { tensor, shape, layout })
    }

    fn on(&self, queue: &Queue) -> Result<Placed<'a>> {
        Ok(Placed { values: self.tensor.on(queue, DataType::F32)?, shape: self.shape, layout: self.layout })
    }
}

struct Placed<'a> {
    values: Input<'a, f32>,
    shape: [usize; 4],
    layout: Layout,
}

impl Placed<'_> {
    fn images(&self) -> Result<Images<'_>> {
        Ok(Images::new(self.values.view(), self.shape, self.layout)?)
    }
}

fn padding(is_valid: bool) -> Padding {
    if is_valid { Padding::Valid } else { Padding::Same }
}

/// The mean, and the map and the derivatives if they are `wanted`.
#[pyfunction]
pub fn ssim_forward(
    queue: &Queue,
    images: Stored,
    targets: Stored,
    weights: Option<Stored>,
    is_valid: bool,
    constants: [f32; 2],
    wanted: (bool, bool),
) -> Result<(Array, Option<Array>, Option<Array>)> {
    let (py, targets) = (images.0.py(), Batch::borrow("targets", &targets)?);
    let images = Batch::borrow("images", &images)?;
    let weights = weights.as_ref().map(|weights| Batch::borrow("weights", weights)).transpose()?;
    queue.run(py, || {
        let (first, second) = (images.on(queue)?, targets.on(queue)?);
        let weights = weights.as_ref().map(|weights| weights.on(queue)).transpose()?;
        let result = Ssim::new(first.images()?, second.images()?, padding(is_valid))
            .weights(weights.as_ref().map(Placed::images).transpose()?)
            .constants(constants)
            .map(wanted.0)
            .derivatives(wanted.1)
            .run(&queue.device)?;
        let give = |buffer, leading: &[usize]| {
            queue.give(buffer, [leading, &images.tensor.shape].concat(), DataType::F32)
        };
        Ok((
            queue.give(result.mean, vec![], DataType::F32)?,
            result.map.map(|map| give(map, &[])).transpose()?,
            result.derivatives.map(|derivatives| give(derivatives, &[3])).transpose()?,
        ))
    })
}

/// The gradient with respect to the first images, with their axes.
#[pyfunction]
pub fn ssim_backward(
    queue: &Queue,
    images: Stored,
    targets: Stored,
    is_valid: bool,
    derivatives: Capsule,
    upstream: Capsule,
) -> Result<Array> {
    let (py, upstream) = (upstream.py(), Tensor::borrow("upstream", upstream)?);
    let (images, targets) = (Batch::borrow("images", &images)?, Batch::borrow("targets", &targets)?);
    let derivatives = Tensor::borrow("derivatives", derivatives)?;
    queue.run(py, || {
        let (first, second) = (images.on(queue)?, targets.on(queue)?);
        let (derivatives, upstream) =
            (derivatives.on(queue, DataType::F32)?, upstream.on(queue, DataType::F32)?);
        let ssim = Ssim::new(first.images()?, second.images()?, padding(is_valid));
        let gradients = ssim.backward(&queue.device, derivatives.view(), upstream.view())?;
        queue.give(gradients, images.tensor.shape.clone(), DataType::F32)
    })
}
