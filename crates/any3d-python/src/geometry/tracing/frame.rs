//! Frames that gather samples.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use any3d::Buffer;
use any3d::render::{Background, Channel, Denoiser, Settings, SharedFrame};
use any3d::rendering::Finish;
use any3d::runtime::{Element, Error as RuntimeError};
use pyo3::prelude::*;

use super::camera::Camera;
use super::{Scene, hand_over, on_host};
use crate::array::Array;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Table, choose, locked, transfer, work};
use crate::queue::Queue;

const CHANNELS: [(&str, Channel); 6] = [
    ("depth", Channel::Depth),
    ("normal", Channel::Normal),
    ("albedo", Channel::Albedo),
    ("primitive_id", Channel::PrimitiveId),
    ("object_id", Channel::ObjectId),
    ("instance_id", Channel::InstanceId),
];

fn background(image: &Table) -> Result<Background> {
    match image.shape[..] {
        [height, width, 4] => {
            Ok(Background::Image([width, height], on_host("background", image, DataType::F32)?))
        }
        _ => Err(image.wrong_shape("background", "(H, W, 4)").into()),
    }
}

/// A channel's words.
fn copied<T: Element>(channel: Option<&Buffer<T>>) -> Result<Option<Buffer<u32>>> {
    channel.map(|values| Ok(transfer::copied(values.device(), values.view().cast())?.cast())).transpose()
}

/// The samples of a picture so far.
#[pyclass(frozen, module = "any3d._native")]
pub struct Film(Mutex<SharedFrame>);

impl Film {
    /// Only without the GIL, which its holder may need.
    fn shared(&self) -> MutexGuard<'_, SharedFrame> {
        locked(&self.0)
    }

    fn shape(&self, row: &[usize]) -> Vec<usize> {
        let [width, height] = self.shared().size();
        [&[height, width], row].concat()
    }
}

#[pymethods]
impl Film {
    #[new]
    fn new(
        py: Python<'_>,
        size: [usize; 2],
        channels: Vec<String>,
        to: Vec<PyRef<'_, Queue>>,
    ) -> Result<Self> {
        let channels = channels.iter().map(|name| choose("channels", name, &CHANNELS));
        let channels = channels.collect::<Result<Vec<_>>>()?;
        let devices = Vec::from_iter(to.iter().map(|queue| queue.device.clone()));
        work(py, || Ok(Self(SharedFrame::new(&devices, size, &channels)?.into())))
    }

    #[getter]
    fn samples(&self, py: Python<'_>) -> u32 {
        py.detach(|| self.shared().samples())
    }

    fn restart(&self, py: Python<'_>) {
        py.detach(|| self.shared().restart());
    }

    /// The settings are the bounces, the seed, and the limit of indirect light.
    fn render(
        &self,
        py: Python<'_>,
        scenes: Vec<PyRef<'_, Scene>>,
        camera: Camera,
        settings: (u32, u64, f32),
        samples: u32,
    ) -> Result<()> {
        let mut made = Settings::default();
        (made.bounces, made.seed, made.max_indirect) = settings;
        let scenes = Vec::from_iter(scenes.iter().map(|scene| &scene.0));
        work(py, || {
            self.shared().render(&scenes, &camera.made()?, made, samples)?;
            Ok(scenes[0].device().synchronize()?)
        })
    }

    fn color(&self, py: Python<'_>, behind: &Table, to: &Queue) -> Result<Array> {
        work(py, || {
            let color = self.shared().frame()?.color(&background(behind)?)?;
            hand_over(color, self.shape(&[4]), DataType::F32, to)
        })
    }

    fn srgb(&self, py: Python<'_>, behind: &Table, to: &Queue) -> Result<Array> {
        work(py, || {
            let color = self.shared().frame()?.srgb(&background(behind)?)?;
            hand_over(color, self.shape(&[4]), DataType::U8, to)
        })
    }

    fn channel(&self, py: Python<'_>, name: &str, to: &Queue) -> Result<Array> {
        work(py, || {
            let (channel, mut shared) = (choose("channel", name, &CHANNELS)?, self.shared());
            let frame = shared.frame()?;
            let (words, row, data_type): (_, &[usize], _) = match channel {
                Channel::Depth => (copied(frame.depths())?, &[], DataType::F32),
                Channel::Normal => (copied(frame.normals())?, &[3], DataType::F32),
                Channel::Albedo => (copied(frame.albedos())?, &[3], DataType::F32),
                Channel::PrimitiveId => (copied(frame.primitive_ids())?, &[], DataType::I32),
                Channel::ObjectId => (copied(frame.object_ids())?, &[], DataType::I32),
                _ => (copied(frame.instance_ids())?, &[], DataType::I32),
            };
            drop(shared);
            let absent =
                || RuntimeError::argument("channels", format!("of this frame do not include {name:?}"));
            hand_over(words.ok_or_else(absent)?, self.shape(row), data_type, to)
        })
    }

    fn write(
        &self,
        py: Python<'_>,
        path: PathBuf,
        background: Option<[f32; 3]>,
        exposure: f32,
    ) -> Result<()> {
        let mut finish = Finish::default();
        (finish.background, finish.exposure) = (background, exposure);
        work(py, || Ok(finish.write(path, self.shared().frame()?)?))
    }

    fn denoised(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(Mutex::new(self.shared().frame()?.denoised(&Denoiser::load()?)?.into()))))
    }
}
