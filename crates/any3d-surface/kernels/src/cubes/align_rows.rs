//! Moves the bits so that each row starts a word, and adds the margin. A lane makes one word.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Field;
use super::word::lowest_bits;

arguments! {
    /// Lays the samples' bits out on the lattice.
    pub struct AlignRows<'a> {
        /// The arrangement of the samples.
        pub field: Field<'a>,
        /// The bits in the order of the samples.
        pub packed: In<'a, u32>,
        /// The bits on the lattice. Those of no sample are clear.
        pub aligned: Out<'a, u32>,
    }
}

impl MapKernel for AlignRows<'_> {
    #[inline(always)]
    fn run(&self, word: usize) {
        let [x, y, z] = self.field.lattice.sample(word as u32);
        let first = x.max(0);
        let bits = self.field.index([first, y, z]).map_or(0, |start| {
            let next = self.packed.get((start / 32 + 1).min(self.packed.len() - 1));
            let window = ((next as u64) << 32 | self.packed.get(start / 32) as u64) >> (start % 32);
            (window as u32 & lowest_bits(self.field.lattice.samples()[0] - first as u32)) << (first - x)
        });
        self.aligned.set(word, bits);
    }
}

entry_point!(map align_rows: AlignRows<'_>);
