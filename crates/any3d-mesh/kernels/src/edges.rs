//! The edges of the faces, each once.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

#[inline(always)]
fn ends(key: u64, bits: u32) -> [u32; 2] {
    [(key >> bits) as u32, key as u32 & ((1 << bits) - 1)]
}

arguments! {
    /// Writes a key for each side of each face, with the start above the end.
    pub struct EdgeKeys<'a> {
        /// The input.
        pub faces: In<'a, [u32; 3]>,
        /// The width of a vertex.
        pub bits: u32,
        /// For the sides from their lower vertex.
        pub rising: Out<'a, [u64; 3]>,
        /// For the sides from their higher vertex. May be empty.
        pub falling: Out<'a, [u64; 3]>,
    }
}

impl MapKernel for EdgeKeys<'_> {
    #[inline(always)]
    fn run(&self, face: usize) {
        let [a, b, c] = self.faces.get(face);
        let key = |from: u32, to: u32| (from as u64) << self.bits | to as u64;
        let (rising, falling) =
            (|p: u32, q: u32| key(p.min(q), p.max(q)), |p: u32, q: u32| key(p.max(q), p.min(q)));
        self.rising.set(face, [rising(a, b), rising(b, c), rising(c, a)]);
        if !self.falling.is_empty() {
            self.falling.set(face, [falling(a, b), falling(b, c), falling(c, a)]);
        }
    }
}

arguments! {
    /// Marks the first of equal keys, unless it joins a vertex to itself.
    pub struct MarkEdges<'a> {
        /// Sorted.
        pub keys: In<'a, u64>,
        /// The width of a vertex.
        pub bits: u32,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkEdges<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let key = self.keys.get(position);
        let [from, to] = ends(key, self.bits);
        self.flags.set(position, (from != to && (position == 0 || self.keys.get(position - 1) != key)) as u8);
    }
}

arguments! {
    /// Unpacks some of the keys.
    pub struct ListEdges<'a> {
        /// The input.
        pub keys: In<'a, u64>,
        /// Which of them.
        pub positions: In<'a, u32>,
        /// The width of a vertex.
        pub bits: u32,
        /// The result.
        pub edges: Out<'a, [u32; 2]>,
    }
}

impl MapKernel for ListEdges<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.edges.set(index, ends(self.keys.get(self.positions.get(index) as usize), self.bits));
    }
}

entry_point!(map edge_keys: EdgeKeys<'_>);
entry_point!(map mark_edges: MarkEdges<'_>);
entry_point!(map list_edges: ListEdges<'_>);
