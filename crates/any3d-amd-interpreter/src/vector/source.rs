//! Reads a row of a source operand, with its modifiers.

use half::f16;

use super::float::Float;
use crate::fault::{Result, fail};
use crate::launch::Kernel;
use crate::operand::{Operand, Place, Type};
use crate::wave::{ROW, Row, Wave};

/// Some of the bits of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Field {
    pub first: u32,
    pub len: u32,
}

impl Field {
    pub const WHOLE: Self = Self { first: 0, len: 32 };

    pub fn half(is_high: bool) -> Self {
        Self { first: 16 * u32::from(is_high), len: 16 }
    }

    /// The value of one of SDWA's selectors.
    pub fn parse(selector: &str) -> Result<Self> {
        match selector.split_once('_').map(|(unit, index)| (unit, index.parse::<u32>())) {
            None if selector == "DWORD" => Ok(Self::WHOLE),
            Some(("BYTE", Ok(index))) => Ok(Self { first: 8 * index, len: 8 }),
            Some(("WORD", Ok(index))) => Ok(Self::half(index == 1)),
            _ => fail!("unknown selector `{selector}`"),
        }
    }
}

pub(super) struct Source {
    pub operand: Operand,
    kind: Type,
    field: Field,
    flushes: bool,
    /// Whether the bits are used as they are.
    is_plain: bool,
    /// The rows of a constant, made once.
    constant: Option<Box<[Row; 2]>>,
}

impl Source {
    pub fn new(operand: Operand, kind: Type, field: Field, kernel: &Kernel) -> Self {
        let flushes = kind == Type::Float32 && kernel.flushes_inputs;
        let is_plain = !(flushes || operand.negate || operand.absolute || kind == Type::Float16)
            && (field == Field::WHOLE || field == Field::half(false) && kind == Type::Bits16);
        let mut source = Self { operand, kind, field, flushes, is_plain, constant: None };
        if let Place::Constant(value) = operand.place {
            let mut words = [[value as u32; ROW], [(value >> 32) as u32; ROW]];
            source.modify(&mut words);
            source.constant = Some(Box::new(words));
        }
        source
    }

    /// The low and the high words. `spare` holds them if no register does.
    #[inline(always)]
    pub fn read<'a>(&'a self, wave: &'a Wave, row: usize, spare: &'a mut [Row; 2]) -> [&'a Row; 2] {
        let is_wide = self.kind.bits() == 64;
        if let Some(words) = &self.constant {
            return [&words[0], &words[1]];
        }
        if let Place::Vector(register) = self.operand.place {
            let words = [wave.row(register, row), wave.row(register + usize::from(is_wide), row)];
            if self.is_plain {
                return words;
            }
            *spare = [*words[0], *words[1]];
        } else {
            let value = self.operand.uniform(wave);
            spare[0] = [value as u32; ROW];
            if is_wide {
                spare[1] = [(value >> 32) as u32; ROW];
            }
        }
        self.finish(spare)
    }

    /// Applies the modifiers to words that were fetched as they are.
    #[inline(always)]
    pub fn finish<'a>(&self, words: &'a mut [Row; 2]) -> [&'a Row; 2] {
        if !self.is_plain {
            self.modify(words);
        }
        [&words[0], &words[1]]
    }

    #[inline(never)]
    fn modify(&self, [low, high]: &mut [Row; 2]) {
        if self.field != Field::WHOLE {
            let (above, unused) = (32 - self.field.first - self.field.len, 32 - self.field.len);
            for word in low.iter_mut() {
                let top = *word << above;
                *word = if self.operand.sign_extend { (top as i32 >> unused) as u32 } else { top >> unused };
            }
        }
        let sign = if self.kind.bits() == 16 { 1 << 15 } else { 1 << 31 };
        let (cleared, flipped) =
            (sign * u32::from(self.operand.absolute), sign * u32::from(self.operand.negate));
        for word in if self.kind.bits() == 64 { &mut *high } else { &mut *low } {
            *word = *word & !cleared ^ flipped;
        }
        if self.kind == Type::Float16 {
            low.iter_mut().for_each(|word| *word = f16::from_bits(*word as u16).to_f32().to_bits());
        } else if self.flushes {
            low.iter_mut().for_each(|word| *word = f32::from_bits(*word).flushed().to_bits());
        }
    }
}
