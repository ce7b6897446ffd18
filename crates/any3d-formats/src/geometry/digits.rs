//! Whether coordinates written as text need double precision.

use rayon::prelude::*;

use super::Positions;
use crate::Result;
use crate::error::{error, quoted};

/// A tenth of a millimetre, where the unit is the metre.
const SLIGHT: f64 = 1e-4;

/// Whether the nearest `f32` is very near `value`, and rounds to every digit of `word`, which spells it.
pub(super) fn fits_single(word: &str, value: f64) -> bool {
    let error = rounding_error(value);
    if error == 0.0 || !value.is_finite() {
        return true;
    }
    let (digits, exponent) = match word.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&word[..at], word[at + 1..].parse().unwrap_or(0i32)),
        None => (word, 0),
    };
    let decimals = digits.bytes().rev().position(|byte| matches!(byte, b'.' | b',')).unwrap_or(0);
    error <= SLIGHT && error <= 0.500_001 * 10f64.powi(exponent.saturating_sub_unsigned(decimals as u32))
}

/// Narrows text that its header calls `float`, unless it has digits that matter and that `f32` would lose.
pub(super) fn narrow_declared(positions: &mut Positions) {
    let fits = |value: f64| {
        rounding_error(value) <= SLIGHT || zmij::Buffer::new().format(value as f32).parse() == Ok(value)
    };
    if positions.finite().all(|point| point.into_iter().all(fits)) {
        positions.narrow();
    }
}

pub(super) fn rounding_error(value: f64) -> f64 {
    (value - f64::from(value as f32)).abs()
}

pub(super) fn real(word: &str) -> Result<f64> {
    word.parse().map_err(|_| error!(Invalid, "{} is not a number", quoted(word)))
}

/// Positions read from text, in the precision that their digits turn out to need.
#[derive(Default)]
pub(super) struct TextPositions {
    pub points: Vec<[f64; 3]>,
    needs_double: bool,
}

impl TextPositions {
    /// Takes three words.
    pub fn push<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) -> Result<()> {
        let mut point = [0.0; 3];
        for value in &mut point {
            let word = words.next().ok_or_else(|| error!(Invalid, "a vertex needs three coordinates"))?;
            *value = real(word)?;
            self.needs_double = self.needs_double || !fits_single(word, *value);
        }
        self.points.push(point);
        Ok(())
    }

    pub fn append(&mut self, other: Self) {
        self.points.extend(other.points);
        self.needs_double |= other.needs_double;
    }

    pub fn finish(self) -> Positions {
        let mut positions = Positions::F64(self.points);
        if !self.needs_double {
            positions.narrow();
        }
        positions
    }
}
