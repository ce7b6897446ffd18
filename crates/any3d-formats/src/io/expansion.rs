//! The limit on unpacking, for formats that set none of their own.

use super::MAX_DEFLATE_RATIO;
use crate::Result;
use crate::error::bail;

/// So much may come from a file of any size, since plain data packs without bound.
const FREE_BYTES: u64 = 1 << 30;

/// Fails if `what` would take far more than the `stored` bytes that it comes from.
pub(crate) fn check_expansion(what: &str, unpacked: u64, stored: u64) -> Result<()> {
    if unpacked > stored.saturating_mul(MAX_DEFLATE_RATIO).saturating_add(FREE_BYTES) {
        bail!(
            Limit,
            "{what} would take {unpacked} bytes, past the limit of 1 GiB and {MAX_DEFLATE_RATIO} times the {stored} that are stored"
        );
    }
    Ok(())
}
