//! A scene, as kernels see it.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::{floor, fma, max, min};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use any3d_ray_kernels::ray::Hit;
use any3d_ray_kernels::record::Record;
use bytemuck::{Pod, Zeroable};

use crate::scattering::Look;
use crate::surface::attribute::Step;
use crate::surface::texture::TextureRow;

/// A [`Hit::record`] from here on is an isosurface, and adds the number of its surface. Its `u` and `v` are its normal.
pub const ISOSURFACE: u32 = 1 << 31;

/// A [`Hit::record`] from here on is a collision in a medium, and adds its number. Its `u` is the field's value.
pub const MEDIUM: u32 = 3 << 30;

/// Whether a ray ends on a surface.
#[inline(always)]
pub fn is_surface(hit: Hit) -> bool {
    hit.record < MEDIUM
}

/// One instance of a group.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct InstanceRow {
    /// The linear part of its transform.
    pub linear: Mat3,
    /// The rest.
    pub translation: Vec3,
    /// Of the linear part.
    pub inverse: Mat3,
    /// The most by which the transform grows a coordinate.
    pub stretch: f32,
    /// The factor by which it grows volumes.
    pub growth: f32,
    /// The number of its group's first surface.
    pub first_surface: u32,
    /// The chance that a light sample takes one of its primitives, for each unit of that one's weight.
    pub chance: f32,
    /// The positions of its group's records.
    pub records: [u32; 2],
    /// For the frame's channel.
    pub id: u32,
}

/// A list of shapes with its material, or an isosurface.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct SurfaceRow {
    /// Its [`Shape`](any3d_ray_kernels::shapes::Shape), as a number.
    pub shape: u32,
    /// The rank of its first primitive, or an isosurface's primitive id.
    pub first_rank: u32,
    /// Where its indices start among the words, or zero.
    pub indices: u32,
    /// For the frame's channel.
    pub id: u32,
    /// The range of its steps.
    pub steps: [u32; 2],
    /// An opacity from here on counts as one, and any less as zero. NaN keeps it as it is.
    pub cutoff: f32,
    /// For an isosurface, how far from it rays start.
    pub lift: f32,
    /// Where the ids of its shapes start among the words, or zero.
    pub primitive_ids: u32,
    /// Unused.
    pub spare: [u32; 3],
}

arguments! {
    /// A table of colours and extinctions over a field's values.
    pub struct Transfer {
        /// The place of its first entry among the vectors.
        pub first: u32,
        /// The number of entries after that, which is not zero.
        pub last: u32,
        /// The value of the first.
        pub low: f32,
        /// The number of entries for each unit of value.
        pub scale: f32,
    }
}

impl Transfer {
    /// The place of a value among the entries.
    #[inline(always)]
    pub fn place(&self, value: f32) -> f32 {
        min(max((value - self.low) * self.scale, 0.0), self.last as f32)
    }

    /// The colour and the extinction of a value.
    #[inline(always)]
    pub fn look_up(&self, vectors: In<Vec4<f32>>, value: f32) -> [f32; 4] {
        let place = self.place(value);
        let below = min(floor(place), (self.last - 1) as f32);
        let pair =
            vectors.slice((self.first + below as u32) as usize..(self.first + below as u32) as usize + 2);
        let (Vec4(low), Vec4(high)) = (pair.get(0), pair.get(1));
        core::array::from_fn(|part| fma(high[part] - low[part], place - below, low[part]))
    }
}

/// One instance of a volume.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct MediumRow {
    /// See [`Transfer::first`] and [`Transfer::last`].
    pub entries: [u32; 2],
    /// See [`Transfer::low`] and [`Transfer::scale`].
    pub values: [f32; 2],
    /// The factor of the colour for the share of light that a collision scatters.
    pub albedo: f32,
    /// The factor of the colour for the radiance that a collision gives.
    pub emission: f32,
    /// The mean cosine of scattering.
    pub anisotropy: f32,
    /// For the frame's channel.
    pub id: u32,
}

impl MediumRow {
    /// Its table.
    #[inline(always)]
    pub fn transfer(&self) -> Transfer {
        Transfer { first: self.entries[0], last: self.entries[1], low: self.values[0], scale: self.values[1] }
    }
}

arguments! {
    /// All but the lights and the fields.
    pub struct Tables<'a> {
        /// The primitives.
        pub records: In<'a, Record>,
        /// For each instance.
        pub instances: In<'a, InstanceRow>,
        /// For each surface of each group.
        pub surfaces: In<'a, SurfaceRow>,
        /// For each of those, its material's constants.
        pub looks: In<'a, Look>,
        /// What changes them from place to place.
        pub steps: In<'a, Step>,
        /// For each use of a texture.
        pub textures: In<'a, TextureRow>,
        /// For each instance of a volume.
        pub media: In<'a, MediumRow>,
        /// The matrices of textures, and the entries of transfer tables.
        pub vectors: In<'a, Vec4<f32>>,
        /// The 256 linear values of sRGB, and then indices, attributes, texels and skies.
        pub words: In<'a, u32>,
        /// The sum of the weights as lights of the records before each, unless none emits.
        pub weight_sums: In<'a, u64>,
    }
}

impl Tables<'_> {
    /// One of the words, as a float.
    #[inline(always)]
    pub fn float(&self, place: u32) -> f32 {
        f32::from_bits(self.words.get(place as usize))
    }
}

arguments! {
    /// Copies an array to its place among the words.
    pub struct CopyWords<'a> {
        /// The input.
        pub from: In<'a, u32>,
        /// The result.
        pub to: Out<'a, u32>,
    }
}

impl MapKernel for CopyWords<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.to.set(index, self.from.get(index));
    }
}

entry_point!(map copy_words: CopyWords<'_>);
