//! Writes a row of results, with the output modifiers.

use half::f16;

use super::float::Float;
use super::operation::Value;
use super::source::Field;
use crate::fault::{Result, fail};
use crate::launch::Kernel;
use crate::operand::Type;
use crate::syntax::Syntax;
use crate::wave::{ROW, Row, Wave};

/// What becomes of a register's bits outside the field that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rest {
    Zeroed,
    SignExtended,
    Kept,
}

impl Rest {
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "UNUSED_PAD" => Self::Zeroed,
            "UNUSED_SEXT" => Self::SignExtended,
            "UNUSED_PRESERVE" => Self::Kept,
            _ => fail!("unknown modifier `dst_unused:{name}`"),
        })
    }
}

/// What is done to a float result.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Finish {
    factor: Option<f64>,
    clamps: bool,
    flushes: bool,
}

impl Finish {
    /// Takes the modifiers that apply to a result of this type.
    pub fn take(syntax: &mut Syntax, kind: Type) -> Self {
        if !kind.is_float() {
            return Self::default();
        }
        let factors = [("mul:2", 2.0), ("mul:4", 4.0), ("div:2", 0.5)];
        // A card may ignore a factor where denormals are kept, so there it stays an unknown modifier.
        let plain = Self::plain(kind, syntax.kernel);
        let factor =
            factors.iter().find(|(name, _)| plain.flushes && syntax.flag(name)).map(|&(_, factor)| factor);
        Self { factor, clamps: syntax.flag("clamp"), ..plain }
    }

    fn plain(kind: Type, kernel: &Kernel) -> Self {
        Self { flushes: kind == Type::Float32 && kernel.flushes_outputs, ..Self::default() }
    }

    fn apply(self, value: f64) -> f64 {
        let value = self.factor.map_or(value, |factor| value * factor);
        // A NaN is clamped to zero.
        if self.clamps { value.max_number(0.0).min_number(1.0) } else { value }
    }

    /// Leaves the bits of the result's own type.
    #[inline(never)]
    pub fn run(self, kind: Type, [low, high]: &mut [Row; 2]) {
        for (low, high) in low.iter_mut().zip(high) {
            let single = || self.apply(f32::from_bits(*low).into()) as f32;
            match kind {
                Type::Float16 => *low = f16::from_f32(single()).to_bits().into(),
                Type::Float32 if self.flushes => *low = single().flushed().to_bits(),
                Type::Float32 => *low = single().to_bits(),
                Type::Float64 => [*low, *high] = self.apply(f64::from_words(*low, *high)).to_words(),
                _ => {}
            }
        }
    }
}

pub(super) struct Destination {
    register: usize,
    kind: Type,
    field: Field,
    rest: Rest,
    finish: Option<Finish>,
}

/// Replaces the lanes that `active` has.
#[inline(always)]
fn blend(register: &mut Row, values: &Row, active: u32) {
    if active == u32::MAX {
        *register = *values;
        return;
    }
    let mut blended = *register;
    for lane in 0..ROW {
        let chosen = if active & 1 << lane != 0 { u32::MAX } else { 0 };
        blended[lane] = values[lane] & chosen | blended[lane] & !chosen;
    }
    *register = blended;
}

impl Destination {
    pub fn new(register: usize, kind: Type, field: Field, rest: Rest, finish: Finish) -> Self {
        let finish = (finish != Finish::default() || kind == Type::Float16).then_some(finish);
        Self { register, kind, field, rest, finish }
    }

    #[inline(always)]
    pub fn write(&self, wave: &mut Wave, row: usize, words: &mut [Row; 2], active: u32) {
        if let Some(finish) = self.finish {
            finish.run(self.kind, words);
        }
        let register = wave.row_mut(self.register, row);
        if self.field != Field::WHOLE {
            let (first, unused) = (self.field.first, 32 - self.field.len);
            let field = u32::MAX >> unused << first;
            let written = if self.rest == Rest::SignExtended { u32::MAX } else { field };
            let kept = if self.rest == Rest::Kept { !field } else { 0 };
            for (word, old) in words[0].iter_mut().zip(*register) {
                *word = (((*word << unused) as i32 >> unused) as u32) << first & written | old & kept;
            }
        }
        blend(register, &words[0], active);
        if self.kind.bits() == 64 {
            blend(wave.row_mut(self.register + 1, row), &words[1], active);
        }
    }
}
