//! Farthest-point sampling, with all rounds in one group.
//!
//! The points are blocks along the curve, and each block knows its farthest. A new sample changes only the blocks
//! whose box is nearer than that, which soon are few. A lane tests boxes, and its wave updates the blocks that
//! were hit. Each block and each point stays with one lane, so only the choice of the next sample needs a barrier.

use any3d_device::linear::Vec3;
use any3d_device::{
    GroupKernel, In, Lane, MAX_WAVES, Out, SharedMemory, SoloLane, arguments, entry_point, unroll,
};

use crate::index::Entry;
use crate::index::pyramid::{LEAF, Pyramid};

/// The number of points whose loads a lane has under way at once. It divides [`LEAF`].
const BATCH: usize = 4;

/// Grows with a squared distance, and leaves zero for the points that cannot be sampled.
#[inline(always)]
fn rank_of(square: f32) -> u32 {
    square.to_bits() + 1
}

/// A rank and an index as one number, so that the farther is the greater, and then the lower index.
#[inline(always)]
fn claim(rank: u32, index: u32) -> u64 {
    (rank as u64) << 32 | !index as u64
}

#[inline(always)]
fn claimant(claim: u64) -> u32 {
    !(claim as u32)
}

#[inline(always)]
fn wave_max(lane: &impl Lane, mut value: u64) -> u64 {
    for step in 0..lane.wave_width().ilog2() {
        let half = |bits: u64| lane.shuffle(bits as u32, lane.index() ^ 1 << step) as u64;
        value = value.max(half(value >> 32) << 32 | half(value));
    }
    value
}

arguments! {
    /// Takes some samples, each the farthest from all before it. It is launched as one group.
    pub struct SampleFarthest<'a> {
        /// The boxes over the cloud's index.
        pub tree: Pyramid<'a>,
        /// The cloud.
        pub points: In<'a, Vec3>,
        /// The number of points in a block: those under a node.
        pub block: usize,
        /// For each entry, the rank of its distance from the samples.
        pub ranks: Out<'a, u32>,
        /// For each block, its greatest claim.
        pub claims: Out<'a, u64>,
        /// The first sample of all, if this is the first launch.
        pub start: u32,
        /// Whether it is, so that `ranks` and `claims` hold nothing yet.
        pub is_first: bool,
        /// The last sample so far, and then room for more.
        pub samples: Out<'a, u32>,
    }
}

impl SampleFarthest<'_> {
    /// A wave brings a block up to date, and gives its greatest claim.
    #[inline(always)]
    fn update(&self, lane: &impl Lane, block: usize, sample: Entry, is_fresh: bool) -> u64 {
        let end = self.tree.entries.len().min((block + 1) * self.block);
        let (mut first, mut greatest) = (block * self.block + lane.index_in_wave() as usize * BATCH, 0);
        while first < end {
            let (entries, ranks) =
                (self.tree.entries.slice(first..first + BATCH), self.ranks.cast::<[u32; BATCH]>());
            let mut batch = if is_fresh { [u32::MAX; BATCH] } else { ranks.get(first / BATCH) };
            unroll::<BATCH>(
                #[inline(always)]
                |at| {
                    let entry = entries.get(at);
                    let is_open = entry.point().x.is_finite() & (entry.index() != sample.index());
                    batch[at] =
                        batch[at].min(if is_open { rank_of(entry.key(sample.point()).square()) } else { 0 });
                    greatest = claim(batch[at], entry.index()).max(greatest);
                },
            );
            ranks.set(first / BATCH, batch);
            first += lane.wave_width() as usize * BATCH;
        }
        wave_max(lane, greatest)
    }

    /// A wave brings its blocks up to date, and gives their greatest claim.
    #[inline(always)]
    fn take(&self, lane: &impl Lane, index: u32, is_fresh: bool) -> u64 {
        let (sample, mut greatest) = (Entry::new(self.points.get(index as usize), index), 0);
        let (waves, first_node) =
            (lane.group_size() / lane.wave_width(), self.tree.first_leaf / (self.block / LEAF) as u32);
        let mut first = lane.wave();
        while (first as usize) < self.claims.len() {
            // Neighbouring blocks are hit together, so they go to different waves.
            let block_of = |owner: u32| (first + owner * waves) as usize;
            let own = block_of(lane.index_in_wave());
            let (mut claim, mut is_hit) = (0, own < self.claims.len());
            if is_hit && !is_fresh {
                claim = self.claims.get(own);
                let nearest = rank_of(self.tree.node(first_node + own as u32).key(sample.point()).square());
                is_hit = (nearest < (claim >> 32) as u32) | (claimant(claim) == index);
            }
            let mut hits = lane.ballot(is_hit);
            while hits != 0 {
                let updated = self.update(lane, block_of(hits.trailing_zeros()), sample, is_fresh);
                if hits.trailing_zeros() == lane.index_in_wave() {
                    claim = updated;
                    self.claims.set(own, claim);
                }
                hits &= hits - 1;
            }
            (greatest, first) = (claim.max(greatest), first + lane.group_size());
        }
        wave_max(lane, greatest)
    }

    /// `of_group` gives the greatest of the waves' claims.
    #[inline(always)]
    fn rounds(&self, lane: &impl Lane, of_group: impl Fn(u64, usize) -> u64) {
        // A plain choice would become one between two addresses, and so a generic load.
        let mut sample =
            self.start * self.is_first as u32 + if self.is_first { 0 } else { self.samples.get(0) };
        if self.is_first && lane.index() == 0 {
            self.samples.set(0, sample);
        }
        for round in 1..self.samples.len() {
            sample = claimant(of_group(self.take(lane, sample, self.is_first && round == 1), round));
            if lane.index() == 0 {
                self.samples.set(round, sample);
            }
        }
    }
}

impl GroupKernel for SampleFarthest<'_> {
    const LANES: u32 = 512;
    const SHARED_BYTES: usize = 2 * MAX_WAVES as usize * 8;
    const REGISTERS: u32 = 128;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let both = shared.take::<u64>(2 * MAX_WAVES);
        self.rounds(lane, |claim, round| {
            // Rounds take turns with two lists, which saves a second barrier.
            let claims = both.part(round as u32 % 2 * MAX_WAVES, MAX_WAVES);
            if lane.index_in_wave() == 0 {
                claims.set(lane.wave(), claim);
            }
            lane.barrier();
            (0..Self::LANES / lane.wave_width()).fold(0, |greatest, wave| claims.get(wave).max(greatest))
        });
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.rounds(&SoloLane { group }, |claim, _| claim);
    }
}

entry_point!(group sample_farthest: SampleFarthest<'_>);
