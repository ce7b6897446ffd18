//! What a field can be drawn as.

use any3d_device::Vec4;
use any3d_render_kernels::tables::MediumRow;
use any3d_runtime::{Error, Result};

use crate::{Field, Material, check};

/// The number of entries to which two tables of different lengths are brought, at least.
const COMMON_LEN: usize = 1024;

/// A field as a medium that absorbs, scatters and emits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Volume {
    /// The field.
    pub field: Field,
    /// The values of the first and the last entry of each table. Values past them take those entries.
    pub range: [f32; 2],
    /// A table of colours.
    pub colors: Vec<[f32; 3]>,
    /// A table of the numbers of collisions in a unit of length of the world.
    pub extinctions: Vec<f32>,
    /// A collision scatters this times the colour, and absorbs the rest.
    pub albedo: f32,
    /// A collision gives a radiance of this times the colour.
    pub emission: f32,
    /// The mean cosine of scattering, from -0.99 (back) to 0.99 (on).
    pub anisotropy: f32,
    /// For [`Channel::ObjectId`](crate::Channel::ObjectId).
    pub id: u32,
}

/// A table's entry at a share of its length.
fn interpolate<const N: usize>(table: &[[f32; N]], share: f64) -> [f32; N] {
    let place = share * (table.len() - 1) as f64;
    let (low, high) = (table[place.floor() as usize], table[place.ceil() as usize]);
    std::array::from_fn(|part| low[part] + (high[part] - low[part]) * place.fract() as f32)
}

impl Volume {
    /// A medium that scatters its colours evenly.
    pub fn new(field: Field, range: [f32; 2], colors: Vec<[f32; 3]>, extinctions: Vec<f32>) -> Self {
        Self { field, range, colors, extinctions, albedo: 1.0, emission: 0.0, anisotropy: 0.0, id: 0 }
    }

    /// The extinction that stops this share of the light, at most 0.999, within a distance.
    pub fn extinction_of(opacity: f32, distance: f32) -> f32 {
        -(-opacity.clamp(0.0, 0.999)).ln_1p() / distance
    }

    /// Adds its entries to the vectors.
    pub(crate) fn row(&self, vectors: &mut Vec<Vec4<f32>>) -> Result<MediumRow> {
        let len = match (self.colors.len(), self.extinctions.len()) {
            (0, _) => return Err(Error::argument("colors", "is empty")),
            (_, 0) => return Err(Error::argument("extinctions", "is empty")),
            (1, len) | (len, 1) => len.max(2),
            (first, second) if first == second => first,
            (first, second) => first.max(second).max(COMMON_LEN),
        };
        self.colors.iter().try_for_each(|&color| check::color("colors", color).map(drop))?;
        self.extinctions
            .iter()
            .try_for_each(|&own| check::within("extinctions", own, 0.0..=f32::MAX).map(drop))?;
        let ([low, high], first) = (self.range, vectors.len() as u32);
        if !(high - low).is_finite() || low > high {
            return Err(Error::argument("range", format!("must be finite and rise, not {:?}", self.range)));
        }
        vectors.extend((0..len).map(|entry| entry as f64 / (len - 1) as f64).map(|share| {
            let [red, green, blue] = interpolate(&self.colors, share);
            Vec4([red, green, blue, interpolate(self.extinctions.as_chunks::<1>().0, share)[0]])
        }));
        Ok(MediumRow {
            entries: [first, len as u32 - 1],
            values: [low, ((len - 1) as f32 / (high - low)).min(f32::MAX)],
            albedo: check::within("albedo", self.albedo, 0.0..=1.0)?,
            emission: check::within("emission", self.emission, 0.0..=f32::MAX)?,
            anisotropy: check::within("anisotropy", self.anisotropy, -0.99..=0.99)?,
            id: self.id,
        })
    }
}

/// One level of a field as a surface, whose front is toward the lower values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Isosurface {
    /// The field.
    pub field: Field,
    /// The value.
    pub level: f32,
    /// It can read positions and normals.
    pub material: Material,
    /// For [`Channel::PrimitiveId`](crate::Channel::PrimitiveId).
    pub primitive_id: u32,
    /// For [`Channel::ObjectId`](crate::Channel::ObjectId).
    pub id: u32,
}

impl Isosurface {
    /// One whose ids are zero.
    pub fn new(field: Field, level: f32, material: Material) -> Self {
        Self { field, level, material, primitive_id: 0, id: 0 }
    }
}
