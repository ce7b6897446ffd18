//! Line segments, as strips of one width in the picture.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max, min, sqrt};
use any3d_device::{In, arguments};

use crate::canvas::{Surface, finish, saturated};
use crate::lens::{Lens, Window, pixels_between};
use crate::marks::{Marks, is_ahead};
use crate::paint::{Blend, Paint, direction_of};

/// A line is cut off at this share of the depth of its far end.
const NEAR: f32 = 1e-5;

arguments! {
    /// A piece of work is a part of a line.
    pub struct Lines<'a> {
        /// The camera.
        pub lens: Lens,
        /// The vertices.
        pub positions: In<'a, Vec3>,
        /// One for each, or none.
        pub normals: In<'a, Vec3>,
        /// Two vertices, which exist, for each line.
        pub ends: In<'a, [u32; 2]>,
        /// Two to this power lanes take turns along a line.
        pub part_bits: u32,
        /// Half the width in pixels, and at least a half.
        pub radius: f32,
        /// Their colours.
        pub paint: Paint<'a>,
        /// Whether the paint's colours are the lines', and not the vertices'.
        pub has_line_colors: bool,
    }
}

/// What is seen of a line. Its coordinates are along the axis of the picture that it follows most, and across.
struct Strip {
    is_steep: bool,
    along: [f32; 2],
    across: [f32; 2],
    inverse_depths: [f32; 2],
    /// Where its ends lie on the whole line.
    shares: [f32; 2],
}

#[inline(always)]
fn mix([from, to]: [f32; 2], share: f32) -> f32 {
    fma(to - from, share, from)
}

impl Strip {
    /// How far along the strip a column of pixels is, in the picture.
    #[inline(always)]
    fn share(&self, column: u32) -> f32 {
        saturated((column as f32 + 0.5 - self.along[0]) / (self.along[1] - self.along[0]))
    }

    #[inline(always)]
    fn depth(&self, share: f32) -> f32 {
        1.0 / fma(self.inverse_depths[0], 1.0 - share, self.inverse_depths[1] * share)
    }
}

impl Lines<'_> {
    #[inline(always)]
    fn strip(&self, line: u32, window: &Window) -> Option<Strip> {
        let [first, second] = self.ends.get(line as usize);
        let from = self.lens.seen(self.positions.get(first as usize));
        let to = self.lens.seen(self.positions.get(second as usize));
        let (mut start, mut end) = (0.0, 1.0);
        let mut clip = |normal: Vec3, least: f32| {
            let (before, after) = (from.dot(normal) - least, to.dot(normal) - least);
            let crossing = before / (before - after);
            start = if before < 0.0 { max(start, if after < 0.0 { 2.0 } else { crossing }) } else { start };
            end = if after < 0.0 { min(end, crossing) } else { end };
        };
        let (Lens { focal, centre, .. }, margin) = (self.lens, 2.0 * self.radius);
        let ([left, right], [top, bottom]) = (window.ends(0), window.ends(1));
        clip(vec3(0.0, 0.0, 1.0), NEAR * max(from.z, to.z));
        clip(vec3(focal[0], 0.0, centre[0] - left + margin), 0.0);
        clip(vec3(-focal[0], 0.0, right + margin - centre[0]), 0.0);
        clip(vec3(0.0, focal[1], centre[1] - top + margin), 0.0);
        clip(vec3(0.0, -focal[1], bottom + margin - centre[1]), 0.0);

        let at = |share: f32| (from * (1.0 - share)).plus_scaled(to, share);
        let (from, to) = (at(start), at(end));
        let ([x, y], [end_x, end_y]) = (self.lens.project(from), self.lens.project(to));
        let is_steep = (end_y - y).abs() > (end_x - x).abs();
        let is_seen =
            start <= end && is_ahead(from.z) && is_ahead(to.z) && (x + y + end_x + end_y).is_finite();
        is_seen.then_some(Strip {
            is_steep,
            along: [if is_steep { y } else { x }, if is_steep { end_y } else { end_x }],
            across: [if is_steep { x } else { y }, if is_steep { end_x } else { end_y }],
            inverse_depths: [1.0 / from.z, 1.0 / to.z],
            shares: [start, end],
        })
    }
}

impl Marks for Lines<'_> {
    #[inline(always)]
    fn cover(&self, piece: usize, window: &Window, visit: impl Fn([u32; 2], f32, u32)) {
        let (line, parts) = ((piece >> self.part_bits) as u32, 1 << self.part_bits);
        let Some(strip) = self.strip(line, window) else { return };
        let (Strip { is_steep, along, across, .. }, radius) = (&strip, self.radius);
        let ([left, right], [top, bottom]) = (window.ends(0), window.ends(1));
        let (columns, rows) =
            if *is_steep { ([top, bottom], [left, right]) } else { ([left, right], [top, bottom]) };
        let [first, end] =
            pixels_between(min(along[0], along[1]) - radius, max(along[0], along[1]) + radius, columns);
        let slope = saturated(((across[1] - across[0]) / (along[1] - along[0])).abs());
        let thickness = radius * sqrt(fma(slope, slope, 1.0));
        // A line wins over a surface that it lies on, unless that is seen from the side.
        let lift = 1.0 - min(fma(2.0, radius, 1.0) / self.lens.focal[1], 0.02);
        let mut column = first + piece as u32 % parts;
        while column < end {
            let share = strip.share(column);
            let (middle, depth) = (mix(*across, share), lift * strip.depth(share));
            let [low, high] = pixels_between(middle - thickness, middle + thickness, rows);
            for row in low..high {
                visit(
                    [if *is_steep { row } else { column }, if *is_steep { column } else { row }],
                    depth,
                    line,
                );
            }
            column += parts;
        }
    }

    #[inline(always)]
    fn appearance(&self, line: u32, window: &Window, [x, y]: [u32; 2]) -> (f32, Surface) {
        let (depth, share) = self.strip(line, window).map_or((f32::INFINITY, 0.0), |strip| {
            let share = strip.share(if strip.is_steep { y } else { x });
            let depth = strip.depth(share);
            (depth, mix(strip.shares, share * depth * strip.inverse_depths[1]))
        });
        let [first, second] = self.ends.get(line as usize);
        let blend = Blend { corners: [first, second, second], weights: vec3(1.0 - share, share, 0.0) };
        let normal =
            if self.normals.is_empty() { Vec3::ZERO } else { direction_of(blend.vector(self.normals)) };
        let position = blend.vector(self.positions);
        let color = self.paint.color(
            if self.has_line_colors { Blend::single(line) } else { blend },
            position,
            normal,
        );
        (depth, Surface::plain(color, finish::UNLIT))
    }
}
