//! Arrays of numbers: how files store them, and how they are held in memory.

mod binary;
mod decoded;
mod sample_type;
mod single;
mod text;
mod values;

use std::io::Read;

pub(crate) use decoded::Decoded;
pub use sample_type::SampleType;
pub(crate) use single::{append_decimal, append_parsed, first, number};
pub(crate) use text::{Words, whole};
pub use values::Values;

use crate::Result;
use crate::error::bail;
use crate::io::{Gunzip, Input};

/// An array as a header describes it. Each way of reading it first checks that the file can back it.
#[derive(Clone, Copy)]
pub(crate) struct StoredArray {
    pub count: usize,
    pub sample: SampleType,
    pub big_endian: bool,
}

impl StoredArray {
    pub fn byte_len(self) -> u64 {
        (self.count as u64).saturating_mul(self.sample.size() as u64)
    }

    pub fn read_plain(self, input: &mut Input) -> Result<Values> {
        input.require(self.byte_len())?;
        self.decode_binary(input)
    }

    pub fn read_gzip(self, mut stream: Gunzip) -> Result<Values> {
        stream.require(self.byte_len())?;
        let values = self.decode_binary(&mut stream)?;
        stream.finish()?;
        Ok(values)
    }

    /// Reads the next `len` bytes as text. Messages number its first line `line`.
    pub fn read_text<T: Decoded>(self, input: &mut Input, len: u64, line: u64) -> Result<T> {
        // Each value takes a digit, and all but the last a separator.
        if len.div_ceil(2) < self.count as u64 {
            bail!(Truncated, "the data is truncated: {len} bytes of text cannot hold {} values", self.count);
        }
        T::from_text(self, &mut input.take(len), line)
    }
}
