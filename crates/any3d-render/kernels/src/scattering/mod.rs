//! How a surface or a medium scatters light. Directions point away from the vertex, in a frame whose z is the normal.
//!
//! The physically based material is glTF's: a metal, or a dielectric over a diffuse or a clear base. Its diffuse part
//! takes what the dielectric lets through both ways, which keeps it reciprocal and from gaining energy.

mod microfacet;
mod phase;

use core::f32::consts::FRAC_1_PI;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_max, fma, sqrt};
use any3d_ray_kernels::aabb::magnitude;
use bytemuck::{Pod, Zeroable};
use microfacet::{Facets, fresnel};

use crate::space::on_sphere;

/// The bits of [`Look::flags`].
pub mod flag {
    /// It is more than matte.
    pub const GLOSSY: u32 = 1;
    /// It is a sheet, so light goes straight through.
    pub const THIN: u32 = 2;
    /// Only its front emits.
    pub const ONE_SIDED: u32 = 4;
    /// It is a medium, whose roughness is its anisotropy.
    pub const MEDIUM: u32 = 8;
}

/// A material at one place.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
#[allow(missing_docs)]
pub struct Look {
    pub color: Vec3,
    /// Some of [`flag`].
    pub flags: u32,
    pub emission: Vec3,
    pub opacity: f32,
    pub specular_color: Vec3,
    pub specular: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub transmission: f32,
    pub ior: f32,
}

/// A material as one ray sees it.
#[derive(Clone, Copy)]
pub struct Scattering {
    /// Its `ior` is that of the far side, relative to the ray's.
    pub look: Look,
    /// The way back along the ray.
    pub back: Vec3,
}

impl Scattering {
    #[inline(always)]
    fn has(&self, flag: u32) -> bool {
        self.look.flags & flag != 0
    }

    /// The share that the dielectric reflects. Where no light can enter, that is all.
    #[inline(always)]
    fn reflectance(&self, cosine: f32) -> f32 {
        let share = fresnel(cosine, self.look.ior);
        if share < 1.0 { share * self.look.specular } else { 1.0 }
    }

    /// The share of the light that reaches the diffuse base, and the chance of drawing from that.
    #[inline(always)]
    fn diffuse(&self) -> (f32, f32) {
        let (Look { metallic, transmission, specular, .. }, reflected) =
            (self.look, self.reflectance(self.back.z));
        let opaque = (1.0 - metallic) * (1.0 - transmission);
        let (share, glossy) =
            (opaque * (1.0 - reflected), fma(opaque, fast_max(reflected, 0.15 * specular), 1.0 - opaque));
        let worth = share * magnitude(self.look.color);
        (share, if glossy > 0.0 { worth / (worth + glossy) } else { 1.0 })
    }

    /// For a facet, the share that the dielectric reflects, the share that passes, and the chance of drawing that.
    #[inline(always)]
    fn split(&self, cosine: f32) -> (f32, f32, f32) {
        let (reflected, dielectric) = (self.reflectance(cosine), 1.0 - self.look.metallic);
        let passed = dielectric * self.look.transmission * (1.0 - reflected);
        let all = passed + fma(dielectric, reflected, self.look.metallic);
        (dielectric * reflected, passed, if passed > 0.0 { passed / all } else { 0.0 })
    }

    /// The share of the light from a direction that goes back, with its cosine, and the density of drawing it.
    #[inline(always)]
    pub fn evaluate(&self, way: Vec3) -> (Vec3, f32) {
        if self.has(flag::GLOSSY) {
            return self.evaluate_glossy(way);
        }
        let density = match self.has(flag::MEDIUM) {
            true => phase::density(self.look.roughness, -way.z),
            false => fast_max(way.z, 0.0) * FRAC_1_PI,
        };
        (self.look.color * density, density)
    }

    #[inline(always)]
    fn evaluate_glossy(&self, way: Vec3) -> (Vec3, f32) {
        let (Self { look, back }, facets) = (*self, Facets::new(self.look.roughness));
        let (bends, above) = (way.z < 0.0 && !self.has(flag::THIN), vec3(way.x, way.y, way.z.abs()));
        let facet = if bends { back.plus_scaled(way, look.ior) } else { back + above }.normalized();
        let facet = if facet.z < 0.0 { -facet } else { facet };
        let (cosine, other) = (back.dot(facet), way.dot(facet));
        let ((reflected, passed, pass_chance), (diffuse, diffuse_chance)) =
            (self.split(cosine), self.diffuse());

        let spread = fma(look.ior, other, cosine);
        let change = if bends { -other * look.ior * look.ior / (spread * spread) } else { 0.25 / cosine };
        let density =
            if (cosine > 0.0) & (change > 0.0) { facets.visible(back, facet) * change } else { 0.0 };
        let (share, density) = (density * facets.unmasked(way), density * (1.0 - diffuse_chance));
        if way.z < 0.0 {
            // Radiance grows with the square of the index.
            let squeeze = if bends { 1.0 / (look.ior * look.ior) } else { 1.0 };
            return (look.color * (passed * share * squeeze), density * pass_chance);
        }
        let grazing = (1.0 - cosine) * (1.0 - cosine);
        let metal =
            look.color.plus_scaled(vec3(1.0, 1.0, 1.0) - look.color, grazing * grazing * (1.0 - cosine));
        let glossy = (metal * look.metallic).plus_scaled(look.specular_color, reflected) * share;
        let lambert = way.z * FRAC_1_PI;
        (
            glossy.plus_scaled(look.color, diffuse * (1.0 - self.reflectance(way.z)) * lambert),
            fma(diffuse_chance, lambert, density * (1.0 - pass_chance)),
        )
    }

    /// Draws a direction, which is NaN if the light goes nowhere.
    #[inline(always)]
    pub fn draw(&self, (u, v): (f32, f32), choice: f32) -> Vec3 {
        let diffuse_chance = if self.has(flag::GLOSSY) { self.diffuse().1 } else { 1.0 };
        if choice < diffuse_chance {
            return on_sphere(
                if self.has(flag::MEDIUM) { -phase::draw(self.look.roughness, u) } else { sqrt(u) },
                v,
            );
        }
        let facet = Facets::new(self.look.roughness).draw(self.back, u, v);
        let cosine = self.back.dot(facet);
        let passes = choice - diffuse_chance < (1.0 - diffuse_chance) * self.split(cosine).2;
        let (mirrored, ratio) = ((-self.back).plus_scaled(facet, 2.0 * cosine), 1.0 / self.look.ior);
        let way = match (passes, self.has(flag::THIN)) {
            (false, _) => mirrored,
            (true, true) => vec3(mirrored.x, mirrored.y, -mirrored.z),
            (true, false) => {
                let other = sqrt(fma(-ratio * ratio, fma(-cosine, cosine, 1.0), 1.0));
                (self.back * -ratio).plus_scaled(facet, fma(ratio, cosine, -other))
            }
        };
        if (way.z < 0.0) == passes { way } else { way * f32::NAN }
    }
}
