//! The vertices of a run of active words.

use any3d_device::{In, Lane, SharedMemory, Vec4};
use any3d_primitives_kernels::{Expansion, WorkList, set_bits};

use super::{Emit, Item, LIST_CAPACITY, RUN_WORDS, vertex_number};
use crate::cubes::lattice::EdgeId;
use crate::samples::Stored;

impl Emit<'_> {
    /// `start` is the sample of the first bit of the edge's word.
    #[inline(always)]
    fn write_vertex(&self, values: In<impl Stored>, output: u32, start: [i32; 3], edge: EdgeId) {
        let vertex = self.field.vertex(values, [start[0] + edge.bit as i32, start[1], start[2]], edge.axis);
        self.vertices.set(output as usize, self.to_world.point(vertex));
        if !self.edges.is_empty() {
            self.edges.set(output as usize, edge.pack());
        }
    }

    #[inline(always)]
    pub(super) fn share_vertices(
        &self,
        values: In<impl Stored>,
        lane: &impl Lane,
        mut shared: SharedMemory<'_>,
    ) {
        let positions = Self::positions(lane);
        let words = positions.map(|position| self.listed(position)[0]);
        let records = words.map(|word| self.records.get(word as usize));
        let [start, first, end] = [0, 1, 2].map(|which| {
            if positions[which] < self.active.len() {
                records[which].0[3]
            } else {
                self.vertices.len() as u32
            }
        });
        let ([x, y, z], starts) = (self.field.lattice.sample(words[1]), shared.take(RUN_WORDS));
        starts.set(lane.index(), Vec4([x, y, z, words[1] as i32]));

        WorkList::new(&mut shared, LIST_CAPACITY).run(
            lane,
            Expansion { group: start..end, first },
            |sink| {
                let Vec4(crossed) = records[1];
                for bit in set_bits(crossed[0] | crossed[1] | crossed[2]) {
                    for axis in 0..3 {
                        sink.push_if(
                            crossed[axis as usize] >> bit & 1 == 1,
                            Item::new(lane.index(), bit, axis).0,
                        );
                    }
                }
            },
            |output, item| {
                let (item, Vec4([x, y, z, word])) = (Item(item), starts.get(Item(item).lane()));
                let edge = EdgeId { word: word as u32, bit: item.bit(), axis: item.which() };
                self.write_vertex(values, output, [x, y, z], edge);
            },
        );
    }

    /// Takes a word's vertices an axis at a time, which leaves the CPU no branch to guess but the end of each loop.
    #[inline(always)]
    pub(super) fn walk_vertices(&self, values: In<impl Stored>, run: In<[u32; 2]>) {
        for position in 0..run.len() {
            let [word, _] = run.get(position);
            let (record, start) = (self.records.get(word as usize), self.field.lattice.sample(word));
            self.walk_axis::<0>(values, word, record, start);
            self.walk_axis::<1>(values, word, record, start);
            self.walk_axis::<2>(values, word, record, start);
        }
    }

    #[inline(always)]
    fn walk_axis<const AXIS: u32>(
        &self,
        values: In<impl Stored>,
        word: u32,
        record: Vec4<u32>,
        start: [i32; 3],
    ) {
        for bit in set_bits(record.0[AXIS as usize]) {
            let output = vertex_number(record, bit, [1 + (AXIS > 0) as u32, 1 + (AXIS > 1) as u32]);
            self.write_vertex(values, output, start, EdgeId { word, bit, axis: AXIS });
        }
    }
}
