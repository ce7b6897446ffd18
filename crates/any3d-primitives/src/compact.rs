//! Stream compaction.

use any3d_primitives_kernels::compact::{CountFlags, ListFlags, TILE};
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::{KERNELS, exclusive_scan};

/// The indices of the flags that are not zero, in ascending order. There may be up to 2^32 - 1 flags.
pub fn compact(device: &Device, flags: In<'_, u8>) -> Result<Buffer<u32>> {
    device.check_owns("flags", &flags)?;
    if flags.len() > u32::MAX as usize {
        return Err(Error::argument(
            "flags",
            format!("has {} elements, and the limit is {}", flags.len(), u32::MAX),
        ));
    }
    let tiles = flags.len().div_ceil(TILE);
    let mut counts = device.allocate(tiles)?;
    device.groups(&KERNELS, tiles, CountFlags { flags, counts: counts.out() })?;
    let (offsets, total) = exclusive_scan(device, counts.view())?;
    let mut indices = device.allocate(total.wait()? as usize)?;
    device.groups(&KERNELS, tiles, ListFlags { flags, offsets: offsets.view(), indices: indices.out() })?;
    Ok(indices)
}
