//! A kernel into which tests plant the faults that have broken other ports to AMD.

use any3d_device::{GroupKernel, Lane, Out, SharedMemory, arguments, entry_point};

use crate::LANES;

arguments! {
    /// What [`Census`] does wrong.
    pub enum Fault {
        /// Nothing.
        None,
        /// It keeps 32 bits of a ballot.
        NarrowBallot,
        /// Every lane takes the lock for itself, and not one for its wave.
        LockInEachLane,
        /// It reads shared memory without waiting for the other waves.
        MissingBarrier,
    }
}

arguments! {
    /// Counts the lanes under a lock, and has each pass its index to its mirror lane.
    pub struct Census<'a> {
        /// The fault to commit.
        pub fault: Fault,
        /// The lock and the count, which start at zero.
        pub tally: Out<'a, u32>,
        /// For each lane, its mirror lane's index.
        pub mirrors: Out<'a, u32>,
    }
}

impl Census<'_> {
    fn count(&self, lanes: u32, pause: impl Fn()) {
        while self.tally.atomic(0).or(1) != 0 {
            pause();
        }
        // Taking the lock orders nothing by itself.
        let count = self.tally.atomic(1).load_acquire();
        self.tally.set(1, count + lanes);
        self.tally.atomic(0).store_release(0);
    }
}

impl GroupKernel for Census<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 4 * LANES as usize;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (indices, own) = (shared.take::<u32>(LANES), lane.index());
        indices.set(own, own);
        if self.fault != Fault::MissingBarrier {
            lane.barrier();
        }
        self.mirrors.set(lane.group() * LANES as usize + own as usize, indices.get(LANES - 1 - own));

        let wave = lane.ballot(true);
        let share = match self.fault {
            Fault::LockInEachLane => 1,
            _ if lane.index_in_wave() > 0 => return,
            Fault::NarrowBallot => (wave as u32).count_ones(),
            _ => wave.count_ones(),
        };
        self.count(share, || lane.pause());
    }

    fn run_serial(&self, group: usize) {
        (0..LANES).for_each(|own| self.mirrors.set(group * LANES as usize + own as usize, LANES - 1 - own));
        self.count(LANES, core::hint::spin_loop);
    }
}

entry_point!(group census: Census<'_>);
