//! Carries costs along straight paths, in all directions in one launch.
//!
//! Each direction writes a volume of what its paths add to the costs. That is at most the larger penalty, so it fits
//! a byte. A slanted path that leaves the image starts afresh at the other side, so a direction's paths are equally
//! long. On a GPU a team walks one path, with the totals in registers and the costs loaded several pixels ahead.

use core::ops::{Add, Sub};

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point, unroll};

use crate::volume::{BLOCK, Block, MAX_DISPARITIES, Shape, byte, bytes_at};

/// The lanes of a group.
pub const LANES: u32 = 64;

/// The paths that a CPU thread walks side by side, so that it touches long runs of memory.
pub const SERIAL_PATHS: u32 = 32;

/// How many pixels ahead a lane loads. There are too few paths for other waves to hide the wait.
const AHEAD: usize = 4;

/// The total of a disparity that does not exist. It never wins, and a penalty does not overflow it.
const BARRED: u16 = 1 << 14;

/// What a path adds to a disparity's cost, given the previous pixel's totals around it and the least of all those.
#[inline(always)]
fn added<T: Copy + Ord + Add<Output = T> + Sub<Output = T>>(totals: [T; 3], least: T, step: T, jump: T) -> T {
    let [below, same, above] = totals;
    (below.min(above) + step).min(same).min(least + jump) - least
}

/// A walk along one path.
#[derive(Clone, Copy)]
struct Walk {
    pixel: i32,
    /// The column, on paths that cross the rows.
    column: i32,
    stride: i32,
    slant: i32,
    /// Whether the pixel has none before it.
    is_fresh: bool,
}

impl Walk {
    /// Directions 0 and 1 follow the rows, 2 and 3 the columns, and the rest slant. Odd ones run backwards.
    #[inline(always)]
    fn new(shape: Shape, direction: u32, path: u32) -> Self {
        let (width, path, is_backward) = (shape.width as i32, path as i32, direction % 2 == 1);
        let sign = if is_backward { -1 } else { 1 };
        if direction < 2 {
            let pixel = path * width + if is_backward { width - 1 } else { 0 };
            return Self { pixel, column: 0, stride: sign, slant: 0, is_fresh: true };
        }
        let slant = i32::from(direction >= 4) - 2 * i32::from(direction >= 6);
        let pixel = path + if is_backward { shape.pixels() as i32 - width } else { 0 };
        Self { pixel, column: path, stride: sign * width + slant, slant, is_fresh: true }
    }

    #[inline(always)]
    fn advance(&mut self, shape: Shape) {
        self.column += self.slant;
        self.is_fresh = !shape.has_column(self.column);
        let wrap = if self.is_fresh { self.slant * shape.width as i32 } else { 0 };
        self.column -= wrap;
        self.pixel += self.stride - wrap;
    }
}

/// A group's share of one direction.
struct Share {
    direction: u32,
    first_path: u32,
    /// The paths of the whole direction.
    paths: u32,
    length: u32,
}

arguments! {
    /// Walks some paths of one direction.
    pub struct Aggregate<'a> {
        /// The size of a volume.
        pub shape: Shape,
        /// The paths of a group.
        pub group_paths: u32,
        /// The penalty for a change of one disparity.
        pub step: u32,
        /// The penalty for a larger change, which is below 256.
        pub jump: u32,
        /// The volume of costs.
        pub costs: In<'a, Block>,
        /// One volume a direction.
        pub additions: Out<'a, Block>,
    }
}

impl Aggregate<'_> {
    /// The groups of a direction along the rows, and of any other.
    #[inline(always)]
    fn groups_of_directions(&self) -> [u32; 2] {
        [self.shape.height.div_ceil(self.group_paths), self.shape.width.div_ceil(self.group_paths)]
    }

    /// The groups that walk the first `directions`.
    pub fn groups(&self, directions: usize) -> usize {
        let [level, other] = self.groups_of_directions();
        2 * level as usize + (directions - 2) * other as usize
    }

    #[inline(always)]
    fn share(&self, group: u32) -> Share {
        let (Shape { width, height, .. }, [level, other]) = (self.shape, self.groups_of_directions());
        let (first_direction, group, groups, paths, length) = match group < 2 * level {
            true => (0, group, level, height, width),
            false => (2, group - 2 * level, other, width, height),
        };
        let first_path = group % groups * self.group_paths;
        Share { direction: first_direction + group / groups, first_path, paths, length }
    }

    /// With no penalty for a jump, a path forgets all that came before.
    #[inline(always)]
    fn jump_at(&self, walk: &Walk) -> u32 {
        if walk.is_fresh { 0 } else { self.jump }
    }

    #[inline(always)]
    fn volume_of(&self, direction: u32) -> Out<'_, Block> {
        let blocks = self.shape.all_blocks();
        self.additions.slice(direction as usize * blocks..(direction as usize + 1) * blocks)
    }

    /// Takes a path to its next pixel on the CPU, and gives the least of the new totals.
    #[inline(always)]
    fn step_serial(
        &self,
        walk: &Walk,
        old: &Totals,
        least: u16,
        new: &mut Totals,
        volume: Out<Block>,
    ) -> u16 {
        let (step, jump) = (self.step as u16, self.jump_at(walk) as u16);
        let mut lowest = [u16::MAX; BLOCK];
        for block in 0..(self.shape.blocks as usize).min(MAX_DISPARITIES / BLOCK) {
            let (at, start) = (self.shape.at(walk.pixel as u32, block as u32), (block + 1) * BLOCK);
            let (costs, mut additions) = (bytes_at(self.costs, at), [0; BLOCK]);
            for index in 0..BLOCK {
                let own = start + index;
                let addition = added([old[own - 1], old[own], old[own + 1]], least, step, jump);
                additions[index] = addition as u8;
                new[own] = addition + u16::from(costs[index]);
                lowest[index] = lowest[index].min(new[own]);
            }
            volume.set(at, bytemuck::cast(additions));
        }
        lowest.iter().fold(u16::MAX, |least, &total| least.min(total))
    }
}

