//! The vertices of a run of active words.

use any3d_device::{In, Lane, SharedMemory, Vec4};
use any3d_primitives_kernels::{Expansion, WorkList, set_bits};

use super::{Emit, Item, LIST_CAPACITY, RUN_WORDS};
use crate::cubes::lattice::EdgeId;
use crate::samples::Stored;

/// Calls `visit(bit, axis)` for each vertex of a word's record, in order.
#[inline(always)]
fn for_each_vertex(Vec4(crossed): Vec4<u32>, mut visit: impl FnMut(u32, u32)) {
    for bit in set_bits(crossed[0] | crossed[1] | crossed[2]) {
        for axis in 0..3 {
            if crossed[axis as usize] >> bit & 1 == 1 {
                visit(bit, axis);
            }
        }
    }
}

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
            |sink| for_each_vertex(records[1], |bit, axis| sink.push(Item::new(lane.index(), bit, axis).0)),
            |output, item| {
                let Vec4([x, y, z, word]) = starts.get(Item(item).lane());
                let edge = EdgeId { word: word as u32, bit: Item(item).bit(), axis: item & 3 };
                self.write_vertex(values, output, [x, y, z], edge);
            },
        );
    }

    #[inline(always)]
    pub(super) fn walk_vertices(&self, values: In<impl Stored>, run: In<[u32; 2]>) {
        for position in 0..run.len() {
            let [word, _] = run.get(position);
            let (record, start) = (self.records.get(word as usize), self.field.lattice.sample(word));
            let mut output = record.0[3];
            for_each_vertex(
                record,
                #[inline(always)]
                |bit, axis| {
                    self.write_vertex(values, output, start, EdgeId { word, bit, axis });
                    output += 1;
                },
            );
        }
    }
}
