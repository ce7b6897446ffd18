//! Joins the gradients that reach an array by two ways.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// Adds one array to another.
    pub struct Accumulate<'a> {
        /// What is added.
        pub terms: In<'a, f32>,
        /// What it is added to.
        pub sums: Out<'a, f32>,
    }
}

impl MapKernel for Accumulate<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.sums.set(index, self.sums.get(index) + self.terms.get(index));
    }
}

entry_point!(map accumulate: Accumulate<'_>);
