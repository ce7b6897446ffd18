//! Checks of arguments, for this domain and those that build on it.

use any3d_runtime::{Error, Result};

/// Fails unless the value is positive and finite.
pub fn positive(name: &'static str, value: f64) -> Result<f64> {
    match value > 0.0 && value.is_finite() {
        true => Ok(value),
        false => Err(Error::argument(name, format!("must be positive and finite, not {value}"))),
    }
}

/// Fails unless all values are finite.
pub fn finite(name: &'static str, values: &[f64]) -> Result<()> {
    match values.iter().all(|value| value.is_finite()) {
        true => Ok(()),
        false => Err(Error::argument(name, format!("must be finite, not {values:?}"))),
    }
}

/// Fails if the number is zero.
pub fn at_least_one(name: &'static str, count: usize) -> Result<usize> {
    if count > 0 { Ok(count) } else { Err(Error::argument(name, "must be at least 1")) }
}

/// The square of a positive distance, which may be infinite, as a search compares it.
pub fn squared_radius(name: &'static str, radius: f64) -> Result<f32> {
    match radius > 0.0 {
        // A point is in its own reach, however small that is.
        true => Ok(((radius * radius) as f32).max(f32::MIN_POSITIVE)),
        false => Err(Error::argument(name, format!("must be positive, not {radius}"))),
    }
}
