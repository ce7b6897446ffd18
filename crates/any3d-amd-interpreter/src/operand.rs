//! Registers and constants, as the disassembler writes them.

use half::f16;

use crate::fault::{Fault, Result, fail};
use crate::launch::Kernel;
use crate::memory::{APERTURE_BYTES, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::wave::{EXEC, FLAT_SCRATCH, M0, TTMP, VCC, Wave};

/// What an instruction takes an operand for. It decides the bits of a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Absent,
    Bits16,
    Bits32,
    Bits64,
    Signed64,
    Float16,
    Float32,
    Float64,
}

impl Type {
    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Self::Absent => 0,
            Self::Bits16 | Self::Float16 => 16,
            Self::Bits32 | Self::Float32 => 32,
            Self::Bits64 | Self::Signed64 | Self::Float64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Vector(usize),
    Scalar(u8),
    Constant(u64),
    Scc,
}

#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub place: Place,
    /// How many registers it spans. A constant spans none.
    pub words: usize,
    pub is_high_half: bool,
    pub negate: bool,
    pub absolute: bool,
    pub sign_extend: bool,
}

pub(crate) fn integer(text: &str) -> Result<i64> {
    let digits = text.trim_start_matches('-');
    let magnitude =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let magnitude = magnitude.map_err(|_| Fault::new(format_args!("unknown operand `{text}`")))? as i64;
    Ok(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

fn constant(text: &str, kind: Type) -> Result<u64> {
    if let (true, Ok(value)) = (text.contains('.'), text.parse::<f64>()) {
        // The text of 1/(2 pi) is too short to round to the hardware's constant.
        let is_inverse_tau = text.starts_with("0.159");
        return Ok(match kind.bits() {
            16 => f16::from_f64(value).to_bits().into(),
            64 if is_inverse_tau => 0x3fc4_5f30_6dc9_c882,
            64 => value.to_bits(),
            _ if is_inverse_tau => 0x3e22_f983,
            _ => (value as f32).to_bits().into(),
        });
    }
    let value = integer(text)? as u64;
    let is_short_literal = text.starts_with("0x") && value >> 32 == 0;
    Ok(match kind {
        Type::Float64 if is_short_literal => value << 32,
        Type::Signed64 if is_short_literal => value as i32 as u64,
        _ => value,
    })
}

/// The first register and the count of `s4` or `s[4:7]`.
fn registers(text: &str, file: &str) -> Option<(usize, usize)> {
    let numbers = text.strip_prefix(file)?.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    Some((first, last + 1 - first))
}

fn locate(text: &str, kind: Type, kernel: &Kernel) -> Result<(Place, usize)> {
    for (file, start) in [("v", 0), ("a", kernel.first_accumulator)] {
        if let Some((first, count)) = registers(text, file) {
            if start + first + count > kernel.vector_registers {
                fail!("{text} is not among the descriptor's {} vector registers", kernel.vector_registers);
            }
            return Ok((Place::Vector(start + first), count));
        }
    }
    for (file, start) in [("s", 0), ("ttmp", TTMP)] {
        if let Some((first, count)) = registers(text, file) {
            return Ok((Place::Scalar(start + first as u8), count));
        }
    }
    for (name, register) in [("vcc", VCC), ("exec", EXEC), ("flat_scratch", FLAT_SCRATCH)] {
        match text.strip_prefix(name) {
            Some("") => return Ok((Place::Scalar(register), 2)),
            Some("_lo") => return Ok((Place::Scalar(register), 1)),
            Some("_hi") => return Ok((Place::Scalar(register + 1), 1)),
            _ => {}
        }
    }
    let value = match text {
        "m0" => return Ok((Place::Scalar(M0), 1)),
        "scc" | "src_scc" => return Ok((Place::Scc, 1)),
        "null" | "off" => 0,
        "src_shared_base" => SHARED_APERTURE,
        "src_shared_limit" => SHARED_APERTURE + APERTURE_BYTES - 1,
        "src_private_base" => PRIVATE_APERTURE,
        "src_private_limit" => PRIVATE_APERTURE + APERTURE_BYTES - 1,
        _ => constant(text, kind)?,
    };
    Ok((Place::Constant(value), 0))
}

impl Operand {
    pub fn new(place: Place, words: usize) -> Self {
        Self { place, words, is_high_half: false, negate: false, absolute: false, sign_extend: false }
    }

    pub fn parse(mut text: &str, kind: Type, kernel: &Kernel) -> Result<Self> {
        let is_number = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
        let mut unwrap = |before: &str, after: &str| {
            let inner = text.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            inner.map(|inner| text = inner).is_some()
        };
        let negate = !is_number && unwrap("-", "") || unwrap("neg(", ")");
        let absolute = unwrap("|", "|") || unwrap("abs(", ")");
        let sign_extend = unwrap("sext(", ")");
        unwrap("lit(", ")");
        unwrap("", ".l");
        let is_high_half = unwrap("", ".h");
        let (place, words) = locate(text, kind, kernel)?;
        Ok(Self { place, words, is_high_half, negate, absolute, sign_extend })
    }

    pub fn vector(&self) -> Result<usize> {
        match self.place {
            Place::Vector(register) => Ok(register),
            _ => fail!("a vector register was expected"),
        }
    }

    /// The value that one lane sees, without modifiers.
    #[inline(always)]
    pub fn value(&self, wave: &Wave, lane: usize) -> u64 {
        match self.place {
            Place::Vector(register) => wave.lane_value(register, self.words > 1, lane),
            Place::Scalar(register) => wave.scalar(register, self.words > 1),
            Place::Constant(value) => value,
            Place::Scc => wave.scc.into(),
        }
    }

    /// The value of an operand that is the same in all lanes.
    #[inline(always)]
    pub fn uniform(&self, wave: &Wave) -> u64 {
        self.value(wave, 0)
    }
}
