//! The triangles of a run of active words.

use any3d_device::{In, Lane, SharedMemory, Vec4};
use any3d_primitives_kernels::{Expansion, WorkList, set_bits};

use super::{Emit, Item, LIST_CAPACITY, RUN_WORDS};
use crate::cubes::Signs;
use crate::cubes::case_table::{CellEdge, Triangle, triangles};

impl Emit<'_> {
    /// Calls `visit(bit, triangle)` for each triangle of a word, in order.
    #[inline(always)]
    fn for_each_triangle(&self, word: u32, mut visit: impl FnMut(u32, Triangle)) {
        let around = Signs { words: self.signs, lattice: self.field.lattice }.neighbourhood(word);
        for bit in set_bits(around.crossed_cells()) {
            for triangle in triangles(around.case(bit)) {
                visit(bit, triangle);
            }
        }
    }

    /// The number of the vertex on an edge of the cell at `word` and `bit`.
    #[inline(always)]
    fn vertex_number(&self, word: u32, bit: u32, edge: CellEdge) -> u32 {
        let ((row, slab), bit) = (self.field.lattice.strides(), bit + edge.offset(0));
        let owner = word + edge.offset(1) * row + edge.offset(2) * slab + bit / 32;
        let Vec4([x, y, z, first_vertex]) = self.records.get(owner as usize);
        // The earlier points' vertices come first, and then this point's along earlier axes.
        let earlier = |own: u32| ((1 + own) << (bit % 32)).wrapping_sub(1);
        first_vertex
            + (x & earlier(edge.is_past(0))).count_ones()
            + (y & earlier(edge.is_past(1))).count_ones()
            + (z & earlier(0)).count_ones()
    }

    #[inline(always)]
    fn write_face(&self, output: u32, word: u32, bit: u32, triangle: Triangle) {
        let number = |corner| self.vertex_number(word, bit, triangle.edge(corner));
        let (a, b, c) = (number(0), number(1), number(2));
        self.faces.set(output as usize, if self.mirrored { [a, c, b] } else { [a, b, c] });
    }

    #[inline(always)]
    pub(super) fn share_faces(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let positions = Self::positions(lane);
        let listed = positions.map(|position| self.listed(position));
        let [start, first, end] = [0, 1, 2].map(|which| {
            if positions[which] < self.active.len() { listed[which][1] } else { self.faces.len() as u32 }
        });
        let (word, words) = (listed[1][0], shared.take(RUN_WORDS));
        words.set(lane.index(), word);

        WorkList::new(&mut shared, LIST_CAPACITY).run(
            lane,
            Expansion { group: start..end, first },
            |sink| {
                self.for_each_triangle(word, |bit, triangle| {
                    sink.push(Item::new(lane.index(), bit, triangle.0).0)
                })
            },
            |output, item| {
                self.write_face(output, words.get(Item(item).lane()), Item(item).bit(), Triangle(item))
            },
        );
    }

    #[inline(always)]
    pub(super) fn walk_faces(&self, run: In<[u32; 2]>) {
        for position in 0..run.len() {
            let [word, mut output] = run.get(position);
            self.for_each_triangle(
                word,
                #[inline(always)]
                |bit, triangle| {
                    self.write_face(output, word, bit, triangle);
                    output += 1;
                },
            );
        }
    }
}
