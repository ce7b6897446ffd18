//! Volumes with no header.

use std::path::Path;

use super::{Volume, shape};
use crate::error::bail;
use crate::io::Input;
use crate::sample::StoredArray;
use crate::{Result, SampleType};

/// What a header would have said about a raw volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawLayout {
    /// The number of samples along each axis, the fastest-varying first.
    pub size: [usize; 3],
    /// The type of each sample.
    pub sample: SampleType,
    /// Whether a sample's most significant byte comes first.
    pub big_endian: bool,
    /// The number of bytes before the first sample.
    pub offset: u64,
}

impl RawLayout {
    /// Little-endian samples from the start of the file.
    pub fn new(size: [usize; 3], sample: SampleType) -> Self {
        Self { size, sample, big_endian: false, offset: 0 }
    }
}

/// Reads a file of any name as bare samples. Its length must match the layout exactly.
pub fn read_raw_volume(path: impl AsRef<Path>, layout: &RawLayout) -> Result<Volume> {
    let path = path.as_ref();
    read(path, layout).map_err(|error| error.in_file(path))
}

fn read(path: &Path, &RawLayout { size, sample, big_endian, offset }: &RawLayout) -> Result<Volume> {
    let mut input = Input::open(path)?;
    let array = StoredArray { count: shape::sample_count(size)?, sample, big_endian };
    let needed = u128::from(offset) + u128::from(array.byte_len());
    if u128::from(input.len()) != needed {
        let after = if offset > 0 { format!(" after an offset of {offset}") } else { String::new() };
        bail!(
            Invalid,
            "the file has {} bytes, but {} samples of {sample}{after} take {needed}",
            input.len(),
            shape::display(&size)
        );
    }
    input.seek(offset)?;
    Volume::new(size, array.read_plain(&mut input)?)
}
