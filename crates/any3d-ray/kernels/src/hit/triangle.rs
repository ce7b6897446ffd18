//! The watertight test of Woop, Benthin and Wald (2013).
//!
//! A shear takes the ray to an axis. Each vertex lands on the same point for all of its triangles, and the side of an
//! edge on which the axis lies is exact, so no ray slips between two triangles.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fma;

use super::{Crossing, NONE};

type Point = (f32, f32);

/// Twice the signed area between the axis and an edge. Kahan's compensation makes the sign exact.
#[inline(always)]
fn area((ax, ay): Point, (bx, by): Point) -> f32 {
    let product = ay * bx;
    fma(ax, by, -product) + fma(-ay, bx, product)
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

    #[inline(always)]
    fn flatten(&self, corner: Vec3) -> Point {
        (self.across.dot(corner), self.up.dot(corner))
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
        let (a, b, c) = (self.flatten(corners[0]), self.flatten(corners[1]), self.flatten(corners[2]));
        let (p, q, r) = (area(b, c), area(c, a), area(a, b));
        let is_inside = (p >= 0.0) & (q >= 0.0) & (r >= 0.0) | (p <= 0.0) & (q <= 0.0) & (r <= 0.0);
        if is_inside { self.weigh(corners, [p, q, r]) } else { NONE }
    }

    /// The same for a ray that is moved aside by next to nothing, so that it meets no edge and crossings can be counted.
    #[inline(always)]
    pub fn cross_once(&self, corners: [Vec3; 3]) -> Crossing {
        let (a, b, c) = (self.flatten(corners[0]), self.flatten(corners[1]), self.flatten(corners[2]));
        let (p, q, r) = (area(b, c), area(c, a), area(a, b));
        let is_left = |area: f32, from: Point, to: Point| {
            (area > 0.0) | (area == 0.0) & ((from.1 > to.1) | (from.1 == to.1) & (to.0 > from.0))
        };
        let sides = is_left(p, b, c) as u32 + is_left(q, c, a) as u32 + is_left(r, a, b) as u32;
        if sides == 0 || sides == 3 { self.weigh(corners, [p, q, r]) } else { NONE }
    }
}
