//! Little-endian fields at offsets that are checked.

use crate::Result;
use crate::error::error;
use crate::sample::first;

pub(super) fn part(bytes: &[u8], at: usize, len: usize) -> Result<&[u8]> {
    bytes.get(at..at.saturating_add(len)).ok_or_else(|| {
        error!(Truncated, "the data is truncated: {len} bytes at {at} lie outside its {}", bytes.len())
    })
}

pub(super) fn u32_at(bytes: &[u8], at: usize) -> Result<u32> {
    Ok(u32::from_le_bytes(first(part(bytes, at, 4)?)))
}

pub(super) fn u64_at(bytes: &[u8], at: usize) -> Result<u64> {
    Ok(u64::from_le_bytes(first(part(bytes, at, 8)?)))
}

/// Text that ends at a zero.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
