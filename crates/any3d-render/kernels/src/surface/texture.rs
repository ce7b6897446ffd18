//! Images of one to three dimensions, between two affine maps.

use core::array::from_fn;

use any3d_device::Vec4;
use any3d_device::math::{floor, fma, max, min};
use bytemuck::{Pod, Zeroable};

use crate::tables::Tables;

/// The values of [`TextureRow::format`] past those from one to four, which are that many floats.
pub mod format {
    /// Four bytes, from zero to one.
    pub const BYTES: u32 = 5;
    /// The same, with the first three in sRGB.
    pub const SRGB: u32 = 6;
}

/// What lies past the edge of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its last texel.
    Clamp,
    /// The border colour.
    Border,
}

/// One use of an image.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct TextureRow {
    /// The number of texels along each axis.
    pub size: [u32; 3],
    /// The number of axes. With none there is no image, and only the maps apply.
    pub dimensions: u32,
    /// Where the texels start among the words.
    pub first: u32,
    /// See [`mod@format`].
    pub format: u32,
    /// Two bits for the [`Wrap`] of each axis, and [`Self::NEAREST`].
    pub modes: u32,
    /// Where its vectors start: four columns and an offset for the map before, the same for that after, and the border.
    pub vectors: u32,
}

/// The texel at or below a coordinate and the next, which are negative on the border, and the weight of the second.
#[inline(always)]
fn neighbors(coordinate: f32, size: u32, wrap: u32, is_nearest: bool) -> (i32, i32, f32) {
    let (is, last) = (|mode: Wrap| wrap == mode as u32, size as i32 - 1);
    let fraction = |value: f32| value - floor(value);
    let coordinate = match () {
        () if is(Wrap::Repeat) => fraction(coordinate),
        () if is(Wrap::Mirror) => 1.0 - fma(-2.0, fraction(0.5 * coordinate), 1.0).abs(),
        () => coordinate,
    };
    let place = fma(min(max(coordinate, -1.0), 2.0), size as f32, if is_nearest { 0.0 } else { -0.5 });
    let texel = |index: i32| match () {
        () if (0..=last).contains(&index) => index,
        () if is(Wrap::Border) => -1,
        () if (index < 0) == is(Wrap::Repeat) => last,
        () => 0,
    };
    let below = floor(place);
    (texel(below as i32), texel(below as i32 + 1), if is_nearest { 0.0 } else { place - below })
}

impl TextureRow {
    /// The bit of [`Self::modes`] that turns filtering off.
    pub const NEAREST: u32 = 1 << 6;

    #[inline(always)]
    fn map(&self, tables: &Tables, first: usize, value: [f32; 4]) -> [f32; 4] {
        let columns = tables.vectors.slice(self.vectors as usize + first..self.vectors as usize + first + 5);
        (0..4).fold(columns.get(4).0, |sum, column| {
            let Vec4(parts) = columns.get(column);
            from_fn(|part| fma(parts[part], value[column], sum[part]))
        })
    }

    #[inline(always)]
    fn texel(&self, tables: &Tables, [x, y, z]: [i32; 3]) -> [f32; 4] {
        if x | y | z < 0 {
            return tables.vectors.get(self.vectors as usize + 10).0;
        }
        let index = (z as u32 * self.size[1] + y as u32) * self.size[0] + x as u32;
        if self.format < format::BYTES {
            let first = self.first + index * self.format;
            return from_fn(|part| {
                if (part as u32) < self.format {
                    tables.float(first + part as u32)
                } else {
                    (part / 3) as f32
                }
            });
        }
        let word = tables.words.get((self.first + index) as usize);
        from_fn(|part| {
            let byte = word >> (8 * part) & 0xff;
            if self.format == format::SRGB && part < 3 {
                tables.float(byte)
            } else {
                byte as f32 * (1.0 / 255.0)
            }
        })
    }

    /// The texture's value for an attribute's.
    #[inline(always)]
    pub fn look_up(&self, tables: &Tables, attribute: [f32; 4]) -> [f32; 4] {
        let mut value = self.map(tables, 0, attribute);
        if self.dimensions > 0 {
            let along = |axis: usize| match (axis as u32) < self.dimensions {
                true => neighbors(
                    value[axis],
                    self.size[axis],
                    self.modes >> (2 * axis) & 3,
                    self.modes & Self::NEAREST != 0,
                ),
                false => (0, 0, 0.0),
            };
            let (x, y, z) = (along(0), along(1), along(2));
            value = [0.0; 4];
            for corner in 0..1_u32 << self.dimensions {
                let pick = |(low, high, weight): (i32, i32, f32), bit: u32| {
                    if corner & bit == 0 { (low, 1.0 - weight) } else { (high, weight) }
                };
                let (x, y, z) = (pick(x, 1), pick(y, 2), pick(z, 4));
                let weight = x.1 * y.1 * z.1;
                if weight > 0.0 {
                    let texel = self.texel(tables, [x.0, y.0, z.0]);
                    value = from_fn(|part| fma(texel[part], weight, value[part]));
                }
            }
        }
        self.map(tables, 5, value)
    }
}
