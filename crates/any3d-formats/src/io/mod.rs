//! Files as bytes: opening, recognising, decompressing and replacing them.

mod atomic;
mod expansion;
mod gzip;
mod input;
mod json;
mod records;
mod signature;
mod text;
pub(crate) mod xml;
mod zip;

use std::path::Path;

pub(crate) use atomic::write_unsynced;
pub use atomic::{check_writable, write_atomically};
pub(crate) use expansion::check_expansion;
pub(crate) use gzip::{Gunzip, MAX_DEFLATE_RATIO};
pub(crate) use input::Input;
pub(crate) use json::{Fields, parse_json, read_json};
pub(crate) use records::write_records;
pub(crate) use signature::Signature;
pub(crate) use text::{SOFT_BREAK, Text, check_line_breaks, is_utf16};
pub(crate) use zip::Zip;

use crate::Result;
use crate::error::error;

/// Each further byte of an LZ4 match's length adds at most 255.
pub(crate) const MAX_LZ4_RATIO: u64 = 255;

/// Whether the file's name ends with `suffix`, in any case.
pub(crate) fn has_suffix(path: &Path, suffix: &str) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.len().checked_sub(suffix.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(suffix.as_bytes()))
}

/// An empty vector with room for `count` items, or an error where `Vec::with_capacity` would abort.
pub(crate) fn try_with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| {
        let bytes = count.saturating_mul(size_of::<T>());
        error!(OutOfMemory, "there is not enough memory for {bytes} bytes of data")
    })?;
    Ok(items)
}
