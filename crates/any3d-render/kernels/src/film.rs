//! The channels of a frame.

use core::array::from_fn;

use any3d_device::linear::Vec3;
use any3d_device::math::{exp, floor, fma, ln, max, min};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use any3d_ray_kernels::ray::Hit;

use crate::batch::{Batch, Gathered};
use crate::scattering::flag;
use crate::space::{facing, xyz};
use crate::surface::{Described, Ends};
use crate::tables::{ISOSURFACE, MEDIUM, Tables, is_surface};

/// The id of nothing.
pub const NO_ID: u32 = u32::MAX;

impl Batch {
    /// A pixel's mean over all its samples, from that before this batch and the batch's sum.
    #[inline(always)]
    fn mean<const N: usize>(&self, before: impl FnOnce() -> [f32; N], sum: [f32; N]) -> [f32; N] {
        let before = if self.first_sample > 0 { before() } else { [0.0; N] };
        let all = (self.first_sample + self.samples) as f32;
        from_fn(|part| before[part] + fma(-before[part], self.samples as f32, sum[part]) / all)
    }
}

arguments! {
    /// Adds the paths of each pixel of a batch to its colour.
    pub struct AddSamples<'a> {
        /// The paths.
        pub batch: Batch,
        /// For each path.
        pub gathered: In<'a, Gathered>,
        /// The mean radiance and coverage of each pixel of the frame.
        pub means: Out<'a, Vec4<f32>>,
    }
}

impl MapKernel for AddSamples<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let (samples, place) = (self.batch.samples as usize, self.batch.place(pixel as u32));
        let paths = self.gathered.slice(pixel * samples..(pixel + 1) * samples);
        let (color, coverage) = (0..samples).fold((Vec3::ZERO, 0.0), |(color, coverage), sample| {
            let path = paths.get(sample);
            (color + path.color, coverage + path.coverage)
        });
        let mean = self.batch.mean(|| self.means.get(place).0, [color.x, color.y, color.z, coverage]);
        self.means.set(place, Vec4(mean));
    }
}

arguments! {
    /// Writes what each pixel of a batch sees first. Each result is written unless it is empty.
    pub struct AddFirstHits<'a> {
        /// The scene.
        pub tables: Tables<'a>,
        /// The paths.
        pub batch: Batch,
        /// Their first rays.
        pub ends: Ends<'a>,
        /// The points of those.
        pub described: Described<'a>,
        /// Their ids, if ranks have [reported](crate::relay::ReceiveReports) them.
        pub reported_ids: In<'a, Vec4<u32>>,
        /// The mean over the samples.
        pub normals: Out<'a, [f32; 3]>,
        /// The mean over the samples.
        pub albedos: Out<'a, [f32; 3]>,
        /// Of the first sample.
        pub depths: Out<'a, f32>,
        /// Of the first sample.
        pub primitive_ids: Out<'a, u32>,
        /// Of the first sample.
        pub object_ids: Out<'a, u32>,
        /// Of the first sample.
        pub instance_ids: Out<'a, u32>,
    }
}

impl AddFirstHits<'_> {
    /// The normal toward the camera, and the colour.
    #[inline(always)]
    fn guides(&self, path: usize) -> (Vec3, Vec3) {
        let (hit, back) = (self.ends.hits.get(path), -self.ends.rays.get(path).direction);
        if is_surface(hit) {
            let (point, look) = self.described.get(&self.tables, path);
            let color = if look.flags & flag::MEDIUM != 0 { look.specular_color } else { look.color };
            (facing(point.shading, facing(point.normal, back)), color)
        } else if hit.record != Hit::MISS {
            let medium = self.tables.media.get((hit.record - MEDIUM) as usize);
            (back, xyz(medium.transfer().look_up(self.tables.vectors, hit.u)))
        } else {
            (Vec3::ZERO, Vec3::ZERO)
        }
    }

    #[inline(always)]
    fn ids(&self, path: usize) -> (u32, u32, u32) {
        if self.reported_ids.is_empty() || self.ends.hits.get(path).record == Hit::MISS {
            return self.ends.ids(&self.tables, path);
        }
        let Vec4([primitive, object, instance, _]) = self.reported_ids.get(path);
        (primitive, object, instance)
    }
}

