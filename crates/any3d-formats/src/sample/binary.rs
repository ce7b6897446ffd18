//! Decodes binary samples a block at a time, so that the stored array is never in memory beside the result.

use std::io::{self, Read};

use half::f16;

use super::{SampleType, StoredArray, Values};
use crate::Result;
use crate::error::bail;
use crate::io::try_with_capacity;

/// Small enough to stay in cache between reading and converting.
const BLOCK_BYTES: usize = 1 << 18;

impl StoredArray {
    /// The caller has checked that the file is long enough to back the allocation.
    pub fn decode_binary(self, source: &mut dyn Read) -> Result<Values> {
        Ok(match self.sample {
            SampleType::Bool => Values::U8(self.convert(source, |[byte]| u8::from(byte != 0))?),
            SampleType::U8 => Values::U8(self.convert(source, u8::from_le_bytes)?),
            SampleType::I8 => Values::I16(self.convert(source, |b| i8::from_le_bytes(b).into())?),
            SampleType::U16 => Values::U16(self.convert(source, u16::from_le_bytes)?),
            SampleType::I16 => Values::I16(self.convert(source, i16::from_le_bytes)?),
            SampleType::U32 => Values::F32(self.convert(source, |b| u32::from_le_bytes(b) as f32)?),
            SampleType::I32 => Values::F32(self.convert(source, |b| i32::from_le_bytes(b) as f32)?),
            SampleType::U64 => Values::F32(self.convert(source, |b| u64::from_le_bytes(b) as f32)?),
            SampleType::I64 => Values::F32(self.convert(source, |b| i64::from_le_bytes(b) as f32)?),
            SampleType::F16 => Values::F16(self.convert(source, f16::from_le_bytes)?),
            SampleType::F32 => Values::F32(self.convert(source, f32::from_le_bytes)?),
            SampleType::F64 => Values::F32(self.convert(source, |b| f64::from_le_bytes(b) as f32)?),
        })
    }

    pub(super) fn convert<T, const N: usize>(
        self,
        source: &mut dyn Read,
        from_le: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let mut values = try_with_capacity(self.count)?;
        let mut buffer = vec![[0; N]; self.count.min(BLOCK_BYTES / N)];
        while values.len() < self.count {
            let wanted = buffer.len().min(self.count - values.len());
            let block = &mut buffer[..wanted];
            match source.read_exact(block.as_flattened_mut()) {
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    bail!(Truncated, "the data is truncated: the header calls for {} bytes", self.byte_len())
                }
                result => result?,
            }
            if self.big_endian {
                block.iter_mut().for_each(|bytes| bytes.reverse());
            }
            values.extend(block.iter().map(|&bytes| from_le(bytes)));
        }
        Ok(values)
    }
}
