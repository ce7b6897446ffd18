//! Real spherical harmonics, from the recurrence of the associated Legendre functions.

use std::f64::consts::{PI, SQRT_2};

use super::linear::{Vector, unit};
use super::tape::Real;

/// By band and then by order, with the Condon-Shortley sign.
fn basis(degree: usize, direction: Vector) -> Vec<Real> {
    let ([x, y, z], mut values) = (unit(direction), vec![Real::default(); (degree + 1).pow(2)]);
    // The parts of (x + iy)^order carry the power of the sine that the Legendre functions below leave out.
    let (mut real, mut imaginary, mut diagonal) = (Real::from(1.0), Real::default(), 1.0);
    for order in 0..=degree {
        let (mut below, mut legendre) = (Real::default(), Real::from(diagonal));
        for band in order..=degree {
            let (l, m, middle) = (band as f64, order as f64, band * (band + 1));
            let factorials = (band - order + 1..=band + order).product::<usize>() as f64;
            let weight = legendre * ((2.0 * l + 1.0) / (4.0 * PI * factorials)).sqrt();
            if order == 0 {
                values[middle] = weight;
            } else {
                values[middle + order] = weight * real * SQRT_2;
                values[middle - order] = weight * imaginary * SQRT_2;
            }
            (below, legendre) =
                (legendre, (z * legendre * (2.0 * l + 1.0) - below * (l + m)) / (l + 1.0 - m));
        }
        (real, imaginary) = (real * x - imaginary * y, real * y + imaginary * x);
        diagonal *= -(2.0 * order as f64 + 1.0);
    }
    values
}

/// Red, green and blue, from those of each term.
pub fn harmonic_sums(degree: u32, direction: Vector, terms: &[Real]) -> Vector {
    let basis = basis(degree as usize, direction);
    [0, 1, 2]
        .map(|channel| basis.iter().zip(terms.chunks(3)).map(|(&value, term)| value * term[channel]).sum())
}
