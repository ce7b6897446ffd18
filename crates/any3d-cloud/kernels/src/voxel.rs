//! Voxel down-sampling: sorts the points by their cell, and averages each run in float64 and in a fixed order.

use any3d_device::{Element, In, MapKernel, Out, arguments, entry_point, unroll};

use crate::coordinates::Coordinates;

/// The sums of so many points in one cell are made apart, so that no lane has a huge cell to itself.
pub const CHUNK: usize = 128;

/// The number of columns that a lane averages.
pub const COLUMNS: usize = 3;

arguments! {
    /// Points in a grid.
    pub struct Grid<'a> {
        /// The points.
        pub points: Coordinates<'a>,
        /// The lowest corner of the first cell.
        pub corner: [f64; 3],
        /// The side of a cell.
        pub size: f64,
        /// The first coordinate of the cell of the points that are not finite, which is past all others.
        pub beyond: u32,
    }
}

impl Grid<'_> {
    #[inline(always)]
    fn cell(&self, index: usize) -> [u32; 3] {
        let point = self.points.get(index);
        match self.points.single.get(index).is_finite() {
            true => core::array::from_fn(|axis| ((point[axis] - self.corner[axis]) / self.size) as u32),
            false => [self.beyond, 0, 0],
        }
    }
}

arguments! {
    /// Packs some coordinates of each point's cell into a key.
    pub struct CellKeys<'a> {
        /// The input.
        pub grid: Grid<'a>,
        /// The points' order so far, unless this is empty.
        pub order: In<'a, u32>,
        /// What each coordinate counts for, which is zero for those that another key holds.
        pub strides: [u32; 3],
        /// The result.
        pub keys: Out<'a, u32>,
    }
}

impl MapKernel for CellKeys<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let cell =
            self.grid.cell(if self.order.is_empty() { position } else { self.order.get(position) as usize });
        self.keys.set(position, (0..3).map(|axis| cell[axis] * self.strides[axis]).sum());
    }
}

arguments! {
    /// Marks the first point of each cell.
    pub struct MarkCells<'a> {
        /// The input.
        pub grid: Grid<'a>,
        /// The points by their cell.
        pub order: In<'a, u32>,
        /// Their keys in that order if one key holds a whole cell, or else nothing.
        pub keys: In<'a, u32>,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkCells<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let before = position.saturating_sub(1);
        let differs = if self.keys.is_empty() {
            let [own, other] = [position, before].map(|at| self.grid.cell(self.order.get(at) as usize));
            (own[0] != other[0]) | (own[1] != other[1]) | (own[2] != other[2])
        } else {
            self.keys.get(position) != self.keys.get(before)
        };
        self.flags.set(position, (differs | (position == 0)) as u8);
    }
}

/// `f32` or `f64`.
pub trait Real: Element + Into<f64> {
    /// The nearest value.
    fn rounded(value: f64) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value
    }
}

arguments! {
    /// Up to three columns of a table with a row for each point.
    pub struct Columns<'a, T: Real> {
        /// The table.
        pub rows: In<'a, T>,
        /// The number of elements in a row.
        pub width: usize,
        /// The first of the columns.
        pub first: usize,
        /// The finite points by their cell.
        pub order: In<'a, u32>,
    }
}

impl<T: Real> Columns<'_, T> {
    #[inline(always)]
    fn at(&self, position: usize) -> [f64; COLUMNS] {
        let start = self.order.get(position) as usize * self.width;
        core::array::from_fn(|at| self.rows.get(start + (self.first + at).min(self.width - 1)).into())
    }
}

#[inline(always)]
fn plus(a: [f64; COLUMNS], b: [f64; COLUMNS]) -> [f64; COLUMNS] {
    core::array::from_fn(|at| a[at] + b[at])
}

arguments! {
    /// Adds up each chunk of positions that lies in one cell, and leaves the others.
    pub struct SumChunks<'a, T: Real> {
        /// The input.
        pub columns: Columns<'a, T>,
        /// From [`MarkCells`].
        pub flags: In<'a, u8>,
        /// The result.
        pub sums: Out<'a, [f64; COLUMNS]>,
    }
}

impl<T: Real> MapKernel for SumChunks<'_, T> {
    #[inline(always)]
    fn run(&self, chunk: usize) {
        let positions = chunk * CHUNK..(chunk + 1) * CHUNK;
        if positions.clone().skip(1).all(|position| self.flags.get(position) == 0) {
            self.sums.set(chunk, positions.fold([0.0; COLUMNS], |sum, at| plus(sum, self.columns.at(at))));
        }
    }
}

arguments! {
    /// Averages each cell.
    pub struct AverageCells<'a, T: Real> {
        /// The input.
        pub columns: Columns<'a, T>,
        /// The first position of each cell.
        pub starts: In<'a, u32>,
        /// From [`SumChunks`].
        pub sums: In<'a, [f64; COLUMNS]>,
        /// The result, as wide as the input.
        pub means: Out<'a, T>,
    }
}

impl<T: Real> MapKernel for AverageCells<'_, T> {
    #[inline(always)]
    fn run(&self, cell: usize) {
        let Columns { width, first, order, .. } = self.columns;
        let start = self.starts.get(cell) as usize;
        let end = if cell + 1 < self.starts.len() { self.starts.get(cell + 1) as usize } else { order.len() };
        let (mut sum, mut position) = ([0.0; COLUMNS], start);
        while position < end {
            let is_chunk = position.is_multiple_of(CHUNK) && position + CHUNK <= end;
            (sum, position) = match is_chunk {
                true => (plus(sum, self.sums.get(position / CHUNK)), position + CHUNK),
                false => (plus(sum, self.columns.at(position)), position + 1),
            };
        }
        unroll::<COLUMNS>(|at| {
            if first + at < width {
                self.means.set(cell * width + first + at, T::rounded(sum[at] / (end - start) as u32 as f64));
            }
        });
    }
}

entry_point!(map cell_keys: CellKeys<'_>);
entry_point!(map mark_cells: MarkCells<'_>);
entry_point!(map sum_chunks_f32: SumChunks<'_, f32>);
entry_point!(map sum_chunks_f64: SumChunks<'_, f64>);
entry_point!(map average_cells_f32: AverageCells<'_, f32>);
entry_point!(map average_cells_f64: AverageCells<'_, f64>);
