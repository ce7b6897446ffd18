//! How images divide into tiles, and how a tile's pixels are read and written.
//!
//! A plane is one channel of one image. A tile covers three planes, and its lanes go through the planes first and then
//! the columns. That is the order of an interleaved RGB image in memory, and three dense runs of a planar one.

use any3d_device::{Divisor, In, Out, arguments, unroll};

use super::RADIUS;

pub(super) const PLANES: usize = 3;
pub(super) const ROWS: usize = 8;
const COLUMNS: usize = 54;
/// A tile's rows with the halo that the window reaches.
pub(super) const HALO_ROWS: usize = ROWS + 2 * RADIUS as usize;
/// One for each plane of each column, with the halo.
pub(super) const LANES: usize = PLANES * (COLUMNS + 2 * RADIUS as usize);
/// The same without the halo.
pub(super) const OUTPUT_LANES: usize = PLANES * COLUMNS;

arguments! {
    /// How many elements lie between neighbours along each axis.
    #[derive(Debug)]
    pub struct Strides {
        /// Between images.
        pub image: u32,
        /// Between channels.
        pub channel: u32,
        /// Between rows.
        pub row: u32,
        /// Between columns.
        pub column: u32,
    }
}

arguments! {
    /// A batch of images, of fewer than [`Divisor::LIMIT`] elements.
    #[derive(Debug)]
    pub struct Pixels<'a> {
        /// The elements.
        pub values: In<'a, f32>,
        /// Their layout.
        pub strides: Strides,
    }
}

arguments! {
    /// The size of a batch of images, and its tiles.
    pub struct Tiling {
        width: u32,
        height: u32,
        planes: u32,
        channels: Divisor,
        across: Divisor,
        down: Divisor,
    }
}

impl Tiling {
    /// For images, channels, rows and columns that are not zero, and whose product is below [`Divisor::LIMIT`].
    pub fn new([images, channels, height, width]: [u32; 4]) -> Self {
        Self {
            width,
            height,
            planes: images * channels,
            channels: Divisor::new(channels),
            across: Divisor::new(width.div_ceil(COLUMNS as u32)),
            down: Divisor::new(height.div_ceil(ROWS as u32)),
        }
    }

    /// The number of tiles, each of which is a group's work.
    pub fn count(&self) -> usize {
        (self.planes.div_ceil(PLANES as u32) * self.down.get() * self.across.get()) as usize
    }

    #[inline(always)]
    pub(super) fn tile(&self, group: usize) -> Tile {
        let (rest, column) = self.across.div_rem(group as u32);
        let (layer, row) = self.down.div_rem(rest);
        Tile {
            of: *self,
            plane: layer * PLANES as u32,
            top: row * ROWS as u32,
            left: column * COLUMNS as u32,
        }
    }
}

/// One group's part of the images. Its methods take in the halo when asked for [`HALO_ROWS`] rows.
pub(super) struct Tile {
    of: Tiling,
    plane: u32,
    top: u32,
    left: u32,
}

/// Evenly spaced elements of one row of a tile, and the lanes that they belong to.
struct Run {
    row: usize,
    len: usize,
    lane: usize,
    lane_step: usize,
    element: usize,
    element_step: usize,
}

const fn halo(rows: usize) -> u32 {
    (rows - ROWS) as u32 / 2
}

impl Tile {
    /// Whether a row of the tile is in the image, and at least `margin` from its border.
    #[inline(always)]
    pub fn has_row(&self, row: usize, margin: u32) -> bool {
        let y = self.top + row as u32;
        y >= margin && y + margin < self.of.height
    }

    /// The same for an output lane's column.
    #[inline(always)]
    pub fn has_lane(&self, lane: u32, margin: u32) -> bool {
        let (x, plane) = (self.left + lane / PLANES as u32, self.plane + lane % PLANES as u32);
        (lane < OUTPUT_LANES as u32) & (plane < self.of.planes) & (x >= margin) & (x + margin < self.of.width)
    }

