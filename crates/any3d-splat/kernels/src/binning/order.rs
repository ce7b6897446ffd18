//! Puts the cells with the longest lists first, or a few of them would keep a GPU waiting at the end of blending.
//!
//! One group sorts them by counting, into classes that are an eighth of a doubling wide. Images do not depend on it.

use any3d_device::{GroupKernel, Lane, Out, SharedMemory, arguments, entry_point, unroll};
use any3d_primitives_kernels::GroupScan;

use super::LANES;

/// The cells that a lane has under way at once.
const BATCH: usize = 8;

arguments! {
    /// Takes one group.
    pub struct OrderCells<'a> {
        /// Each cell's first entry, and the end of the last. They are only read.
        pub starts: Out<'a, u32>,
        /// All cells, the longest first.
        pub order: Out<'a, u32>,
    }
}

impl OrderCells<'_> {
    /// Below [`LANES`], and lower for a longer list.
    #[inline(always)]
    fn class(&self, cell: usize) -> u32 {
        let len = self.starts.get(cell + 1) - self.starts.get(cell);
        LANES - 1 - (((len as f32 + 1.0).to_bits() - 1_f32.to_bits()) >> 20)
    }

    #[inline(always)]
    fn for_each_own(&self, lane: &impl Lane, visit: impl Fn(usize, u32)) {
        let len = self.order.len();
        for first in (lane.index() as usize..len).step_by(BATCH * LANES as usize) {
            let (cell, mut classes) = (|nth: usize| first + nth * LANES as usize, [0; BATCH]);
            unroll::<BATCH>(|nth| classes[nth] = self.class(cell(nth).min(len - 1)));
            unroll::<BATCH>(|nth| {
                if cell(nth) < len {
                    visit(cell(nth), classes[nth]);
                }
            });
        }
    }
}

impl GroupKernel for OrderCells<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 4 * LANES as usize + GroupScan::<u32>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (places, own) = (shared.take::<u32>(LANES), lane.index());
        places.set(own, 0);
        lane.barrier();
        self.for_each_own(lane, |_, class| _ = places.atomic(class).add(1));
        lane.barrier();
        places.set(own, GroupScan::new(&mut shared).run(lane, places.get(own)).before);
        lane.barrier();
        self.for_each_own(lane, |cell, class| {
            self.order.set(places.atomic(class).add(1) as usize, cell as u32)
        });
    }

    /// The CPU's threads share out the work as they go.
    #[inline(always)]
    fn run_serial(&self, _: usize) {
        (0..self.order.len()).for_each(|cell| self.order.set(cell, cell as u32));
    }
}

entry_point!(group order_cells: OrderCells<'_>);
