//! Bilateral grids.

use any3d::runtime::Input;
use any3d::train::{self, BilateralSlice, Positions};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{Capsule, floats};
use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

type Owned<'py> = Bound<'py, PyCapsule>;

/// The grids, the colours, the positions and the indices.
type Capsules<'py> = (Owned<'py>, Owned<'py>, Option<Owned<'py>>, Option<Owned<'py>>);

struct Arrays<'a> {
    grids: Tensor<'a>,
    rgb: Tensor<'a>,
    xy: Option<Tensor<'a>>,
    indices: Option<Tensor<'a>>,
}

impl<'a> Arrays<'a> {
    fn borrow((grids, rgb, xy, indices): &'a Capsules<'_>) -> Result<Self> {
        Ok(Self {
            grids: Tensor::borrow("grids", grids)?,
            rgb: Tensor::borrow("rgb", rgb)?,
            xy: xy.as_ref().map(|xy| Tensor::borrow("xy", xy)).transpose()?,
            indices: indices.as_ref().map(|indices| Tensor::borrow("indices", indices)).transpose()?,
        })
    }

    fn xy_shape(&self) -> Vec<usize> {
        [&self.rgb.shape[..self.rgb.shape.len() - 1], &[2]].concat()
    }

    /// Checks the shapes, and does some work on the slice that the arrays describe.
    fn with_slice<R>(&self, queue: &Queue, work: impl FnOnce(BilateralSlice) -> Result<R>) -> Result<R> {
        let [count, 12, levels, height, width] = self.grids.shape[..] else {
            return Err(self.grids.wrong_shape("(G, 12, L, H, W)").into());
        };
        let [images, .., 3] = self.rgb.shape[..] else {
            return Err(self.rgb.wrong_shape("(B, ..., 3)").into());
        };
        match &self.indices {
            Some(indices) => indices.check_shape(&[images])?,
            None if images == count => {}
            None => {
                return Err(self
                    .rgb
                    .wrong_shape(&format!("({count}, ..., 3), with an image for each grid"))
                    .into());
            }
        }
        let xy = self.xy.as_ref().map(|xy| floats(queue, xy, &self.xy_shape())).transpose()?;
        let positions = match (&xy, &self.rgb.shape[..]) {
            (Some(xy), _) => Positions::Given(xy.view()),
            (None, &[_, .., height, width, _]) => Positions::Raster { width, height },
            (None, _) => return Err(self.rgb.wrong_shape("(B, ..., H, W, 3) when there is no `xy`").into()),
        };
        let (grids, colours) = (self.grids.on(queue, DataType::F32)?, self.rgb.on(queue, DataType::F32)?);
        let indices = self.indices.as_ref().map(|indices| indices.on(queue, DataType::I64)).transpose()?;
        let (size, indices) = ([levels, height, width], indices.as_ref().map(Input::view));
        work(BilateralSlice { grids: grids.view(), size, indices, colours: colours.view(), positions })
    }
}

/// The new colours.
#[pyfunction]
pub fn bilateral_slice(queue: &Queue, inputs: Capsules) -> Result<Array> {
    let arrays = Arrays::borrow(&inputs)?;
    let run = |slice: BilateralSlice| {
        queue.give(slice.run(&queue.device)?, arrays.rgb.shape.clone(), DataType::F32)
    };
    queue.run(inputs.0.py(), || arrays.with_slice(queue, run))
}

/// The `wanted` gradients with respect to the grids, the colours and the positions.
#[pyfunction]
pub fn bilateral_slice_backward(
    queue: &Queue,
    inputs: Capsules,
    gradients: Capsule,
    wanted: [bool; 3],
) -> Result<[Option<Array>; 3]> {
    let (arrays, gradients) = (Arrays::borrow(&inputs)?, Tensor::borrow("gradients", gradients)?);
    let backward = |slice: BilateralSlice| {
        let (gradients, mut results) = (floats(queue, &gradients, &arrays.rgb.shape)?, [None, None, None]);
        if wanted[0] {
            let by_grid = slice.grid_gradients(&queue.device, gradients.view())?;
            results[0] = Some(queue.give(by_grid, arrays.grids.shape.clone(), DataType::F32)?);
        }
        if wanted[1] || wanted[2] {
            let by_pixel = slice.pixel_gradients(&queue.device, gradients.view(), wanted[2])?;
            results[1] = Some(queue.give(by_pixel.colours, arrays.rgb.shape.clone(), DataType::F32)?);
            results[2] =
                by_pixel.positions.map(|it| queue.give(it, arrays.xy_shape(), DataType::F32)).transpose()?;
        }
        Ok(results)
    };
    queue.run(inputs.0.py(), || arrays.with_slice(queue, backward))
}

fn size(grids: &Tensor) -> Result<[usize; 3]> {
    match grids.shape[..] {
        [_, _, levels, height, width] => Ok([levels, height, width]),
        _ => Err(grids.wrong_shape("(G, C, L, H, W)").into()),
    }
}

/// The total variation.
#[pyfunction]
pub fn total_variation(queue: &Queue, grids: Capsule) -> Result<Array> {
    let (py, grids) = (grids.py(), Tensor::borrow("grids", grids)?);
    queue.run(py, || {
        let result =
            train::total_variation(&queue.device, grids.on(queue, DataType::F32)?.view(), size(&grids)?)?;
        queue.give(result, vec![], DataType::F32)
    })
}

/// Its gradient with respect to the grids.
#[pyfunction]
pub fn total_variation_backward(queue: &Queue, grids: Capsule, upstream: Capsule) -> Result<Array> {
    let (py, grids, upstream) =
        (grids.py(), Tensor::borrow("grids", grids)?, Tensor::borrow("upstream", upstream)?);
    queue.run(py, || {
        let (values, upstream) = (grids.on(queue, DataType::F32)?, upstream.on(queue, DataType::F32)?);
        let result =
            train::total_variation_gradients(&queue.device, values.view(), size(&grids)?, upstream.view())?;
        queue.give(result, grids.shape.clone(), DataType::F32)
    })
}
