//! The stages of Gaussian splatting. `python/any3d/splat` checks shapes, and joins the stages to autograd.

mod blend;
mod project;
mod scene;
mod tiles;

use any3d::Buffer;
use any3d::runtime::{Element, In, Input};
use any3d::splat::Columns;
pub use blend::{splat_blend, splat_blend_backward, splat_hits};
pub use project::{splat_harmonics, splat_harmonics_backward, splat_project, splat_project_backward};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
pub use tiles::{splat_intersect, splat_tile_starts};

use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

/// An array that may be absent.
type Capsule<'py> = Option<Bound<'py, PyCapsule>>;

/// An element, and the type that Python sees its parts as.
trait Stored: Element {
    const TYPE: DataType;
}

macro_rules! stored {
    ($($element:ty: $type:ident),*) => {$(
        impl Stored for $element {
            const TYPE: DataType = DataType::$type;
        }
    )*};
}

stored!(f32: F32, i32: I32, u32: I32, u64: I64, u8: BOOL);

impl<T: Stored, const N: usize> Stored for [T; N] {
    const TYPE: DataType = T::TYPE;
}

/// An argument where the kernels can read it. One that is absent is empty.
struct Held<'a, T>(Input<'a, T>);

impl<'a, T: Stored> Held<'a, T> {
    fn new(queue: &Queue, name: &'static str, capsule: &'a Capsule) -> Result<Self> {
        Ok(Self(match capsule {
            Some(capsule) => Tensor::borrow(name, capsule)?.on(queue, T::TYPE)?,
            None => In::EMPTY.into(),
        }))
    }

    fn view(&self) -> In<'_, T> {
        self.0.view()
    }
}

/// A matrix whose rows may lie apart.
struct HeldColumns<'a>(Held<'a, f32>, usize);

impl<'a> HeldColumns<'a> {
    fn new(queue: &Queue, capsule: &'a Capsule) -> Result<Self> {
        let Some(capsule) = capsule else { return Ok(Self(Held::new(queue, "", capsule)?, 0)) };
        let (span, stride) = Tensor::borrow_columns("gradient", capsule)?;
        Ok(Self(Held(span.on(queue, DataType::F32)?), stride))
    }

    fn view(&self) -> Columns<'_> {
        Columns { values: self.0.view(), stride: self.1 }
    }
}

/// A result whose shape is `outer` and then `inner`.
fn give<T: Stored>(queue: &Queue, buffer: Buffer<T>, outer: &[usize], inner: &[usize]) -> Result<Array> {
    let shape = [outer, inner].concat();
    if shape.iter().product::<usize>() * T::TYPE.bytes() != buffer.len() * size_of::<T>() {
        return Err(any3d::runtime::Error::argument("shape", format!("{shape:?} is not the result's")).into());
    }
    queue.give(buffer, shape, T::TYPE)
}

fn give_if<T: Stored>(
    queue: &Queue,
    exists: bool,
    buffer: Buffer<T>,
    outer: &[usize],
    inner: &[usize],
) -> Result<Option<Array>> {
    exists.then(|| give(queue, buffer, outer, inner)).transpose()
}

fn give_flat<T: Stored>(queue: &Queue, exists: bool, buffer: Buffer<T>) -> Result<Option<Array>> {
    let len = buffer.len();
    give_if(queue, exists, buffer, &[len], &[])
}
