//! Rows of an element in memory, in one layout whatever the file's encoding.

use half::f16;

use super::header::{Element, List, Scalar};
use crate::SampleType;

/// Consecutive rows of one element. Numbers keep their stored type, in little-endian order.
pub(crate) struct Rows {
    pub(super) len: usize,
    row_bytes: usize,
    pub(super) scalars: Vec<u8>,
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

    #[cfg_attr(not(test), expect(dead_code, reason = "splats and points have no lists"))]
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

/// The little-endian number at the start of `bytes`.
#[inline]
pub(super) fn number(sample: SampleType, bytes: &[u8]) -> f64 {
    fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
        *bytes.first_chunk().expect("a row holds all of its properties")
    }
    match sample {
        SampleType::Bool | SampleType::U8 => bytes[0].into(),
        SampleType::I8 => bytes[0].cast_signed().into(),
        SampleType::U16 => u16::from_le_bytes(first(bytes)).into(),
        SampleType::I16 => i16::from_le_bytes(first(bytes)).into(),
        SampleType::U32 => u32::from_le_bytes(first(bytes)).into(),
        SampleType::I32 => i32::from_le_bytes(first(bytes)).into(),
        SampleType::U64 => u64::from_le_bytes(first(bytes)) as f64,
        SampleType::I64 => i64::from_le_bytes(first(bytes)) as f64,
        SampleType::F16 => f16::from_le_bytes(first(bytes)).into(),
        SampleType::F32 => f32::from_le_bytes(first(bytes)).into(),
        SampleType::F64 => f64::from_le_bytes(first(bytes)),
    }
}
