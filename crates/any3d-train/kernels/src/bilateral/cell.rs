//! Where a pixel falls in its grid, and the matrix there.

use any3d_device::math::{self, fma};
use any3d_device::{Divisor, In, arguments, unroll};

/// The elements of a 3 x 4 matrix, row by row.
pub const COEFFICIENTS: usize = 12;

/// The share of each channel in the grey value (ITU-R BT.601).
pub const GREY: [f32; 3] = [0.299, 0.587, 0.114];

arguments! {
    /// Grids of fewer than [`Divisor::LIMIT`] elements in all.
    pub struct Grids<'a> {
        /// By grid, coefficient, level, row and column.
        pub values: In<'a, f32>,
        /// The number of grids.
        pub count: u32,
        /// The columns, rows and levels of each, from 1 to 2^24.
        pub size: [u32; 3],
    }
}

/// The eight points of a grid around a pixel. Axes come as column, row and level.
pub struct Cell {
    /// The index of the first coefficient at the first column and row of the cell, on the grid's first level.
    pub base: u32,
    /// The cell's first level.
    pub level: u32,
    /// How far into the cell the pixel is.
    pub fractions: [f32; 3],
    /// The derivative of each fraction with respect to its coordinate, which is zero where that was clamped.
    pub slopes: [f32; 3],
}

#[inline(always)]
fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    fma(fraction, to - from, from)
}

impl Grids<'_> {
    /// The number of elements between two coefficients.
    #[inline(always)]
    pub fn volume(&self) -> u32 {
        self.size[0] * self.size[1] * self.size[2]
    }

    /// The number of elements to a cell's far side along each axis, which is zero on an axis of one point.
    #[inline(always)]
    pub fn steps(&self) -> [u32; 3] {
        let [width, height, levels] = self.size;
        [(width > 1) as u32, (height > 1) as u32 * width, (levels > 1) as u32 * width * height]
    }

    /// The cell of one of the grids for a position and a colour, whose ranges of 0 to 1 span the grid.
    #[inline(always)]
    pub fn cell(&self, grid: u32, [x, y]: [f32; 2], [red, green, blue]: [f32; 3]) -> Cell {
        let coordinates = [x, y, fma(GREY[0], red, fma(GREY[1], green, GREY[2] * blue))];
        let (mut first, mut fractions, mut slopes) = ([0; 3], [0.0; 3], [0.0; 3]);
        unroll::<3>(
            #[inline(always)]
            |axis| {
                let last = (self.size[axis] - 1) as f32;
                let at = math::min(math::max(0.0, coordinates[axis] * last), last);
                first[axis] = (at as u32).min(self.size[axis].saturating_sub(2));
                fractions[axis] = at - first[axis] as f32;
                slopes[axis] = if at > 0.0 && at < last { last } else { 0.0 };
            },
        );
        let base = grid * COEFFICIENTS as u32 * self.volume() + first[1] * self.size[0] + first[0];
        Cell { base, level: first[2], fractions, slopes }
    }

    /// One coefficient in a cell, and its derivative with respect to each of the cell's fractions.
    #[inline(always)]
    pub fn interpolate(&self, cell: &Cell, coefficient: usize) -> (f32, [f32; 3]) {
        let ([right, down, up], [x, y, z]) = (self.steps().map(|step| step as usize), cell.fractions);
        let start = (cell.base + coefficient as u32 * self.volume()) as usize + cell.level as usize * up;
        // The corners of every coefficient are then checked against the same length, and so only once.
        let corners = self.values.slice(start..start + (right + down + up + 1));
        let (mut along, mut rises) = ([0.0; 4], [0.0; 4]);
        unroll::<4>(
            #[inline(always)]
            |edge| {
                let near = (edge & 1) * down + (edge >> 1) * up;
                let (from, to) = (corners.get(near), corners.get(near + right));
                (along[edge], rises[edge]) = (mix(from, to, x), to - from);
            },
        );
        let (lower, upper) = (mix(along[0], along[1], y), mix(along[2], along[3], y));
        let by_x = mix(mix(rises[0], rises[1], y), mix(rises[2], rises[3], y), z);
        (mix(lower, upper, z), [by_x, mix(along[1] - along[0], along[3] - along[2], z), upper - lower])
    }
}

arguments! {
    /// A batch of images, and the grids that transform them.
    pub struct Slicing<'a> {
        /// The grids.
        pub grids: Grids<'a>,
        /// The grid of each image, from the end if negative. Empty gives each image the grid of its own index.
        pub indices: In<'a, i64>,
        /// The colour of each pixel, of which there are fewer than [`Divisor::LIMIT`].
        pub colours: In<'a, [f32; 3]>,
        /// The position of each pixel. Empty spreads rows and columns evenly from 0 to 1.
        pub positions: In<'a, [f32; 2]>,
        /// The number of pixels in an image.
        pub per_image: Divisor,
        /// The columns and rows of an image, without `positions`.
        pub raster: [Divisor; 2],
    }
}

impl Slicing<'_> {
    #[inline(always)]
    fn position(&self, pixel: usize) -> [f32; 2] {
        if !self.positions.is_empty() {
            return self.positions.get(pixel);
        }
        let (rows, column) = self.raster[0].div_rem(pixel as u32);
        let spread = |index: u32, count: Divisor| index as f32 / (count.get() - 1).max(1) as f32;
        [spread(column, self.raster[0]), spread(self.raster[1].div_rem(rows).1, self.raster[1])]
    }

    /// A pixel's cell and its colour followed by 1, unless its grid does not exist or its position is NaN.
    #[inline(always)]
    pub fn locate(&self, pixel: usize) -> Option<(Cell, [f32; 4])> {
        let (image, count) = (self.per_image.div_rem(pixel as u32).0, i64::from(self.grids.count));
        let index = if self.indices.is_empty() { i64::from(image) } else { self.indices.get(image as usize) };
        let grid = if index < 0 { index + count } else { index };
        let ([x, y], [red, green, blue]) = (self.position(pixel), self.colours.get(pixel));
        if !(0..count).contains(&grid) || x.is_nan() || y.is_nan() {
            return None;
        }
        Some((self.grids.cell(grid as u32, [x, y], [red, green, blue]), [red, green, blue, 1.0]))
    }
}
