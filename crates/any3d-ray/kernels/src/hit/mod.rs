//! Tests of a ray against one primitive.

pub mod cone;
pub mod sphere;
pub mod triangle;

/// A distance along a ray, with the `u` and `v` of a [`Hit`](crate::ray::Hit).
pub type Crossing = (f32, f32, f32);

/// A crossing that no range of distances holds.
pub const NONE: Crossing = (f32::NAN, 0.0, 0.0);
