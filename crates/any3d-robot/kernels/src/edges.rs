//! Putting edges in order, and finding them there.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// A graph's edges, in the order of their two nodes.
    pub struct Edges<'a> {
        /// The nodes that each leaves and enters.
        pub pairs: In<'a, [u32; 2]>,
        /// The first edge that leaves each node, and then the number of edges.
        pub starts: In<'a, u32>,
        /// The cost of each.
        pub weights: In<'a, f32>,
    }
}

impl Edges<'_> {
    /// The edges that leave a node.
    #[inline(always)]
    pub fn leaving(&self, node: u32) -> core::ops::Range<u32> {
        self.starts.get(node as usize)..self.starts.get(node as usize + 1)
    }

    /// The node that an edge enters, and its weight.
    #[inline(always)]
    pub fn follow(&self, edge: u32) -> (u32, f64) {
        (self.pairs.get(edge as usize)[1], self.weights.get(edge as usize).into())
    }
}

arguments! {
    /// Writes an edge backwards, and perhaps as it is before that.
    pub struct TurnEdges<'a> {
        /// The input.
        pub pairs: In<'a, [u32; 2]>,
        /// A weight for each.
        pub weights: In<'a, f32>,
        /// Whether to write both.
        pub keeps_original: bool,
        /// The result.
        pub turned: Out<'a, [u32; 2]>,
        /// A weight for each.
        pub turned_weights: Out<'a, f32>,
    }
}

impl MapKernel for TurnEdges<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let edge = index >> self.keeps_original as u32;
        let [from, to] = self.pairs.get(edge);
        let is_original = self.keeps_original && index.is_multiple_of(2);
        self.turned.set(index, if is_original { [from, to] } else { [to, from] });
        self.turned_weights.set(index, self.weights.get(edge));
    }
}

arguments! {
    /// Writes the key by which an edge is sorted.
    pub struct PairKeys<'a> {
        /// The input.
        pub pairs: In<'a, [u32; 2]>,
        /// The width of a node.
        pub bits: u32,
        /// The result.
        pub keys: Out<'a, u64>,
    }
}

impl MapKernel for PairKeys<'_> {
    #[inline(always)]
    fn run(&self, edge: usize) {
        let [from, to] = self.pairs.get(edge);
        self.keys.set(edge, u64::from(from) << self.bits | u64::from(to));
    }
}

arguments! {
    /// Marks the last of equal keys.
    pub struct MarkLast<'a> {
        /// Sorted.
        pub keys: In<'a, u64>,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkLast<'_> {
    #[inline(always)]
    fn run(&self, at: usize) {
        self.flags.set(at, (at + 1 == self.keys.len() || self.keys.get(at + 1) != self.keys.get(at)).into());
    }
}

arguments! {
    /// Marks the edge between a pair of nodes, if there is one.
    pub struct MarkListed<'a> {
        /// The graph.
        pub edges: Edges<'a>,
        /// Pairs of its nodes.
        pub listed: In<'a, [u32; 2]>,
        /// Whether to mark the edge back too.
        pub is_both_ways: bool,
        /// One for each edge, which start as zeros.
        pub flags: Out<'a, u8>,
    }
}

impl MarkListed<'_> {
    #[inline(always)]
    fn mark(&self, from: u32, to: u32) {
        let mut range = self.edges.leaving(from);
        while range.start < range.end {
            let middle = (range.start + range.end) / 2;
            let found = self.edges.pairs.get(middle as usize)[1];
            if found == to {
                return self.flags.set(middle as usize, 1);
            }
            range = if found < to { middle + 1..range.end } else { range.start..middle };
        }
    }
}

impl MapKernel for MarkListed<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [from, to] = self.listed.get(index);
        self.mark(from, to);
        if self.is_both_ways {
            self.mark(to, from);
        }
    }
}

entry_point!(map turn_edges: TurnEdges<'_>);
entry_point!(map pair_keys: PairKeys<'_>);
entry_point!(map mark_last: MarkLast<'_>);
entry_point!(map mark_listed: MarkListed<'_>);
