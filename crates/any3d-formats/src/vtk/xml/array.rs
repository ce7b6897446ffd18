//! Finds the bytes of a `<DataArray>`, inside it or appended to the file, and decodes them.

use std::io::{BufRead, Read};

use super::base64::Base64;
use super::binary::Framing;
use crate::Result;
use crate::error::bail;
use crate::io::Input;
use crate::io::xml::{Document, Element};
use crate::sample::{Decoded, StoredArray};

pub(crate) fn read<T: Decoded>(
    input: &mut Input,
    document: &Document,
    element: &Element,
    count: usize,
) -> Result<T> {
    let root = document.root();
    let big_endian = match root.get("byte_order") {
        None | Some("LittleEndian") => false,
        Some("BigEndian") => true,
        Some(_) => return Err(root.is_not("byte_order", "LittleEndian or BigEndian")),
    };
    let sample = element.get("type").and_then(|name| name.parse().ok());
    let sample = sample.ok_or_else(|| element.is_not("type", "an integer or float type"))?;
    let array = StoredArray { count, sample, big_endian };

    let (len, is_base64) = match (element.get("format"), &element.text) {
        (Some("ascii"), Some(text)) => {
            input.seek(text.bytes.start)?;
            return array.read_text(input, text.bytes.end - text.bytes.start, text.line);
        }
        (Some("binary"), Some(text)) => {
            input.seek(text.bytes.start)?;
            (text.bytes.end - text.bytes.start, true)
        }
        (Some("ascii" | "binary"), None) => bail!(Invalid, "{} is empty", element.place()),
        (Some("appended"), _) => {
            let is_base64 = seek_appended(input, document.child(root, "AppendedData")?, element)?;
            (input.remaining()?, is_base64)
        }
        _ => return Err(element.is_not("format", "ascii, binary or appended")),
    };
    let framing = Framing::new(root, big_endian)?;
    let values = if is_base64 {
        framing.read(&mut Base64::new(input), len / 4 * 3, array)
    } else {
        framing.read(input, len, array)
    };
    values.map_err(|error| error.at(element.place()))
}

/// Moves to an appended array. Returns whether it is in base64.
fn seek_appended(input: &mut Input, appended: &Element, array: &Element) -> Result<bool> {
    let is_base64 = match appended.get("encoding") {
        Some("base64") => true,
        Some("raw") => false,
        _ => return Err(appended.is_not("encoding", "raw or base64")),
    };
    let [offset] = array.numbers("offset", None)?;
    input.seek(appended.content_start)?;
    input.skip_until(b'_')?;
    input.skip(offset)?;
    Ok(is_base64)
}

/// XML parsing stops at appended data, so a cut after the array that was read would pass unnoticed.
pub(super) fn check_appended_end(input: &mut Input) -> Result<()> {
    const END_TAG: &[u8] = b"</VTKFile>";
    let mut tail = Vec::new();
    input.seek(input.len().saturating_sub(4096))?;
    input.take(4096).read_to_end(&mut tail)?;
    if !tail.windows(END_TAG.len()).any(|window| window == END_TAG) {
        bail!(Truncated, "the file is truncated: it does not end with </VTKFile>");
    }
    Ok(())
}
