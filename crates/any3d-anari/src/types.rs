//! ANARI's data types.

use std::fmt;

use bytemuck::{Pod, pod_read_unaligned};

/// An `ANARIDataType`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub i32);

macro_rules! types {
    ($($name:ident = $code:literal,)*) => {
        $(pub const $name: Type = Type($code);)*
        const NAMES: &[(Type, &str)] = &[$(($name, stringify!($name))),*];
    };
}

types! {
    UNKNOWN = 0, DATA_TYPE = 100, STRING = 101, VOID_POINTER = 102, BOOL = 103, STRING_LIST = 150,
    DATA_TYPE_LIST = 151, PARAMETER_LIST = 152, STATUS_CALLBACK = 202, FRAME_COMPLETION_CALLBACK = 203,
    DEVICE = 501, OBJECT = 502, ARRAY = 503, ARRAY1D = 504, ARRAY2D = 505, ARRAY3D = 506, CAMERA = 507,
    FRAME = 508, GEOMETRY = 509, GROUP = 510, INSTANCE = 511, LIGHT = 512, MATERIAL = 513, RENDERER = 514,
    SURFACE = 515, SAMPLER = 516, SPATIAL_FIELD = 517, VOLUME = 518, WORLD = 519,
    INT8 = 1000, UINT8 = 1004, INT16 = 1008, UINT16 = 1012, INT32 = 1016, UINT32 = 1020, INT64 = 1024,
    UINT64 = 1028, FIXED8 = 1032, UFIXED8 = 1036, FIXED16 = 1040, UFIXED16 = 1044, FIXED32 = 1048,
    UFIXED32 = 1052, FIXED64 = 1056, UFIXED64 = 1060, FLOAT16 = 1064, FLOAT32 = 1068, FLOAT64 = 1072,
    FLOAT32_VEC2 = 1069, FLOAT32_VEC3 = 1070, FLOAT32_VEC4 = 1071,
    UFIXED8_R_SRGB = 2000, UFIXED8_RA_SRGB = 2001, UFIXED8_RGB_SRGB = 2002, UFIXED8_RGBA_SRGB = 2003,
    INT32_BOX3 = 2006, FLOAT32_BOX1 = 2008, FLOAT32_BOX2 = 2009, FLOAT32_BOX3 = 2010, FLOAT32_MAT4 = 2014,
    FLOAT32_MAT3X4 = 2016, UINT64_REGION1 = 2104, FLOAT64_BOX1 = 2208,
}

impl Type {
    /// The vector of one to four of this scalar.
    pub const fn vector(self, len: usize) -> Self {
        Self(self.0 + len as i32 - 1)
    }

    pub fn is_object(self) -> bool {
        (DEVICE.0..=WORLD.0).contains(&self.0)
    }

    pub fn is_array(self) -> bool {
        (ARRAY.0..=ARRAY3D.0).contains(&self.0)
    }

    pub fn is_srgb(self) -> bool {
        (UFIXED8_R_SRGB.0..=UFIXED8_RGBA_SRGB.0).contains(&self.0)
    }

    /// The type of its scalars and their number, if it is made of numbers.
    pub fn scalars(self) -> Option<(Self, usize)> {
        let from = |first: i32| (self.0 - first + 1) as usize;
        Some(match self.0 {
            100 => (INT32, 1),
            // Later versions shrank a boolean to a byte, and the first byte serves for both.
            103 => (UINT8, 1),
            1000..=1075 => (Self(self.0 & !3), from(self.0 & !3)),
            2000..=2003 => (UFIXED8, from(2000)),
            2004..=2007 => (INT32, 2 * from(2004)),
            2008..=2011 => (FLOAT32, 2 * from(2008)),
            2012..=2017 => (FLOAT32, [4, 9, 16, 6, 12, 4][from(2012) - 1]),
            2104..=2107 => (UINT64, 2 * from(2104)),
            2208..=2211 => (FLOAT64, 2 * from(2208)),
            _ => return None,
        })
    }

    /// Its size in bytes, if an array can hold it.
    pub fn size(self) -> Option<usize> {
        if self.is_object() {
            return Some(size_of::<usize>());
        }
        let (scalar, count) = self.scalars()?;
        let order = (scalar.0 - INT8.0) / 4;
        Some(count << if scalar.0 < FLOAT16.0 { order / 2 % 4 } else { order - 15 })
    }

    /// The scalars in some elements of this type. Fixed-point ones run up to one.
    pub fn decode<T>(self, bytes: &[u8], convert: impl Fn(f64) -> T) -> Vec<T> {
        fn each<S: Pod, T>(bytes: &[u8], convert: impl Fn(S) -> T) -> Vec<T> {
            bytes.chunks_exact(size_of::<S>()).map(|bytes| convert(pod_read_unaligned(bytes))).collect()
        }
        macro_rules! by_scalar {
            ($($whole:ident $fixed:ident $rust:ty),*) => {
                match self.scalars() {
                    $(
                        Some(($whole, _)) => each(bytes, |own: $rust| convert(own as f64)),
                        Some(($fixed, _)) => {
                            each(bytes, |own: $rust| convert((own as f64 / <$rust>::MAX as f64).max(-1.0)))
                        }
                    )*
                    Some((FLOAT16, _)) => each(bytes, |own: half::f16| convert(own.into())),
                    Some((FLOAT32, _)) => each(bytes, |own: f32| convert(own.into())),
                    Some((FLOAT64, _)) => each(bytes, convert),
                    _ => Vec::new(),
                }
            };
        }
        by_scalar!(
            INT8 FIXED8 i8, UINT8 UFIXED8 u8, INT16 FIXED16 i16, UINT16 UFIXED16 u16,
            INT32 FIXED32 i32, UINT32 UFIXED32 u32, INT64 FIXED64 i64, UINT64 UFIXED64 u64
        )
    }

    /// The bytes of some numbers, for the types that defaults and limits have.
    pub fn encode(self, numbers: &[f64]) -> Vec<u8> {
        let bytes = |&number: &f64| match self.scalars() {
            Some((FLOAT32, _)) => (number as f32).to_ne_bytes().to_vec(),
            Some((FLOAT64, _)) => number.to_ne_bytes().to_vec(),
            Some((INT64 | UINT64, _)) => (number as i64).to_ne_bytes().to_vec(),
            _ => (number as i64 as u32).to_ne_bytes().to_vec(),
        };
        numbers.iter().flat_map(bytes).collect()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMES.iter().find(|(own, _)| own == self), self.scalars()) {
            (Some((_, name)), _) => out.write_str(name),
            (None, Some((scalar, len))) if self.0 < UFIXED8_R_SRGB.0 => write!(out, "{scalar}_VEC{len}"),
            _ => write!(out, "type {}", self.0),
        }
    }
}

/// Such as `A, B or C`.
pub fn either(choices: &[impl fmt::Display]) -> String {
    match choices {
        [] => "nothing".into(),
        [only] => only.to_string(),
        [most @ .., last] => {
            format!("{} or {last}", Vec::from_iter(most.iter().map(ToString::to_string)).join(", "))
        }
    }
}
