//! Which cells a row reaches.

use any3d_device::math::{ceil, floor};
use any3d_device::{Divisor, In, arguments};

use super::outline::Outline;
use super::{BLOCK, CELL_BLOCKS, LANES};
use crate::shape::{Bounds, Shape, Silhouettes, Surfels};

arguments! {
    /// What the cells are, and how closely a row is fitted to them. A row never leaves the tiles that its box touches.
    pub enum Fit {
        /// The cells are the tiles.
        Tiles,
        /// Blending's cells, with all blocks of those tiles.
        Blocks,
        /// Blending's cells, for rows whose alpha is negligible outside their box unless their opacity is above one.
        Ellipses,
        /// Blending's cells, within each surfel's own extent. Those near the eye's plane often miss all their tiles.
        Surfels,
        /// Blending's cells, within each ellipsoid's image through a plain pinhole.
        Silhouettes,
    }
}

arguments! {
    /// The rows to bin.
    pub struct Boxes<'a> {
        /// Half the size of each. Both must be positive for the row to count.
        pub radii: In<'a, [i32; 2]>,
        /// The middle of each.
        pub centres: In<'a, [f32; 2]>,
        /// What they are ordered by.
        pub depths: In<'a, f32>,
        /// For the fits that need them.
        pub opacities: In<'a, f32>,
        /// For [`Fit::Ellipses`].
        pub conics: In<'a, [f32; 3]>,
        /// For [`Fit::Surfels`].
        pub maps: In<'a, [f32; 9]>,
        /// For [`Fit::Silhouettes`].
        pub silhouettes: Silhouettes<'a>,
        /// The image of each packed row. A row of no image is left out.
        pub row_images: In<'a, u64>,
        /// The number of dense rows in an image.
        pub splats: Divisor,
        /// The number of images.
        pub images: u32,
        /// The number of rows that each lane of a group takes in turn, so that there are few groups to sum up.
        pub turns: u32,
        /// See [`Fit`].
        pub fit: Fit,
        /// The side of a tile in pixels, which but for [`Fit::Tiles`] is a multiple of [`BLOCK`].
        pub tile: u32,
        /// An image's width and height in tiles for [`Fit::Tiles`], and else in blocks.
        pub units: [u32; 2],
    }
}

/// From one unit of an axis to before another.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline(always)]
    fn within(low: f32, high: f32, limit: u32) -> Self {
        Self { start: (floor(low) as u32).min(limit), end: (ceil(high) as u32).min(limit) }
    }

    /// The blocks that have a pixel's centre between two coordinates.
    #[inline(always)]
    fn of_pixels([low, high]: [f32; 2], limit: u32) -> Self {
        Self::within((low + 0.49) / BLOCK as f32, (high - 0.49) / BLOCK as f32, limit)
    }

    #[inline(always)]
    fn narrowed(self, extent: [f32; 2]) -> Self {
        let own = Self::of_pixels(extent, self.end);
        Self { start: own.start.max(self.start), ..own }
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.end.saturating_sub(self.start)
    }
}

#[inline(always)]
fn may_reach(surfels: &Surfels, row: usize, blocks: [Span; 2]) -> bool {
    let middle = blocks.map(|span| (span.start + span.end) as f32 * (BLOCK / 2) as f32);
    let [x, y] = blocks.map(|span| (span.len() * (BLOCK / 2)) as f32 - 0.5);
    Surfels::may_reach(&surfels.form(row, &middle), &Bounds { middle: [0.0; 2], reach: [x, y, 0.0, 0.0] })
}

