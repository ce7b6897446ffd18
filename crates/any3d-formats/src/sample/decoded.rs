//! What a stored array can become: samples, or indices, which must stay exact.

use std::io::{BufRead, Read};

use super::{SampleType, StoredArray, Values, Words, whole};
use crate::Result;
use crate::error::bail;

pub(crate) trait Decoded: Sized {
    /// The caller has checked that the file is long enough to back the allocation.
    fn from_binary(array: StoredArray, source: &mut dyn Read) -> Result<Self>;
    fn from_text(array: StoredArray, source: &mut dyn BufRead, line: u64) -> Result<Self>;
}

impl Decoded for Values {
    fn from_binary(array: StoredArray, source: &mut dyn Read) -> Result<Self> {
        array.decode_binary(source)
    }

    fn from_text(array: StoredArray, source: &mut dyn BufRead, line: u64) -> Result<Self> {
        array.decode_text(source, line)
    }
}

/// Stands for any number that is no index.
const OUT_OF_RANGE: u32 = u32::MAX;

fn index(value: impl TryInto<u32>) -> u32 {
    value.try_into().unwrap_or(OUT_OF_RANGE)
}

fn checked(indices: Vec<u32>) -> Result<Vec<u32>> {
    if let Some(at) = indices.iter().position(|&index| index == OUT_OF_RANGE) {
        bail!(Invalid, "entry {at} is negative or past the limit of {}", OUT_OF_RANGE - 1);
    }
    Ok(indices)
}

impl Decoded for Vec<u32> {
    fn from_binary(array: StoredArray, source: &mut dyn Read) -> Result<Self> {
        checked(match array.sample {
            SampleType::U8 => array.convert(source, |b| index(u8::from_le_bytes(b))),
            SampleType::I8 => array.convert(source, |b| index(i8::from_le_bytes(b))),
            SampleType::U16 => array.convert(source, |b| index(u16::from_le_bytes(b))),
            SampleType::I16 => array.convert(source, |b| index(i16::from_le_bytes(b))),
            SampleType::U32 => array.convert(source, u32::from_le_bytes),
            SampleType::I32 => array.convert(source, |b| index(i32::from_le_bytes(b))),
            SampleType::U64 => array.convert(source, |b| index(u64::from_le_bytes(b))),
            SampleType::I64 => array.convert(source, |b| index(i64::from_le_bytes(b))),
            other => bail!(Invalid, "indices must be integers, not {other}"),
        }?)
    }

    fn from_text(array: StoredArray, source: &mut dyn BufRead, line: u64) -> Result<Self> {
        checked(array.parse(Words::new(source, line), |word| whole::<i128>(word).map(index))?)
    }
}
