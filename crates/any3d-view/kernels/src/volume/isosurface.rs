//! Where a ray first crosses a level.

use any3d_device::linear::Vec3;
use any3d_device::math::{fma, max, min};
use any3d_device::{In, MapKernel, arguments, entry_point, rolled};

use super::Placed;
use crate::canvas::{Canvas, saturated};
use crate::lens::{Lens, Window, steps_along};
use crate::paint::{Blend, Paint, against, direction_of};
use crate::slabs::{Slabs, by_axis};

/// The number of times that a crossing is narrowed down.
const NARROWINGS: u32 = 4;

arguments! {
    /// Takes the window's indices.
    pub struct DrawIsosurface<'a> {
        /// The camera.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// The grid.
        pub placed: Placed,
        /// Its values.
        pub bytes: In<'a, u8>,
        /// Its bricks.
        pub clearances: In<'a, u8>,
        /// As a stored value.
        pub level: f32,
        /// The surface's colour.
        pub paint: Paint<'a>,
        /// The result.
        pub canvas: Canvas<'a>,
    }
}

/// A depth, and how far the value there lies above the level.
type Probe = (f32, f32);

impl DrawIsosurface<'_> {
    #[inline(always)]
    fn probe(&self, ray: &Slabs, depth: f32) -> Probe {
        (depth, self.placed.grid.sample(self.bytes, ray.at(depth)).0 - self.level)
    }

    /// The ends of the first step that crosses the level.
    #[inline(always)]
    fn bracket(&self, ray: &Slabs, far: f32) -> Option<(Probe, Probe)> {
        let (step, mut start) = (self.placed.step_along(ray), 0.0);
        while start < far {
            let stretch = self.placed.stretch(self.clearances, ray, step, start);
            let end = min(stretch.end, far);
            if stretch.shows {
                let (steps, mut before) = (steps_along(end - start, step), (start, f32::NAN));
                for nth in 0..steps as u32 + 1 {
                    let after = self.probe(ray, fma(end - start, nth as f32 / steps, start));
                    if (before.1 < 0.0) != (after.1 < 0.0) && (after.1 - before.1).is_finite() {
                        return Some((before, after));
                    }
                    before = after;
                }
            }
            start = end;
        }
        None
    }
}

impl MapKernel for DrawIsosurface<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let Some(pixel) = self.window.pixel(index) else { return };
        let ray = self.placed.ray(self.lens.sight(pixel));
        let Some((mut before, mut after)) = self.bracket(&ray, self.canvas.depth(pixel)) else { return };
        let crossing =
            |(near, from): Probe, (far, to): Probe| fma(far - near, saturated(from / (from - to)), near);
        for _ in rolled(NARROWINGS) {
            let middle = self.probe(&ray, crossing(before, after));
            (before, after) =
                if (middle.1 < 0.0) == (before.1 < 0.0) { (middle, after) } else { (before, middle) };
        }
        let depth = max(crossing(before, after), f32::MIN_POSITIVE);

        // Differences over two cells hide the cells' edges, which the trilinear gradient would show.
        let mut gradient = Vec3::ZERO;
        for side in rolled(6) {
            let sign = if side % 2 == 0 { 1.0 } else { -1.0 };
            let offset = by_axis(|axis| if axis as u32 == side / 2 { sign } else { 0.0 });
            gradient =
                gradient.plus_scaled(offset, self.placed.grid.sample(self.bytes, ray.at(depth) + offset).0);
        }
        let seen_gradient = self.placed.to_indices.transposed_times(gradient);
        let sight = self.lens.ray(pixel);
        let normal = against(sight, direction_of(self.lens.rotation.transposed_times(seen_gradient)));
        let color = self.paint.color(Blend::single(0), self.lens.eye.plus_scaled(sight, depth), normal);
        self.canvas.put(pixel, depth, self.paint.surface(&self.lens, color, normal));
    }
}

entry_point!(map draw_isosurface: DrawIsosurface<'_>);
