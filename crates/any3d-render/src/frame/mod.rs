//! A picture that gathers samples.

mod bands;
mod develop;

use std::ops::Range;

use any3d_device::{Element, Random, Vec4};
use any3d_render_kernels::batch::Batch;
use any3d_render_kernels::film::{AddFirstHits, AddSamples};
use any3d_runtime::{Backend, Buffer, Device, Error, Out, Result};

pub use self::develop::Background;
use crate::tracer::{PATH_BYTES, Tracer};
use crate::{Camera, KERNELS, Scene, Settings, check};

/// The most pixels of a frame.
pub const MAX_PIXELS: usize = 1 << 28;

/// The most samples of a pixel in one batch.
pub(crate) const SAMPLES_AT_ONCE: u32 = 64;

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
fn batch_capacity(device: &Device, path_bytes: usize) -> usize {
    match device.info().backend {
        Backend::Cpu => std::thread::available_parallelism().map_or(1, usize::from) << 14,
        _ => (device.info().memory_bytes.unwrap_or(0) / 16 / path_bytes).clamp(1 << 16, 1 << 23),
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
    ///
    /// For a [part](Scene::part) of a scene, all ranks make the same call on frames that are alike.
    pub fn render(&mut self, scene: &Scene, camera: &Camera, settings: Settings, samples: u32) -> Result<()> {
        if let Some(part) = &scene.part {
            return self.render_part(&part.ranks, scene, camera, settings, samples);
        }
        self.check(scene, camera, settings, samples)?;
        self.render_band(scene, camera, settings, samples, 0..self.means.len())
    }

    pub(crate) fn check(
        &self,
        scene: &Scene,
        camera: &Camera,
        settings: Settings,
        samples: u32,
    ) -> Result<()> {
        scene.device().check_owns("frame", &self.means.view())?;
        check::positive(
            "max_indirect",
            if settings.max_indirect == f32::INFINITY { 1.0 } else { settings.max_indirect },
        )?;
        if self.samples.checked_add(samples).is_none() {
            return Err(Error::argument("samples", "takes the frame past 2^32"));
        }
        camera.start(self.batch(settings, 0, samples), Out::EMPTY).map(drop)
    }

    fn batch(&self, settings: Settings, first_pixel: usize, samples: u32) -> Batch {
        let (size, seed) = (self.size.map(|side| side as u32), Random::new(settings.seed));
        Batch { size, first_pixel: first_pixel as u32, first_sample: self.samples, samples, seed }
    }

    pub(crate) fn render_band(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: Settings,
        samples: u32,
        band: Range<usize>,
    ) -> Result<()> {
        let (widest, capacity) = (band.len().max(1), batch_capacity(scene.device(), PATH_BYTES));
        self.add_samples(scene, camera, settings, samples, (band, widest), capacity)
    }

    /// A band takes as many batches as the widest on any rank, since the ranks trace each other's rays.
    fn add_samples(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: Settings,
        samples: u32,
        (band, widest): (Range<usize>, usize),
        capacity: usize,
    ) -> Result<()> {
        let capacity = capacity.min(widest * samples.min(SAMPLES_AT_ONCE) as usize);
        let (mut tracer, end) = (Tracer::new(scene, settings, capacity)?, self.samples + samples);
        while self.samples < end {
            let samples = SAMPLES_AT_ONCE.min(end - self.samples);
            let step = widest.div_ceil(widest.div_ceil(capacity / samples as usize));
            for first in (band.start..band.start + widest).step_by(step) {
                let pixels = step.min(band.end.saturating_sub(first));
                self.add(&mut tracer, scene, camera, self.batch(settings, first, samples), pixels)?;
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
        let gathered = tracer.trace(camera, batch, pixels, |ends, described, reported_ids| {
            let kernel = AddFirstHits {
                tables,
                batch,
                ends,
                described,
                reported_ids,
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
