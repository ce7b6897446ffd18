//! DBSCAN as a union-find over the core points, after FDBSCAN (Prokopenko, Lebrun-Grandié and Arndt, 2023).
//!
//! The cores under a node that is smaller than the radius are all neighbours: a clique. They join at once, and a
//! search passes over a clique that is in its own set already, so dense places cost no more than sparse ones.

use core::ops::ControlFlow;

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::index::{Key, Node, Tree, Walk};
use crate::search::Query;

/// The parent of a point that is no core.
const NO_CORE: u32 = u32::MAX;

arguments! {
    /// What all steps share. Points go by their position in the index.
    pub struct Sets<'a> {
        /// The cloud's index.
        pub tree: Tree<'a>,
        /// The squared radius.
        pub square: f32,
        /// For each core, a later one of its set, or itself if it is the last: the root.
        pub parents: Out<'a, u32>,
        /// For each node that is a clique, the position after its last core. It starts as zeros.
        pub cliques: Out<'a, u32>,
    }
}

impl<'a> Sets<'a> {
    #[inline(always)]
    fn query(&self, position: usize) -> Query<'a> {
        let point = self.tree.entries.get(position).point();
        Query { tree: self.tree, point, start: self.tree.leaf_of(position as u32) }
    }

    #[inline(always)]
    fn is_clique(&self, node: Node) -> bool {
        node.squared_diameter() < self.square
    }

    #[inline(always)]
    fn parent(&self, position: u32) -> u32 {
        self.parents.atomic(position as usize).load()
    }

    /// Halves the path on its way. That races with other lanes, but any ancestor is a right parent.
    #[inline(always)]
    fn root(&self, mut core: u32) -> u32 {
        loop {
            let parent = self.parent(core);
            if parent == core {
                return core;
            }
            let grandparent = self.parent(parent);
            if grandparent == parent {
                return parent;
            }
            self.parents.atomic(core as usize).store(grandparent);
            core = grandparent;
        }
    }

    /// Joins two sets, and gives what was their root just then.
    #[inline(always)]
    fn join(&self, mut own: u32, other: u32) -> u32 {
        let mut other = self.root(other);
        while own != other {
            let (earlier, later) = (own.min(other), own.max(other));
            let parent = self.parents.atomic(earlier as usize).compare_exchange(earlier, later);
            (own, other) = (later, if parent == earlier { later } else { self.root(parent) });
        }
        own
    }
}

arguments! {
    /// Finds the cores, and each clique's last.
    pub struct FindCores<'a> {
        /// The state.
        pub sets: Sets<'a>,
        /// The neighbours that make a core, itself among them.
        pub enough: u32,
    }
}

impl MapKernel for FindCores<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (sets, query, after) = (self.sets, self.sets.query(position), position as u32 + 1);
        let is_core = query.count_within(sets.square, self.enough) >= self.enough;
        sets.parents.set(position, if is_core { position as u32 } else { NO_CORE });
        let mut node = query.start;
        // A later core that came first goes on up instead.
        while is_core
            && node > 0
            && sets.is_clique(sets.tree.node(node).0)
            && sets.cliques.atomic(node as usize).max(after) < after
        {
            node = sets.tree.parent(node);
        }
    }
}

arguments! {
    /// Puts each core in the set of its largest clique.
    pub struct JoinCliques<'a> {
        /// The state.
        pub sets: Sets<'a>,
    }
}

impl MapKernel for JoinCliques<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let Sets { tree, parents, cliques, .. } = self.sets;
        let (mut node, mut parent) = (tree.leaf_of(position as u32), parents.get(position));
        while parent != NO_CORE && node > 0 && cliques.get(node as usize) > 0 {
            (parent, node) = (cliques.get(node as usize) - 1, tree.parent(node));
        }
        parents.set(position, parent);
    }
}

arguments! {
    /// Joins each core with the later ones in its reach.
    pub struct JoinNeighbors<'a> {
        /// The state.
        pub sets: Sets<'a>,
    }
}

