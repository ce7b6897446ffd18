//! Finds equal vertices or faces, by sorting them a word at a time.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::runs::partition_point;

arguments! {
    /// What a table holds, which decides when two rows are equal.
    pub enum Content {
        /// Vertex indices.
        Faces,
        /// Float32 points.
        Singles,
        /// Float64 points.
        Doubles,
    }
}

arguments! {
    /// Rows of three values.
    pub struct Table<'a> {
        /// Their bits.
        pub words: In<'a, u32>,
        /// Their meaning.
        pub content: Content,
    }
}

impl Table<'_> {
    /// The number of words in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        if self.content == Content::Doubles { 6 } else { 3 }
    }

    /// A word that equal rows share, and whether it is of a NaN. Zeros lose their sign, and faces their rotation.
    #[inline(always)]
    fn word(&self, row: u32, column: usize) -> (u32, bool) {
        let at = |column: usize| self.words.get(row as usize * self.width() + column);
        match self.content {
            Content::Faces => {
                let (a, b, c) = (at(0), at(1), at(2));
                let side = |from: u32, to: u32| (from as u64) << 32 | to as u64;
                let least = side(a, b).min(side(b, c)).min(side(c, a));
                let place = column + if side(a, b) == least { 0 } else { 1 + (side(b, c) != least) as usize };
                (at(if place < 3 { place } else { place - 3 }), false)
            }
            Content::Singles => {
                let magnitude = at(column) << 1;
                (if magnitude == 0 { 0 } else { at(column) }, magnitude > f32::INFINITY.to_bits() << 1)
            }
            Content::Doubles => {
                let magnitude = ((at(column | 1) as u64) << 32 | at(column & !1) as u64) << 1;
                (if magnitude == 0 { 0 } else { at(column) }, magnitude > f64::INFINITY.to_bits() << 1)
            }
        }
    }
}

arguments! {
    /// Copies one column, to sort by.
    pub struct ColumnKeys<'a> {
        /// The input.
        pub table: Table<'a>,
        /// Which word of each row.
        pub column: usize,
        /// The order of the rows so far, if there is one.
        pub order: In<'a, u32>,
        /// The result.
        pub keys: Out<'a, u32>,
    }
}

impl MapKernel for ColumnKeys<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let row = if self.order.is_empty() { position as u32 } else { self.order.get(position) };
        self.keys.set(position, self.table.word(row, self.column).0);
    }
}

arguments! {
    /// Marks the first of equal rows. A row with NaN equals no other.
    pub struct MarkFirsts<'a> {
        /// The input.
        pub table: Table<'a>,
        /// The rows, sorted.
        pub order: In<'a, u32>,
        /// The marks in that order.
        pub by_position: Out<'a, u8>,
        /// The marks in the table's order.
        pub by_row: Out<'a, u8>,
    }
}

impl MapKernel for MarkFirsts<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (row, previous) = (self.order.get(position), self.order.get(position.saturating_sub(1)));
        let mut is_first = position == 0;
        for column in 0..self.table.width() {
            let (word, is_nan) = self.table.word(row, column);
            is_first |= is_nan | (word != self.table.word(previous, column).0);
        }
        self.by_position.set(position, is_first as u8);
        self.by_row.set(row as usize, is_first as u8);
    }
}

arguments! {
    /// Writes for each row the first that equals it.
    pub struct FindFirsts<'a> {
        /// The rows, sorted.
        pub order: In<'a, u32>,
        /// The positions that [`MarkFirsts`] marked.
        pub starts: In<'a, u32>,
        /// The result.
        pub firsts: Out<'a, u32>,
    }
}

impl MapKernel for FindFirsts<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let run = partition_point(self.starts.len(), |run| self.starts.get(run) <= position as u32) - 1;
        self.firsts.set(self.order.get(position) as usize, self.order.get(self.starts.get(run) as usize));
    }
}

entry_point!(map column_keys: ColumnKeys<'_>);
entry_point!(map mark_firsts: MarkFirsts<'_>);
entry_point!(map find_firsts: FindFirsts<'_>);
