//! Decodes samples written as decimal text.

use std::io::BufRead;

use half::f16;

use super::{SampleType, StoredArray, Values};
use crate::Result;
use crate::error::{bail, quoted};
use crate::io::try_with_capacity;

/// `%f` spells the greatest `f64` in 316 characters.
const MAX_WORD_BYTES: usize = 512;

impl StoredArray {
    /// Reads `source` to its end, which must hold exactly the array's values.
    pub(super) fn decode_text(self, source: &mut dyn BufRead, line: u64) -> Result<Values> {
        let words = Words::new(source, line);
        Ok(match self.sample {
            SampleType::Bool => Values::U8(self.parse(words, |w| whole::<u8>(w).map(|v| v.min(1)))?),
            SampleType::U8 => Values::U8(self.parse(words, whole)?),
            SampleType::I8 => Values::I16(self.parse(words, |w| whole::<i8>(w).map(i16::from))?),
            SampleType::U16 => Values::U16(self.parse(words, whole)?),
            SampleType::I16 => Values::I16(self.parse(words, whole)?),
            SampleType::U32 => Values::F32(self.parse(words, |w| whole::<u32>(w).map(|v| v as f32))?),
            SampleType::I32 => Values::F32(self.parse(words, |w| whole::<i32>(w).map(|v| v as f32))?),
            SampleType::U64 => Values::F32(self.parse(words, |w| whole::<u64>(w).map(|v| v as f32))?),
            SampleType::I64 => Values::F32(self.parse(words, |w| whole::<i64>(w).map(|v| v as f32))?),
            SampleType::F16 => Values::F16(self.parse(words, |w| w.parse().ok().map(f16::from_f64))?),
            SampleType::F32 | SampleType::F64 => Values::F32(self.parse(words, |w| w.parse().ok())?),
        })
    }

    pub(super) fn parse<T>(self, mut words: Words, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let Self { count, sample, .. } = self;
        let mut values = try_with_capacity(count)?;
        while words.advance()? {
            let line = words.line;
            // A comma may follow a value. One inside a word could be a decimal comma, so that is an error.
            let word = String::from_utf8_lossy(words.word.strip_suffix(b",").unwrap_or(&words.word));
            if word.is_empty() {
                continue;
            }
            let Some(value) = parse(&word) else {
                bail!(Invalid, "line {line}: {} is not a number of type {sample}", quoted(&word));
            };
            if values.len() == count {
                bail!(
                    Invalid,
                    "line {line}: there are more than the {count} values that the header calls for"
                );
            }
            values.push(value);
        }
        if values.len() < count {
            bail!(Truncated, "the data is truncated: it has {} of {count} values", values.len());
        }
        Ok(values)
    }
}

/// An integer in the range of `T`. `numpy.savetxt` spells them as `3.000e+00`.
pub(crate) fn whole<T: TryFrom<i128>>(word: &str) -> Option<T> {
    let from_float = || word.parse::<f64>().ok().filter(|v| v.fract() == 0.0).map(|v| v as i128);
    word.parse().ok().or_else(from_float)?.try_into().ok()
}

/// Splits a stream at white space. A line can be the whole volume, so none is buffered.
pub(crate) struct Words<'a> {
    source: &'a mut dyn BufRead,
    pub line: u64,
    pub word: Vec<u8>,
}

impl<'a> Words<'a> {
    pub fn new(source: &'a mut dyn BufRead, line: u64) -> Self {
        Self { source, line, word: Vec::new() }
    }

    /// Moves to the next word; false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.word.clear();
        loop {
            let bytes = self.source.fill_buf()?;
            let gap = if self.word.is_empty() { bytes.len() - bytes.trim_ascii_start().len() } else { 0 };
            self.line += bytes[..gap].iter().filter(|&&byte| byte == b'\n').count() as u64;
            let end = gap + bytes[gap..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            self.word.extend_from_slice(&bytes[gap..end]);
            let complete = end < bytes.len() || bytes.is_empty();
            self.source.consume(end);
            if self.word.len() > MAX_WORD_BYTES {
                let start = quoted(&String::from_utf8_lossy(&self.word));
                bail!(Invalid, "line {}: {start} is not a number", self.line);
            }
            if complete {
                return Ok(!self.word.is_empty());
            }
        }
    }
}
