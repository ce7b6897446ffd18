//! Orders points along a Hilbert curve.
//!
//! The first sort has a grid of 8192 cells a side. If distinct points crowd a cell, as when an outlier is far
//! away, each such cell gets a grid of its own, and so on.

use any3d_device::linear::Vec3;
use any3d_device::math::max;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Entry;
use crate::bounds::BoxWords;

const FIRST_LEVELS: u32 = 13;
const FURTHER_LEVELS: u32 = 11;

/// The bits of the first keys. The highest marks the points that are not finite.
pub const FIRST_BITS: u32 = 3 * FIRST_LEVELS + 1;

/// The bits that each further key has below the position of its cell.
pub const FURTHER_BITS: u32 = 3 * FURTHER_LEVELS;

/// A cell with more points is crowded.
pub const CROWD: usize = 64;

/// Puts two zeros between each two bits, of up to 16.
#[inline(always)]
fn spread(value: u32) -> u64 {
    let byte = |byte: u32| {
        let nibbles = (byte | byte << 8) & 0x00_f00f;
        let pairs = (nibbles | nibbles << 4) & 0x0c_30c3;
        ((pairs | pairs << 2) & 0x24_9249) as u64
    };
    byte(value >> 8) << 24 | byte(value & 0xff)
}

/// A point's place on the curve through the cube around a box, by Skilling's transform (2004).
#[inline(always)]
fn place<const LEVELS: u32>(point: Vec3, bounds: BoxWords) -> u64 {
    // Halves cannot overflow when subtracted.
    let (low, high) = bounds.corners();
    let (offset, sides) = (point * 0.5 - low * 0.5, high * 0.5 - low * 0.5);
    let (side, last) = (max(sides.x, max(sides.y, sides.z)), (1 << LEVELS) - 1);
    let [mut x, mut y, mut z] =
        offset.to_array().map(|part| ((part / side * (1 << LEVELS) as f32) as u32).min(last));
    for step in 1..LEVELS {
        let (level, below) = (LEVELS - step, (1 << (LEVELS - step)) - 1);
        let if_set = |value: u32| (value >> level & 1).wrapping_neg();
        let mix = |x: u32, other: u32| {
            let swapped = (x ^ other) & below & !if_set(other);
            (x ^ (swapped | below & if_set(other)), other ^ swapped)
        };
        (x, y) = mix(x ^ below & if_set(x), y);
        (x, z) = mix(x, z);
    }
    y ^= x;
    z ^= y;
    let parity = [1, 2, 4, 8].iter().fold(z >> 1, |parity, shift| parity ^ parity >> shift);
    spread(x ^ parity) << 2 | spread(y ^ parity) << 1 | spread(z ^ parity)
}

arguments! {
    /// Gives each point its first key.
    pub struct FirstKeys<'a> {
        /// The input.
        pub points: In<'a, Vec3>,
        /// Their [`BoxWords`].
        pub bounds: In<'a, u32>,
        /// The result.
        pub keys: Out<'a, u64>,
    }
}

impl MapKernel for FirstKeys<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let point = self.points.get(index);
        let key = place::<FIRST_LEVELS>(point, BoxWords::read(self.bounds));
        self.keys.set(index, if point.is_finite() { key } else { 1 << (FIRST_BITS - 1) });
    }
}

arguments! {
    /// Points after a sort.
    pub struct Cells<'a> {
        /// The points.
        pub entries: In<'a, Entry>,
        /// The key of each, which is its cell.
        pub keys: In<'a, u64>,
    }
}

