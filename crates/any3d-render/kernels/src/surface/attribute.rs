//! Materials that vary. A surface has a list of steps, each of which reads an attribute, perhaps looks it up in a
//! texture, and multiplies a part of the material by it. One loop so serves every input.

use core::array::from_fn;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max, min};
use any3d_ray_kernels::ray::Hit;
use any3d_ray_kernels::shapes::Shape;
use bytemuck::{Pod, Zeroable};

use super::Point;
use super::place::Place;
use crate::scattering::Look;
use crate::space::{frame_of, unit_or, xyz};
use crate::tables::{SurfaceRow, Tables};

/// The values of [`Step::source`].
#[allow(missing_docs)]
pub mod source {
    pub const CONSTANT: u32 = 0;
    pub const SHAPE: u32 = 1;
    pub const VERTEX: u32 = 2;
    pub const CORNER: u32 = 3;
    pub const WORLD_POSITION: u32 = 4;
    pub const WORLD_NORMAL: u32 = 5;
    pub const OBJECT_POSITION: u32 = 6;
    pub const OBJECT_NORMAL: u32 = 7;
}

/// The values of [`Step::target`]. The last three come in this order.
#[allow(missing_docs)]
pub mod target {
    pub const COLOR: u32 = 0;
    pub const COLOR_AND_OPACITY: u32 = 1;
    pub const OPACITY: u32 = 2;
    pub const EMISSION: u32 = 3;
    pub const METALLIC: u32 = 4;
    pub const ROUGHNESS: u32 = 5;
    pub const TRANSMISSION: u32 = 6;
    pub const SPECULAR: u32 = 7;
    pub const SPECULAR_COLOR: u32 = 8;
    pub const NORMAL: u32 = 9;
    pub const TANGENT: u32 = 10;
    pub const NORMAL_MAP: u32 = 11;
}

/// See the module.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    /// One of [`source`].
    pub source: u32,
    /// Where the attribute starts among the words.
    pub first: u32,
    /// Its number of components, up to four. The others are those of 0, 0, 0, 1.
    pub components: u32,
    /// The number of a texture, or [`Self::PLAIN`].
    pub texture: u32,
    /// One of [`target`].
    pub target: u32,
}

impl Step {
    /// See [`Self::texture`].
    pub const PLAIN: u32 = u32::MAX;

    /// The attribute at the three vertices of a primitive.
    #[inline(always)]
    fn corners(&self, tables: &Tables, surface: &SurfaceRow, place: &Place, point: &Point) -> [[f32; 4]; 3] {
        if self.source >= source::WORLD_POSITION {
            let is_world = self.source <= source::WORLD_NORMAL;
            let (position, normal) =
                if is_world { (point.position, point.normal) } else { (place.position, place.normal) };
            let Vec3 { x, y, z } = if self.source.is_multiple_of(2) { position } else { normal };
            return [[x, y, z, 1.0]; 3];
        }
        let (shape, [a, b, c]) = surface.shape().places((place.rank - surface.first_rank) as usize);
        let at = |corner: usize| {
            let row = match self.source {
                source::CONSTANT => 0,
                source::SHAPE => shape as u32,
                source::VERTEX if surface.indices != 0 => tables.words.get(surface.indices as usize + corner),
                _ => corner as u32,
            };
            let first = self.first + row * self.components;
            from_fn(|part| {
                if (part as u32) < self.components {
                    tables.float(first + part as u32)
                } else {
                    (part / 3) as f32
                }
            })
        };
        [at(a), at(b), at(c)]
    }
}

impl SurfaceRow {
    /// Its shape, as far as the number of its vertices goes.
    #[inline(always)]
    pub fn shape(&self) -> Shape {
        match self.shape {
            shape if shape == Shape::Triangle as u32 => Shape::Triangle,
            shape if shape == Shape::Quad as u32 => Shape::Quad,
            shape if shape == Shape::Sphere as u32 => Shape::Sphere,
            _ => Shape::Cone,
        }
    }
}

