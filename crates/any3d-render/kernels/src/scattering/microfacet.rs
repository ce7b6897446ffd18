//! Trowbridge and Reitz's facets (GGX), with Smith's masking.

use core::f32::consts::PI;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_max, fma, sqrt};

use crate::space::on_sphere;

/// The share of unpolarised light that a dielectric reflects.
#[inline(always)]
pub fn fresnel(cosine: f32, ior: f32) -> f32 {
    let square = fma(cosine, cosine, fma(ior, ior, -1.0));
    if square <= 0.0 {
        return 1.0;
    }
    let (other, scaled) = (sqrt(square), ior * ior * cosine);
    let (across, within) = ((cosine - other) / (cosine + other), (scaled - other) / (scaled + other));
    0.5 * fma(across, across, within * within)
}

pub struct Facets {
    width: f32,
}

impl Facets {
    /// A mirror is a little rough too, so that no lobe needs a case of its own.
    #[inline(always)]
    pub fn new(roughness: f32) -> Self {
        Self { width: fast_max(roughness * roughness, 1e-3) }
    }

    #[inline(always)]
    fn squeezed(&self, way: Vec3) -> Vec3 {
        vec3(way.x * self.width, way.y * self.width, way.z)
    }

    /// The share of the facets that face a direction and show from it.
    #[inline(always)]
    pub fn unmasked(&self, way: Vec3) -> f32 {
        2.0 * way.z.abs() / (way.z.abs() + self.squeezed(way).length())
    }

    /// The density of a facet's normal among those that show from a direction.
    #[inline(always)]
    pub fn visible(&self, way: Vec3, facet: Vec3) -> f32 {
        let square = self.width * self.width;
        let spread = fma(facet.z * facet.z, square, fma(facet.x, facet.x, facet.y * facet.y));
        2.0 * square * way.dot(facet) / (PI * spread * spread * (way.z + self.squeezed(way).length()))
    }

    /// Draws such a normal from a spherical cap (Dupuy and Benyoub, 2023).
    #[inline(always)]
    pub fn draw(&self, way: Vec3, u: f32, v: f32) -> Vec3 {
        let way = self.squeezed(way).normalized();
        self.squeezed(on_sphere(fma(u, 1.0 + way.z, -way.z), v) + way).normalized()
    }
}
