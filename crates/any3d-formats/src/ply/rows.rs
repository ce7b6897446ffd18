//! Rows of an element in memory, in one layout whatever the file's encoding.

use super::header::{Element, List, Scalar};
use crate::sample::number;

/// Consecutive rows of one element. Numbers keep their stored type, in little-endian order.
pub(crate) struct Rows {
    pub(super) len: usize,
    row_bytes: usize,
    pub scalars: Vec<u8>,
    pub(super) lists: Vec<Items>,
}

/// The items of one list property, row after row.
#[derive(Clone, Default)]
pub(super) struct Items {
    pub bytes: Vec<u8>,
    /// Where each row's items end in `bytes`.
    pub ends: Vec<usize>,
}

impl Rows {
    pub(super) fn new(element: &Element) -> Self {
        let lists = vec![Items::default(); element.lists];
        Self { len: 0, row_bytes: element.row_bytes, scalars: Vec::new(), lists }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// One number. Only 64-bit integers past 2^53 are rounded.
    #[inline]
    pub fn get(&self, row: usize, scalar: Scalar) -> f64 {
        number(scalar.sample, &self.scalars[row * self.row_bytes + scalar.offset..])
    }

    /// Several numbers of one row, rounded to `f32`.
    #[inline]
    pub fn floats<const N: usize>(&self, row: usize, scalars: [Scalar; N]) -> [f32; N] {
        scalars.map(|scalar| self.get(row, scalar) as f32)
    }

    /// [`floats`](Self::floats) of each row in turn.
    pub fn columns<const N: usize>(&self, scalars: [Scalar; N]) -> impl ExactSizeIterator<Item = [f32; N]> {
        (0..self.len).map(move |row| self.floats(row, scalars))
    }

    pub fn items(&self, row: usize, list: List) -> impl ExactSizeIterator<Item = f64> {
        let Items { bytes, ends } = &self.lists[list.index];
        let start = row.checked_sub(1).map_or(0, |previous| ends[previous]);
        bytes[start..ends[row]].chunks_exact(list.item.size()).map(move |item| number(list.item, item))
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.scalars.clear();
        for items in &mut self.lists {
            items.bytes.clear();
            items.ends.clear();
        }
    }
}
