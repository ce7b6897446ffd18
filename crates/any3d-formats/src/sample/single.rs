//! One number of any stored type, as little-endian bytes and as text.

use half::f16;

use super::{SampleType, whole};

#[inline]
pub(crate) fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("a row holds all of its fields")
}

/// The little-endian number at the start of `bytes`.
#[inline]
pub(crate) fn number(sample: SampleType, bytes: &[u8]) -> f64 {
    match sample {
        SampleType::Bool | SampleType::U8 => bytes[0].into(),
        SampleType::I8 => bytes[0].cast_signed().into(),
        SampleType::U16 => u16::from_le_bytes(first(bytes)).into(),
        SampleType::I16 => i16::from_le_bytes(first(bytes)).into(),
        SampleType::U32 => u32::from_le_bytes(first(bytes)).into(),
        SampleType::I32 => i32::from_le_bytes(first(bytes)).into(),
        SampleType::U64 => u64::from_le_bytes(first(bytes)) as f64,
        SampleType::I64 => i64::from_le_bytes(first(bytes)) as f64,
        SampleType::F16 => f16::from_le_bytes(first(bytes)).into(),
        SampleType::F32 => f32::from_le_bytes(first(bytes)).into(),
        SampleType::F64 => f64::from_le_bytes(first(bytes)),
    }
}

/// Appends the bytes of `word`; `None` if it is not a number of this type.
pub(crate) fn append_parsed(word: &str, sample: SampleType, out: &mut Vec<u8>) -> Option<()> {
    match sample {
        SampleType::Bool | SampleType::U8 => out.push(whole(word)?),
        SampleType::I8 => out.extend(whole::<i8>(word)?.to_le_bytes()),
        SampleType::U16 => out.extend(whole::<u16>(word)?.to_le_bytes()),
        SampleType::I16 => out.extend(whole::<i16>(word)?.to_le_bytes()),
        SampleType::U32 => out.extend(whole::<u32>(word)?.to_le_bytes()),
        SampleType::I32 => out.extend(whole::<i32>(word)?.to_le_bytes()),
        SampleType::U64 => out.extend(whole::<u64>(word)?.to_le_bytes()),
        SampleType::I64 => out.extend(whole::<i64>(word)?.to_le_bytes()),
        SampleType::F16 => out.extend(f16::from_f64(word.parse().ok()?).to_le_bytes()),
        SampleType::F32 => out.extend(word.parse::<f32>().ok()?.to_le_bytes()),
        SampleType::F64 => out.extend(word.parse::<f64>().ok()?.to_le_bytes()),
    }
    Some(())
}

/// Appends the fewest digits that read back as the number at the start of `bytes`.
pub(crate) fn append_decimal(sample: SampleType, bytes: &[u8], out: &mut Vec<u8>) {
    let (mut integer, mut float) = (itoa::Buffer::new(), zmij::Buffer::new());
    let text = match sample {
        SampleType::U64 => integer.format(u64::from_le_bytes(first(bytes))),
        SampleType::I64 => integer.format(i64::from_le_bytes(first(bytes))),
        SampleType::F16 | SampleType::F32 => float.format(number(sample, bytes) as f32),
        SampleType::F64 => float.format(number(sample, bytes)),
        _ => integer.format(number(sample, bytes) as i64),
    };
    // PCL knows this word only in lower case.
    out.extend_from_slice(if text == "NaN" { b"nan" } else { text.as_bytes() });
}
