//! Checks of a scene's numbers.

use std::ops::RangeInclusive;

use any3d_device::linear::Vec3;
use any3d_ray::MAX_COORDINATE;
use any3d_render_kernels::space::unit_or;
use any3d_runtime::{Error, Result};

pub(crate) fn within(name: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<f32> {
    let (low, high) = (*range.start(), *range.end());
    match range.contains(&value) {
        true => Ok(value),
        false if high >= MAX_COORDINATE && low >= 0.0 => {
            let least = if low > 0.0 { "positive" } else { "zero or more" };
            Err(Error::argument(name, format!("must be finite and {least}, not {value}")))
        }
        false => Err(Error::argument(name, format!("must be from {low:e} to {high:e}, not {value}"))),
    }
}

pub(crate) fn positive(name: &'static str, value: f32) -> Result<f32> {
    within(name, value, f32::MIN_POSITIVE..=f32::MAX)
}

pub(crate) fn color(name: &'static str, color: [f32; 3]) -> Result<Vec3> {
    color.iter().try_for_each(|&part| within(name, part, 0.0..=f32::MAX).map(drop))?;
    Ok(color.into())
}

pub(crate) fn point(name: &'static str, point: [f32; 3]) -> Result<Vec3> {
    point.iter().try_for_each(|&part| within(name, part, -MAX_COORDINATE..=MAX_COORDINATE).map(drop))?;
    Ok(point.into())
}

/// The unit vector.
pub(crate) fn direction(name: &'static str, direction: [f32; 3]) -> Result<Vec3> {
    match unit_or(direction.into(), Vec3::ZERO) {
        Vec3::ZERO => Err(Error::argument(name, format!("must be finite and not zero, not {direction:?}"))),
        unit => Ok(unit),
    }
}

/// Fails unless a list has as many elements as something else takes.
pub(crate) fn len(name: &'static str, len: usize, wanted: Option<usize>, taker: &str) -> Result<()> {
    match wanted {
        Some(wanted) if wanted == len => Ok(()),
        Some(wanted) => Err(Error::argument(name, format!("has {len} elements, but {taker} takes {wanted}"))),
        None => Err(Error::argument(name, format!("cannot fill {taker}, which is too large"))),
    }
}

/// The product, unless it overflows.
pub(crate) fn product(factors: &[usize]) -> Option<usize> {
    factors.iter().try_fold(1_usize, |product, &factor| product.checked_mul(factor))
}
