//! Making and painting lines.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// Joins each point to the next.
    pub struct ListPath<'a> {
        /// The result.
        pub lines: Out<'a, [u32; 2]>,
    }
}

impl MapKernel for ListPath<'_> {
    #[inline(always)]
    fn run(&self, line: usize) {
        self.lines.set(line, [line as u32, line as u32 + 1]);
    }
}

arguments! {
    /// Joins points of one cloud to those of another that follows it.
    pub struct ListPairs<'a> {
        /// An index in each cloud.
        pub pairs: In<'a, [u32; 2]>,
        /// The lengths of the clouds.
        pub counts: [u32; 2],
        /// The result.
        pub lines: Out<'a, [u32; 2]>,
        /// From zero, the complement of the first pair that lies outside the clouds.
        pub fault: Out<'a, u32>,
    }
}

impl MapKernel for ListPairs<'_> {
    #[inline(always)]
    fn run(&self, line: usize) {
        let [from, to] = self.pairs.get(line);
        if from >= self.counts[0] || to >= self.counts[1] {
            self.fault.atomic(0).max(!(line as u32));
        }
        self.lines.set(line, [from, to.wrapping_add(self.counts[0])]);
    }
}

arguments! {
    /// Copies colours, and replaces the marked ones.
    pub struct PaintMarked<'a> {
        /// The input.
        pub colors: In<'a, [f32; 3]>,
        /// Set where not zero.
        pub flags: In<'a, u8>,
        /// The new colour.
        pub color: [f32; 3],
        /// The result.
        pub painted: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for PaintMarked<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (is_marked, [red, green, blue]) = (self.flags.get(index) != 0, self.colors.get(index));
        let choose = |new: f32, old: f32| if is_marked { new } else { old };
        self.painted.set(
            index,
            [choose(self.color[0], red), choose(self.color[1], green), choose(self.color[2], blue)],
        );
    }
}

entry_point!(map list_path: ListPath<'_>);
entry_point!(map list_pairs: ListPairs<'_>);
entry_point!(map paint_marked: PaintMarked<'_>);
