//! Turns a file's binary or text data into [`Rows`].

use std::io::{BufRead, Read};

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
        Encoding::LittleEndian | Encoding::BigEndian if element.lists == 0 => {
            let start = rows.scalars.len();
            rows.scalars.resize(start + count * element.row_bytes, 0);
            input.read_exact(&mut rows.scalars[start..])?;
            for (_, scalar) in element.scalar_properties().filter(|_| encoding == Encoding::BigEndian) {
                let rows = rows.scalars[start..].chunks_exact_mut(element.row_bytes);
                rows.for_each(|row| row[scalar.offset..][..scalar.sample.size()].reverse());
            }
        }
        Encoding::LittleEndian | Encoding::BigEndian => walk(element, count, rows, |sample, count, out| {
            let start = out.len();
            append_bytes(input, count.saturating_mul(sample.size()), out)?;
            if encoding == Encoding::BigEndian {
                out[start..].chunks_exact_mut(sample.size()).for_each(<[u8]>::reverse);
            }
            Ok(())
        })?,
        Encoding::Ascii => {
            let mut words = Words::new(input, *line);
            walk(element, count, rows, |sample, count, out| {
                (0..count).try_for_each(|_| {
                    if !words.advance()? {
                        bail!(Truncated, "the file is truncated");
                    }
                    let word = String::from_utf8_lossy(&words.word);
                    append_parsed(&word, sample, out).ok_or_else(|| {
                        error!(
                            Invalid,
                            "line {}: {} is not a number of type {sample}",
                            words.line,
                            quoted(&word)
                        )
                    })
                })
            })?;
            *line = words.line;
        }
    }
    rows.len += count;
    Ok(())
}

#[inline]
fn append_bytes(input: &mut Input, mut len: usize, out: &mut Vec<u8>) -> Result<()> {
    while len > 0 {
        let bytes = input.fill_buf()?;
        let taken = len.min(bytes.len());
        if taken == 0 {
            bail!(Truncated, "the file is truncated");
        }
        out.extend_from_slice(&bytes[..taken]);
        input.consume(taken);
        len -= taken;
    }
    Ok(())
}

/// Takes so many numbers at a time from `append_next`. Lists grow as they are read, so a false length costs nothing.
fn walk(
    element: &Element,
    count: usize,
    rows: &mut Rows,
    mut append_next: impl FnMut(SampleType, usize, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut length_bytes = Vec::new();
    for _ in 0..count {
        for (name, property) in &element.properties {
            match property {
                Property::Scalar(scalar) => append_next(scalar.sample, 1, &mut rows.scalars)?,
                Property::List(list) => {
                    length_bytes.clear();
                    append_next(list.length, 1, &mut length_bytes)?;
                    let length = number(list.length, &length_bytes);
                    if length as usize as f64 != length {
                        bail!(Invalid, "a list {} has the length {length}", quoted(name));
                    }
                    let items = &mut rows.lists[list.index];
                    append_next(list.item, length as usize, &mut items.bytes)?;
                    items.ends.push(items.bytes.len());
                }
            }
        }
    }
    Ok(())
}
