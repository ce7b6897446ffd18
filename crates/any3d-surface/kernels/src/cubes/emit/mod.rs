//! Writes the mesh.
//!
//! A pair of groups takes a run of active words, one word a lane. One group writes their vertices and the other
//! their triangles, so that waiting for the volume overlaps with arithmetic. The lanes list their items in shared
//! memory, and then make one item each. The CPU takes the words in turn.

mod faces;
mod vertices;

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point};

use super::Field;
use super::case_table::CellEdge;
use crate::Affine;
use crate::samples::with_values;

/// The number of active words that a pair of groups takes.
const RUN_WORDS: u32 = 128;

/// Most groups' items fit in one round.
const LIST_CAPACITY: u32 = 16 * RUN_WORDS;

arguments! {
    /// Writes vertices and triangles.
    pub struct Emit<'a> {
        /// The values.
        pub field: Field<'a>,
        /// Their sign bits on the lattice.
        pub signs: In<'a, u32>,
        /// From [`Index`](super::Index).
        pub records: In<'a, Vec4<u32>>,
        /// From [`Index`](super::Index), cut to the words that are active.
        pub active: In<'a, [u32; 2]>,
        /// From sample coordinates to the world.
        pub to_world: Affine,
        /// Whether `to_world` mirrors, so that triangles must turn the other way.
        pub mirrored: bool,
        /// The positions.
        pub vertices: Out<'a, [f32; 3]>,
        /// The triangles.
        pub faces: Out<'a, [u32; 3]>,
        /// The grid edge of each vertex, unless this is empty.
        pub edges: Out<'a, u64>,
    }
}

/// What a lane lists: its own index, a bit of its word, and which of the axes or triangles there.
#[derive(Clone, Copy)]
struct Item(u32);

impl Item {
    #[inline(always)]
    fn new(lane: u32, bit: u32, which: u32) -> Self {
        Self(lane << 8 | bit << 3 | which)
    }

    #[inline(always)]
    fn lane(self) -> u32 {
        (self.0 >> 8) % RUN_WORDS
    }

    #[inline(always)]
    fn bit(self) -> u32 {
        self.0 >> 3 & 31
    }

    #[inline(always)]
    fn which(self) -> u32 {
        self.0 & 7
    }
}

/// The number of a vertex at a bit of the word with this record. The earlier points' vertices come before it,
/// and so do this point's along x and along y where that axis's seed is 2 instead of 1.
#[inline(always)]
fn vertex_number(Vec4([x, y, z, first_vertex]): Vec4<u32>, bit: u32, [x_seed, y_seed]: [u32; 2]) -> u32 {
    let earlier = |crossed: u32, seed: u32| (crossed & (seed << (bit % 32)).wrapping_sub(1)).count_ones();
    // The CPU also numbers edges that are not crossed, from records that may hold anything.
    first_vertex.wrapping_add(earlier(x, x_seed) + earlier(y, y_seed) + earlier(z, 1))
}

impl Emit<'_> {
    /// The number of groups to launch.
    pub fn groups(&self) -> usize {
        2 * self.active.len().div_ceil(RUN_WORDS as usize)
    }

    /// The places in the list of the run's first word, of the lane's own, and of the first after the run.
    #[inline(always)]
    fn positions(lane: &impl Lane) -> [usize; 3] {
        [0, lane.index(), RUN_WORDS].map(|offset| lane.group() / 2 * RUN_WORDS as usize + offset as usize)
    }

    /// The word at a place in the list and its first triangle, or the last of them.
    #[inline(always)]
    fn listed(&self, position: usize) -> [u32; 2] {
        self.active.get(position.min(self.active.len() - 1))
    }
}

impl GroupKernel for Emit<'_> {
    const LANES: u32 = RUN_WORDS;
    const SHARED_BYTES: usize = (36 * RUN_WORDS + 16 * CellEdge::CODES + 4 * LIST_CAPACITY) as usize;

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        if lane.group().is_multiple_of(2) {
            with_values!(self.field.samples, |values| self.share_vertices(values, lane, shared));
        } else {
            self.share_faces(lane, shared);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let first = group / 2 * RUN_WORDS as usize;
        let run = self.active.slice(first..self.active.len().min(first + RUN_WORDS as usize));
        if group.is_multiple_of(2) {
            with_values!(self.field.samples, |values| self.walk_vertices(values, run));
        } else {
            self.walk_faces(run);
        }
    }
}

entry_point!(group emit: Emit<'_>);
