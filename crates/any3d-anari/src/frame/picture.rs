//! The samples that a frame has gathered, and their channels on the host.

use std::any::Any;
use std::sync::{Arc, LazyLock, Weak};

use any3d_render::{Background, Camera, Channel, Frame, Scene, Settings, SharedFrame};
use any3d_runtime::{Buffer, Device, Element, Result};

use super::Job;
use crate::schema::CHANNELS;
use crate::status::{Notice, Outcome, guarded};
use crate::team::Turn;
use crate::types::*;

/// As many as the path tracer takes at once. A frame can be discarded between two such batches.
const BATCH: u32 = 64;

/// A channel on the host.
pub struct Pixels {
    pub address: usize,
    pub size: [usize; 2],
    pub element: Type,
    _memory: Box<dyn Any + Send>,
}

pub struct Picture {
    frame: SharedFrame,
    devices: Vec<Device>,
    channels: Vec<Channel>,
    /// What the samples are of.
    subject: (Weak<Scene>, Camera, Settings),
    types: [Type; CHANNELS.len()],
    background: Arc<Background>,
    denoised: Option<Frame>,
}

fn srgb(linear: f32) -> u8 {
    const STEPS: f32 = u16::MAX as f32;
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode =
            |own: f32| if own > 0.003_130_8 { 1.055 * own.powf(1.0 / 2.4) - 0.055 } else { 12.92 * own };
        (0..=u16::MAX).map(|step| (255.0 * encode(f32::from(step) / STEPS) + 0.5) as u8).collect()
    });
    BYTES[usize::from((linear * STEPS + 0.5) as u16)]
}

impl Picture {
    /// The earlier picture, as far as it serves for the job.
    fn prepare(earlier: Option<Self>, job: &Job, scenes: &[Arc<Scene>]) -> Result<Self> {
        let devices = Vec::from_iter(scenes.iter().map(|scene| scene.device().clone()));
        let (channels, subject) = (job.channels(), (Arc::downgrade(&scenes[0]), job.camera, job.settings));
        let fits = |own: &Self| {
            let is_there = own.devices.iter().map(Device::info).eq(devices.iter().map(Device::info));
            is_there && own.frame.size() == job.size && own.channels == channels
        };
        let frame = match earlier.filter(fits) {
            Some(Self { mut frame, subject: (scene, camera, settings), .. }) => {
                let is_same = scene.ptr_eq(&subject.0) && (camera, settings) == (job.camera, job.settings);
                if !(is_same && job.accumulates) || frame.samples().checked_add(job.samples).is_none() {
                    frame.restart();
                }
                frame
            }
            None => SharedFrame::new(&devices, job.size, &channels)?,
        };
        let (types, background) = (job.types, job.background.clone());
        Ok(Self { frame, devices, channels, subject, types, background, denoised: None })
    }

    /// `is_discarded` is told after each batch how many samples have been added.
    pub fn render(
        earlier: Option<Self>,
        job: &Job,
        turn: &Turn,
        is_discarded: impl Fn(u32) -> bool,
    ) -> Outcome<Self> {
        let scenes = job.plans.iter().map(|plan| plan.scene(turn)).collect::<Outcome<Vec<_>>>()?;
        let mut picture = turn.agree(guarded(|| Ok(Self::prepare(earlier, job, &scenes)?)))?;
        if turn.any(picture.samples() == 0)? {
            picture.frame.restart();
        }
        for done in (0..job.samples).step_by(BATCH as usize) {
            let samples = BATCH.min(job.samples - done);
            picture.frame.render(&scenes, &job.camera, job.settings, samples)?;
            turn.agree(picture.devices[0].synchronize().map_err(Notice::from))?;
            if turn.any(is_discarded(done + samples))? {
                return Ok(picture);
            }
        }
        if let Some(denoiser) = &job.denoiser {
            picture.denoised = Some(picture.frame.frame()?.denoised(denoiser)?);
        }
        Ok(picture)
    }

    pub fn samples(&self) -> u32 {
        self.frame.samples()
    }

    /// The channel at this place among [`CHANNELS`], unless it is off.
    pub fn download(&mut self, channel: usize) -> Result<Option<Pixels>> {
        fn keep<T: Send + 'static>(pixels: Vec<T>) -> (usize, Box<dyn Any + Send>) {
            (pixels.as_ptr() as usize, Box::new(pixels))
        }
        fn plain<T: Element>(buffer: Option<&Buffer<T>>) -> Result<Vec<T>> {
            buffer.map_or(Ok(Vec::new()), Buffer::download)
        }
        fn coded<T: Send + 'static>(
            vectors: Vec<[f32; 3]>,
            code: impl Fn(f32) -> T,
        ) -> (usize, Box<dyn Any + Send>) {
            keep(vectors.as_flattened().iter().copied().map(code).collect())
        }
        let (frame, element) = (self.frame.frame()?, self.types[channel]);
        let color = self.denoised.as_ref().unwrap_or(frame);
        let (address, _memory) = match (CHANNELS[channel].1, element) {
            (_, UNKNOWN) => return Ok(None),
            (None, FLOAT32_VEC4) => keep(color.color(&self.background)?.download()?),
            (None, _) => keep(color.bytes(&self.background, element.is_srgb())?.cast::<u32>().download()?),
            (Some(Channel::Depth), _) => keep(plain(frame.depths())?),
            (Some(Channel::Normal), FLOAT32_VEC3) => keep(plain(frame.normals())?),
            (Some(Channel::Normal), _) => {
                coded(plain(frame.normals())?, |own| (own * 32767.0 + 0.5_f32.copysign(own)) as i16)
            }
            (Some(Channel::Albedo), FLOAT32_VEC3) => keep(plain(frame.albedos())?),
            (Some(Channel::Albedo), UFIXED8_RGB_SRGB) => coded(plain(frame.albedos())?, srgb),
            (Some(Channel::Albedo), _) => coded(plain(frame.albedos())?, |own| (own * 255.0 + 0.5) as u8),
            (Some(Channel::PrimitiveId), _) => keep(plain(frame.primitive_ids())?),
            (Some(Channel::ObjectId), _) => keep(plain(frame.object_ids())?),
            (Some(_), _) => keep(plain(frame.instance_ids())?),
        };
        Ok(Some(Pixels { address, size: frame.size(), element, _memory }))
    }
}
