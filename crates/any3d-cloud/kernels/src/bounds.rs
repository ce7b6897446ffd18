//! The box around the finite points.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{GroupKernel, In, Lane, MapKernel, Out, SharedMemory, arguments, entry_point, unroll};

const LANES: u32 = 256;

/// The number of points that a group of [`FindBounds`] takes.
pub const TILE: usize = 16 * LANES as usize;

/// The number of points that [`ShrinkToCorners`] makes two of.
pub const CHUNK: usize = 64;

/// A box as six words that grow with it, so that atomic maxima build it from zeros.
#[derive(Clone, Copy, Default)]
pub struct BoxWords(pub [u32; 6]);

impl BoxWords {
    /// The box of one point, which is empty unless the point is finite.
    #[inline(always)]
    pub fn of(point: Vec3) -> Self {
        let ordered = |value: f32| value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31);
        let (x, y, z) = (ordered(point.x), ordered(point.y), ordered(point.z));
        Self(if point.is_finite() { [!x, !y, !z, x, y, z] } else { [0; 6] })
    }

    /// The box at the start of some words.
    #[inline(always)]
    pub fn read(words: In<u32>) -> Self {
        Self(core::array::from_fn(|at| words.get(at)))
    }

    /// The lowest and the highest corner, which are NaN if the box is empty.
    #[inline(always)]
    pub fn corners(self) -> (Vec3, Vec3) {
        let value = |word: u32| f32::from_bits(word ^ ((!word as i32 >> 31) as u32 | 1 << 31));
        let [a, b, c, x, y, z] = self.0;
        (vec3(value(!a), value(!b), value(!c)), vec3(value(x), value(y), value(z)))
    }

    /// Grows the box at the start of some words to hold this one.
    #[inline(always)]
    pub fn add_to(self, words: Out<u32>) {
        for (at, &word) in self.0.iter().enumerate() {
            // Most callers add nothing, and loads do not queue up as atomic updates do.
            if word > words.atomic(at).load() {
                words.atomic(at).max(word);
            }
        }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|at| self.0[at].max(other.0[at])))
    }
}

arguments! {
    /// Finds the box and the number of the finite points.
    pub struct FindBounds<'a> {
        /// The input.
        pub points: In<'a, Vec3>,
        /// The [`BoxWords`] and then the number, from zeros.
        pub words: Out<'a, u32>,
    }
}

impl FindBounds<'_> {
    #[inline(always)]
    fn include(&self, (bounds, count): (BoxWords, u32), index: usize) -> (BoxWords, u32) {
        let point = self.points.get(index.min(self.points.len() - 1));
        (bounds.union(BoxWords::of(point)), count + (point.is_finite() & (index < self.points.len())) as u32)
    }

    #[inline(always)]
    fn publish(&self, at: usize, word: u32) {
        let total = self.words.atomic(at);
        _ = if at < 6 { total.max(word) } else { total.add(word) };
    }
}

impl GroupKernel for FindBounds<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 4 * 7;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        // Atomics on one line of memory take turns, so the group gathers its words first.
        let (words, own) = (shared.take::<u32>(7), lane.index());
        if own < 7 {
            words.set(own, 0);
        }
        lane.barrier();
        let first = lane.group() * TILE + lane.index() as usize;
        let (mut bounds, count) = (0..TILE / LANES as usize)
            .fold(Default::default(), |found, row| self.include(found, first + row * LANES as usize));
        for step in 0..lane.wave_width().ilog2() {
            bounds =
                bounds.union(BoxWords(bounds.0.map(|word| lane.shuffle(word, lane.index() ^ 1 << step))));
        }
        let count = lane.wave_sum(count);
        if lane.index_in_wave() == 0 {
            unroll::<6>(|at| _ = words.atomic(at as u32).max(bounds.0[at]));
            words.atomic(6).add(count);
        }
        lane.barrier();
        if own < 7 {
            self.publish(own as usize, words.get(own));
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut found = Default::default();
        for index in group * TILE..self.points.len().min((group + 1) * TILE) {
            found = self.include(found, index);
        }
        let (BoxWords(words), count) = found;
        words.into_iter().chain([count]).enumerate().for_each(|(at, word)| self.publish(at, word));
    }
}

arguments! {
    /// Replaces each chunk of float64 points by two corners of its box, which are infinite if no point is finite.
    pub struct ShrinkToCorners<'a> {
        /// The input.
        pub points: In<'a, [f64; 3]>,
        /// Two for each chunk.
        pub corners: Out<'a, [f64; 3]>,
    }
}

impl MapKernel for ShrinkToCorners<'_> {
    #[inline(always)]
    fn run(&self, chunk: usize) {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for index in chunk * CHUNK..self.points.len().min((chunk + 1) * CHUNK) {
            let point = self.points.get(index);
            if point.iter().all(|value| value.is_finite()) {
                low = core::array::from_fn(
                    |axis| if point[axis] < low[axis] { point[axis] } else { low[axis] },
                );
                high = core::array::from_fn(
                    |axis| if point[axis] > high[axis] { point[axis] } else { high[axis] },
                );
            }
        }
        self.corners.set(2 * chunk, low);
        self.corners.set(2 * chunk + 1, high);
    }
}

entry_point!(group find_bounds: FindBounds<'_>);
entry_point!(map shrink_to_corners: ShrinkToCorners<'_>);
