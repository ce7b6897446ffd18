//! The tree of shortest paths, which follows from the distances alone and so is the same for any schedule.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::edges::Edges;
use crate::relax::horizon;

/// The predecessor of the start, and of a node that no path reaches.
pub const NO_NODE: i32 = -1;

arguments! {
    /// Gives a node the lowest of the nearer nodes from which a shortest path enters it.
    pub struct Predecessors<'a> {
        /// The graph with its edges turned.
        pub backward: Edges<'a>,
        /// Each node's distance.
        pub distances: In<'a, f64>,
        /// The node at distance zero.
        pub start: u32,
        /// If this is a node, those beyond it get none.
        pub goal: u32,
        /// Whether to fill only the gaps of an earlier launch.
        pub fills_gaps: bool,
        /// The result.
        pub predecessors: Out<'a, i32>,
        /// Set to 1 if a node is entered only from nodes that are just as far.
        pub has_gaps: Out<'a, u32>,
    }
}

impl MapKernel for Predecessors<'_> {
    #[inline(always)]
    fn run(&self, node: usize) {
        if self.fills_gaps && self.predecessors.get(node) != NO_NODE {
            return;
        }
        let (own, mut found) = (self.distances.get(node), NO_NODE);
        let horizon = horizon(self.goal, self.distances.len(), |goal| self.distances.get(goal));
        if node as u32 != self.start && own < f64::INFINITY && own <= horizon {
            for edge in self.backward.leaving(node as u32) {
                let (other, weight) = self.backward.follow(edge);
                let before = self.distances.get(other as usize);
                if before < own && before + weight == own {
                    found = other as i32;
                    break;
                }
            }
            if found == NO_NODE {
                self.has_gaps.set(0, 1);
            }
        }
        self.predecessors.set(node, found);
    }
}

arguments! {
    /// Weighs an edge with 1 if it lies on a shortest path, and else closes it.
    pub struct CountHops<'a> {
        /// The graph.
        pub edges: Edges<'a>,
        /// Each node's distance.
        pub distances: In<'a, f64>,
        /// The result.
        pub hops: Out<'a, f32>,
    }
}

impl MapKernel for CountHops<'_> {
    #[inline(always)]
    fn run(&self, edge: usize) {
        let ([from, to], weight) = (self.edges.pairs.get(edge), f64::from(self.edges.weights.get(edge)));
        let offer = self.distances.get(from as usize) + weight;
        let is_tight = offer == self.distances.get(to as usize) && offer < f64::INFINITY;
        self.hops.set(edge, if is_tight { 1.0 } else { f32::INFINITY });
    }
}

entry_point!(map predecessors: Predecessors<'_>);
entry_point!(map count_hops: CountHops<'_>);
