//! Volumes and splats, from front to back as far as the opaque thing in each pixel.
//!
//! A splat lies at the depth of its centre, and volumes are marched up to each splat before it is blended.

use any3d_device::linear::Vec3;
use any3d_device::math::{fma, max};
use any3d_device::{MapKernel, Out, Vec4, arguments, entry_point};

use crate::canvas::Canvas;
use crate::lens::{Lens, Window, dither};
use crate::splats::{MIN_LIGHT, SplatLists};
use crate::volume::Media;

arguments! {
    /// What lies before the opaque thing in each pixel.
    pub struct Veil<'a> {
        /// Its colour on black, and the mean depth of what makes it.
        pub colors: Out<'a, Vec4<f32>>,
        /// How much it hides.
        pub alphas: Out<'a, f32>,
    }
}

impl Veil<'_> {
    /// From the weighted sums, and the light that is left.
    #[inline(always)]
    pub(crate) fn put(&self, place: usize, color: Vec3, depth: f32, light: f32) {
        self.colors.set(place, Vec4([color.x, color.y, color.z, depth / max(1.0 - light, 1e-10)]));
        self.alphas.set(place, 1.0 - light);
    }
}

/// A pixel on its way from front to back.
pub(crate) struct Pixel {
    pub sight: Vec3,
    /// That of `sight`.
    pub length: f32,
    pub toward_eye: Vec3,
    pub dither: f32,
    /// The depth up to which volumes are done.
    pub reached: f32,
    pub light: f32,
    color: Vec3,
    depth: f32,
}

impl Pixel {
    #[inline(always)]
    pub fn add(&mut self, color: Vec3, alpha: f32, depth: f32) {
        let weight = alpha * self.light;
        (self.color, self.depth) = (self.color.plus_scaled(color, weight), fma(depth, weight, self.depth));
        self.light -= weight;
    }
}

arguments! {
    /// The veil where there are volumes. It takes the indices of a window that is the whole picture.
    pub struct MarchMedia<'a> {
        /// The camera.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// It is only read.
        pub canvas: Canvas<'a>,
        /// The splats.
        pub lists: SplatLists<'a>,
        /// The volumes.
        pub media: Media<'a>,
        /// Shifts the places at which volumes are sampled, from 0 to 1.
        pub turn: f32,
        /// The result.
        pub veil: Veil<'a>,
    }
}

impl MapKernel for MarchMedia<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let Some(at) = self.window.pixel(index) else { return };
        let (sight, far, rows) = (self.lens.sight(at), self.canvas.depth(at), self.lists.of(at));
        let mut pixel = Pixel {
            sight,
            length: sight.length(),
            toward_eye: -sight.normalized(),
            dither: dither(at, self.turn),
            reached: 0.0,
            light: 1.0,
            color: Vec3::ZERO,
            depth: 0.0,
        };
        let mut entry = 0;
        loop {
            // The next splat that counts, or else none at the far end. Volumes are then marched in one place.
            let (mut depth, mut alpha, mut color) = (far, 0.0, Vec3::ZERO);
            while entry < rows.len() {
                let splat = self.lists.get(rows.get(entry));
                if splat.depth >= far {
                    break;
                }
                (alpha, entry) = (splat.alpha(at[0] as f32 + 0.5, at[1] as f32 + 0.5), entry + 1);
                if alpha > 0.0 {
                    (depth, color) = (splat.depth, splat.color);
                    break;
                }
            }
            self.media.advance(&mut pixel, depth);
            if alpha == 0.0 || fma(-alpha, pixel.light, pixel.light) <= MIN_LIGHT {
                break;
            }
            pixel.add(color, alpha, depth);
        }
        self.veil.put(self.canvas.place(at), pixel.color, pixel.depth, pixel.light);
    }
}

entry_point!(map march_media: MarchMedia<'_>);
