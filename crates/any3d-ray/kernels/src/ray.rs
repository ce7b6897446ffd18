//! What goes into a traversal, and what comes out.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, arguments};
use bytemuck::{Pod, Zeroable};

/// The points `origin + t * direction`, for `t` from `near` to `far`, both included.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Ray {
    /// Within [`MAX_COORDINATE`](crate::aabb::MAX_COORDINATE).
    pub origin: Vec3,
    /// Not negative. If it is [`Self::SETTLED`], a traversal leaves the ray's hit as it is.
    pub near: f32,
    /// About one unit long.
    pub direction: Vec3,
    /// Not NaN.
    pub far: f32,
}

impl Ray {
    /// See [`Self::near`].
    pub const SETTLED: f32 = f32::INFINITY;

    /// A ray that hits nothing.
    pub const VOID: Self = Self { origin: Vec3::ZERO, near: 0.0, direction: vec3(0.0, 0.0, 1.0), far: -1.0 };

    /// The point at a distance.
    #[inline(always)]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin.plus_scaled(self.direction, distance)
    }
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Hit {
    /// The ray's `t`, or its `far` for a miss.
    pub distance: f32,
    /// For a triangle, the weight of its second corner. For a cone or a capsule, the share of the way along its axis.
    pub u: f32,
    /// For a triangle, the weight of its third corner. For a cone or a capsule, one on its ends and else zero.
    pub v: f32,
    /// The position of the primitive's record, or [`Self::MISS`].
    pub record: u32,
}

impl Hit {
    /// See [`Self::record`].
    pub const MISS: u32 = u32::MAX;

    /// Nothing up to a distance.
    #[inline(always)]
    pub fn miss(distance: f32) -> Self {
        Self { distance, u: 0.0, v: 0.0, record: Self::MISS }
    }
}

arguments! {
    /// Which places of a queue hold a ray. The queue is cut into segments, and each is filled from its start.
    ///
    /// A wave can so drop rays from a segment, with no atomic operation and with the same result in every run.
    pub struct Segments<'a> {
        /// The number of places.
        pub places: u32,
        /// The number of places in a segment.
        pub size: u32,
        /// The number of rays in each segment. If this is empty, all places are taken.
        pub lens: In<'a, u32>,
    }
}

impl Segments<'_> {
    /// The number of segments.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.places.div_ceil(self.size)
    }

    /// The places of a segment's rays.
    #[inline(always)]
    pub fn taken(&self, segment: u32) -> core::ops::Range<u32> {
        let first = segment * self.size;
        let len = if self.lens.is_empty() { u32::MAX } else { self.lens.get(segment as usize) };
        first..first + len.min(self.size).min(self.places - first)
    }

    /// Whether a place holds a ray.
    #[inline(always)]
    pub fn holds(&self, place: u32) -> bool {
        place < self.taken(place / self.size).end
    }
}
