//! Marks some of a cloud's points, and copies their rows.

use any3d_device::{Element, In, MapKernel, Out, arguments, entry_point};

use crate::coordinates::{Affine, Coordinates};

arguments! {
    /// Copies rows of a table.
    pub struct GatherRows<'a, T: Element> {
        /// The table.
        pub rows: In<'a, T>,
        /// The number of elements in a row.
        pub width: usize,
        /// The rows to copy. If this is empty, they are the multiples of `stride`.
        pub indices: In<'a, u32>,
        /// See `indices`.
        pub stride: usize,
        /// The result.
        pub gathered: Out<'a, T>,
    }
}

impl<T: Element> MapKernel for GatherRows<'_, T> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let row =
            if self.indices.is_empty() { index * self.stride } else { self.indices.get(index) as usize };
        if self.width == 3 {
            self.gathered.cast::<[T; 3]>().set(index, self.rows.cast().get(row));
        } else {
            for column in 0..self.width {
                self.gathered.set(index * self.width + column, self.rows.get(row * self.width + column));
            }
        }
    }
}

arguments! {
    /// Writes the multiples of a number.
    pub struct ListMultiples<'a> {
        /// The number.
        pub stride: usize,
        /// The result.
        pub indices: Out<'a, u32>,
    }
}

impl MapKernel for ListMultiples<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.indices.set(index, (index * self.stride) as u32);
    }
}

arguments! {
    /// Sets a flag at each index.
    pub struct MarkListed<'a> {
        /// They may repeat.
        pub indices: In<'a, u32>,
        /// From zeros.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkListed<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.flags.set(self.indices.get(index) as usize, 1);
    }
}

arguments! {
    /// Flips flags, in place.
    pub struct FlipFlags<'a> {
        /// Set where not zero.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for FlipFlags<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.flags.set(index, (self.flags.get(index) == 0) as u8);
    }
}

arguments! {
    /// Marks the points in a box or on its faces. NaN is in none.
    pub struct MarkInside<'a> {
        /// The input.
        pub points: Coordinates<'a>,
        /// Takes a point to the box's own axes, if `is_turned`.
        pub to_box: Affine,
        /// Without a map, infinite coordinates compare as such.
        pub is_turned: bool,
        /// The lowest corner.
        pub low: [f64; 3],
        /// The highest corner.
        pub high: [f64; 3],
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkInside<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let point = self.points.get(index);
        let point = if self.is_turned { self.to_box.apply(point) } else { point };
        let is_inside = (0..3).all(|axis| (self.low[axis] <= point[axis]) & (point[axis] <= self.high[axis]));
        self.flags.set(index, is_inside as u8);
    }
}

arguments! {
    /// Marks the points that have no coordinate of the unwanted kinds.
    pub struct MarkFinite<'a> {
        /// The input.
        pub points: Coordinates<'a>,
        /// Whether NaN is unwanted.
        pub drops_nan: bool,
        /// Whether infinities are.
        pub drops_infinite: bool,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkFinite<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let is_unwanted =
            |value: &f64| self.drops_nan & value.is_nan() | self.drops_infinite & value.is_infinite();
        self.flags.set(index, !self.points.get(index).iter().any(is_unwanted) as u8);
    }
}

entry_point!(map gather_bytes: GatherRows<'_, u8>);
entry_point!(map gather_words: GatherRows<'_, u32>);
entry_point!(map list_multiples: ListMultiples<'_>);
entry_point!(map mark_listed: MarkListed<'_>);
entry_point!(map flip_flags: FlipFlags<'_>);
entry_point!(map mark_inside: MarkInside<'_>);
entry_point!(map mark_finite: MarkFinite<'_>);
