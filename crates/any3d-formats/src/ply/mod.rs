//! Reads any PLY file as tables of numbers. What the tables mean is for the caller to say.
//!
//! Look properties up once in [`Ply::header`], then take them from the [`Rows`] that [`Ply::read`] or
//! [`Ply::read_blocks`] gives.

mod decode;
mod header;
mod rows;
#[cfg(test)]
mod tests;

use std::path::Path;

use header::Encoding;
pub(crate) use header::{Element, Header, List, Scalar};
pub(crate) use rows::Rows;

use crate::Result;
use crate::error::{error, quoted};
use crate::io::{Input, try_with_capacity};

/// Small enough to stay in cache between reading and converting.
const BLOCK_BYTES: usize = 1 << 18;

/// An open file. It is long enough for every element that has a property, so its count is safe to allocate.
pub(crate) struct Ply {
    pub header: Header,
    input: Input,
    data_start: u64,
    /// The element at which `input` stands, and its line in a text file.
    next: usize,
    line: u64,
}

impl Ply {
    pub fn open(path: &Path) -> Result<Self> {
        let mut input = Input::open(path)?;
        let header = Header::read(&mut input)?;
        input.require(header.least_data_bytes())?;
        Ok(Self { data_start: input.position()?, next: 0, line: header.lines + 1, header, input })
    }

    /// All rows of the named element. Elements may be read in any order; the file's is the fastest.
    pub fn read(&mut self, name: &str) -> Result<Rows> {
        let index = self.move_to(name)?;
        let element = &self.header.elements[index];
        let mut rows = Rows::new(element);
        rows.scalars = try_with_capacity(element.count.saturating_mul(element.row_bytes))?;
        self.decode_next(&mut rows, |_| Ok(()))?;
        Ok(rows)
    }

    /// Shows the rows of the named element to `visit` a few at a time, so that they are never all in memory.
    pub fn read_blocks(&mut self, name: &str, mut visit: impl FnMut(&Rows) -> Result<()>) -> Result<()> {
        let index = self.move_to(name)?;
        let mut rows = Rows::new(&self.header.elements[index]);
        self.decode_next(&mut rows, |rows| visit(rows).map(|()| rows.clear()))
    }

    fn move_to(&mut self, name: &str) -> Result<usize> {
        let index = self.header.elements.iter().position(|element| element.name == name);
        let index = index.ok_or_else(|| error!(Invalid, "the file has no element `{name}`"))?;
        if index < self.next {
            self.input.seek(self.data_start)?;
            (self.next, self.line) = (0, self.header.lines + 1);
        }
        while self.next < index {
            let element = &self.header.elements[self.next];
            if self.header.encoding != Encoding::Ascii && element.lists == 0 {
                self.input.skip(element.count as u64 * element.row_bytes as u64)?;
                self.next += 1;
            } else {
                self.decode_next(&mut Rows::new(element), |rows| {
                    rows.clear();
                    Ok(())
                })?;
            }
        }
        Ok(index)
    }

    fn decode_next(
        &mut self,
        rows: &mut Rows,
        mut on_block: impl FnMut(&mut Rows) -> Result<()>,
    ) -> Result<()> {
        let element = &self.header.elements[self.next];
        self.next += 1;
        // Nothing in the file backs the count of an element without properties.
        let mut left = if element.properties.is_empty() { 0 } else { element.count };
        let block = (BLOCK_BYTES / (element.row_bytes + 16 * element.lists).max(1)).max(1);
        while left > 0 {
            let count = left.min(block);
            decode::append_rows(&mut self.input, self.header.encoding, &mut self.line, element, count, rows)
                .map_err(|error| error.at(format_args!("element {}", quoted(&element.name))))?;
            on_block(rows)?;
            left -= count;
        }
        Ok(())
    }
}
