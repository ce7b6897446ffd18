//! Borůvka's spanning forest. In each round every tree hooks onto another by its strongest edge.
//!
//! An edge is a place in the rows of neighbours, and is offered to the trees at both ends. The lower place wins a
//! tie, so the forest does not depend on the schedule.

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Link;

arguments! {
    /// What the steps of a round share.
    pub struct Forest<'a> {
        /// A row for each point, filled up with -1.
        pub neighbors: In<'a, i32>,
        /// The length of a row.
        pub width: usize,
        /// Of unit length.
        pub normals: In<'a, Vec3>,
        /// Each point's link to its root.
        pub roots: Out<'a, u32>,
        /// Each point's link to some ancestor, while trees merge.
        pub parents: Out<'a, u32>,
        /// For each root, the bits of its greatest strength and then the complement of that edge. From zeros.
        pub best: Out<'a, u32>,
        /// Set for a point once its row has no edge to another tree. From zeros.
        pub is_inside: Out<'a, u8>,
        /// For each round, whether any tree hooked on. From zeros.
        pub has_grown: Out<'a, u32>,
        /// The round, from zero.
        pub round: usize,
    }
}

impl Forest<'_> {
    #[inline(always)]
    fn is_done(&self) -> bool {
        self.round > 0 && self.has_grown.get(self.round - 1) == 0
    }

    #[inline(always)]
    fn root(&self, point: usize) -> Link {
        Link(self.roots.get(point))
    }

    #[inline(always)]
    fn cosine(&self, a: usize, b: usize) -> f32 {
        self.normals.get(a).dot(self.normals.get(b))
    }
}

arguments! {
    /// Finds each tree's greatest strength, or in a second launch the first edge that has it.
    pub struct OfferEdges<'a> {
        /// The state.
        pub forest: Forest<'a>,
        /// Whether this is the second launch.
        pub are_strengths_known: bool,
    }
}

impl OfferEdges<'_> {
    #[inline(always)]
    fn offer(&self, root: usize, strength: u32, edge: usize) {
        let best = self.forest.best;
        if !self.are_strengths_known || best.get(2 * root) == strength {
            let (slot, value) = if self.are_strengths_known { (1, !(edge as u32)) } else { (0, strength) };
            // Most offers to a large tree lose, and a load is cheaper.
            if best.atomic(2 * root + slot).load() < value {
                best.atomic(2 * root + slot).max(value);
            }
        }
    }
}

impl MapKernel for OfferEdges<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let forest = &self.forest;
        if forest.is_done() || forest.is_inside.get(point) != 0 {
            return;
        }
        let (own, mut is_inside) = (forest.root(point).target(), true);
        for edge in point * forest.width..(point + 1) * forest.width {
            let Ok(neighbor) = usize::try_from(forest.neighbors.get(edge)) else { break };
            let other = forest.root(neighbor).target();
            // Normals at a right angle say nothing of each other's side, nor do zero and NaN.
            if other != own
                && let strength = forest.cosine(point, neighbor).abs()
                && strength > 0.0
            {
                self.offer(own, strength.to_bits(), edge);
                self.offer(other, strength.to_bits(), edge);
                is_inside = false;
            }
        }
        forest.is_inside.set(point, is_inside as u8);
    }
}

arguments! {
    /// Links each root to the root across its best edge.
    pub struct HookTrees<'a> {
        /// The state.
        pub forest: Forest<'a>,
    }
}

impl MapKernel for HookTrees<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let forest = &self.forest;
        if forest.is_done() {
            return;
        }
        let (mut parent, best) = (forest.root(point), forest.best.get(2 * point + 1));
        if best != 0 {
            let (from, to) =
                ((!best / forest.width as u32) as usize, forest.neighbors.get(!best as usize) as usize);
            let (a, b) = (forest.root(from), forest.root(to));
            let other = a.target() ^ b.target() ^ point;
            // Of two trees that chose the same edge, the lower stays a root.
            if other < point || forest.best.get(2 * other + 1) != best {
                parent = Link::new(other, a.flips() ^ b.flips() ^ (forest.cosine(from, to) < 0.0));
                forest.has_grown.atomic(forest.round).store(1);
            }
        }
        forest.parents.set(point, parent.0);
    }
}

arguments! {
    /// Links each point to its new root, and readies the next round.
    pub struct FlattenTrees<'a> {
        /// The state.
        pub forest: Forest<'a>,
    }
}

impl MapKernel for FlattenTrees<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let forest = &self.forest;
        if forest.is_done() {
            return;
        }
        let (mut link, parent) = (Link::new(point, false), |point: usize| forest.parents.atomic(point));
        loop {
            let up = Link(parent(link.target()).load());
            let further = up.then(Link(parent(up.target()).load()));
            if further.target() == up.target() {
                forest.roots.set(point, link.then(up).0);
                break;
            }
            // Halving the path races with other lanes, but a link to any ancestor is right.
            parent(link.target()).store(further.0);
            link = link.then(further);
        }
        forest.best.cast::<[u32; 2]>().set(point, [0; 2]);
    }
}

entry_point!(map offer_edges: OfferEdges<'_>);
entry_point!(map hook_trees: HookTrees<'_>);
entry_point!(map flatten_trees: FlattenTrees<'_>);
