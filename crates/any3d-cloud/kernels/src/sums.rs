//! Several sums at once over terms that a kernel computes, in an order that no device or wave width changes.
//!
//! A lane adds every 256th term of its group's tile. Each 32 lanes then add up as a tree, and those eight sums in
//! turn. There are at most [`MAX_TILES`] tiles, whose sums the host or one more group adds.

use any3d_device::linear::Vec3;
use any3d_device::{In, Lane, Out, SharedMemory, arguments, unroll};

/// The size of a group.
pub const LANES: u32 = 256;

/// The most groups that a sum takes.
pub const MAX_TILES: usize = 512;

/// The narrowest wave.
const TEAM: u32 = 32;

arguments! {
    /// Where the groups of a kernel put their sums.
    pub struct Tiles<'a> {
        /// The number of terms.
        pub count: usize,
        /// The number of terms in a tile, a multiple of [`LANES`].
        pub size: usize,
        /// A row of sums for each tile.
        pub sums: Out<'a, f32>,
    }
}

impl Tiles<'_> {
    /// The shared memory for a number of sums, up to 32.
    pub const fn shared_bytes(sums: usize) -> usize {
        (LANES / TEAM) as usize * sums * 4
    }

    /// One lane's part. `add` adds the terms of an index.
    #[inline(always)]
    pub fn run<const N: usize>(
        &self,
        lane: &impl Lane,
        mut shared: SharedMemory<'_>,
        add: impl Fn(usize, &mut [f32; N]),
    ) {
        let (teams, own) = (shared.take::<f32>(LANES / TEAM * N as u32), lane.index());
        let (mut sums, mut index) = ([0.0; N], lane.group() * self.size + own as usize);
        while index < self.count.min((lane.group() + 1) * self.size) {
            add(index, &mut sums);
            index += LANES as usize;
        }
        unroll::<N>(
            #[inline(always)]
            |column| {
                let total = (0..TEAM.ilog2())
                    .rev()
                    .fold(sums[column], |sum, level| sum + lane.shuffle_f32(sum, own ^ 1 << level));
                if own.is_multiple_of(TEAM) {
                    teams.set(own / TEAM * N as u32 + column as u32, total);
                }
            },
        );
        lane.barrier();
        if own < N as u32 {
            let total = (0..LANES / TEAM).fold(0.0, |sum, team| sum + teams.get(team * N as u32 + own));
            self.sums.set(lane.group() * N + own as usize, total);
        }
    }

    /// A whole group's work on one CPU thread.
    #[inline(always)]
    pub fn run_serial<const N: usize>(&self, group: usize, add: impl Fn(usize, &mut [f32; N])) {
        let plus = |a: [f32; N], b: [f32; N]| core::array::from_fn(|column| a[column] + b[column]);
        let mut lanes = [[0.0; N]; LANES as usize];
        for index in group * self.size..self.count.min((group + 1) * self.size) {
            add(index, &mut lanes[index % LANES as usize]);
        }
        let mut total = [0.0; N];
        for team in lanes.chunks_exact_mut(TEAM as usize) {
            for half in (0..TEAM.ilog2()).rev().map(|level| 1 << level) {
                (0..half).for_each(|own| team[own] = plus(team[own], team[own + half]));
            }
            total = plus(total, team[0]);
        }
        self.sums.cast::<f32>().slice(group * N..(group + 1) * N).cast::<[f32; N]>().set(0, total);
    }
}

/// Makes a group kernel of a struct with a field `tiles` and a method `add(&self, index, &mut [f32; N])`.
#[macro_export]
macro_rules! sum_kernel {
    ($name:ident: $kernel:ty, $sums:expr) => {
        impl any3d_device::GroupKernel for $kernel {
            const LANES: u32 = $crate::sums::LANES;
            const SHARED_BYTES: usize = $crate::sums::Tiles::shared_bytes($sums);

            fn run(&self, lane: &impl any3d_device::Lane, shared: any3d_device::SharedMemory<'_>) {
                self.tiles.run::<{ $sums }>(
                    lane,
                    shared,
                    #[inline(always)]
                    |index, sums| self.add(index, sums),
                );
            }

            #[inline(always)]
            fn run_serial(&self, group: usize) {
                self.tiles.run_serial::<{ $sums }>(
                    group,
                    #[inline(always)]
                    |index, sums| self.add(index, sums),
                );
            }
        }

        any3d_device::entry_point!(group $name: $kernel);
    };
}

arguments! {
    /// Adds up the [`Moments`](crate::normals::Moments) of the finite points.
    pub struct SumMoments<'a> {
        /// Ten sums.
        pub tiles: Tiles<'a>,
        /// The input.
        pub points: In<'a, Vec3>,
        /// What the points are measured from.
        pub pivot: Vec3,
    }
}

impl SumMoments<'_> {
    #[inline(always)]
    fn add(&self, index: usize, sums: &mut [f32; 10]) {
        let (point, mut moments) = (self.points.get(index), crate::normals::Moments(*sums));
        if point.is_finite() {
            moments.add(point - self.pivot);
        }
        *sums = moments.0;
    }
}

sum_kernel!(sum_moments: SumMoments<'_>, 10);
