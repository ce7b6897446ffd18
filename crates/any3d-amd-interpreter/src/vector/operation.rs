//! Turns a function of one lane into a loop over a row. Its types say what the instruction's operands are.

use crate::operand::Type;
use crate::step::{RowFunction, row_function};
use crate::wave::{ROW, Row};

/// The low and the high words of three sources, and a mask such as the carry.
pub(crate) struct Inputs<'a> {
    pub sources: [[&'a Row; 2]; 3],
    pub mask: u32,
    pub first_lane: u32,
}

#[derive(Default)]
#[repr(align(32))]
pub(crate) struct Outputs {
    pub words: [Row; 2],
    pub mask: u32,
}

/// What a lane computes with. `()` stands for no operand.
pub(crate) trait Value: Copy + 'static {
    const TYPE: Type;
    fn from_words(low: u32, high: u32) -> Self;
    fn to_words(self) -> [u32; 2];
}

macro_rules! values {
    ($($value:ty: $kind:ident, $bits:ty, $from:expr, $to:expr;)*) => {$(
        impl Value for $value {
            const TYPE: Type = Type::$kind;

            #[inline(always)]
            fn from_words(low: u32, high: u32) -> Self {
                $from((u64::from(low) | u64::from(high) << 32) as $bits)
            }

            #[inline(always)]
            fn to_words(self) -> [u32; 2] {
                let bits: $bits = $to(self);
                [bits as u32, (u64::from(bits) >> 32) as u32]
            }
        }
    )*};
}

values! {
    (): Absent, u32, |_| (), |()| 0;
    u16: Bits16, u16, u16::from, u16::from;
    i16: Bits16, u16, u16::cast_signed, i16::cast_unsigned;
    u32: Bits32, u32, u32::from, u32::from;
    i32: Bits32, u32, u32::cast_signed, i32::cast_unsigned;
    u64: Bits64, u64, u64::from, u64::from;
    i64: Signed64, u64, u64::cast_signed, i64::cast_unsigned;
    f32: Float32, u32, f32::from_bits, f32::to_bits;
    f64: Float64, u64, f64::from_bits, f64::to_bits;
}

/// What a function may know beside its sources.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub number: u32,
    /// The lane's bit of the input mask.
    pub flag: bool,
}

pub(super) struct Operation {
    /// An operand of type `Float16` is widened to `f32` for the function, and such a result is narrowed.
    pub sources: [Type; 3],
    pub result: Type,
    pub takes_mask: bool,
    pub gives_mask: bool,
    pub run: RowFunction,
}

impl Operation {
    pub fn taking_mask(self) -> Self {
        Self { takes_mask: true, ..self }
    }

    pub fn giving_mask(self) -> Self {
        Self { gives_mask: true, ..self }
    }
}

/// The general form, whose function also gives the lane's bit of the output mask.
pub(super) fn general<A: Value, B: Value, C: Value, D: Value>(
    function: impl Fn(A, B, C, Lane) -> (D, bool) + Send + 'static,
) -> Operation {
    let run = row_function(
        #[inline(always)]
        move |inputs, outputs| {
            let [a, b, c] = inputs.sources;
            let mut mask = 0;
            for lane in 0..ROW {
                let bit = 1 << lane;
                let (value, flag) = function(
                    A::from_words(a[0][lane], a[1][lane]),
                    B::from_words(b[0][lane], b[1][lane]),
                    C::from_words(c[0][lane], c[1][lane]),
                    Lane { number: inputs.first_lane | lane as u32, flag: inputs.mask & bit != 0 },
                );
                let [low, high] = value.to_words();
                if D::TYPE.bits() > 0 {
                    outputs.words[0][lane] = low;
                }
                if D::TYPE.bits() == 64 {
                    outputs.words[1][lane] = high;
                }
                mask |= if flag { bit } else { 0 };
            }
            outputs.mask = mask;
        },
    );
    Operation {
        sources: [A::TYPE, B::TYPE, C::TYPE],
        result: D::TYPE,
        takes_mask: false,
        gives_mask: false,
        run,
    }
}

pub(super) fn unary<A: Value, D: Value>(function: impl Fn(A) -> D + Send + 'static) -> Operation {
    general(move |a, (), (), _| (function(a), false))
}

pub(super) fn binary<A: Value, B: Value, D: Value>(
    function: impl Fn(A, B) -> D + Send + 'static,
) -> Operation {
    general(move |a, b, (), _| (function(a, b), false))
}

pub(super) fn ternary<A: Value, B: Value, C: Value, D: Value>(
    function: impl Fn(A, B, C) -> D + Send + 'static,
) -> Operation {
    general(move |a, b, c, _| (function(a, b, c), false))
}

/// An operation whose only result is a mask.
pub(super) fn test<A: Value, B: Value>(function: impl Fn(A, B) -> bool + Send + 'static) -> Operation {
    general(move |a, b, (), _| ((), function(a, b))).giving_mask()
}
