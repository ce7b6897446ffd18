//! From a frame's means to its colours.

use any3d_device::Vec4;
use any3d_render_kernels::film::Develop;
use any3d_runtime::{Buffer, Out, Result};

use super::{Frame, MAX_PIXELS};
use crate::{Denoiser, KERNELS, check};

/// What shows where the camera sees nothing. It lights nothing. Its colours are added whatever its opacity.
#[derive(Clone, Debug, PartialEq)]
pub enum Background {
    /// Red, green, blue and opacity.
    Color([f32; 4]),
    /// A width and a height, and pixels from the top left. It is stretched over the frame.
    Image([usize; 2], Vec<[f32; 4]>),
}

impl Background {
    /// Nothing.
    pub const TRANSPARENT: Self = Self::Color([0.0; 4]);
}

impl Frame {
    fn develop(
        &self,
        background: &Background,
        linear: Out<Vec4<f32>>,
        bytes: Out<u32>,
        is_srgb: bool,
    ) -> Result<()> {
        let (size, pixels) = match background {
            Background::Color(color) => ([1, 1], std::slice::from_ref(color)),
            Background::Image(size, pixels) => (*size, &pixels[..]),
        };
        let wanted = check::product(&size).filter(|&len| len <= MAX_PIXELS);
        check::len("background", pixels.len(), wanted.map(|len| len.max(1)), "its size")?;
        let (device, [background_size, size]) =
            (self.means.device(), [size, self.size].map(|size| size.map(|side| side.max(1) as u32)));
        let background = device.upload(pixels)?;
        let kernel = Develop {
            means: self.means.view(),
            size,
            background: background.view().cast(),
            background_size,
            linear,
            bytes,
            is_srgb,
        };
        device.map(&KERNELS, self.means.len(), kernel)
    }

    /// The radiance and the opacity of each pixel over a background. The radiance is already times the opacity.
    pub fn color(&self, background: &Background) -> Result<Buffer<[f32; 4]>> {
        let mut color = self.means.device().allocate::<[f32; 4]>(self.means.len())?;
        self.develop(background, color.out().cast(), Out::EMPTY, false)?;
        Ok(color)
    }

    /// The same as bytes of sRGB, with a linear opacity.
    pub fn srgb(&self, background: &Background) -> Result<Buffer<[u8; 4]>> {
        self.bytes(background, true)
    }

    /// The same as bytes, in sRGB or in linear light.
    pub fn bytes(&self, background: &Background, is_srgb: bool) -> Result<Buffer<[u8; 4]>> {
        let mut color = self.means.device().allocate::<[u8; 4]>(self.means.len())?;
        self.develop(background, Out::EMPTY, color.out().cast(), is_srgb)?;
        Ok(color)
    }

    /// A frame of the colour alone, with its noise removed. The albedo and the normal guide that, if there are both.
    pub fn denoised(&self, denoiser: &Denoiser) -> Result<Self> {
        let mut means = self.means.download()?;
        let guides = match (&self.albedos, &self.normals) {
            (Some(albedos), Some(normals)) => Some([albedos.download()?, normals.download()?]),
            _ => None,
        };
        denoiser.denoise(
            self.size,
            bytemuck::cast_slice_mut(&mut means),
            guides.as_ref().map(|[a, b]| [&a[..], &b[..]]),
        )?;
        let means = self.means.device().upload(&means)?;
        Ok(Self {
            size: self.size,
            samples: self.samples,
            means,
            normals: None,
            albedos: None,
            depths: None,
            ids: [None, None, None],
        })
    }
}
