//! Lights: drawing a point of one, and meeting those that a ray can hit.

pub mod emitter;
pub mod sky;

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_max, fma, min};
use any3d_device::{In, Random, arguments};
use any3d_ray_kernels::ray::{Hit, Ray};
use bytemuck::{Pod, Zeroable};

use crate::space::{frame_of, on_sphere};
use crate::tables::Tables;

/// The values of [`LightRow::kind`].
pub mod kind {
    /// Radiance from an image. The vectors are its right, up and middle, and the numbers its words, width and height.
    pub const SKY: u32 = 0;
    /// Radiance. The vectors are a corner and two edges. Bit 0 of the first number lights its front, bit 1 its back.
    pub const QUAD: u32 = 1;
    /// Irradiance. The first vector points to the light, and the second starts with the cosine of its angular radius.
    pub const DIRECTIONAL: u32 = 2;
    /// Intensity. The vectors are its position, its axis, and the cosine where it ends with the slope of its rim.
    pub const SPOT: u32 = 3;
    /// The emitting primitives of the instance that the first number names.
    pub const EMITTERS: u32 = 4;
}

/// One light.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct LightRow {
    /// See [`kind`].
    pub color: Vec3,
    /// One of [`kind`].
    pub kind: u32,
    /// See [`kind`].
    pub vectors: [Vec3; 3],
    /// See [`kind`].
    pub numbers: [u32; 3],
    /// The chance that a light sample takes it.
    pub chance: f32,
    /// One if the camera sees it.
    pub is_visible: u32,
    /// Unused.
    pub spare: [u32; 2],
}

/// A point of a light, as seen from a vertex.
#[derive(Clone, Copy)]
pub struct Drawn {
    /// The unit vector to it, if it is infinitely far, and else its position.
    pub target: Vec3,
    /// Whether it is infinitely far.
    pub is_far: bool,
    /// The radiance over the density. It lacks the emission if there is a record.
    pub weight: Vec3,
    /// The density per solid angle, which is infinite for a light that no ray can hit.
    pub density: f32,
    /// For an emitting primitive, the point as a hit with no distance.
    pub hit: Hit,
    /// The instance of that.
    pub instance: u32,
}

impl Drawn {
    /// Light from a direction, which no ray can hit.
    #[inline(always)]
    pub fn far(target: Vec3, weight: Vec3) -> Self {
        Self { target, is_far: true, weight, density: f32::INFINITY, hit: Hit::miss(0.0), instance: 0 }
    }
}

/// The weight of a sample against another way to draw it, by Veach's power heuristic.
#[inline(always)]
pub fn balance(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    1.0 / fma(ratio, ratio, 1.0)
}

impl LightRow {
    /// The density, per solid angle, of the point of a quad at an offset. It is negative where that side is dark.
    #[inline(always)]
    fn quad_density(&self, offset: Vec3) -> f32 {
        let (slant, square) = (self.vectors[1].cross(self.vectors[2]).dot(offset), offset.dot(offset));
        let is_lit = self.numbers[0] & if slant < 0.0 { 1 } else { 2 } != 0;
        if is_lit { self.chance * square * (offset.length() / slant.abs()) } else { -1.0 }
    }

    /// The density of the point where a ray crosses a quad's lit side before a distance, and else a negative one.
    #[inline(always)]
    fn meet_quad(&self, ray: &Ray, before: f32) -> f32 {
        let [corner, first, second] = self.vectors;
        let (offset, side) = (ray.origin - corner, ray.direction.cross(second));
        let (share, turned) = (1.0 / first.dot(side), offset.cross(first));
        let (u, v, distance) =
            (offset.dot(side) * share, ray.direction.dot(turned) * share, second.dot(turned) * share);
        let is_met =
            (0.0..=1.0).contains(&u) & (0.0..=1.0).contains(&v) & (distance > 0.0) & (distance <= before);
        if is_met { self.quad_density(ray.direction * distance) } else { -1.0 }
    }

