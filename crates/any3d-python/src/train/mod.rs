//! The parts of splat training other than rendering.

mod bilateral;
mod ssim;
mod updates;

use any3d::runtime::{Element, Input};
pub use bilateral::{bilateral_slice, bilateral_slice_backward, total_variation, total_variation_backward};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
pub use ssim::{ssim_backward, ssim_forward};
pub use updates::{adam, add_position_noise, relocate};

use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

type Capsule<'a, 'py> = &'a Bound<'py, PyCapsule>;

/// The elements of a float32 array that must have this shape.
fn floats<'a, T: Element>(queue: &Queue, tensor: &Tensor<'a>, shape: &[usize]) -> Result<Input<'a, T>> {
    tensor.check_shape(shape)?;
    tensor.on(queue, DataType::F32)
}
