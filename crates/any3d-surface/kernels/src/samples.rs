//! A grid's values, whose type is chosen at run time.
//!
//! A kernel branches on the type once, outside its loops. All lanes agree, so that costs a GPU next to nothing,
//! and spares five copies of each kernel.

use any3d_device::{Element, In, arguments, math};

arguments! {
    /// How a value is stored.
    pub enum SampleType {
        /// Unsigned, 8 bits.
        U8,
        /// Signed, 16 bits.
        I16,
        /// Unsigned, 16 bits.
        U16,
        /// IEEE half precision.
        F16,
        /// IEEE single precision.
        F32,
    }
}

impl SampleType {
    /// The size of one value.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

arguments! {
    /// Values of one type, all of which `f32` holds exactly.
    pub struct Samples<'a> {
        /// The values, aligned for their type.
        pub bytes: In<'a, u8>,
        /// Their type.
        pub kind: SampleType,
    }
}

impl Samples<'_> {
    /// The number of values.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.bytes.len() / self.kind.bytes()
    }
}

/// A type in which values are stored.
pub(crate) trait Stored: Element {
    fn value(self) -> f32;
}

/// The bits of an `f16`, as a type of their own.
pub(crate) type Half = [u16; 1];

macro_rules! stored {
    ($($type:ty: $convert:expr;)*) => {$(
        impl Stored for $type {
            #[inline(always)]
            fn value(self) -> f32 {
                $convert(self)
            }
        }
    )*};
}

stored! {
    u8: f32::from;
    i16: f32::from;
    u16: f32::from;
    Half: |[bits]: Half| math::from_f16_bits(bits);
    f32: f32::from;
}

/// Evaluates the body with a view of the samples in their own [`Stored`] type.
macro_rules! with_values {
    ($samples:expr, |$values:ident| $body:expr) => {
        with_values!($samples, $values, $body, U8 u8, I16 i16, U16 u16, F16 $crate::samples::Half, F32 f32)
    };
    ($samples:expr, $values:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $samples.kind {$(
            $crate::SampleType::$name => {
                let $values = $samples.bytes.cast::<$type>();
                $body
            }
        )*}
    };
}

pub(crate) use with_values;
