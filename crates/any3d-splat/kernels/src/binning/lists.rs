//! From sorted entries to the lists that blending reads.

use any3d_device::{
    Divisor, GroupKernel, In, Lane, MapKernel, Out, SharedMemory, arguments, entry_point, unroll,
};

use super::{Keys, LANES, MASK_BITS, Plan};

arguments! {
    /// Finds each cell's first entry by bisection. Takes an index for each cell of each image, and may take one
    /// more for the end.
    pub struct FindStarts<'a> {
        /// In order.
        pub keys: In<'a, u64>,
        /// If there is one, it says how many of those there are.
        pub plan: In<'a, Plan>,
        /// Their layout.
        pub layout: Keys,
        /// The number of cells in an image.
        pub cells: Divisor,
        /// The output.
        pub starts: Out<'a, u32>,
    }
}

impl MapKernel for FindStarts<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (image, cell) = self.cells.div_rem(index as u32);
        let (keys, wanted) = (
            Plan::keys(self.plan, self.keys),
            image as u64 * self.layout.cells_per_image as u64 + cell as u64,
        );
        let (mut low, mut high) = (0, keys.len());
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if keys.get(middle) >> self.layout.cell_shift < wanted {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        self.starts.set(index, low as u32);
    }
}

arguments! {
    /// Takes the rows out of the sort's scratch, and turns the keys' masks into planes of bits, with which a wave
    /// sifts 32 entries in each lane. Takes a group for each [`LANES`] entries.
    pub struct FinishLists<'a> {
        /// In order.
        pub keys: In<'a, u64>,
        /// If there is one, it says how many of those there are.
        pub plan: In<'a, Plan>,
        /// In order.
        pub sorted_rows: In<'a, u32>,
        /// A copy of those.
        pub rows: Out<'a, u32>,
        /// For each bit of the mask, a bit for each entry, in whole words.
        pub planes: Out<'a, u32>,
    }
}

impl FinishLists<'_> {
    /// Gives the entry's mask.
    #[inline(always)]
    fn take(&self, entry: usize) -> u32 {
        if entry >= Plan::keys(self.plan, self.keys).len() {
            return 0;
        }
        self.rows.set(entry, self.sorted_rows.get(entry));
        self.keys.get(entry) as u32
    }

    #[inline(always)]
    fn put(&self, plane: usize, word: usize, bits: u32) {
        let words = self.planes.len() / MASK_BITS as usize;
        if word < words {
            self.planes.set(plane * words + word, bits);
        }
    }
}

impl GroupKernel for FinishLists<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let entry = lane.group() * LANES as usize + lane.index() as usize;
        let (mask, own_plane, mut own_bits) = (self.take(entry), entry % 32, 0);
        unroll::<{ MASK_BITS as usize }>(|plane| {
            let bits = (lane.ballot(mask >> plane & 1 == 1) >> (lane.index_in_wave() & 32)) as u32;
            own_bits = if plane == own_plane { bits } else { own_bits };
        });
        if own_plane < MASK_BITS as usize {
            self.put(own_plane, entry / 32, own_bits);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        for word in group * LANES as usize / 32..(group + 1) * LANES as usize / 32 {
            let masks: [u32; 32] = core::array::from_fn(|bit| self.take(32 * word + bit));
            for plane in 0..MASK_BITS as usize {
                self.put(plane, word, (0..32).fold(0, |bits, bit| bits | (masks[bit] >> plane & 1) << bit));
            }
        }
    }
}

entry_point!(map find_starts: FindStarts<'_>);
entry_point!(group finish_lists: FinishLists<'_>);
