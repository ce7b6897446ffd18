//! Some columns of a table, so that gradients can be read where blending summed them.

use any3d_device::{In, arguments};

arguments! {
    /// A few floats for each row. Empty columns read as zeros.
    pub struct Columns<'a> {
        /// From the first row's first column on.
        pub values: In<'a, f32>,
        /// The distance between rows.
        pub stride: usize,
    }
}

impl Default for Columns<'_> {
    fn default() -> Self {
        Self { values: In::EMPTY, stride: 0 }
    }
}

impl Columns<'_> {
    /// A row's first `N` columns.
    #[inline(always)]
    pub fn get<const N: usize>(&self, row: usize) -> [f32; N] {
        let mut values = [0.0; N];
        if !self.values.is_empty() {
            let row = self.values.slice(row * self.stride..row * self.stride + N);
            (0..N).for_each(|column| values[column] = row.get(column));
        }
        values
    }

    /// One value.
    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> f32 {
        if self.values.is_empty() { 0.0 } else { self.values.get(row * self.stride + column) }
    }
}
