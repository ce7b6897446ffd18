//! The number types that files store.

use std::fmt;
use std::str::FromStr;

use crate::error::{error, quoted};
use crate::{Error, Result};

/// The type of one sample in a file. [`Values`](crate::Values) says what each becomes in memory.
///
/// It parses from Rust's names (`u8`, `f32`) and NumPy's (`uint8`, `float32`), and displays as the former.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SampleType {
    /// One byte, true unless zero.
    Bool,
    /// Unsigned 8-bit integer.
    U8,
    /// Signed 8-bit integer.
    I8,
    /// Unsigned 16-bit integer.
    U16,
    /// Signed 16-bit integer.
    I16,
    /// Unsigned 32-bit integer.
    U32,
    /// Signed 32-bit integer.
    I32,
    /// Unsigned 64-bit integer.
    U64,
    /// Signed 64-bit integer.
    I64,
    /// Half-precision float.
    F16,
    /// Single-precision float.
    F32,
    /// Double-precision float.
    F64,
}

impl SampleType {
    const ALL: [Self; 12] = {
        use SampleType::*;
        [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64]
    };

    /// The bytes that one sample takes in a file.
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Bool => ["bool", "bool"],
            Self::U8 => ["u8", "uint8"],
            Self::I8 => ["i8", "int8"],
            Self::U16 => ["u16", "uint16"],
            Self::I16 => ["i16", "int16"],
            Self::U32 => ["u32", "uint32"],
            Self::I32 => ["i32", "int32"],
            Self::U64 => ["u64", "uint64"],
            Self::I64 => ["i64", "int64"],
            Self::F16 => ["f16", "float16"],
            Self::F32 => ["f32", "float32"],
            Self::F64 => ["f64", "float64"],
        }
    }
}

impl fmt::Display for SampleType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.names()[0])
    }
}

impl FromStr for SampleType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |sample: &Self| sample.names().iter().any(|name| name.eq_ignore_ascii_case(text));
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let known = Self::ALL.map(|sample| sample.names()[0]).join(", ");
            error!(Invalid, "{} is not a sample type; use one of {known}", quoted(text))
        })
    }
}
