//! A picture that gathers samples.

use any3d_device::{Element, Random, Vec4};
use any3d_render_kernels::batch::Batch;
use any3d_render_kernels::film::{AddFirstHits, AddSamples, Develop};
use any3d_runtime::{Backend, Buffer, Device, Error, Out, Result};

use crate::tracer::{PATH_BYTES, Tracer};
use crate::{Camera, Denoiser, KERNELS, Scene, Settings, check};

/// The most pixels of a frame.
pub const MAX_PIXELS: usize = 1 << 28;

/// The most samples of a pixel in one batch.
const SAMPLES_AT_ONCE: u32 = 64;

/// What a frame can record besides colour. Those that are no mean are of the ray through the pixel's middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The distance along the ray, which is infinite for a miss.
    Depth,
    /// The mean shading normal in the world, turned to the camera. A miss adds zero.
    Normal,
    /// The mean colour of the material. A miss adds zero.
    Albedo,
    /// The number of the shape in its geometry, or [`NO_ID`](crate::NO_ID).
    PrimitiveId,
    /// The id of the surface, the volume or the isosurface, or [`NO_ID`](crate::NO_ID).
    ObjectId,
    /// The id of the instance, or [`NO_ID`](crate::NO_ID).
    InstanceId,
}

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

/// The mean of some samples of each pixel, row after row from the top left.
#[derive(Debug)]
pub struct Frame {
    size: [usize; 2],
    samples: u32,
    means: Buffer<Vec4<f32>>,
    normals: Option<Buffer<[f32; 3]>>,
    albedos: Option<Buffer<[f32; 3]>>,
    depths: Option<Buffer<f32>>,
    ids: [Option<Buffer<u32>>; 3],
}

/// The number of paths that stay in the CPU's caches, or that fill a GPU many times and stay in its pool.
fn batch_capacity(device: &Device) -> usize {
    match device.info().backend {
        Backend::Cpu => std::thread::available_parallelism().map_or(1, usize::from) << 14,
        _ => (device.info().memory_bytes.unwrap_or(0) / 16 / PATH_BYTES).clamp(1 << 16, 1 << 23),
    }
}

fn out<T: Element>(channel: &mut Option<Buffer<T>>) -> Out<'_, T> {
    channel.as_mut().map_or(Out::EMPTY, Buffer::out)
}

impl Frame {
    /// An empty frame of a width and a height.
    pub fn new(device: &Device, size: [usize; 2], channels: &[Channel]) -> Result<Self> {
        let pixels = check::product(&size).filter(|pixels| (1..=MAX_PIXELS).contains(pixels));
        let pixels = pixels.ok_or_else(|| {
            Error::argument("size", format!("must have 1 to {MAX_PIXELS} pixels, not {size:?}"))
        })?;
        let vectors = |channel| channels.contains(&channel).then(|| device.zeros(pixels)).transpose();
        let ids = |channel| channels.contains(&channel).then(|| device.zeros(pixels)).transpose();
        Ok(Self {
            size,
            samples: 0,
            means: device.zeros(pixels)?,
            normals: vectors(Channel::Normal)?,
            albedos: vectors(Channel::Albedo)?,
            depths: ids(Channel::Depth)?.map(Buffer::<u32>::cast),
            ids: [ids(Channel::PrimitiveId)?, ids(Channel::ObjectId)?, ids(Channel::InstanceId)?],
        })
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The number of samples that each pixel has.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Lets the next samples replace those so far, as is right once the scene or the camera has changed.
    pub fn restart(&mut self) {
        self.samples = 0;
    }

    /// Queues the work that adds samples to each pixel. Powers of two in all spread best.
    pub fn render(&mut self, scene: &Scene, camera: &Camera, settings: Settings, samples: u32) -> Result<()> {
        let (device, pixels) = (scene.device(), self.means.len());
        device.check_owns("frame", &self.means.view())?;
        check::positive(
            "max_indirect",
            if settings.max_indirect == f32::INFINITY { 1.0 } else { settings.max_indirect },
        )?;
        let end = self
            .samples
            .checked_add(samples)
            .ok_or_else(|| Error::argument("samples", "takes the frame past 2^32"))?;
        let capacity = batch_capacity(device).min(pixels * samples.min(SAMPLES_AT_ONCE) as usize);
        let (mut tracer, size) = (Tracer::new(scene, settings, capacity)?, self.size.map(|side| side as u32));
        while self.samples < end {
            let (first_sample, samples) = (self.samples, SAMPLES_AT_ONCE.min(end - self.samples));
            let step = pixels.div_ceil(pixels.div_ceil(capacity / samples as usize));
            for first in (0..pixels).step_by(step) {
                let batch = Batch {
                    size,
                    first_pixel: first as u32,
                    first_sample,
                    samples,
                    seed: Random::new(settings.seed),
                };
                self.add(&mut tracer, scene, camera, batch, step.min(pixels - first))?;
            }
            self.samples += samples;
        }
        Ok(())
    }

    fn add(
        &mut self,
        tracer: &mut Tracer,
        scene: &Scene,
        camera: &Camera,
        batch: Batch,
        pixels: usize,
    ) -> Result<()> {
        let has_first = self.depths.is_some() || self.ids.iter().any(Option::is_some);
        let is_needed =
            self.normals.is_some() || self.albedos.is_some() || has_first && batch.first_sample == 0;
        let (normals, albedos, depths) =
            (out(&mut self.normals), out(&mut self.albedos), out(&mut self.depths));
        let ([primitive_ids, object_ids, instance_ids], tables) =
            (self.ids.each_mut().map(out), scene.tables());
        let gathered = tracer.trace(camera, batch, pixels, |ends, described| {
            let kernel = AddFirstHits {
                tables,
                batch,
                ends,
                described,
                normals,
                albedos,
                depths,
                primitive_ids,
                object_ids,
                instance_ids,
            };
            scene.device().map(&KERNELS, if is_needed { pixels } else { 0 }, kernel)
        })?;
        scene.device().map(&KERNELS, pixels, AddSamples { batch, gathered, means: self.means.out() })
    }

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

    /// [`Channel::Depth`], if it has that.
    pub fn depths(&self) -> Option<&Buffer<f32>> {
        self.depths.as_ref()
    }

    /// [`Channel::Normal`], if it has that.
    pub fn normals(&self) -> Option<&Buffer<[f32; 3]>> {
        self.normals.as_ref()
    }

    /// [`Channel::Albedo`], if it has that.
    pub fn albedos(&self) -> Option<&Buffer<[f32; 3]>> {
        self.albedos.as_ref()
    }

    /// [`Channel::PrimitiveId`], if it has that.
    pub fn primitive_ids(&self) -> Option<&Buffer<u32>> {
        self.ids[0].as_ref()
    }

    /// [`Channel::ObjectId`], if it has that.
    pub fn object_ids(&self) -> Option<&Buffer<u32>> {
        self.ids[1].as_ref()
    }

    /// [`Channel::InstanceId`], if it has that.
    pub fn instance_ids(&self) -> Option<&Buffer<u32>> {
        self.ids[2].as_ref()
    }
}