impl Ends<'_> {
    /// Those of the primitive, the object and the instance.
    #[inline(always)]
    pub(crate) fn ids(&self, tables: &Tables, path: usize) -> (u32, u32, u32) {
        let hit = self.hits.get(path);
        if hit.record == Hit::MISS {
            return (NO_ID, NO_ID, NO_ID);
        }
        let instance = tables.instances.get(self.instance(path));
        let (primitive, object) = if hit.record >= MEDIUM {
            (0, tables.media.get((hit.record - MEDIUM) as usize).id)
        } else if hit.record >= ISOSURFACE {
            let surface = tables.surfaces.get((hit.record - ISOSURFACE) as usize);
            (surface.first_rank, surface.id)
        } else {
            let record = tables.records.get(hit.record as usize);
            let surface = tables.surfaces.get((instance.first_surface + record.part()) as usize);
            let shape = surface.shape().places((record.rank() - surface.first_rank) as usize).0;
            let ids = surface.primitive_ids as usize;
            (if ids == 0 { shape as u32 } else { tables.words.get(ids + shape) }, surface.id)
        };
        (primitive, object, instance.id)
    }
}

impl MapKernel for AddFirstHits<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let (first, place) = (pixel * self.batch.samples as usize, self.batch.place(pixel as u32));
        if !(self.normals.is_empty() && self.albedos.is_empty()) {
            let (mut normal, mut albedo) = (Vec3::ZERO, Vec3::ZERO);
            for path in first..first + self.batch.samples as usize {
                let guides = self.guides(path);
                (normal, albedo) = (normal + guides.0, albedo + guides.1);
            }
            let add = |means: Out<[f32; 3]>, sum: Vec3| {
                if !means.is_empty() {
                    means.set(place, self.batch.mean(|| means.get(place), sum.to_array()));
                }
            };
            add(self.normals, normal);
            add(self.albedos, albedo);
        }
        if self.batch.first_sample > 0 {
            return;
        }
        if !self.depths.is_empty() {
            let hit = self.ends.hits.get(first);
            self.depths.set(place, if hit.record == Hit::MISS { f32::INFINITY } else { hit.distance });
        }
        let write = |ids: Out<u32>, id: u32| {
            if !ids.is_empty() {
                ids.set(place, id);
            }
        };
        let (primitive, object, instance) = self.ids(first);
        write(self.primitive_ids, primitive);
        write(self.object_ids, object);
        write(self.instance_ids, instance);
    }
}

arguments! {
    /// Lays each pixel over the background.
    pub struct Develop<'a> {
        /// The mean radiance and coverage of each pixel.
        pub means: In<'a, Vec4<f32>>,
        /// The frame's width and height.
        pub size: [u32; 2],
        /// An image that is stretched over the frame.
        pub background: In<'a, Vec4<f32>>,
        /// Its width and height.
        pub background_size: [u32; 2],
        /// The result in linear light, unless it is empty.
        pub linear: Out<'a, Vec4<f32>>,
        /// The result as bytes, unless it is empty.
        pub bytes: Out<'a, u32>,
        /// Whether those are in sRGB.
        pub is_srgb: bool,
    }
}

impl Develop<'_> {
    #[inline(always)]
    fn background(&self, column: u32, row: u32) -> [f32; 4] {
        let between = |pixel: u32, axis: usize| {
            let len = self.background_size[axis];
            let place = max(fma(pixel as f32 + 0.5, len as f32 / self.size[axis] as f32, -0.5), 0.0);
            ((place as u32).min(len - 1), (place as u32 + 1).min(len - 1), place - floor(place))
        };
        let ((left, right, across), (top, bottom, down)) = (between(column, 0), between(row, 1));
        let texel = |x: u32, y: u32| self.background.get((y * self.background_size[0] + x) as usize).0;
        let mix =
            |a: [f32; 4], b: [f32; 4], share: f32| from_fn(|part| fma(b[part] - a[part], share, a[part]));
        mix(
            mix(texel(left, top), texel(right, top), across),
            mix(texel(left, bottom), texel(right, bottom), across),
            down,
        )
    }
}

#[inline(always)]
fn byte(value: f32) -> u32 {
    fma(min(max(value, 0.0), 1.0), 255.0, 0.5) as u32
}

/// A linear value as a byte of sRGB.
#[inline(always)]
pub fn srgb(value: f32) -> u32 {
    byte(if value > 0.003_130_8 { fma(exp(ln(value) * (1.0 / 2.4)), 1.055, -0.055) } else { 12.92 * value })
}

impl MapKernel for Develop<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let Vec4(front) = self.means.get(place);
        let back = self.background(place as u32 % self.size[0], place as u32 / self.size[0]);
        let color @ [red, green, blue, alpha] = from_fn(|part| fma(back[part], 1.0 - front[3], front[part]));
        if !self.linear.is_empty() {
            self.linear.set(place, Vec4(color));
        }
        if !self.bytes.is_empty() {
            let code = |value| if self.is_srgb { srgb(value) } else { byte(value) };
            self.bytes.set(place, code(red) | code(green) << 8 | code(blue) << 16 | byte(alpha) << 24);
        }
    }
}

entry_point!(map add_samples: AddSamples<'_>);
entry_point!(map add_first_hits: AddFirstHits<'_>);
entry_point!(map develop: Develop<'_>);
