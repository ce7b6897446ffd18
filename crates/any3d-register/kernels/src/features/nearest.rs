//! Exact nearest neighbours in any dimension, by brute force.
//!
//! Rows are packed in blocks of 32, column by column. A lane holds one query's distances to a whole block in
//! registers, so a wave reads each block as one and the CPU makes vectors of it. The rows are split into spans, so
//! that few queries still fill a GPU, and each query has a heap of its nearest for each span.

use any3d_cloud_kernels::index::Key;
use any3d_device::math::fma;
use any3d_device::{
    GroupKernel, In, Lane, MapKernel, ON_CPU, Out, SharedMemory, Vec4, arguments, entry_point, unroll,
};

/// The number of rows in a block.
pub const BLOCK: usize = 32;

/// The number of queries that a group has.
pub const QUERIES: usize = 128;

/// One value of each row of a block.
pub type Column = [Vec4<f32>; BLOCK / 4];

/// An infinite distance, and index -1.
const NOTHING: Key = Key((f32::INFINITY.to_bits() as u64) << 32 | u32::MAX as u64);

arguments! {
    /// Packs rows into blocks, and fills the last with NaN. There is one index for each value of the result.
    pub struct PackRows<'a> {
        /// The input.
        pub rows: In<'a, f32>,
        /// The length of a row.
        pub dimension: usize,
        /// The result.
        pub packed: Out<'a, f32>,
    }
}

impl MapKernel for PackRows<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (block, column) = (index / BLOCK / self.dimension, index / BLOCK % self.dimension);
        let at = (block * BLOCK + index % BLOCK) * self.dimension + column;
        self.packed.set(index, if at < self.rows.len() { self.rows.get(at) } else { f32::NAN });
    }
}

/// Keys in device memory, with the highest on top.
#[derive(Clone, Copy)]
struct Heap<'a>(Out<'a, u64>);

impl Heap<'_> {
    #[inline(always)]
    fn top(self) -> Key {
        Key(self.0.get(0))
    }

    /// Drops the top of the first `len` keys for another.
    #[inline(always)]
    fn replace_top(self, key: Key, len: usize) {
        let mut at = 0;
        while 2 * at + 1 < len {
            let (left, right) = (self.0.get(2 * at + 1), self.0.get((2 * at + 2).min(len - 1)));
            if left.max(right) <= key.0 {
                break;
            }
            self.0.set(at, left.max(right));
            at = 2 * at + 1 + (right > left) as usize;
        }
        self.0.set(at, key.0);
    }
}

arguments! {
    /// A heap for each span and each query.
    pub struct Heaps<'a> {
        /// Span by span, and then query by query.
        pub keys: Out<'a, u64>,
        /// The number of keys in a heap.
        pub size: usize,
        /// The number of queries.
        pub queries: usize,
        /// The number of spans.
        pub spans: usize,
    }
}

impl<'a> Heaps<'a> {
    #[inline(always)]
    fn of(&self, span: usize, query: usize) -> Heap<'a> {
        let start = (span * self.queries + query) * self.size;
        Heap(self.keys.slice(start..start + self.size))
    }
}

arguments! {
    /// Fills the heaps. There is a group for each span and each [`QUERIES`] queries.
    pub struct ScanRows<'a> {
        /// The rows to search.
        pub rows: In<'a, Column>,
        /// The queries, also packed.
        pub queries: In<'a, f32>,
        /// The length of a row.
        pub dimension: usize,
        /// The number of blocks of `rows`.
        pub blocks: usize,
        /// The result.
        pub heaps: Heaps<'a>,
    }
}

impl ScanRows<'_> {
    #[inline(always)]
    fn squared_distances(&self, query: usize, block: usize) -> [f32; BLOCK] {
        let rows = self.rows.slice(block * self.dimension..(block + 1) * self.dimension);
        let first = query / BLOCK * self.dimension * BLOCK + query % BLOCK;
        let mut sums = [0.0; BLOCK];
        for column in 0..rows.len() {
            let (own, others) = (self.queries.get(first + column * BLOCK), rows.get(column));
            unroll::<BLOCK>(
                #[inline(always)]
                |row| {
                    let offset = own - others[row / 4].0[row % 4];
                    sums[row] = fma(offset, offset, sums[row]);
                },
            );
        }
        sums
    }

    #[inline(always)]
    fn offer(&self, heap: Heap, query: usize, block: usize) {
        let (squares, bound, mut hits) = (self.squared_distances(query, block), heap.top().square(), 0_u32);
        // Indices only rise, so a tie loses.
        unroll::<BLOCK>(|row| hits |= ((squares[row] < bound) as u32) << row);
        while hits != 0 {
            let (hit, mut square) = (hits.trailing_zeros() as usize, 0.0);
            if ON_CPU {
                square = squares[hit];
            } else {
                unroll::<BLOCK>(|row| square = if row == hit { squares[row] } else { square });
            }
            let key = Key::new(square, (block * BLOCK + hit) as u32);
            if key < heap.top() {
                heap.replace_top(key, self.heaps.size);
            }
            hits &= hits - 1;
        }
    }

    /// Searches a group's span for some of its queries.
    #[inline(always)]
    fn scan(&self, group: usize, first: usize, count: usize) {
        let Heaps { spans, queries, size, .. } = self.heaps;
        let (span, first) = (group % spans, group / spans * QUERIES + first);
        let queries = first..queries.min(first + count);
        for query in queries.clone() {
            (0..size).for_each(|at| self.heaps.of(span, query).0.set(at, NOTHING.0));
        }
        for block in span * self.blocks / spans..(span + 1) * self.blocks / spans {
            for query in queries.clone() {
                self.offer(self.heaps.of(span, query), query, block);
            }
        }
    }
}

impl GroupKernel for ScanRows<'_> {
    const LANES: u32 = QUERIES as u32;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        self.scan(lane.group(), lane.index() as usize, 1);
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.scan(group, 0, QUERIES);
    }
}

arguments! {
    /// Merges each query's heaps, and lists its neighbours from the nearest on.
    pub struct ListHeaps<'a> {
        /// The input, which is used up.
        pub heaps: Heaps<'a>,
        /// The number of places in a row of the result, at least the size of a heap.
        pub width: usize,
        /// Filled up with -1.
        pub indices: Out<'a, i32>,
        /// The squared distances, filled up with infinity.
        pub squares: Out<'a, f32>,
        /// The number of neighbours in each row.
        pub counts: Out<'a, u32>,
    }
}

impl MapKernel for ListHeaps<'_> {
    #[inline(always)]
    fn run(&self, query: usize) {
        let (heap, size, mut count) = (self.heaps.of(0, query), self.heaps.size, 0);
        for span in 1..self.heaps.spans {
            for at in 0..size {
                let key = Key(self.heaps.of(span, query).0.get(at));
                if key < heap.top() {
                    heap.replace_top(key, size);
                }
            }
        }
        for at in (0..self.width).rev() {
            let mut key = NOTHING;
            if at < size {
                key = heap.top();
                heap.replace_top(Key(heap.0.get(at)), at);
            }
            self.indices.set(query * self.width + at, key.index() as i32);
            self.squares.set(query * self.width + at, key.square());
            count += (key != NOTHING) as u32;
        }
        self.counts.set(query, count);
    }
}

entry_point!(map pack_rows: PackRows<'_>);
entry_point!(group scan_rows: ScanRows<'_>);
entry_point!(map list_heaps: ListHeaps<'_>);
