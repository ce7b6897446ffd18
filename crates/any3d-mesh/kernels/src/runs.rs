//! A sorted list with a run for each vertex, and sums over those runs in a fixed order.

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

/// The number of positions that one lane adds up for a vertex with very many.
pub const CHUNK: usize = 256;

/// The first index below `len` that fails a test which all before it pass, or else `len`.
#[inline(always)]
pub(crate) fn partition_point(len: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = (low + high) / 2;
        (low, high) = if passes(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}

arguments! {
    /// Finds the first row of each vertex, and after those the number of rows.
    pub struct FindStarts<'a> {
        /// Sorted by their first element, which is a vertex.
        pub rows: In<'a, u32>,
        /// The number of elements in a row.
        pub width: usize,
        /// The number of rows.
        pub count: usize,
        /// The result.
        pub starts: Out<'a, u32>,
    }
}

impl MapKernel for FindStarts<'_> {
    #[inline(always)]
    fn run(&self, vertex: usize) {
        let start = partition_point(self.count, |row| self.rows.get(row * self.width) < vertex as u32);
        self.starts.set(vertex, start as u32);
    }
}

arguments! {
    /// Sums in two launches, so that no lane is left alone with a vertex of huge valence.
    pub struct RunSums<'a> {
        /// From [`FindStarts`].
        pub starts: In<'a, u32>,
        /// The sum of each whole chunk that lies in one run.
        pub chunks: Out<'a, [f32; 4]>,
        /// Whether an index is a chunk, as in the first launch, or a vertex.
        pub is_for_chunks: bool,
    }
}

impl RunSums<'_> {
    /// Adds up a vector and a weight for each vertex and position. It gives the sums if the index is a vertex.
    #[inline(always)]
    pub(crate) fn add(
        &self,
        index: usize,
        term: impl Fn(usize, usize) -> (Vec3, f32),
    ) -> Option<(Vec3, f32)> {
        let start_of = |vertex: usize| self.starts.get(vertex) as usize;
        let (vertex, mut position, end) = if self.is_for_chunks {
            let next = partition_point(self.starts.len(), |vertex| start_of(vertex) <= index * CHUNK);
            if start_of(next) < (index + 1) * CHUNK {
                return None;
            }
            (next - 1, index * CHUNK, (index + 1) * CHUNK)
        } else {
            (index, start_of(index), start_of(index + 1))
        };
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        while position < end {
            let is_chunk = !self.is_for_chunks && position.is_multiple_of(CHUNK) && position + CHUNK <= end;
            let (vector, weight) = if is_chunk {
                let [x, y, z, weight] = self.chunks.get(position / CHUNK);
                ([x, y, z].into(), weight)
            } else {
                term(vertex, position)
            };
            (sum, total) = (sum + vector, total + weight);
            position += if is_chunk { CHUNK } else { 1 };
        }
        if self.is_for_chunks {
            self.chunks.set(index, [sum.x, sum.y, sum.z, total]);
        }
        (!self.is_for_chunks).then_some((sum, total))
    }
}

entry_point!(map find_starts: FindStarts<'_>);
