//! Fits the boxes of a level around those below it. Building and refitting both end with this.

use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};

use crate::aabb::Aabb;
use crate::node::{Links, Node};

arguments! {
    /// Writes the nodes of a level.
    pub struct FitLevel<'a> {
        /// The level.
        pub links: In<'a, Links>,
        /// The index of its first node.
        pub first: usize,
        /// The box at each position.
        pub boxes: In<'a, Aabb>,
        /// The exact box of each node.
        pub bounds: Out<'a, Aabb>,
        /// The result.
        pub nodes: Out<'a, Node>,
    }
}

impl MapKernel for FitLevel<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let links = self.links.get(index);
        let is_portal = links.contents.0 == 0;
        let mut bounds =
            if is_portal { self.boxes.get(links.first_primitive as usize) } else { Aabb::empty() };
        let mut slots = [Aabb::empty(); 8];
        unroll::<8>(
            #[inline(always)]
            |slot| {
                let mut own = Aabb::empty();
                if links.has_node(slot as u32) {
                    own = own.union(self.bounds.get(links.node(slot as u32) as usize));
                }
                for position in links.primitives(slot as u32) {
                    own = own.union(self.boxes.get(position as usize));
                }
                (slots[slot], bounds) = (own, bounds.union(own));
            },
        );
        self.bounds.set(self.first + index, bounds);
        self.nodes.set(self.first + index, Node::new(links, bounds, &slots));
    }
}

entry_point!(map fit_level: FitLevel<'_>);
