//! Vertices as a table of named numbers, which is how PLY, PCD, LAS, ROS and text files all hold them.

mod collect;
mod columns;
mod roles;

pub(super) use collect::{Collector, scale_colors};
pub(crate) use columns::{Column, Table};
pub(super) use columns::{Style, header_word};
pub(super) use roles::plain_name;

use crate::error::bail;
use crate::{Result, SampleType};

const MAX_ROW_NUMBERS: usize = 1 << 16;

/// A named column, and where its little-endian numbers lie in a block of bytes.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub sample: SampleType,
    /// The numbers in each row.
    pub count: usize,
    pub offset: usize,
    /// From one row to the next.
    pub stride: usize,
}

impl Field {
    /// A field that [`pack`] has yet to place.
    pub fn new(name: impl Into<String>, sample: SampleType, count: usize) -> Self {
        Self { name: name.into(), sample, count, offset: 0, stride: 0 }
    }

    /// The bytes that it takes of a row.
    pub fn size(&self) -> usize {
        self.count * self.sample.size()
    }

    /// The bytes from its first number in `row` onwards.
    #[inline]
    pub fn cell<'a>(&self, bytes: &'a [u8], row: usize) -> &'a [u8] {
        &bytes[self.offset + row * self.stride..]
    }
}

/// Places the fields one after another in a row, and returns its size.
pub(super) fn pack(fields: &mut [Field]) -> usize {
    let (stride, mut offset) = (fields.iter().map(Field::size).sum(), 0);
    for field in fields {
        (field.offset, field.stride) = (offset, stride);
        offset += field.size();
    }
    stride
}

/// Nothing in a file of no points backs the counts of its fields, so they have a limit.
pub(super) fn check_row_numbers(fields: &[Field]) -> Result<()> {
    let numbers = fields.iter().fold(0usize, |sum, field| sum.saturating_add(field.count));
    if numbers > MAX_ROW_NUMBERS {
        bail!(Limit, "{numbers} numbers for each point are past the limit of {MAX_ROW_NUMBERS}");
    }
    Ok(())
}
