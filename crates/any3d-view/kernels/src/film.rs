//! From one sample's canvas and veil to the picture.

use core::f32::consts::TAU;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{floor, fma, max, min, sin_cos};
use any3d_device::{Divisor, In, MapKernel, Out, Vec4, arguments, entry_point, rolled, unroll};

use crate::canvas::{Surface, depth_of, finish, pack_color, saturated};
use crate::lens::{Lens, dither};
use crate::light;

/// The number of neighbours that a sample asks whether they hide its surroundings.
const TAPS: u32 = 8;
/// How far they lie at most, as a share of the picture's height.
const OCCLUSION_REACH: f32 = 0.1;
/// The sine of the angle above a surface below which nothing hides, since faces lie off their smooth normals.
const OCCLUSION_BIAS: f32 = 0.12;
const OCCLUSION_STRENGTH: f32 = 2.0;
/// The cosine and the sine of the golden angle.
const GOLDEN_TURN: [f32; 2] = [-0.737_368_9, 0.675_490_3];

/// In eye-dome lighting, a steeper slope to a neighbour darkens no more.
const STEEPEST: f32 = 10.0;
const EYE_DOME_STRENGTH: f32 = 0.42;

/// A veil that hides less has no depth.
const MIN_DEPTH_ALPHA: f32 = 0.5;

arguments! {
    /// Takes an index for each pixel.
    pub struct Develop<'a> {
        /// The camera.
        pub lens: Lens,
        /// The picture's width.
        pub width: Divisor,
        /// Its height.
        pub height: u32,
        /// The canvas's.
        pub nearness: In<'a, u32>,
        /// The canvas's.
        pub surfaces: In<'a, Surface>,
        /// The veil's colours and depths, or none.
        pub veil: In<'a, Vec4<f32>>,
        /// How much it hides.
        pub alphas: In<'a, f32>,
        /// The number of earlier samples.
        pub earlier: u32,
        /// Two numbers from 0 to 1 that differ between samples.
        pub turns: [f32; 2],
        /// Whether there is ambient occlusion.
        pub occludes: bool,
        /// How many pixels away eye-dome lighting looks. With zero, there is none.
        pub eye_dome_reach: u32,
        /// At the top and at the bottom.
        pub background: [Vec3; 2],
        /// Whether the picture has an alpha in its place.
        pub is_transparent: bool,
        /// The sums of the samples' colours on black, and of their alphas.
        pub sums: Out<'a, Vec4<f32>>,
        /// RGBA.
        pub pixels: Out<'a, u32>,
        /// The first sample writes these.
        pub depths: Out<'a, f32>,
    }
}