/// The way in which a triangle's first texture coordinate grows, and the side to which its second does.
#[inline(always)]
fn tangent_of(tables: &Tables, place: &Place, [a, b, c]: [[f32; 4]; 3], normal: Vec3) -> (Vec3, f32) {
    if place.triangle == Hit::MISS {
        return (Vec3::ZERO, 1.0);
    }
    let [p, q, r] = tables.records.get(place.triangle as usize).points();
    let sign = 1.0_f32.copysign((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]));
    let tangent = ((q - p) * (c[1] - a[1])).plus_scaled(r - p, a[1] - b[1]) * sign;
    (tangent, sign * 1.0_f32.copysign(normal.dot(place.normal)))
}

#[inline(always)]
fn share(value: f32) -> f32 {
    min(max(value, 0.0), 1.0)
}

#[inline(always)]
fn shares(color: Vec3) -> Vec3 {
    vec3(share(color.x), share(color.y), share(color.z))
}

impl Look {
    /// Brings each part into its range, and cuts the opacity off as [`SurfaceRow::cutoff`] says.
    #[inline(always)]
    pub fn within_range(self, cutoff: f32) -> Self {
        let Vec3 { x, y, z } = self.emission;
        Self {
            color: shares(self.color),
            emission: vec3(max(x, 0.0), max(y, 0.0), max(z, 0.0)),
            opacity: if cutoff.is_nan() {
                share(self.opacity)
            } else {
                (self.opacity >= cutoff) as u32 as f32
            },
            specular_color: shares(self.specular_color),
            specular: share(self.specular),
            metallic: share(self.metallic),
            roughness: share(self.roughness),
            transmission: share(self.transmission),
            ..self
        }
    }

    #[inline(always)]
    fn multiply(&mut self, target: u32, value: [f32; 4]) {
        let scalar = |own: u32| if target == own { value[0] } else { 1.0 };
        let color = |is_own: bool| if is_own { xyz(value) } else { vec3(1.0, 1.0, 1.0) };
        self.color = self.color.times(color(target <= target::COLOR_AND_OPACITY));
        self.opacity *= if target == target::COLOR_AND_OPACITY { value[3] } else { scalar(target::OPACITY) };
        self.emission = self.emission.times(color(target == target::EMISSION));
        self.metallic *= scalar(target::METALLIC);
        self.roughness *= scalar(target::ROUGHNESS);
        self.transmission *= scalar(target::TRANSMISSION);
        self.specular *= scalar(target::SPECULAR);
        self.specular_color = self.specular_color.times(color(target == target::SPECULAR_COLOR));
    }
}

/// The look of a place, and its shading normal in the world.
#[inline(always)]
pub fn run_steps(
    tables: &Tables,
    instance: usize,
    surface: &SurfaceRow,
    place: &Place,
    point: &Point,
) -> (Look, Vec3) {
    let mut look = tables.looks.get(place.surface as usize);
    let (mut normal, mut tangent, mut side) = (place.normal, Vec3::ZERO, 0.0);
    for step in surface.steps[0]..surface.steps[1] {
        let (step, [u, v]) = (tables.steps.get(step as usize), place.weights);
        let corners @ [a, b, c] = step.corners(tables, surface, place, point);
        if step.target == target::NORMAL_MAP && side == 0.0 {
            (tangent, side) = tangent_of(tables, place, corners, normal);
        }
        let mut value = from_fn(|part| fma(v, c[part] - a[part], fma(u, b[part] - a[part], a[part])));
        if step.texture != Step::PLAIN {
            value = tables.textures.get(step.texture as usize).look_up(tables, value);
        }
        look.multiply(step.target, value);
        if step.target == target::TANGENT {
            (tangent, side) = (xyz(value), 1.0_f32.copysign(value[3]));
        } else if step.target >= target::NORMAL {
            let mut bent = xyz(value);
            if step.target == target::NORMAL_MAP {
                let across = unit_or(tangent.plus_scaled(normal, -normal.dot(tangent)), frame_of(normal).x);
                bent = (normal * bent.z)
                    .plus_scaled(across, bent.x)
                    .plus_scaled(normal.cross(across), bent.y * side);
            }
            normal = unit_or(bent, normal);
        }
    }
    let shading = unit_or(tables.instances.get(instance).inverse.transposed_times(normal), point.normal);
    (look.within_range(surface.cutoff), shading)
}
