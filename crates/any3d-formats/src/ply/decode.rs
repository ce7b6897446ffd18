//! Turns a file's binary or text data into [`Rows`].

use std::io::Read;

use super::header::{Element, Encoding, Property};
use super::rows::Rows;
use crate::error::{bail, error, quoted};
use crate::io::Input;
use crate::sample::{Words, append_parsed, number};
use crate::{Result, SampleType};

/// Appends the next `count` rows of `element`. `line` follows the position in a text file.
pub(super) fn append_rows(
    input: &mut Input,
    encoding: Encoding,
    line: &mut u64,
    element: &Element,
    count: usize,
    rows: &mut Rows,
) -> Result<()> {
    match encoding {
        Encoding::LittleEndian if element.lists == 0 => {
            let start = rows.scalars.len();
            rows.scalars.resize(start + count * element.row_bytes, 0);
            input.read_exact(&mut rows.scalars[start..])?;
        }
        Encoding::LittleEndian | Encoding::BigEndian => walk(element, count, rows, |sample, out| {
            let bytes = &mut [0; 8][..sample.size()];
            input.read_exact(bytes)?;
            if encoding == Encoding::BigEndian {
                bytes.reverse();
            }
            out.extend_from_slice(bytes);
            Ok(())
        })?,
        Encoding::Ascii => {
            let mut words = Words::new(input, *line);
            walk(element, count, rows, |sample, out| {
                if !words.advance()? {
                    bail!(Truncated, "the file is truncated");
                }
                let word = String::from_utf8_lossy(&words.word);
                append_parsed(&word, sample, out).ok_or_else(|| {
                    error!(Invalid, "line {}: {} is not a number of type {sample}", words.line, quoted(&word))
                })
            })?;
            *line = words.line;
        }
    }
    rows.len += count;
    Ok(())
}

/// Takes the numbers one by one from `append_next`. Lists grow as they are read, so a false length costs nothing.
fn walk(
    element: &Element,
    count: usize,
    rows: &mut Rows,
    mut append_next: impl FnMut(SampleType, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut length_bytes = Vec::new();
    for _ in 0..count {
        for (name, property) in &element.properties {
            match property {
                Property::Scalar(scalar) => append_next(scalar.sample, &mut rows.scalars)?,
                Property::List(list) => {
                    length_bytes.clear();
                    append_next(list.length, &mut length_bytes)?;
                    let length = number(list.length, &length_bytes);
                    if length < 0.0 || length.fract() != 0.0 {
                        bail!(Invalid, "a list {} has the length {length}", quoted(name));
                    }
                    let items = &mut rows.lists[list.index];
                    (0..length as u64).try_for_each(|_| append_next(list.item, &mut items.bytes))?;
                    items.ends.push(items.bytes.len());
                }
            }
        }
    }
    Ok(())
}
