//! The last step of a loss.

use any3d_runtime::{Buffer, Device, In, Result};
use any3d_train_kernels::total::Total;

use crate::KERNELS;

/// The total of the groups' sums over a divisor, left on the device.
pub(crate) fn total(device: &Device, sums: In<'_, f32>, divisor: f32) -> Result<Buffer<f32>> {
    let mut result = device.allocate(1)?;
    device.groups(&KERNELS, 1, Total { sums, divisor, result: result.out() })?;
    Ok(result)
}
