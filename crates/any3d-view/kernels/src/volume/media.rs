//! Volumes that glow and absorb, marched together so that they may overlap.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{exp, fma, min};
use any3d_device::{In, Vec4, arguments};
use bytemuck::{Pod, Zeroable};

use super::Placed;
use crate::lens::steps_along;
use crate::light;
use crate::veil::Pixel;

/// The number of entries in a transfer function's table.
pub const TABLE: usize = 1024;

/// The most volumes in a picture, which have a bit each.
pub const MAX_MEDIA: usize = 32;

/// A ray ends with this much of its light left, which then counts as none.
const MIN_LIGHT: f32 = 0.004;

/// A sample that adds less to its pixel keeps the gradient of its own cell.
const MIN_SMOOTHED_WEIGHT: f32 = 0.005;

arguments! {
    /// From stored values to the entries of a table.
    #[derive(Pod, Zeroable)]
    pub struct Scale {
        /// The value at the first entry.
        pub start: f32,
        /// The number of entries for each unit past that.
        pub entries: f32,
    }
}

impl Scale {
    #[inline(always)]
    pub(crate) fn entry(&self, value: f32) -> usize {
        (fma(value - self.start, self.entries, 0.5) as u32).min(TABLE as u32 - 1) as usize
    }
}

/// One volume.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Medium {
    /// Its grid.
    pub placed: Placed,
    /// That of its table.
    pub scale: Scale,
    /// The change in value across a cell at which light shades it by half. Infinity leaves it unlit.
    pub relief: f32,
    /// Fills the struct.
    pub unused: u32,
}

arguments! {
    /// All volumes that are drawn directly.
    pub struct Media<'a> {
        /// Each of them.
        pub media: In<'a, Medium>,
        /// Their values.
        pub bytes: In<'a, u8>,
        /// Their bricks.
        pub clearances: In<'a, u8>,
        /// For each a table of colours, and of optical depths for a unit of length.
        pub tables: In<'a, Vec4<f32>>,
        /// How many cells away gradients are taken. Over the samples of a picture, that hides the edges of the cells.
        pub nudge: Vec3,
    }
}

impl Media<'_> {
    /// Where the same volumes stop having something to show, a bit for each of those, and the step that they need.
    #[inline(always)]
    fn plan(&self, sight: Vec3, start: f32) -> (f32, u32, f32) {
        let (mut end, mut dense, mut least_step) = (f32::INFINITY, 0, f32::INFINITY);
        for nth in 0..self.media.len() {
            let medium = self.media.get(nth);
            let ray = medium.placed.ray(sight);
            let step = medium.placed.step_along(&ray);
            let stretch = medium.placed.stretch(self.clearances, &ray, step, start);
            if stretch.shows {
                (dense, least_step) = (dense | 1 << nth, min(least_step, step));
            }
            end = min(end, stretch.end);
        }
        (end, dense, least_step)
    }

    /// A volume's lit colour at a depth, and its optical depth over a length.
    #[inline(always)]
    fn sample(&self, nth: usize, pixel: &Pixel, depth: f32, length: f32) -> (Vec3, f32) {
        let medium = self.media.get(nth);
        let Placed { grid, to_indices, eye, .. } = medium.placed;
        let place = eye.plus_scaled(to_indices * pixel.sight, depth);
        let (value, mut gradient) = grid.sample(self.bytes, place);
        let Vec4([red, green, blue, density]) = self.tables.get(nth * TABLE + medium.scale.entry(value));
        let (color, thickness) =
            (vec3(red, green, blue), if value.is_finite() { density * length } else { 0.0 });
        if thickness == 0.0 || medium.relief == f32::INFINITY {
            return (color, thickness);
        }
        if self.nudge != Vec3::ZERO && thickness * pixel.light > MIN_SMOOTHED_WEIGHT {
            gradient = grid.sample(self.bytes, place + self.nudge).1;
        }
        let (slope, normal) = (gradient.length(), to_indices.transposed_times(gradient).normalized());
        if !(normal.is_finite() && slope.is_finite()) {
            return (color, thickness);
        }
        let lit = light::on_medium(color, normal, pixel.toward_eye);
        (color.plus_scaled(lit - color, slope / (slope + medium.relief)), thickness)
    }

    /// Adds all that lies before a depth, and has not been added.
    #[inline(always)]
    pub(crate) fn advance(&self, pixel: &mut Pixel, until: f32) {
        while pixel.reached < until {
            let start = pixel.reached;
            let (end, dense, step) = self.plan(pixel.sight, start);
            if dense == 0 {
                pixel.reached = end;
                continue;
            }
            pixel.reached = min(end, until);
            let steps = steps_along(pixel.reached - start, step);
            let step = (pixel.reached - start) / steps;
            for nth in 0..steps as u32 {
                let (depth, mut left) = (fma(nth as f32 + pixel.dither, step, start), dense);
                let (mut glow, mut thickness) = (Vec3::ZERO, 0.0);
                while left != 0 {
                    let own = self.sample(left.trailing_zeros() as usize, pixel, depth, step * pixel.length);
                    (glow, thickness, left) =
                        (glow.plus_scaled(own.0, own.1), thickness + own.1, left & (left - 1));
                }
                if thickness > 1e-20 {
                    let left = exp(-thickness);
                    let is_last = left * pixel.light < MIN_LIGHT;
                    pixel.add(glow * (1.0 / thickness), if is_last { 1.0 } else { 1.0 - left }, depth);
                    if is_last {
                        pixel.reached = f32::INFINITY;
                        return;
                    }
                }
            }
        }
    }
}