impl Cells<'_> {
    #[inline(always)]
    fn starts_crowd(&self, position: usize) -> bool {
        position + CROWD < self.keys.len() && self.keys.get(position + CROWD) == self.keys.get(position)
    }

    /// Whether a further sort would help here. It does not among duplicates.
    #[inline(always)]
    fn needs_order(&self, position: usize) -> bool {
        let differs = |step| self.entries.get(position + step).point() != self.entries.get(position).point();
        self.starts_crowd(position) && (differs(1) || differs(CROWD))
    }

    /// The first position of a point's cell, and where the cell's box is kept if it is crowded.
    #[inline(always)]
    fn cell_of(&self, position: usize) -> (usize, Option<core::ops::Range<usize>>) {
        let (key, mut first, mut step) = (self.keys.get(position), position, 1);
        let reaches = |first: usize, step: usize| step <= first && self.keys.get(first - step) == key;
        while reaches(first, step) {
            (first, step) = (first - step, 2 * step);
        }
        while step > 1 {
            step /= 2;
            first -= if reaches(first, step) { step } else { 0 };
        }
        (first, self.starts_crowd(first).then(|| first / CROWD * 6..first / CROWD * 6 + 6))
    }
}

arguments! {
    /// Finds the box of each crowded cell.
    pub struct BoundCrowds<'a> {
        /// The input.
        pub cells: Cells<'a>,
        /// [`BoxWords`] for each [`CROWD`] positions, from zeros.
        pub bounds: Out<'a, u32>,
    }
}

impl MapKernel for BoundCrowds<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        if let (_, Some(words)) = self.cells.cell_of(position) {
            BoxWords::of(self.cells.entries.get(position).point()).add_to(self.bounds.slice(words));
        }
    }
}

arguments! {
    /// Gives each point a key that keeps the cells in order, and orders the crowded ones within.
    pub struct FurtherKeys<'a> {
        /// The input.
        pub cells: Cells<'a>,
        /// From [`BoundCrowds`].
        pub bounds: In<'a, u32>,
        /// The result.
        pub keys: Out<'a, u64>,
    }
}

impl MapKernel for FurtherKeys<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let ((first, words), point) =
            (self.cells.cell_of(position), self.cells.entries.get(position).point());
        let within = match words {
            Some(words) => place::<FURTHER_LEVELS>(point, BoxWords::read(self.bounds.slice(words))),
            None => 0,
        };
        self.keys.set(position, (first as u64) << FURTHER_BITS | within);
    }
}

arguments! {
    /// Copies points in an order, and fills the rest with points that no search finds.
    pub struct ListEntries<'a> {
        /// The input.
        pub points: In<'a, Vec3>,
        /// An index for each position. If this is empty, the order stays.
        pub order: In<'a, u32>,
        /// The result.
        pub entries: Out<'a, Entry>,
        /// Is cleared for [`FindCrowds`], unless it is empty.
        pub is_crowded: Out<'a, u32>,
    }
}

impl MapKernel for ListEntries<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let entry = if position < self.points.len() {
            let index = if self.order.is_empty() { position as u32 } else { self.order.get(position) };
            let point = self.points.get(index as usize);
            Entry::new(if point.is_finite() { point } else { Vec3::from([f32::INFINITY; 3]) }, index)
        } else {
            Entry::new(Vec3::from([f32::INFINITY; 3]), u32::MAX)
        };
        self.entries.set(position, entry);
        if position == 0 && !self.is_crowded.is_empty() {
            self.is_crowded.set(0, 0);
        }
    }
}

arguments! {
    /// Tells whether any cell needs a further sort.
    pub struct FindCrowds<'a> {
        /// The input.
        pub cells: Cells<'a>,
        /// Is set if so.
        pub is_crowded: Out<'a, u32>,
    }
}

impl FindCrowds<'_> {
    /// The distance between the positions that it looks at. A crowd of any note spans several.
    pub const STRIDE: usize = 17;
}

impl MapKernel for FindCrowds<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if self.cells.needs_order(index * Self::STRIDE) {
            self.is_crowded.set(0, 1);
        }
    }
}

entry_point!(map list_entries: ListEntries<'_>);
entry_point!(map find_crowds: FindCrowds<'_>);
entry_point!(map first_keys: FirstKeys<'_>);
entry_point!(map bound_crowds: BoundCrowds<'_>);
entry_point!(map further_keys: FurtherKeys<'_>);
