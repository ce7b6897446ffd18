//! One primitive, with all that a ray test needs in 48 bytes.

use any3d_cloud_kernels::index::Entry;
use any3d_device::linear::{Vec3, vec3};
use bytemuck::{Pod, Zeroable};

use crate::aabb::{Aabb, is_in_range};

/// The kinds of [`Record`].
pub mod kind {
    /// Three corners.
    pub const TRIANGLE: u32 = 0;
    /// A centre and a radius.
    pub const SPHERE: u32 = 1;
    /// The hull of two spheres.
    pub const CAPSULE: u32 = 2;
    /// The hull of two parallel discs, and the first of four kinds: 1 more closes its first end, and 2 its second.
    pub const CONE: u32 = 4;
}

/// See the module.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    first: Entry,
    second: Entry,
    third: Entry,
}

impl Record {
    /// Packs three corners, or two centres and then a vector that starts with their radii.
    ///
    /// A primitive out of range becomes a triangle of NaNs, which nothing hits.
    #[inline(always)]
    pub fn new(kind: u32, [a, b, c]: [Vec3; 3], rank: u32, part: u32) -> Self {
        let has_size = (kind == kind::TRIANGLE) | (c.x >= 0.0) & (c.y >= 0.0) & (c.x + c.y > 0.0);
        let is_valid = is_in_range(a) & is_in_range(b) & is_in_range(c) & has_size;
        let keep = |point: Vec3| if is_valid { point } else { vec3(f32::NAN, f32::NAN, f32::NAN) };
        Self {
            first: Entry::new(keep(a), rank),
            // A sphere needs only the kind from here. Anywhere else, this load would wait for the branch on it.
            second: Entry::new(keep(b), if is_valid { kind } else { kind::TRIANGLE }),
            third: Entry::new(keep(c), part),
        }
    }

    /// One of [`kind`].
    #[inline(always)]
    pub fn kind(&self) -> u32 {
        self.second.index()
    }

    /// Its number among all primitives of its tree, in the order in which they were given.
    #[inline(always)]
    pub fn rank(&self) -> u32 {
        self.first.index()
    }

    /// The number of the list of shapes that it came from.
    #[inline(always)]
    pub fn part(&self) -> u32 {
        self.third.index()
    }

    /// See [`Self::new`].
    #[inline(always)]
    pub fn points(&self) -> [Vec3; 3] {
        [self.first.point(), self.second.point(), self.third.point()]
    }

    /// The box around it.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.points();
        match self.kind() {
            _ if a.x.is_nan() => Aabb::empty(),
            kind::TRIANGLE => Aabb::new(a, a).union(Aabb::new(b, b)).union(Aabb::new(c, c)),
            _ => Aabb::around(a, c.x).union(Aabb::around(b, c.y)),
        }
    }
}
