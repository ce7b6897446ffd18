//! The sampled field, and where on an edge it crosses the level.

use any3d_device::{In, arguments};

use super::Lattice;
use crate::Samples;
use crate::samples::Stored;

arguments! {
    /// The samples, and what counts as inside.
    pub struct Field<'a> {
        /// The values, with x fastest.
        pub samples: Samples<'a>,
        /// Their arrangement.
        pub lattice: Lattice,
        /// The stored value at which the surface lies.
        pub level: f32,
        /// Whether the inside is at or below the level, instead of at or above it.
        pub inside_is_below: bool,
    }
}

/// The point `steps` further along an axis.
#[inline(always)]
pub(crate) fn step([x, y, z]: [i32; 3], axis: u32, steps: i32) -> [i32; 3] {
    let along = |which| if axis == which { steps } else { 0 };
    [x.wrapping_add(along(0)), y.wrapping_add(along(1)), z.wrapping_add(along(2))]
}

/// A vector's component along an axis, without the indexing that would put it in a GPU's slow local memory.
#[inline(always)]
pub(crate) fn component([x, y, z]: [f32; 3], axis: u32) -> f32 {
    match axis {
        0 => x,
        1 => y,
        _ => z,
    }
}

impl Field<'_> {
    /// A value, negated if that puts the inside above the level.
    #[inline(always)]
    pub(crate) fn oriented(&self, value: f32) -> f32 {
        f32::from_bits(value.to_bits() ^ (self.inside_is_below as u32) << 31)
    }

    /// NaN is outside.
    #[inline(always)]
    pub(crate) fn is_inside(&self, value: f32) -> bool {
        self.oriented(value) >= self.oriented(self.level)
    }

    /// The index of the sample at a point, if there is one.
    #[inline(always)]
    pub(crate) fn index(&self, [x, y, z]: [i32; 3]) -> Option<usize> {
        let ([x, y, z], [width, height, depth]) = ([x as u32, y as u32, z as u32], self.lattice.samples());
        // Rows number fewer than words, and so fit in 32 bits.
        ((x < width) & (y < height) & (z < depth))
            .then(|| (z * height + y) as usize * width as usize + x as usize)
    }

    /// The values at two points, with NaN beyond the samples.
    #[inline(always)]
    pub(crate) fn pair(&self, values: In<impl Stored>, first: [i32; 3], second: [i32; 3]) -> [f32; 2] {
        let (first, second) = (self.index(first), self.index(second));
        let (a, b) = (values.get(first.unwrap_or(0)).value(), values.get(second.unwrap_or(0)).value());
        [if first.is_some() { a } else { f32::NAN }, if second.is_some() { b } else { f32::NAN }]
    }

    /// How far along an edge with these ends the vertex lies, or `None` if the values cannot tell.
    #[inline(always)]
    pub(crate) fn crossing(&self, [lower, upper]: [f32; 2]) -> Option<f32> {
        let rise = upper - lower;
        rise.is_finite().then(|| (self.level - lower) / rise)
    }

    /// An edge's vertex, in sample coordinates. It lies halfway where an end is not finite.
    #[inline(always)]
    pub(crate) fn vertex(&self, values: In<impl Stored>, lower: [i32; 3], axis: u32) -> [f32; 3] {
        let fraction = self.crossing(self.pair(values, lower, step(lower, axis, 1))).unwrap_or(0.5);
        let coordinate =
            |which: usize| lower[which] as f32 + if axis == which as u32 { fraction } else { 0.0 };
        [coordinate(0), coordinate(1), coordinate(2)]
    }
}
