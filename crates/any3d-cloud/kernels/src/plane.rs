//! Draws planes through three points each, and counts the points near every one.
//!
//! A group has a tile of points. On a GPU each lane takes planes through the tile in shared memory, and the CPU
//! makes vectors of the tile.

use any3d_device::linear::Vec3;
use any3d_device::math::{fma, max, sqrt};
use any3d_device::{
    GroupKernel, In, Lane, MapKernel, Out, Random, SharedMemory, Vec4, arguments, entry_point,
};

/// The number of points that a group has.
pub const TILE: usize = 1024;

/// A triangle is a line unless it is higher than this share of its coordinates, which rounding moves by less.
const THIN: f32 = 8.0 * f32::EPSILON;

arguments! {
    /// Draws a plane for each index. It is NaN if its points are in a line.
    pub struct DrawPlanes<'a> {
        /// The cloud.
        pub points: In<'a, Vec3>,
        /// The indices of its finite points, at least three.
        pub finite: In<'a, u32>,
        /// The source of the draws.
        pub random: Random,
        /// Each is a unit normal, and the origin's height over the plane.
        pub planes: Out<'a, [f32; 4]>,
    }
}

impl MapKernel for DrawPlanes<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        // Each draw is among the points that are left, and steps over those that are taken.
        let draw = |taken: u32| {
            self.random.at(index as u32).at(taken).below(self.finite.len() as u64 - taken as u64)
        };
        let past = |drawn: u64, taken: u64| drawn + (drawn >= taken) as u64;
        let (first, second) = (draw(0), past(draw(1), draw(0)));
        let third = past(past(draw(2), first.min(second)), first.max(second));

        let point = |drawn: u64| self.points.get(self.finite.get(drawn as usize) as usize);
        let (a, b, c) = (point(first), point(second), point(third));
        let longest = |a: Vec3, b: Vec3, c: Vec3| sqrt(max(max(a.dot(a), b.dot(b)), c.dot(c)));
        let across = ((b - a) * (1.0 / longest(b - a, c - a, c - b))).cross(c - a);
        let normal =
            across * if across.length() > THIN * longest(a, b, c) { 1.0 / across.length() } else { f32::NAN };
        self.planes.set(index, [normal.x, normal.y, normal.z, -normal.dot(a)]);
    }
}

arguments! {
    /// Counts the points near each plane.
    pub struct ScorePlanes<'a> {
        /// The cloud.
        pub points: In<'a, Vec3>,
        /// The result of [`DrawPlanes`].
        pub planes: In<'a, [f32; 4]>,
        /// The greatest distance that counts.
        pub distance: f32,
        /// The result, from zeros.
        pub counts: Out<'a, u32>,
    }
}

impl ScorePlanes<'_> {
    #[inline(always)]
    fn tile(&self, group: usize) -> In<'_, Vec3> {
        self.points.slice(group * TILE..self.points.len().min((group + 1) * TILE))
    }

    #[inline(always)]
    fn score(&self, plane: usize, len: usize, point: impl Fn(usize) -> [f32; 3]) {
        let ([a, b, c, d], mut count) = (self.planes.get(plane), 0_u32);
        for at in 0..len {
            let [x, y, z] = point(at);
            count += (fma(a, x, fma(b, y, fma(c, z, d))).abs() <= self.distance) as u32;
        }
        if count > 0 {
            self.counts.atomic(plane).add(count);
        }
    }
}

impl GroupKernel for ScorePlanes<'_> {
    const LANES: u32 = 256;
    const SHARED_BYTES: usize = TILE * size_of::<Vec4<f32>>();

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (tile, staged) = (self.tile(lane.group()), shared.take::<Vec4<f32>>(TILE as u32));
        let own = |end: usize| (lane.index() as usize..end).step_by(Self::LANES as usize);
        for at in own(tile.len()) {
            let Vec3 { x, y, z } = tile.get(at);
            staged.set(at as u32, Vec4([x, y, z, 0.0]));
        }
        lane.barrier();
        for plane in own(self.planes.len()) {
            self.score(plane, tile.len(), |at| {
                let Vec4([x, y, z, _]) = staged.get(at as u32);
                [x, y, z]
            });
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (tile, [mut xs, mut ys, mut zs]) = (self.tile(group), [[f32::NAN; TILE]; 3]);
        for at in 0..tile.len() {
            [xs[at], ys[at], zs[at]] = tile.get(at).to_array();
        }
        for plane in 0..self.planes.len() {
            self.score(plane, TILE, |at| [xs[at], ys[at], zs[at]]);
        }
    }
}

entry_point!(map draw_planes: DrawPlanes<'_>);
entry_point!(group score_planes: ScorePlanes<'_>);
