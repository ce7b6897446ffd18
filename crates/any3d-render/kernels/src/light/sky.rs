//! A sky as an image of longitude and latitude, whose first row is the zenith.
//!
//! Its words are the texels' colours, then the rising chances of the rows, and then those of each row's texels.

use core::f32::consts::{PI, TAU};

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{atan2, fast_max, floor, fma, sin_cos, sqrt};

use super::{LightRow, last_not_above};
use crate::tables::Tables;

impl LightRow {
    #[inline(always)]
    fn axes(&self) -> Mat3 {
        Mat3::from_rows(self.vectors[0], self.vectors[1], self.vectors[2])
    }

    /// Where the chances of the rows start, and those of one row.
    #[inline(always)]
    fn chances(&self, row: u32) -> (u32, u32) {
        let [first, width, height] = self.numbers;
        let rows = first + 3 * width * height;
        (rows, rows + height + 1 + row * (width + 1))
    }

    /// The filtered radiance at a place that is given in texels, and its density. `level` is the cosine of its latitude.
    #[inline(always)]
    fn sky_at(
        &self,
        tables: &Tables,
        (x, y): (f32, f32),
        (column, row): (u32, u32),
        level: f32,
    ) -> (Vec3, f32) {
        let ([first, width, height], (left, top)) = (self.numbers, (floor(x - 0.5), floor(y - 0.5)));
        let mut sum = Vec3::ZERO;
        for corner in 0..4 {
            let (across, down) = (left + (corner % 2) as f32, top + (corner / 2) as f32);
            let weight = (1.0 - (x - 0.5 - across).abs()) * (1.0 - (y - 0.5 - down).abs());
            let across = if across < 0.0 {
                width - 1
            } else if across as u32 >= width {
                0
            } else {
                across as u32
            };
            let place = first + 3 * ((down as u32).min(height - 1) * width + across);
            sum = sum.plus_scaled(
                vec3(tables.float(place), tables.float(place + 1), tables.float(place + 2)),
                weight,
            );
        }
        let ((rows, columns), step) = (self.chances(row), |at: u32| tables.float(at + 1) - tables.float(at));
        let chance = self.chance * step(rows + row) * step(columns + column);
        (sum.times(self.color), chance * (width * height) as f32 / (PI * TAU * fast_max(level, 1e-7)))
    }

    /// The radiance from a direction, and its density.
    #[inline(always)]
    pub(super) fn meet_sky(&self, tables: &Tables, direction: Vec3) -> (Vec3, f32) {
        let (Vec3 { x, y, z }, [_, width, height]) = (self.axes() * direction, self.numbers);
        let level = sqrt(fma(x, x, z * z));
        let (x, y) = (fma(atan2(x, z), 1.0 / TAU, 0.5) * width as f32, atan2(level, y) / PI * height as f32);
        self.sky_at(tables, (x, y), ((x as u32).min(width - 1), (y as u32).min(height - 1)), level)
    }

    /// Draws a direction by its brightness, and gives it with its radiance and its density.
    #[inline(always)]
    pub(super) fn draw_sky(&self, tables: &Tables, u: f32, v: f32) -> (Vec3, Vec3, f32) {
        let [_, width, height] = self.numbers;
        let invert = |first: u32, len: u32, value: f32| {
            let place = last_not_above(first..first + len, value, |place| tables.float(place));
            let start = tables.float(place);
            (place - first, (place - first) as f32 + (value - start) / (tables.float(place + 1) - start))
        };
        let (row, y) = invert(self.chances(0).0, height, v);
        let (column, x) = invert(self.chances(row).1, width, u);
        let ((right, ahead), (level, up)) =
            (sin_cos(TAU * (x / width as f32 - 0.5)), sin_cos(PI * y / height as f32));
        let (radiance, density) = self.sky_at(tables, (x, y), (column, row), level);
        (self.axes().transposed_times(vec3(right * level, up, ahead * level)), radiance, density)
    }
}