impl Develop<'_> {
    /// The pixel at an offset, held within the picture, and its depth.
    #[inline(always)]
    fn neighbour(&self, [x, y]: [u32; 2], right: i32, down: i32) -> ([u32; 2], f32) {
        let hold = |at: u32, offset: i32, size: u32| (at as i32 + offset).min(size as i32 - 1).max(0) as u32;
        let (x, y) = (hold(x, right, self.width.get()), hold(y, down, self.height));
        ([x, y], depth_of(self.nearness.get((y * self.width.get() + x) as usize)))
    }

    /// Ambient occlusion from the depths around a pixel, along a spiral that each sample turns.
    #[inline(always)]
    fn openness(&self, pixel: [u32; 2], depth: f32, normal: Vec3) -> f32 {
        let (reach, sight) = (OCCLUSION_REACH * self.height as f32, self.lens.sight(pixel));
        let (mut down, mut right) = sin_cos(TAU * dither(pixel, self.turns[0]));
        let (phase, mut hidden) = (dither([pixel[1], pixel[0]], self.turns[1]), 0.0);
        for tap in rolled(TAPS) {
            let share = (tap as f32 + phase) * (1.0 / TAPS as f32);
            let along = |part: f32| floor(fma(part, fma(share * share, reach, 1.5), 0.5)) as i32;
            let (other, other_depth) = self.neighbour(pixel, along(right), along(down));
            // In units of this pixel's depth.
            let offset = self.lens.sight(other) * (other_depth / depth) - sight;
            let distance = offset.length();
            let nearness = saturated(1.5 - 0.75 * distance * self.lens.focal[1] / reach);
            hidden = fma(saturated(offset.dot(normal) / distance - OCCLUSION_BIAS), nearness, hidden);
            let [cos, sin] = GOLDEN_TURN;
            (right, down) = (fma(right, cos, -down * sin), fma(right, sin, down * cos));
        }
        max(0.1, 1.0 - OCCLUSION_STRENGTH / TAPS as f32 * hidden)
    }

    /// Eye-dome lighting (Boucheny, 2009): a pixel is darker the more its neighbours stand in front of it.
    #[inline(always)]
    fn eye_dome(&self, pixel: [u32; 2], depth: f32) -> f32 {
        let reach = self.eye_dome_reach as i32;
        let scale = self.lens.focal[1] / (depth * reach as f32);
        let mut sum = 0.0;
        unroll::<4>(
            #[inline(always)]
            |side| {
                let [right, down] = [[reach, 0], [-reach, 0], [0, reach], [0, -reach]][side];
                sum += min(max(0.0, (depth - self.neighbour(pixel, right, down).1) * scale), STEEPEST);
            },
        );
        1.0 / fma(0.25 * EYE_DOME_STRENGTH, sum, 1.0)
    }

    #[inline(always)]
    fn shade(&self, pixel: [u32; 2], depth: f32, surface: Surface) -> Vec3 {
        match surface.finish() {
            finish::LIT => {
                let normal = surface.normal();
                let openness = if self.occludes { self.openness(pixel, depth, normal) } else { 1.0 };
                light::on_surface(surface.color(), normal, -self.lens.sight(pixel).normalized(), openness)
            }
            finish::EYE_DOME if self.eye_dome_reach > 0 => surface.color() * self.eye_dome(pixel, depth),
            _ => surface.color(),
        }
    }
}

impl MapKernel for Develop<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let (y, x) = self.width.div_rem(place as u32);
        let (mut color, mut alpha, mut depth) = (Vec3::ZERO, 0.0, 0.0);
        if self.nearness.get(place) != 0 {
            depth = depth_of(self.nearness.get(place));
            (color, alpha) = (self.shade([x, y], depth, self.surfaces.get(place)), 1.0);
        }
        if !self.veil.is_empty() {
            let (Vec4([red, green, blue, mean_depth]), hidden) =
                (self.veil.get(place), self.alphas.get(place));
            (color, alpha) =
                (vec3(red, green, blue).plus_scaled(color, 1.0 - hidden), fma(alpha, 1.0 - hidden, hidden));
            depth = if hidden >= MIN_DEPTH_ALPHA { mean_depth } else { depth };
        }
        color = vec3(saturated(color.x), saturated(color.y), saturated(color.z));
        if self.earlier == 0 {
            self.depths.set(place, depth);
        } else {
            let Vec4([red, green, blue, alphas]) = self.sums.get(place);
            (color, alpha) = (color + vec3(red, green, blue), alpha + alphas);
        }
        self.sums.set(place, Vec4([color.x, color.y, color.z, alpha]));

        let share = 1.0 / (self.earlier + 1) as f32;
        let packed = if self.is_transparent {
            pack_color(color * (1.0 / alpha), fma(saturated(alpha * share), 255.0, 0.5) as u32)
        } else {
            let [top, bottom] = self.background;
            let behind = top.plus_scaled(bottom - top, (y as f32 + 0.5) * (1.0 / self.height as f32));
            pack_color((color * share).plus_scaled(behind, 1.0 - alpha * share), 255)
        };
        self.pixels.set(place, packed);
    }
}

entry_point!(map develop: Develop<'_>);