impl MapKernel for JoinNeighbors<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (sets, query) = (self.sets, self.sets.query(position));
        if sets.parent(position as u32) == NO_CORE {
            return;
        }
        let (tree, bound, mut root) = (query.tree, Key::within(sets.square), sets.root(position as u32));
        let mut walk = Walk::new(&tree, query.start);
        // The later points lie under the right siblings.
        walk.prune(
            &tree,
            bound,
            |number, node| if number & 1 == 1 { node.key(query.point) } else { Key::NEVER },
        );
        while let Some(leaf) = walk.next_leaf(
            &tree,
            bound,
            #[inline(always)]
            |number, node| {
                let key = node.key(query.point);
                let is_settled = key < bound && sets.is_clique(node) && {
                    let after = sets.cliques.get(number as usize);
                    after == 0 || sets.root(after - 1) == root
                };
                if is_settled { Key::NEVER } else { key }
            },
        ) {
            let mut hits = query.hits(leaf, bound);
            while hits != 0 {
                let parent = sets.parent(leaf.first + hits.trailing_zeros());
                if parent != NO_CORE && parent != root {
                    root = sets.join(root, parent);
                }
                hits &= hits - 1;
            }
            root = sets.root(root);
        }
    }
}

arguments! {
    /// Finds each core's root, and each set's lowest index.
    pub struct FindFirsts<'a> {
        /// The state.
        pub sets: Sets<'a>,
        /// The result for each position.
        pub roots: Out<'a, u32>,
        /// At each root, the complement of the lowest index. It starts as zeros.
        pub firsts: Out<'a, u32>,
    }
}

impl MapKernel for FindFirsts<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (sets, own) = (self.sets, position as u32);
        let root = if sets.parent(own) == NO_CORE { NO_CORE } else { sets.root(own) };
        self.roots.set(position, root);
        let complement = !sets.tree.entries.get(position).index();
        if root != NO_CORE && complement > self.firsts.atomic(root as usize).load() {
            self.firsts.atomic(root as usize).max(complement);
        }
    }
}

arguments! {
    /// Marks each set's lowest index, so that a scan numbers the clusters in that order.
    pub struct MarkFirsts<'a> {
        /// From [`FindFirsts`].
        pub firsts: In<'a, u32>,
        /// One for each point of the cloud, from zeros.
        pub marks: Out<'a, u32>,
    }
}

impl MapKernel for MarkFirsts<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        if let complement @ 1.. = self.firsts.get(position) {
            self.marks.set(!complement as usize, 1);
        }
    }
}

arguments! {
    /// Labels a core with its cluster, and any other point with the lowest cluster in its reach, or -1.
    pub struct Label<'a> {
        /// The state.
        pub sets: Sets<'a>,
        /// From [`FindFirsts`].
        pub roots: In<'a, u32>,
        /// From [`FindFirsts`].
        pub firsts: In<'a, u32>,
        /// The scan of [`MarkFirsts`].
        pub numbers: In<'a, u32>,
        /// The result.
        pub labels: Out<'a, i32>,
    }
}

impl MapKernel for Label<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let cluster = |position: usize| match self.roots.get(position) {
            NO_CORE => u32::MAX,
            root => self.numbers.get(!self.firsts.get(root as usize) as usize),
        };
        let mut label = cluster(position);
        if label == u32::MAX {
            self.sets.query(position).within(
                self.sets.square,
                #[inline(always)]
                |other, _, _| {
                    label = label.min(cluster(other as usize));
                    ControlFlow::Continue(())
                },
            );
        }
        self.labels.set(self.sets.tree.entries.get(position).index() as usize, label as i32);
    }
}

entry_point!(map find_cores: FindCores<'_>);
entry_point!(map join_cliques: JoinCliques<'_>);
entry_point!(map join_neighbors: JoinNeighbors<'_>);
entry_point!(map find_firsts: FindFirsts<'_>);
entry_point!(map mark_firsts: MarkFirsts<'_>);
entry_point!(map label: Label<'_>);
