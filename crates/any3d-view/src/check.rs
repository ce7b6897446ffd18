//! Checks of arguments.

use any3d_runtime::{Buffer, Device, Element, Error, Result};

/// The most vertices, lines or voxels in an object.
const MAX_COUNT: usize = (1 << 31) - 1;

pub(crate) fn that(holds: bool, name: &'static str, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::argument(name, problem())) }
}

pub(crate) fn finite<T: Copy + Into<f64>>(name: &'static str, values: &[T]) -> Result<()> {
    that(values.iter().all(|&value| value.into().is_finite()), name, || "must be finite".into())
}

pub(crate) fn count<T: Element>(device: &Device, name: &'static str, buffer: &Buffer<T>) -> Result<()> {
    device.check_owns(name, &buffer.view())?;
    that(buffer.len() <= MAX_COUNT, name, || {
        format!("has {} elements, and the limit is 2^31 - 1", buffer.len())
    })
}

/// That there is an element for each of some things, if there is a buffer.
pub(crate) fn one_each<T: Element>(
    device: &Device,
    name: &'static str,
    buffer: Option<&Buffer<T>>,
    (len, things): (usize, &str),
) -> Result<()> {
    let Some(buffer) = buffer else { return Ok(()) };
    device.check_owns(name, &buffer.view())?;
    that(buffer.len() == len, name, || format!("has {} elements, but there are {len} {things}", buffer.len()))
}
