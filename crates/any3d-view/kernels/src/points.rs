//! Points, as discs of one size in the picture.

use any3d_device::linear::Vec3;
use any3d_device::math::fma;
use any3d_device::{In, arguments};

use crate::canvas::Surface;
use crate::lens::{Lens, Window, pixels_between};
use crate::marks::{Marks, is_ahead};
use crate::paint::{Blend, Paint, against, direction_of};
use crate::survey::spread;

/// Smaller points are squares, since as discs they would cover very different numbers of pixels.
const MIN_ROUND_RADIUS: f32 = 1.25;

arguments! {
    /// A piece of work is a point.
    pub struct Points<'a> {
        /// The camera.
        pub lens: Lens,
        /// Where they are.
        pub positions: In<'a, Vec3>,
        /// One for each, or none.
        pub normals: In<'a, Vec3>,
        /// One in so many is drawn.
        pub stride: u32,
        /// If there are any, the complement of each piece's point, or zero.
        pub chosen: In<'a, u32>,
        /// In pixels, and at least a half.
        pub radius: f32,
        /// Their colours.
        pub paint: Paint<'a>,
    }
}

impl Marks for Points<'_> {
    #[inline(always)]
    fn cover(&self, piece: usize, window: &Window, visit: impl Fn([u32; 2], f32, u32)) {
        let point = if self.chosen.is_empty() {
            spread(piece, self.stride)
        } else {
            !self.chosen.get(piece) as usize
        };
        if point >= self.positions.len() {
            return;
        }
        let seen = self.lens.seen(self.positions.get(point));
        if !is_ahead(seen.z) {
            return;
        }
        let ([x, y], radius) = (self.lens.project(seen), self.radius);
        let [left, right] = pixels_between(x - radius, x + radius, window.ends(0));
        let [top, bottom] = pixels_between(y - radius, y + radius, window.ends(1));
        let reach = if radius < MIN_ROUND_RADIUS { f32::INFINITY } else { radius * radius };
        for row in top..bottom {
            for column in left..right {
                let (across, down) = (column as f32 + 0.5 - x, row as f32 + 0.5 - y);
                if fma(across, across, down * down) <= reach {
                    visit([column, row], seen.z, point as u32);
                }
            }
        }
    }

    #[inline(always)]
    fn appearance(&self, point: u32, _: &Window, _: [u32; 2]) -> (f32, Surface) {
        let position = self.positions.get(point as usize);
        let normal =
            if self.normals.is_empty() { Vec3::ZERO } else { direction_of(self.normals.get(point as usize)) };
        let color = self.paint.color(Blend::single(point), position, normal);
        let surface = self.paint.surface(&self.lens, color, against(position - self.lens.eye, normal));
        (self.lens.seen(position).z, surface)
    }
}
