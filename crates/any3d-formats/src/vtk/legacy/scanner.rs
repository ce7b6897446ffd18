//! Moves through the words and arrays of a legacy VTK file.

use std::io::{BufRead, Read};
use std::str::FromStr;

use crate::error::{bail, error, quoted};
use crate::io::{Input, check_line_breaks};
use crate::sample::{Decoded, StoredArray, Words};
use crate::{Result, SampleType};

/// Where an array lies.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    array: StoredArray,
    start: u64,
    len: u64,
    line: u64,
}

pub(super) struct Scanner {
    input: Input,
    line: u64,
    pub is_binary: bool,
}

impl Scanner {
    pub fn new(input: Input) -> Self {
        Self { input, line: 1, is_binary: false }
    }

    pub fn next_word(&mut self) -> Result<Option<String>> {
        let mut words = Words::new(&mut self.input, self.line);
        let found = words.advance()?;
        self.line = words.line;
        Ok(found.then(|| String::from_utf8_lossy(&words.word).into()))
    }

    pub fn word(&mut self) -> Result<String> {
        self.next_word()?.ok_or_else(|| error!(Truncated, "the file is truncated"))
    }

    pub fn keyword(&mut self, expected: &str) -> Result<()> {
        let word = self.word()?;
        if !word.eq_ignore_ascii_case(expected) {
            bail!(Invalid, "{} stands where {expected} should", quoted(&word));
        }
        Ok(())
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        parse(&self.word()?)
    }

    pub fn numbers<T: FromStr + Copy + Default, const N: usize>(&mut self) -> Result<[T; N]> {
        let mut numbers = [T::default(); N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// Passes the rest of a line and gives its start, or `None` at the end of the file.
    pub fn rest_of_line(&mut self) -> Result<Option<String>> {
        let mut start = Vec::new();
        self.input.by_ref().take(256).read_until(b'\n', &mut start)?;
        if !start.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
        }
        self.line += 1;
        Ok((!start.is_empty()).then(|| String::from_utf8_lossy(&start).trim().to_owned()))
    }

    /// Passes the first three lines and gives the major version.
    pub fn header(&mut self) -> Result<u32> {
        let first = self.rest_of_line()?.unwrap_or_default();
        check_line_breaks(&first)?;
        self.rest_of_line()?;
        self.is_binary = match self.word()?.to_ascii_uppercase().as_str() {
            "ASCII" => false,
            "BINARY" => true,
            other => bail!(Invalid, "line {}: {} is neither ASCII nor BINARY", self.line, quoted(other)),
        };
        let version = first.split_whitespace().last().and_then(|word| word.split('.').next()?.parse().ok());
        Ok(version.unwrap_or(0))
    }

    /// Passes the notes on the last array, which end at a blank line. A component's name can be one too.
    pub fn skip_metadata(&mut self, components: usize) -> Result<()> {
        self.rest_of_line()?;
        while let Some(line) = self.rest_of_line()?.filter(|line| !line.is_empty()) {
            if line.eq_ignore_ascii_case("COMPONENT_NAMES") {
                self.skip_lines(components)?;
            }
        }
        Ok(())
    }

    fn skip_lines(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            self.rest_of_line()?.ok_or_else(|| error!(Truncated, "the file is truncated"))?;
        }
        Ok(())
    }

    /// Passes an array of the named type. Strings and bits give `None`.
    pub fn array(&mut self, type_name: &str, count: usize) -> Result<Option<Stored>> {
        let sample = match type_name.to_ascii_lowercase().as_str() {
            "unsigned_char" | "vtktypeuint8" => SampleType::U8,
            "char" | "signed_char" | "vtktypeint8" => SampleType::I8,
            "unsigned_short" | "vtktypeuint16" => SampleType::U16,
            "short" | "vtktypeint16" => SampleType::I16,
            "unsigned_int" | "vtktypeuint32" => SampleType::U32,
            "int" | "vtkidtype" | "vtktypeint32" => SampleType::I32,
            "unsigned_long" | "vtktypeuint64" => SampleType::U64,
            "long" | "vtktypeint64" => SampleType::I64,
            "float" => SampleType::F32,
            "double" => SampleType::F64,
            "bit" => {
                let count = if self.is_binary { count.div_ceil(8) } else { count };
                return self.samples(SampleType::U8, count).map(|_| None);
            }
            "string" | "utf8_string" => return self.skip_strings(count).map(|()| None),
            _ => bail!(Unsupported, "arrays of type {} are not supported", quoted(type_name)),
        };
        self.samples(sample, count).map(Some)
    }

    pub fn samples(&mut self, sample: SampleType, count: usize) -> Result<Stored> {
        let array = StoredArray { count, sample, big_endian: true };
        if self.is_binary {
            self.rest_of_line()?;
        }
        let (start, line) = (self.input.position()?, self.line);
        if self.is_binary {
            self.input.require(array.byte_len())?;
            self.input.skip(array.byte_len())?;
        } else {
            let mut words = Words::new(&mut self.input, line);
            for found in 0..count {
                if !words.advance()? {
                    bail!(Truncated, "the data is truncated: it has {found} of {count} values");
                }
            }
            self.line = words.line;
        }
        Ok(Stored { array, start, len: self.input.position()? - start, line })
    }

    fn skip_strings(&mut self, count: usize) -> Result<()> {
        self.rest_of_line()?;
        if !self.is_binary {
            return self.skip_lines(count);
        }
        for _ in 0..count {
            // The two highest bits of a length say how many bytes it takes.
            let mut bytes = [0; 8];
            self.input.read_exact(&mut bytes[..1])?;
            let width = 8 >> (bytes[0] >> 6);
            self.input.read_exact(&mut bytes[1..width])?;
            bytes[0] &= 0x3f;
            let len = u64::from_be_bytes(bytes) >> (64 - 8 * width);
            if std::io::copy(&mut self.input.by_ref().take(len), &mut std::io::sink())? < len {
                bail!(Truncated, "the file is truncated");
            }
        }
        Ok(())
    }

    pub fn read<T: Decoded>(&mut self, stored: Stored) -> Result<T> {
        self.input.seek(stored.start)?;
        if self.is_binary {
            T::from_binary(stored.array, &mut self.input)
        } else {
            stored.array.read_text(&mut self.input, stored.len, stored.line)
        }
    }
}

pub(super) fn parse<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| error!(Invalid, "{} is not a number in the range of its field", quoted(word)))
}
