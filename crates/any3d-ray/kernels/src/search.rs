//! A walk through one tree that needs no stack, for map kernels. It climbs back by each node's link to its parent.

use any3d_device::linear::Vec3;
use any3d_device::{In, unroll};

use crate::node::{Contents, Node};

/// The key of a slot that a search leaves out.
pub const SKIP: u32 = u32::MAX;

/// What a walk looks for.
pub trait Search {
    /// A key for each slot. Lower ones are visited first, and a node must get the same keys each time.
    fn keys(&self, node: &Node) -> [u32; 8];

    /// The highest key that is still worth a visit, below [`SKIP`] - 7. `None` ends the walk.
    fn bound(&self) -> Option<u32>;

    /// Looks at the primitive at a position.
    fn visit(&mut self, position: u32);
}

/// Keys that visit the slots with these contents.
#[inline(always)]
pub fn keys_of(contents: Contents) -> [u32; 8] {
    core::array::from_fn(|slot| if contents.0 & Contents::of_slot(slot as u32) != 0 { 0 } else { SKIP })
}

/// Keys that visit the slots that hold a point.
#[inline(always)]
pub fn keys_around(node: &Node, point: Vec3) -> [u32; 8] {
    let squares = node.squared_gaps(point, node.unit());
    core::array::from_fn(|slot| if squares[slot] > 0.0 { SKIP } else { 0 })
}

/// Walks a tree with no portals.
#[inline(always)]
pub fn walk(nodes: In<Node>, search: &mut impl Search) {
    const FROM_ABOVE: u32 = 8;
    let (mut index, mut from) = (0, FROM_ABOVE);
    loop {
        let node = nodes.get(index as usize);
        let (mut keys, links, mut lowest) = (search.keys(&node), node.links, 0);
        unroll::<8>(
            #[inline(always)]
            |slot| {
                let is_vacant = links.contents.0 & Contents::of_slot(slot as u32) == 0;
                keys[slot] = if is_vacant { SKIP } else { keys[slot] & !7 | slot as u32 };
                lowest = if slot as u32 == from { keys[slot] + 1 } else { lowest };
            },
        );
        (index, from) = loop {
            let Some(bound) = search.bound() else { return };
            let next = keys.iter().fold(SKIP, |next, &key| if key >= lowest { next.min(key) } else { next });
            if next & !7 > bound {
                if index == 0 {
                    return;
                }
                break (links.parent / 8, links.parent % 8);
            }
            if links.has_node(next % 8) {
                break (links.node(next % 8), FROM_ABOVE);
            }
            for position in links.primitives(next % 8) {
                search.visit(position);
            }
            lowest = next + 1;
        };
    }
}
