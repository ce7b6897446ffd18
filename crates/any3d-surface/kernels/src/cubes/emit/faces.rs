//! The triangles of a run of active words.

use any3d_device::{In, Lane, SharedMemory, Vec4};
use any3d_primitives_kernels::{Expansion, WorkList, set_bits};

use super::{Emit, Item, LIST_CAPACITY, RUN_WORDS, vertex_number};
use crate::cubes::Signs;
use crate::cubes::case_table::{CellEdge, MAX_TRIANGLES, Triangle, triangle, triangles};
use crate::cubes::word::{Neighbourhood, Words};

impl Emit<'_> {
    #[inline(always)]
    fn neighbourhood(&self, word: u32) -> Neighbourhood {
        let signs = Signs { words: self.signs, lattice: self.field.lattice };
        signs.neighbourhood(word, signs.words_around(word))
    }

    /// How to find the vertex on a cell's edge: the steps in words and in bits to its point, and its two seeds.
    #[inline(always)]
    fn route(&self, edge: CellEdge) -> Vec4<u32> {
        let (row, slab) = self.field.lattice.strides();
        Vec4([
            edge.offset(1) * row + edge.offset(2) * slab,
            edge.offset(0),
            1 + edge.is_past(0),
            1 + edge.is_past(1),
        ])
    }

    /// The number of a vertex of the cell at `word` and `bit`.
    #[inline(always)]
    fn follow(&self, word: u32, bit: u32, Vec4([words, bits, x_seed, y_seed]): Vec4<u32>) -> u32 {
        let bit = bit + bits;
        vertex_number(self.records.get((word + words + bit / 32) as usize), bit, [x_seed, y_seed])
    }

    #[inline(always)]
    fn face(&self, triangle: Triangle, number: impl Fn(CellEdge) -> u32) -> [u32; 3] {
        let (a, b, c) = (number(triangle.edge(0)), number(triangle.edge(1)), number(triangle.edge(2)));
        if self.mirrored { [a, c, b] } else { [a, b, c] }
    }

    #[inline(always)]
    pub(super) fn share_faces(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let positions = Self::positions(lane);
        let listed = positions.map(|position| self.listed(position));
        let [start, first, end] = [0, 1, 2].map(|which| {
            if positions[which] < self.active.len() { listed[which][1] } else { self.faces.len() as u32 }
        });
        let (word, words) = (listed[1][0], shared.take(RUN_WORDS));
        let (around, signs) = (self.neighbourhood(word), shared.take(RUN_WORDS));
        words.set(lane.index(), word);
        signs.set(lane.index(), [Vec4(around.words.rows), Vec4(around.words.following)]);
        let routes = shared.take(CellEdge::CODES);
        if lane.index() < CellEdge::CODES {
            routes.set(lane.index(), self.route(CellEdge(lane.index())));
        }

        WorkList::new(&mut shared, LIST_CAPACITY).run(
            lane,
            Expansion { group: start..end, first },
            |sink| {
                let counts = around.triangle_counts();
                for bit in set_bits(around.crossed_cells()) {
                    sink.push_run::<MAX_TRIANGLES>(Item::new(lane.index(), bit, 0).0, counts.of_cell(bit));
                }
            },
            |output, item| {
                let (item, which) = (Item(item), Item(item).which());
                let (word, [Vec4(rows), Vec4(following)]) = (words.get(item.lane()), signs.get(item.lane()));
                let triangle = triangle(Words { rows, following }.case(item.bit()), which);
                let face = self.face(triangle, |edge| self.follow(word, item.bit(), routes.get(edge.0)));
                self.faces.set(output as usize, face);
            },
        );
    }

    /// Numbers all twelve edges of each cell, which share most of the work, and then only looks corners up.
    #[inline(always)]
    pub(super) fn walk_faces(&self, run: In<[u32; 2]>) {
        let (row, slab) = self.field.lattice.strides();
        let mut numbers = [0; CellEdge::CODES as usize];
        for position in 0..run.len() {
            let [word, mut output] = run.get(position);
            let around = self.neighbourhood(word);
            for bit in set_bits(around.crossed_cells()) {
                for corner in 0..7 {
                    let (bit, owner) =
                        (bit + (corner & 1), word + (corner >> 1 & 1) * row + (corner >> 2) * slab);
                    let record = self.records.get((owner + bit / 32) as usize);
                    let mut number = vertex_number(record, bit, [1, 1]);
                    for axis in 0..3 {
                        if corner >> axis & 1 == 0 {
                            numbers[CellEdge::between(corner, corner | 1 << axis).0 as usize] = number;
                        }
                        number = number.wrapping_add(record.0[axis] >> (bit % 32) & 1);
                    }
                }
                for triangle in triangles(around.words.case(bit)) {
                    self.faces.set(output as usize, self.face(triangle, |edge| numbers[edge.0 as usize]));
                    output += 1;
                }
            }
        }
    }
}