impl Boxes<'_> {
    /// The cells that hold a span of units.
    #[inline(always)]
    pub(super) fn cells(&self, units: Span) -> Span {
        if self.fit == Fit::Tiles || units.len() == 0 {
            return units;
        }
        Span { start: units.start / CELL_BLOCKS, end: units.end.div_ceil(CELL_BLOCKS) }
    }

    /// The number of groups that cover the rows.
    pub fn groups(&self) -> usize {
        self.radii.len().div_ceil((self.turns * LANES) as usize)
    }

    /// A group's rows, some of which may be past the last.
    #[inline(always)]
    pub(super) fn rows(&self, group: usize) -> core::ops::Range<usize> {
        let len = (self.turns * LANES) as usize;
        group * len..(group + 1) * len
    }

    /// An image's width and height in cells.
    #[inline(always)]
    pub fn grid(&self) -> [u32; 2] {
        self.units.map(|end| self.cells(Span { start: 0, end }).end)
    }

    #[inline(always)]
    pub(super) fn image(&self, row: usize) -> u64 {
        if self.row_images.is_empty() {
            self.splats.div_rem(row as u32).0 as u64
        } else {
            self.row_images.get(row)
        }
    }

    /// Bits that are in the order of the depths, but for [`Fit::Tiles`], which takes the float's own.
    #[inline(always)]
    pub(super) fn depth(&self, row: usize) -> u32 {
        let bits = self.depths.get(row).to_bits();
        if self.fit == Fit::Tiles { bits } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) }
    }

    /// The units that a row covers across and down. Rows past the last cover none.
    #[inline(always)]
    pub(super) fn spans(&self, row: usize) -> [Span; 2] {
        let radii = if row < self.radii.len() { self.radii.get(row) } else { [0; 2] };
        if radii[0] <= 0 || radii[1] <= 0 || self.image(row) >= self.images as u64 {
            return [Span::default(); 2];
        }
        let centre = self.centres.get(row);
        let is_tight = self.fit == Fit::Ellipses && self.opacities.get(row) <= 1.0;
        let span = |axis: usize| {
            let (centre, radius, limit) = (centre[axis], radii[axis] as f32, self.units[axis]);
            if is_tight {
                return Span::of_pixels([centre - radius, centre + radius], limit);
            }
            let (middle, half) = (centre / self.tile as f32, radius / self.tile as f32);
            let tiles = Span::within(middle - half, middle + half, limit);
            let per_tile = if self.fit == Fit::Tiles { 1 } else { self.tile / BLOCK };
            Span { start: (tiles.start * per_tile).min(limit), end: (tiles.end * per_tile).min(limit) }
        };
        let tiles = [span(0), span(1)];
        let surfels = Surfels { centres: self.centres, maps: self.maps, opacities: self.opacities };
        let extent = match self.fit {
            Fit::Surfels => surfels.extent(row),
            Fit::Silhouettes => self.silhouettes.extent(row, self.splats, self.opacities.get(row)),
            _ => None,
        };
        match extent {
            Some(extent) => [tiles[0].narrowed(extent[0]), tiles[1].narrowed(extent[1])],
            None if self.fit == Fit::Surfels && !may_reach(&surfels, row, tiles) => [Span::default(); 2],
            None => tiles,
        }
    }

    /// Those of a row's units that it may reach in a cell, or more.
    #[inline(always)]
    pub(super) fn spans_in(&self, row: usize, spans: [Span; 2], cell: [u32; 2]) -> [Span; 2] {
        if self.fit != Fit::Ellipses || spans[0].len().min(spans[1].len()) < 2 {
            return spans;
        }
        let (centre, outline) =
            (self.centres.get(row), Outline::new(self.conics.get(row), self.opacities.get(row)));
        let along = |axis: usize| {
            let first = (cell[1 - axis] * CELL_BLOCKS * BLOCK) as f32 + 0.5 - centre[1 - axis];
            let extent = outline.extent(axis, [first, first + (CELL_BLOCKS * BLOCK - 1) as f32]);
            extent.map_or(Span::default(), |[low, high]| {
                spans[axis].narrowed([centre[axis] + low, centre[axis] + high])
            })
        };
        [along(0), along(1)]
    }

    #[inline(always)]
    pub(super) fn count(&self, [across, down]: [Span; 2]) -> u32 {
        self.cells(across).len() * self.cells(down).len()
    }
}
