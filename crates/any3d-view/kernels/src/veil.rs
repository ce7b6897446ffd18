//! Splats and volumes, from front to back as far as the opaque thing in each pixel.
//!
//! A splat lies at the depth of its centre, and volumes are marched up to each splat before it is blended.

use core::f32::consts::LOG2_E;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_exp2, fast_log2, fma, max, min};
use any3d_device::{Argument, In, MapKernel, Out, Vec4, arguments, entry_point};

use crate::canvas::Canvas;
use crate::lens::{Lens, Window, dither};
use crate::volume::Media;

// These three are splatting's own, so that splats look the same beside other things as alone.
const MIN_EXPONENT: f32 = -7.994_353_3;
const MAX_ALPHA: f32 = 0.999;
const MIN_LIGHT: f32 = 1e-4;

/// The number of vectors for a splat: the centre and two terms of the exponent, its other two and the depth, and the colour.
pub const SPLAT_VECTORS: usize = 3;

/// A pixel on its way from front to back.
pub struct Pixel {
    pub(crate) sight: Vec3,
    /// That of `sight`.
    pub(crate) length: f32,
    pub(crate) toward_eye: Vec3,
    pub(crate) dither: f32,
    /// The depth up to which volumes are done.
    pub(crate) reached: f32,
    pub(crate) light: f32,
    color: Vec3,
    depth: f32,
}

impl Pixel {
    #[inline(always)]
    pub(crate) fn add(&mut self, color: Vec3, alpha: f32, depth: f32) {
        let weight = alpha * self.light;
        (self.color, self.depth) = (self.color.plus_scaled(color, weight), fma(depth, weight, self.depth));
        self.light -= weight;
    }
}

/// What fills the space between splats.
pub trait Haze: Argument {
    /// Adds all that lies before a depth, and has not been added.
    fn advance(&self, pixel: &mut Pixel, until: f32);
}

/// Nothing, whatever the number.
impl Haze for u32 {
    #[inline(always)]
    fn advance(&self, _: &mut Pixel, _: f32) {}
}

arguments! {
    /// Writes one object's projected splats among those of all.
    pub struct JoinSplats<'a> {
        /// Half the size of each one's box, or zeros if it is not seen.
        pub radii: In<'a, [i32; 2]>,
        /// In pixels.
        pub centres: In<'a, [f32; 2]>,
        /// Of the centres.
        pub depths: In<'a, f32>,
        /// The upper triangles of the inverse covariances.
        pub conics: In<'a, [f32; 3]>,
        /// The alpha at the centre.
        pub opacities: In<'a, f32>,
        /// Toward the camera.
        pub colors: In<'a, Vec3>,
        /// The place of the first among all.
        pub first: usize,
        /// For binning.
        pub all_radii: Out<'a, [i32; 2]>,
        /// For binning.
        pub all_centres: Out<'a, [f32; 2]>,
        /// For binning.
        pub all_depths: Out<'a, f32>,
        /// [`SPLAT_VECTORS`] for each.
        pub splats: Out<'a, Vec4<f32>>,
    }
}

impl MapKernel for JoinSplats<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (radii, [x, y], depth) = (self.radii.get(index), self.centres.get(index), self.depths.get(index));
        let row = self.first + index;
        self.all_radii.set(row, radii);
        self.all_centres.set(row, [x, y]);
        self.all_depths.set(row, depth);
        if radii[0] > 0 {
            let ([xx, xy, yy], color) = (self.conics.get(index), self.colors.get(index));
            let vectors = self.splats.slice(SPLAT_VECTORS * row..SPLAT_VECTORS * (row + 1));
            vectors.set(0, Vec4([x, y, -0.5 * LOG2_E * xx, -LOG2_E * xy]));
            vectors.set(1, Vec4([-0.5 * LOG2_E * yy, fast_log2(self.opacities.get(index)), depth, 0.0]));
            vectors.set(2, Vec4([color.x, color.y, color.z, 0.0]));
        }
    }
}

arguments! {
    /// The splats that reach each tile of the picture, nearest first.
    pub struct SplatLists<'a> {
        /// From [`JoinSplats`].
        pub splats: In<'a, Vec4<f32>>,
        /// Each tile's first entry, or none if there are no splats.
        pub starts: In<'a, u32>,
        /// Each entry's splat.
        pub rows: In<'a, u32>,
        /// A tile's side is two to this power.
        pub tile_bits: u32,
        /// The number of tiles in a row.
        pub across: u32,
    }
}

impl SplatLists<'_> {
    #[inline(always)]
    fn of(&self, [x, y]: [u32; 2]) -> In<'_, u32> {
        let tile = ((y >> self.tile_bits) * self.across + (x >> self.tile_bits)) as usize;
        let start = |tile: usize| {
            if tile < self.starts.len() { self.starts.get(tile) as usize } else { self.rows.len() }
        };
        self.rows.slice(start(tile)..start(tile + 1))
    }
}

arguments! {
    /// Takes the indices of a window that is the whole picture.
    pub struct DrawVeil<'a, H: Haze> {
        /// The camera.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// It is only read.
        pub canvas: Canvas<'a>,
        /// The splats.
        pub lists: SplatLists<'a>,
        /// The volumes.
        pub haze: H,
        /// Shifts the places at which volumes are sampled, from 0 to 1.
        pub turn: f32,
        /// Each pixel's colour on black, and the mean depth of what makes it.
        pub veil: Out<'a, Vec4<f32>>,
        /// How much each pixel's veil hides.
        pub alphas: Out<'a, f32>,
    }
}

impl<H: Haze> MapKernel for DrawVeil<'_, H> {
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
                let first = SPLAT_VECTORS * rows.get(entry) as usize;
                let vectors = self.lists.splats.slice(first..first + SPLAT_VECTORS);
                let (Vec4([x, y, xx, xy]), Vec4([yy, constant, own_depth, _])) =
                    (vectors.get(0), vectors.get(1));
                let (x, y) = (x - (at[0] as f32 + 0.5), y - (at[1] as f32 + 0.5));
                let exponent = fma(fma(yy, y, xy * x), y, fma(xx * x, x, constant));
                entry += 1;
                if own_depth >= far {
                    break;
                }
                if exponent >= MIN_EXPONENT {
                    let Vec4([red, green, blue, _]) = vectors.get(2);
                    (depth, alpha, color) =
                        (own_depth, min(fast_exp2(exponent), MAX_ALPHA), vec3(red, green, blue));
                    break;
                }
            }
            self.haze.advance(&mut pixel, depth);
            if alpha == 0.0 || fma(-alpha, pixel.light, pixel.light) <= MIN_LIGHT {
                break;
            }
            pixel.add(color, alpha, depth);
        }
        let (Pixel { color, depth, light, .. }, place) = (pixel, self.canvas.place(at));
        self.veil.set(place, Vec4([color.x, color.y, color.z, depth / max(1.0 - light, 1e-10)]));
        self.alphas.set(place, 1.0 - light);
    }
}

entry_point!(map join_splats: JoinSplats<'_>);
entry_point!(map draw_splats: DrawVeil<'_, u32>);
entry_point!(map draw_media: DrawVeil<'_, Media<'_>>);
