//! Sums, minima and maxima.

use any3d_device::Entry;
use any3d_primitives_kernels::reduce::{ReduceTiles, TILE};
use any3d_runtime::{Device, In, Result};

use crate::{KERNELS, Reducible, Reduction};

/// Reduces `u32` or `f32` values to one, in a fixed order. No values give the identity: zero, or the extreme.
pub fn reduce<T: Reducible>(device: &Device, values: In<'_, T>, reduction: Reduction) -> Result<T>
where
    for<'a> ReduceTiles<'a, T>: Entry,
{
    device.check_owns("values", &values)?;
    let tiles = values.len().div_ceil(TILE);
    if tiles > 1 {
        let mut partials = device.allocate(tiles)?;
        device.groups(&KERNELS, tiles, ReduceTiles { values, reduction, results: partials.out() })?;
        return reduce(device, partials.view(), reduction);
    }
    let mut result = device.mailbox()?;
    device.groups(&KERNELS, 1, ReduceTiles { values, reduction, results: result.out() })?;
    result.post()?.wait()
}
