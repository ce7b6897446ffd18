//! Checks that the operations share.

use any3d_device::{Argument, Divisor};
use any3d_runtime::{Device, Error, Result};

/// Fails unless a view of `len` elements is the device's, and has the `wanted` length.
pub(crate) fn check_view(
    device: &Device,
    name: &'static str,
    view: &impl Argument,
    len: usize,
    wanted: usize,
) -> Result<()> {
    if len != wanted {
        return Err(Error::argument(name, format!("must have the length {wanted}, not {len}")));
    }
    device.check_owns(name, view)
}

/// Fails unless `len` values have this shape, and are few enough for the kernels' 32-bit indices.
pub(crate) fn check_shape(name: &'static str, len: usize, shape: &[usize]) -> Result<()> {
    if shape.iter().fold(1_usize, |count, &side| count.saturating_mul(side)) != len {
        return Err(Error::argument(
            name,
            format!("has {len} values, which do not make the shape {shape:?}"),
        ));
    }
    if len >= Divisor::LIMIT as usize {
        return Err(Error::argument(name, format!("must have fewer than 2^31 values, not {len}")));
    }
    Ok(())
}
