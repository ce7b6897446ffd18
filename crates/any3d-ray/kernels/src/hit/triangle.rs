//! The watertight test of Woop, Benthin and Wald (2013).
//!
//! A shear takes the ray to an axis. Each vertex lands on the same point for all of its triangles, and the side of an
//! edge on which the axis lies is exact, so no ray slips between two triangles.

use core::ops::{Add, Mul, Neg};

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fma;

use super::{Crossing, NONE};

type Point<T = f32> = (T, T);

/// A float, or one for each ray of a packet.
pub trait Fused: Copy + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
    /// `self * factor + addend` with one rounding.
    fn fma(self, factor: Self, addend: Self) -> Self;
}

impl Fused for f32 {
    #[inline(always)]
    fn fma(self, factor: Self, addend: Self) -> Self {
        fma(self, factor, addend)
    }
}

/// Where the two rows of a shear take a corner.
#[inline(always)]
fn flatten<T: Fused>([across, up]: [[T; 3]; 2], [x, y, z]: [T; 3]) -> Point<T> {
    (across[2].fma(z, across[1].fma(y, across[0] * x)), up[2].fma(z, up[1].fma(y, up[0] * x)))
}

/// Twice the signed area between the axis and an edge. Kahan's compensation makes the sign exact.
#[inline(always)]
fn area<T: Fused>((ax, ay): Point<T>, (bx, by): Point<T>) -> T {
    let product = ay * bx;
    ax.fma(by, -product) + (-ay).fma(bx, product)
}

/// The areas that face each corner. A ray crosses the triangle only if no two differ in sign.
#[inline(always)]
pub fn areas<T: Fused>(rows: [[T; 3]; 2], [a, b, c]: [[T; 3]; 3]) -> [T; 3] {
    let (a, b, c) = (flatten(rows, a), flatten(rows, b), flatten(rows, c));
    [area(b, c), area(c, a), area(a, b)]
}

/// The rows of a ray's shear. As dot products they need no swapping of axes.
#[derive(Clone, Copy)]
pub struct Shear {
    across: Vec3,
    up: Vec3,
    along: Vec3,
}

impl Shear {
    /// `unit` is the tree's [`Node::unit`](crate::node::Node::unit).
    #[inline(always)]
    pub fn new(Vec3 { x, y, z }: Vec3, inverse: Vec3, unit: f32) -> Self {
        let slope = |part: f32, inverse: f32| -(part * inverse) * unit;
        let (across, up, along) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
            let (a, b) = (slope(x, inverse.z), slope(y, inverse.z));
            (vec3(unit, 0.0, a), vec3(0.0, unit, b), vec3(0.0, 0.0, inverse.z))
        } else if y.abs() >= x.abs() {
            let (a, b) = (slope(x, inverse.y), slope(z, inverse.y));
            (vec3(unit, a, 0.0), vec3(0.0, b, unit), vec3(0.0, inverse.y, 0.0))
        } else {
            let (a, b) = (slope(y, inverse.x), slope(z, inverse.x));
            (vec3(a, unit, 0.0), vec3(b, 0.0, unit), vec3(inverse.x, 0.0, 0.0))
        };
        Self { across, up, along }
    }

    /// The two rows for [`areas`].
    #[inline(always)]
    pub fn rows(&self) -> [[f32; 3]; 2] {
        [self.across.to_array(), self.up.to_array()]
    }

    /// NaN if the areas are all zero.
    #[inline(always)]
    fn weigh(&self, [a, b, c]: [Vec3; 3], [first, second, third]: [f32; 3]) -> Crossing {
        let (share, start) = (1.0 / (first + second + third), self.along.dot(a));
        let (u, v) = ((second * share).abs(), (third * share).abs());
        (fma(u, self.along.dot(b) - start, fma(v, self.along.dot(c) - start, start)), u, v)
    }

    /// Where the ray crosses a triangle, whose corners are given from the ray's origin. Edges belong to it.
    #[inline(always)]
    pub fn cross(&self, corners: [Vec3; 3]) -> Crossing {
        let [p, q, r] =
            areas(self.rows(), [corners[0].to_array(), corners[1].to_array(), corners[2].to_array()]);
        let is_inside = (p >= 0.0) & (q >= 0.0) & (r >= 0.0) | (p <= 0.0) & (q <= 0.0) & (r <= 0.0);
        if is_inside { self.weigh(corners, [p, q, r]) } else { NONE }
    }

    /// The same for a ray that is moved aside by next to nothing, so that it meets no edge and crossings can be counted.
    #[inline(always)]
    pub fn cross_once(&self, corners: [Vec3; 3]) -> Crossing {
        let flat = |corner: Vec3| flatten(self.rows(), corner.to_array());
        let (a, b, c) = (flat(corners[0]), flat(corners[1]), flat(corners[2]));
        let (p, q, r) = (area(b, c), area(c, a), area(a, b));
        let is_left = |area: f32, from: Point, to: Point| {
            (area > 0.0) | (area == 0.0) & ((from.1 > to.1) | (from.1 == to.1) & (to.0 > from.0))
        };
        let sides = is_left(p, b, c) as u32 + is_left(q, c, a) as u32 + is_left(r, a, b) as u32;
        if sides == 0 || sides == 3 { self.weigh(corners, [p, q, r]) } else { NONE }
    }
}
