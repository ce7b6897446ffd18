//! The values of options that several commands have.

use crate::color::from_hex;
use crate::view::vector::narrow;

pub(super) fn finite(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or_else(|| format!("{text:?} is not a finite number"))
}

pub(super) fn positive(text: &str) -> Result<f64, String> {
    finite(text)
        .and_then(|value| if value > 0.0 { Ok(value) } else { Err(format!("{text:?} is not above zero")) })
}

pub(super) fn count(text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| format!("{text:?} is not a whole number"))
}

pub(super) fn at_least_one(text: &str) -> Result<usize, String> {
    count(text).and_then(|value| if value > 0 { Ok(value) } else { Err("give at least 1".into()) })
}

/// A number, which may be infinite.
pub(super) fn bound(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|value: &f64| !value.is_nan()).ok_or_else(|| format!("{text:?} is not a number"))
}

/// Three numbers with commas or `x` between them, or one for all three.
pub(super) fn triple<T: Copy>(text: &str, number: fn(&str) -> Result<T, String>) -> Result<[T; 3], String> {
    match text.split([',', 'x']).map(|part| number(part.trim())).collect::<Result<Vec<_>, _>>()?[..] {
        [all] => Ok([all; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("give three numbers, or one for all three".into()),
    }
}

pub(super) fn color(text: &str) -> Result<[f32; 3], String> {
    let is_in_range = |color: &[f64; 3]| color.iter().all(|part| (0.0..=1.0).contains(part));
    let color = match text {
        "black" => Some([0.0; 3]),
        "white" => Some([1.0; 3]),
        _ => from_hex(text).or_else(|| triple(text, finite).ok().filter(is_in_range).map(narrow)),
    };
    color.ok_or_else(|| "give black, white, #RRGGBB, or R,G,B from 0 to 1".into())
}
