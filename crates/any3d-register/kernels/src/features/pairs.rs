//! Pairs each row with its nearest.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// Writes each source's pair, and marks those that hold.
    pub struct PairNearest<'a> {
        /// Each source's nearest target, or -1.
        pub forward: In<'a, i32>,
        /// Each target's nearest source, which must agree unless this is empty.
        pub backward: In<'a, i32>,
        /// The source and the target.
        pub pairs: Out<'a, [u32; 2]>,
        /// Set where a pair holds.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for PairNearest<'_> {
    #[inline(always)]
    fn run(&self, source: usize) {
        let target = self.forward.get(source);
        let holds =
            target >= 0 && (self.backward.is_empty() || self.backward.get(target as usize) == source as i32);
        self.pairs.set(source, [source as u32, target as u32]);
        self.flags.set(source, holds as u8);
    }
}

entry_point!(map pair_nearest: PairNearest<'_>);
