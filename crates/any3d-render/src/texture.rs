//! Images, and their uses as textures.

use any3d_render_kernels::surface::texture::{Wrap, format};
use any3d_runtime::{Device, Error, Result};

use crate::{Array, Attribute, check};

/// The longest side. Past it, coordinates could not tell texels apart.
const MAX_SIDE: usize = 1 << 22;

/// Texels of one to three dimensions on a device, with the first axis running fastest. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) size: Vec<usize>,
    pub(crate) format: u32,
    pub(crate) words: Array<u32>,
}

fn check_size(size: &[usize], channels: usize, len: usize) -> Result<()> {
    if !(1..=3).contains(&size.len()) || size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
        return Err(Error::argument(
            "size",
            format!("must be 1 to 3 sides of 1 to {MAX_SIDE}, not {size:?}"),
        ));
    }
    if !(1..=4).contains(&channels) {
        return Err(Error::argument("channels", format!("must be from 1 to 4, not {channels}")));
    }
    check::len("texels", len, check::product(&[size, &[channels]].concat()), "that size")
}

impl Image {
    /// An image of floats. Missing channels are those of 0, 0, 0, 1.
    pub fn from_floats(device: &Device, size: &[usize], channels: usize, texels: &[f32]) -> Result<Self> {
        check_size(size, channels, texels.len())?;
        Ok(Self {
            size: size.to_vec(),
            format: channels as u32,
            words: device.upload(texels)?.cast::<u32>().into(),
        })
    }

    /// An image of bytes, from zero to one. In sRGB, the fourth channel is still linear.
    pub fn from_bytes(
        device: &Device,
        size: &[usize],
        channels: usize,
        texels: &[u8],
        is_srgb: bool,
    ) -> Result<Self> {
        check_size(size, channels, texels.len())?;
        let word = |texel: &[u8]| {
            let mut bytes = [0, 0, 0, 255];
            bytes[..channels].copy_from_slice(texel);
            u32::from_le_bytes(bytes)
        };
        let words = device.upload(&texels.chunks(channels).map(word).collect::<Vec<_>>())?.into();
        Ok(Self { size: size.to_vec(), format: if is_srgb { format::SRGB } else { format::BYTES }, words })
    }
}

/// A map of four components: the columns of a matrix, and then an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine(pub [[f32; 4]; 5]);

impl Affine {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::scaled([1.0; 4], [0.0; 4]);

    /// Multiplies each component, and adds to it.
    pub const fn scaled([x, y, z, w]: [f32; 4], offset: [f32; 4]) -> Self {
        Self([[x, 0.0, 0.0, 0.0], [0.0, y, 0.0, 0.0], [0.0, 0.0, z, 0.0], [0.0, 0.0, 0.0, w], offset])
    }

    /// Gives the component with this number, modulo four, in all four.
    pub const fn spread(component: usize) -> Self {
        let mut columns = [[0.0; 4]; 5];
        columns[component % 4] = [1.0; 4];
        Self(columns)
    }
}

/// An attribute, mapped to coordinates, looked up in an image, and mapped again.
///
/// The image spans zero to one along each axis, and its first texel lies at zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Without one, only the two maps apply.
    pub image: Option<Image>,
    /// What is looked up.
    pub coordinates: Attribute,
    /// The map before.
    pub before: Affine,
    /// The map after. An input of one number takes the first component.
    pub after: Affine,
    /// For each axis.
    pub wrap: [Wrap; 3],
    /// For [`Wrap::Border`].
    pub border: [f32; 4],
    /// Whether to take the nearest texel, and not to blend.
    pub is_nearest: bool,
}

impl Texture {
    /// A repeating, filtered image.
    pub fn new(image: impl Into<Option<Image>>, coordinates: Attribute) -> Self {
        Self {
            image: image.into(),
            coordinates,
            before: Affine::IDENTITY,
            after: Affine::IDENTITY,
            wrap: [Wrap::Repeat; 3],
            border: [0.0; 4],
            is_nearest: false,
        }
    }
}
