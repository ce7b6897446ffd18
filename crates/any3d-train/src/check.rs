//! Checks that the operations share.

use any3d_device::Argument;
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
