//! Random numbers that are a function of a key and an index, so that any device, and any rerun, draws the same.

use core::f32::consts::TAU;

use crate::arguments;
use crate::linear::{Vec3, vec3};
use crate::math::{ln, sin_cos, sqrt};

/// A bijection in which each bit changes half of the others. The constants are Chris Wellons's.
#[inline(always)]
fn mix(mut word: u32) -> u32 {
    word = (word ^ word >> 16).wrapping_mul(0x7feb_352d);
    word = (word ^ word >> 15).wrapping_mul(0x846c_a68b);
    word ^ word >> 16
}

arguments! {
    /// A source of random numbers.
    #[derive(Debug)]
    pub struct Random {
        key: u32,
    }
}

impl Random {
    /// The source for a seed.
    pub fn new(seed: u64) -> Self {
        Self { key: 0 }.at((seed >> 32) as u32).at(seed as u32)
    }

    /// An independent source for each index.
    #[inline(always)]
    pub fn at(self, index: u32) -> Self {
        Self { key: mix(self.key ^ mix(index.wrapping_add(0x9e37_79b9))) }
    }

    /// Between zero and one, and neither.
    #[inline(always)]
    pub fn uniform(self) -> f32 {
        ((self.key >> 9) as f32 + 0.5) / (1 << 23) as f32
    }

    /// A whole number below `end`, unless that is zero.
    #[inline(always)]
    pub fn below(self, end: u64) -> u64 {
        let (high, low) = (self.key as u64, self.at(0).key as u64);
        (end >> 32) * high + (((end >> 32) * low) >> 32) + (((end & 0xffff_ffff) * high) >> 32)
    }

    /// Three standard normal values.
    #[inline(always)]
    pub fn normals(self) -> Vec3 {
        let radius = |index: u32| sqrt(-2.0 * ln(self.at(index).uniform()));
        let turn = |index: u32| sin_cos(TAU * self.at(index).uniform());
        let ((sine, cosine), first) = (turn(0), radius(1));
        vec3(first * sine, first * cosine, radius(2) * turn(3).0)
    }
}