/// A path's totals on the CPU, between two barred blocks.
type Totals = [u16; MAX_DISPARITIES + 2 * BLOCK];

impl GroupKernel for Aggregate<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (shape, share) = (self.shape, self.share(lane.group() as u32));
        let (team, place) = shape.team_of(lane.index());
        // Lanes to spare repeat the last block or path, and write nothing.
        let (block, path) = (place.min(shape.blocks - 1), (share.first_path + team).min(share.paths - 1));
        let (before, volume) =
            ((lane.index() - place + block).wrapping_sub(1), self.volume_of(share.direction));
        let length = if place == block && share.first_path + team == path { share.length } else { 0 };

        let mut walk = Walk::new(shape, share.direction, path);
        let mut fetch = || {
            let (pixel, jump) = ((walk.pixel as u32).min(shape.pixels() - 1), self.jump_at(&walk));
            walk.advance(shape);
            (pixel, jump, self.costs.get(shape.at(pixel, block)))
        };
        let (mut pixels, mut jumps, mut blocks) = ([0; AHEAD], [0; AHEAD], [Vec4([0; 4]); AHEAD]);
        unroll::<AHEAD>(|slot| (pixels[slot], jumps[slot], blocks[slot]) = fetch());

        let (mut totals, mut least) = ([0; BLOCK], 0);
        for round in 0..share.length.div_ceil(AHEAD as u32) {
            unroll::<AHEAD>(|slot| {
                let below = lane.shuffle(totals[BLOCK - 1], before);
                let above = lane.shuffle(totals[0], lane.index() + 1);
                let mut below = if block > 0 { below } else { BARRED.into() };
                let above = if block + 1 < shape.blocks { above } else { BARRED.into() };
                let (mut words, mut lowest) = ([0; 4], u32::MAX);
                unroll::<BLOCK>(|index| {
                    let next = if index + 1 < BLOCK { totals[(index + 1) % BLOCK] } else { above };
                    let addition = added([below, totals[index], next], least, self.step, jumps[slot]);
                    words[index / 4] += addition << (index % 4 * 8);
                    below = totals[index];
                    totals[index] = addition + byte(&blocks[slot], index);
                    lowest = lowest.min(totals[index]);
                });
                least = shape.team_min(lane, lowest);
                if round * (AHEAD as u32) + (slot as u32) < length {
                    volume.set(shape.at(pixels[slot], block), Vec4(words));
                }
                (pixels[slot], jumps[slot], blocks[slot]) = fetch();
            });
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        const PATHS: usize = SERIAL_PATHS as usize;
        let share = self.share(group as u32);
        let (volume, count) =
            (self.volume_of(share.direction), SERIAL_PATHS.min(share.paths - share.first_path));
        let mut walks: [_; PATHS] = core::array::from_fn(|path| {
            Walk::new(self.shape, share.direction, share.first_path + (path as u32).min(count - 1))
        });
        let ([mut even, mut odd], mut least) = ([[[BARRED; _]; PATHS]; 2], [0; PATHS]);
        let (mut old, mut new) = (&mut even, &mut odd);
        // Rows lie far apart, and the processor's prefetcher follows only a few of them.
        let together = if share.direction < 2 { 4 } else { PATHS };
        for first in (0..count as usize).step_by(together) {
            for _ in 0..share.length {
                for path in first..(first + together).min(count as usize) {
                    least[path] =
                        self.step_serial(&walks[path], &old[path], least[path], &mut new[path], volume);
                    walks[path].advance(self.shape);
                }
                core::mem::swap(&mut old, &mut new);
            }
        }
    }
}

entry_point!(group aggregate: Aggregate<'_>);
