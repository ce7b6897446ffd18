//! NRRD: a text header, with the samples after it or in a file that it names.

mod grid;
mod header;

use std::io::BufRead;
use std::path::Path;

use self::header::{Field, Header};
use super::{Volume, shape};
use crate::error::{bail, quoted};
use crate::io::{Gunzip, Input, has_suffix};
use crate::sample::StoredArray;
use crate::{Result, SampleType, Values};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Raw,
    Gzip,
    Text,
}

/// How the samples lie in the bytes that follow the header, or in the data file.
struct Storage {
    array: StoredArray,
    encoding: Encoding,
    line_skip: u64,
    /// `None` if the samples are the last bytes of the file.
    byte_skip: Option<u64>,
}

pub(super) fn read(mut input: Input, path: &Path) -> Result<Volume> {
    let header = Header::read(&mut input, has_suffix(path, ".nhdr"))?;
    let (size, index_to_world) = grid::read(&header)?;
    let storage = Storage::new(&header, shape::sample_count(size)?)?;
    let values = match header.get("data file") {
        Some(field) => {
            let data = path.parent().unwrap_or(path).join(&field.value);
            let values = Input::open(&data).and_then(|input| storage.read(input, 1));
            values.map_err(|error| error.at(format_args!("{} {}", field.place(), data.display())))?
        }
        None if input.remaining()? == 0 => {
            bail!(Truncated, "the file is truncated: no data follows the header, and it names no `data file`")
        }
        None => storage.read(input, header.lines + 1)?,
    };
    Ok(Volume { index_to_world, ..Volume::new(size, values)? })
}

impl Storage {
    fn new(header: &Header, count: usize) -> Result<Self> {
        let sample = sample_type(header.require("type")?)?;
        let field = header.require("encoding")?;
        let encoding = match &*field.value.to_lowercase() {
            "raw" => Encoding::Raw,
            "gzip" | "gz" => Encoding::Gzip,
            "ascii" | "text" | "txt" => Encoding::Text,
            other => bail!(Unsupported, "{} is {}, not raw, gzip or ascii", field.place(), quoted(other)),
        };
        let big_endian =
            sample.size() > 1 && encoding != Encoding::Text && is_big(header.require("endian")?)?;
        let line_skip = header.get("line skip").map_or(Ok(0), |field| field.parse("a number of lines"))?;
        let byte_skip = match header.get("byte skip") {
            Some(field) if field.value == "-1" && encoding == Encoding::Raw => None,
            Some(field) => Some(field.parse("a number of bytes, or -1 with raw encoding")?),
            None => Some(0),
        };
        Ok(Self { array: StoredArray { count, sample, big_endian }, encoding, line_skip, byte_skip })
    }

    /// `line` is the number of the line at which `input` stands.
    fn read(&self, mut input: Input, line: u64) -> Result<Values> {
        for _ in 0..self.line_skip {
            if input.skip_until(b'\n')? == 0 {
                bail!(Truncated, "the file is truncated: it ends within the lines that `line skip` passes");
            }
        }
        let byte_skip = match self.byte_skip {
            Some(bytes) => bytes,
            None => input.remaining()?.saturating_sub(self.array.byte_len()),
        };
        match self.encoding {
            Encoding::Raw => input.skip(byte_skip).and_then(|()| self.array.read_plain(&mut input)),
            Encoding::Gzip => {
                // Lines are skipped before decompression, but bytes after it.
                let mut stream = Gunzip::new(input)?;
                stream.skip(byte_skip)?;
                self.array.read_gzip(stream)
            }
            Encoding::Text => {
                input.skip(byte_skip)?;
                let byte_order_mark = "\u{feff}".as_bytes();
                if input.fill_buf()?.starts_with(byte_order_mark) {
                    input.consume(byte_order_mark.len());
                }
                let len = input.remaining()?;
                self.array.read_text(&mut input, len, line + self.line_skip)
            }
        }
    }
}

fn is_big(endian: &Field) -> Result<bool> {
    match &*endian.value.to_lowercase() {
        "little" => Ok(false),
        "big" => Ok(true),
        _ => Err(endian.is_not("`little` or `big`")),
    }
}

fn sample_type(field: &Field) -> Result<SampleType> {
    let name = field.value.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(match name.trim_end_matches("_t") {
        "int8" | "signed char" => SampleType::I8,
        "uint8" | "uchar" | "unsigned char" => SampleType::U8,
        "int16" | "short" | "short int" | "signed short" | "signed short int" => SampleType::I16,
        "uint16" | "ushort" | "unsigned short" | "unsigned short int" => SampleType::U16,
        "int32" | "int" | "signed int" => SampleType::I32,
        "uint32" | "uint" | "unsigned int" => SampleType::U32,
        "int64"
        | "longlong"
        | "long long"
        | "long long int"
        | "signed long long"
        | "signed long long int" => SampleType::I64,
        "uint64" | "ulonglong" | "unsigned long long" | "unsigned long long int" => SampleType::U64,
        "float" | "float32" => SampleType::F32,
        "double" | "float64" => SampleType::F64,
        _ => return Err(field.is_not("a number type such as uint8, int16 or float")),
    })
}
