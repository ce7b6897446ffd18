//! The sizes and limits that the kernels rely on.

use any3d_device::Divisor;
use any3d_runtime::{Device, Element, Error, In, Result};
use any3d_splat_kernels::Columns;

/// The greatest width or height of an image or a tile.
pub(crate) const MAX_SIDE: u32 = 1 << 15;

/// Fails unless `values` is the device's and has `len` elements.
pub(crate) fn exactly<T: Element>(
    device: &Device,
    name: &'static str,
    values: In<T>,
    len: usize,
) -> Result<()> {
    device.check_owns(name, &values)?;
    that(values.len() == len, name, || format!("must have {len} elements, not {}", values.len()))
}

/// The same, but it may be absent.
pub(crate) fn optional<T: Element>(
    device: &Device,
    name: &'static str,
    values: In<T>,
    len: usize,
) -> Result<()> {
    if values.is_empty() { Ok(()) } else { exactly(device, name, values, len) }
}

pub(crate) fn columns(
    device: &Device,
    name: &'static str,
    columns: Columns,
    rows: usize,
    width: usize,
) -> Result<()> {
    device.check_owns(name, &columns)?;
    let len = columns.values.len();
    let fits =
        len == 0 || rows == 0 || (rows - 1).saturating_mul(columns.stride).saturating_add(width) <= len;
    that(fits, name, || format!("is too short for {rows} rows of {width} values"))
}

pub(crate) fn that(holds: bool, name: &'static str, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::argument(name, problem())) }
}

/// The product of some counts, which must be below 2^31.
pub(crate) fn product(name: &'static str, things: &str, factors: &[usize]) -> Result<usize> {
    let product = factors.iter().fold(1_usize, |product, &factor| product.saturating_mul(factor));
    that(product < Divisor::LIMIT as usize, name, || {
        format!("would make {product} {things}, and the limit is 2^31 - 1")
    })?;
    Ok(product)
}

pub(crate) fn image_size([width, height]: [u32; 2]) -> Result<()> {
    for (name, side) in [("width", width), ("height", height)] {
        that((1..=MAX_SIDE).contains(&side), name, || format!("must be from 1 to {MAX_SIDE}, not {side}"))?;
    }
    Ok(())
}

pub(crate) fn tile_size(side: u32) -> Result<()> {
    let is_fit = (8..=MAX_SIDE).contains(&side) && side.is_multiple_of(8);
    that(is_fit, "tile_size", || format!("must be a multiple of 8, up to {MAX_SIDE}, not {side}"))
}

/// Division by a count that is below 2^31. Nothing divides by one that is zero, since nothing is launched.
pub(crate) fn divisor(count: usize) -> Divisor {
    Divisor::new(count.max(1) as u32)
}