    /// The index of a lane's pixel in a row, for a lane and a row that the tile has.
    #[inline(always)]
    pub fn element(&self, strides: Strides, row: usize, lane: u32) -> usize {
        let (x, y) = (self.left + lane / PLANES as u32, self.top + row as u32);
        (self.plane_start(strides, lane % PLANES as u32) + x * strides.column + y * strides.row) as usize
    }

    #[inline(always)]
    fn plane_start(&self, strides: Strides, plane: u32) -> u32 {
        let (image, channel) = self.of.channels.div_rem(self.plane + plane);
        image * strides.image + channel * strides.channel
    }

    /// One lane's column, with zeros beyond the images.
    #[inline(always)]
    pub fn column<const N: usize>(&self, Pixels { values, strides }: Pixels<'_>, lane: u32) -> [f32; N] {
        let (x, plane) = ((self.left + lane / PLANES as u32).wrapping_sub(halo(N)), lane % PLANES as u32);
        let has_column = (x < self.of.width) & (self.plane + plane < self.of.planes);
        let start = if has_column { self.plane_start(strides, plane) + x * strides.column } else { 0 };
        // A lane beyond the images loads some other element and drops it, so that no branch parts the loads.
        let last = (values.len() - 1) as u32;
        let (values, mut column) = (values.slice(0..last as usize + 1), [0.0; N]);
        unroll::<N>(
            #[inline(always)]
            |row| {
                let y = (self.top + row as u32).wrapping_sub(halo(N));
                let value = values.get(start.wrapping_add(y.wrapping_mul(strides.row)).min(last) as usize);
                column[row] = if has_column & (y < self.of.height) { value } else { 0.0 };
            },
        );
        column
    }

    #[inline(always)]
    fn for_each_run<const N: usize>(&self, strides: Strides, mut visit: impl FnMut(Run)) {
        let (left, top) = (self.left.saturating_sub(halo(N)), self.top.saturating_sub(halo(N)));
        let len = (self.of.width.min(self.left + COLUMNS as u32 + halo(N)) - left) as usize;
        let lane = (left + halo(N) - self.left) as usize * PLANES;
        let is_in_lane_order = (self.of.channels.get(), strides.channel, strides.column) == (3, 1, 3);
        for y in top..self.of.height.min(self.top + ROWS as u32 + halo(N)) {
            let row = (y + halo(N) - self.top) as usize;
            let start =
                |plane| (self.plane_start(strides, plane) + left * strides.column + y * strides.row) as usize;
            if is_in_lane_order {
                visit(Run { row, len: len * PLANES, lane, lane_step: 1, element: start(0), element_step: 1 });
                continue;
            }
            for plane in 0..(self.of.planes - self.plane).min(PLANES as u32) {
                let (lane, element_step) = (lane + plane as usize, strides.column as usize);
                visit(Run { row, len, lane, lane_step: PLANES, element: start(plane), element_step });
            }
        }
    }

    /// Reads every lane's column into rows that start as zeros, on the CPU.
    #[inline(always)]
    pub fn gather<const N: usize>(&self, pixels: Pixels<'_>, rows: &mut [[f32; LANES]; N]) {
        self.for_each_run::<N>(
            pixels.strides,
            #[inline(always)]
            |run| {
                let from =
                    pixels.values.slice(run.element..run.element + (run.len - 1) * run.element_step + 1);
                let to = &mut rows[run.row][run.lane..run.lane + (run.len - 1) * run.lane_step + 1];
                for at in 0..run.len {
                    to[at * run.lane_step] = from.get(at * run.element_step);
                }
            },
        );
    }

    /// Writes the output lanes' columns, on the CPU.
    #[inline(always)]
    pub fn scatter(&self, rows: &[[f32; LANES]; ROWS], values: Out<'_, f32>, strides: Strides) {
        self.for_each_run::<ROWS>(
            strides,
            #[inline(always)]
            |run| {
                let from = &rows[run.row][run.lane..run.lane + (run.len - 1) * run.lane_step + 1];
                let to = values.slice(run.element..run.element + (run.len - 1) * run.element_step + 1);
                for at in 0..run.len {
                    to.set(at * run.element_step, from[at * run.lane_step]);
                }
            },
        );
    }
}