    #[inline(always)]
    fn draw(&self, tables: &Tables, from: Vec3, (u, v): (f32, f32), random: Random) -> Drawn {
        let ([a, b, c], plain) =
            (self.vectors, Drawn::far(self.vectors[0], self.color * (1.0 / self.chance)));
        match self.kind {
            kind::DIRECTIONAL if b.x >= 1.0 => plain,
            kind::DIRECTIONAL => {
                let target = frame_of(a).transposed_times(on_sphere(fma(u, b.x - 1.0, 1.0), v));
                Drawn::far(target, plain.weight * (2.0 / (1.0 + b.x)))
            }
            kind::SPOT => {
                let offset = from - a;
                let rim = min(fast_max((offset.normalized().dot(b) - c.x) * c.y, 0.0), 1.0);
                let share = rim * rim * fma(-2.0, rim, 3.0) / offset.dot(offset);
                Drawn { is_far: false, weight: plain.weight * share, ..plain }
            }
            kind::QUAD => {
                let target = a.plus_scaled(b, u).plus_scaled(c, v);
                let density = self.quad_density(target - from);
                Drawn {
                    target,
                    is_far: false,
                    weight: self.color * fast_max(1.0 / density, 0.0),
                    density,
                    ..plain
                }
            }
            kind::SKY => {
                let (target, radiance, density) = self.draw_sky(tables, u, v);
                Drawn { density, ..Drawn::far(target, radiance * (1.0 / density)) }
            }
            _ => emitter::draw(tables, self.numbers[0], from, (u, v), random),
        }
    }
}

arguments! {
    /// A scene's lights.
    pub struct Lights<'a> {
        /// Skies and quads come first.
        pub rows: In<'a, LightRow>,
        /// The sum of the chances before each.
        pub starts: In<'a, f32>,
        /// The number of skies and quads.
        pub hittable: u32,
        /// The radiance of the uniform sky that the camera does not see.
        pub ambient: Vec3,
        /// The chance of asking that at a path's last vertex. Before, the next ray finds it with less noise.
        pub ambient_chance: f32,
    }
}

/// The last of some rising values that is not above `value`. The first must not be.
#[inline(always)]
pub fn last_not_above<T: PartialOrd>(range: core::ops::Range<u32>, value: T, at: impl Fn(u32) -> T) -> u32 {
    let (mut first, mut len) = (range.start, range.end - range.start);
    while len > 1 {
        first += if at(first + len / 2) <= value { len / 2 } else { 0 };
        len -= len / 2;
    }
    first
}

impl Lights<'_> {
    /// Draws a point of one of the rows, of which there must be some.
    #[inline(always)]
    pub fn draw(&self, tables: &Tables, from: Vec3, choice: f32, pair: (f32, f32), random: Random) -> Drawn {
        let light =
            last_not_above(0..self.rows.len() as u32, choice, |light| self.starts.get(light as usize));
        self.rows.get(light as usize).draw(tables, from, pair, random)
    }

    /// The radiance that a ray meets up to its hit, and whether it met a light. A camera's ray has no density.
    #[inline(always)]
    pub fn meet(&self, tables: &Tables, ray: &Ray, hit: Hit, density: Option<f32>) -> (Vec3, bool) {
        let escapes = hit.record == Hit::MISS;
        let (mut sum, mut is_met) =
            (if escapes && density.is_some() { self.ambient } else { Vec3::ZERO }, false);
        for light in 0..self.hittable {
            let light = self.rows.get(light as usize);
            let (radiance, other) = match light.kind {
                kind::QUAD => (light.color, light.meet_quad(ray, hit.distance)),
                _ if escapes => light.meet_sky(tables, ray.direction),
                _ => continue,
            };
            if other >= 0.0 && (density.is_some() || light.is_visible != 0) {
                (sum, is_met) =
                    (sum.plus_scaled(radiance, density.map_or(1.0, |own| balance(own, other))), true);
            }
        }
        (sum, is_met)
    }
}
