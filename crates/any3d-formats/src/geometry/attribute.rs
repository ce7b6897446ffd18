//! Named numbers that each vertex has.

use crate::SampleType;

/// A property of every vertex, such as `intensity`, `classification`, `gps_time`, `alpha` or `uv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attribute {
    /// The name, as the file spells it.
    pub name: String,
    /// The number of values for each vertex, at least 1.
    pub components: usize,
    /// The values, vertex after vertex.
    pub values: AttributeValues,
}

impl Attribute {
    /// An attribute from a vector of integers or floats, with `components` of them for each vertex.
    pub fn new(name: impl Into<String>, components: usize, values: impl Into<AttributeValues>) -> Self {
        Self { name: name.into(), components, values: values.into() }
    }
}

macro_rules! attribute_values {
    ($($variant:ident $number:ident),+) => {
        /// The values of an [`Attribute`], in their stored type. Booleans become `U8`, and half floats `F32`.
        #[derive(Clone, Debug, PartialEq)]
        pub enum AttributeValues {
            $(#[doc = concat!("Values of type `", stringify!($number), "`.")] $variant(Vec<$number>),)+
        }

        impl AttributeValues {
            /// The type of a value.
            pub fn sample_type(&self) -> SampleType {
                match self {
                    $(Self::$variant(_) => SampleType::$variant,)+
                }
            }

            /// The values as they lie in memory.
            pub fn as_bytes(&self) -> &[u8] {
                match self {
                    $(Self::$variant(values) => bytemuck::cast_slice(values),)+
                }
            }

            /// One value. Only 64-bit integers past 2^53 are rounded. Panics if `index` is out of range.
            #[inline]
            pub fn at(&self, index: usize) -> f64 {
                match self {
                    $(Self::$variant(values) => values[index] as f64,)+
                }
            }

            pub(super) fn with_capacity(sample: SampleType, count: usize) -> crate::Result<Self> {
                Ok(match sample {
                    $(SampleType::$variant => Self::$variant(crate::io::try_with_capacity(count)?),)+
                    SampleType::Bool => Self::with_capacity(SampleType::U8, count)?,
                    SampleType::F16 => Self::with_capacity(SampleType::F32, count)?,
                })
            }

            /// Appends the little-endian value at the start of each slice.
            pub(super) fn extend_from_bytes<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>) {
                match self {
                    $(Self::$variant(values) => {
                        values.extend(cells.map(|cell| $number::from_le_bytes(crate::sample::first(cell))))
                    })+
                }
            }

            /// Appends numbers, converted as by `as`.
            pub(super) fn extend(&mut self, numbers: impl Iterator<Item = f64>) {
                match self {
                    $(Self::$variant(values) => values.extend(numbers.map(|number| number as $number)),)+
                }
            }
        }

        $(impl From<Vec<$number>> for AttributeValues {
            fn from(values: Vec<$number>) -> Self {
                Self::$variant(values)
            }
        })+
    };
}

attribute_values!(U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64);

impl AttributeValues {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.as_bytes().len() / self.sample_type().size()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }

    /// Each value in turn, as [`at`](Self::at) gives it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.len()).map(|index| self.at(index))
    }
}
