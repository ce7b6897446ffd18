//! From committed objects to scenes on one device. Each part is kept until something that it uses changes.

mod field;
mod geometry;
mod light;
mod material;
mod plan;
mod volume;
mod world;

use std::any::Any;
use std::collections::BTreeMap;

use any3d_render::Array;
use any3d_runtime::{Buffer, Device, Element, Error, Result};
use plan::Latest;
pub use plan::Plan;

use crate::status::Notice;
use crate::store::{Elements, Handle, View};

/// Something that was made from an object. Its type and its variant tell it from the others.
struct Made {
    stamp: u64,
    variant: [usize; 2],
    value: Box<dyn Any + Send>,
}

pub struct Stage {
    pub device: Device,
    made: BTreeMap<Handle, Vec<Made>>,
    /// For each world, and each frame that has a team of its own.
    scenes: BTreeMap<Handle, Latest>,
    /// About the objects that were left out.
    pub notices: Vec<Notice>,
}

/// The rows of a flat list.
fn upload_rows<T: Element, const N: usize>(device: &Device, numbers: &[T]) -> Result<Buffer<[T; N]>> {
    device.upload(numbers.as_chunks().0)
}

impl Stage {
    pub fn new(device: Device) -> Self {
        Self { device, made: BTreeMap::new(), scenes: BTreeMap::new(), notices: Vec::new() }
    }

    pub fn forget(&mut self, handle: Handle) {
        self.made.remove(&handle);
        self.scenes.remove(&handle);
    }

    /// What `make` gave for the object as it is now. `make` is given what it gave for an earlier state.
    pub fn cached<T: Clone + Send + 'static>(
        &mut self,
        view: View,
        variant: [usize; 2],
        make: impl FnOnce(&mut Self, Option<T>) -> Result<T>,
    ) -> Result<T> {
        let (stamp, list) = (view.stamp(), self.made.entry(view.handle).or_default());
        let current = list.iter().filter(|own| own.stamp == stamp && own.variant == variant);
        if let Some(value) = current.filter_map(|own| own.value.downcast_ref::<T>()).next() {
            return Ok(value.clone());
        }
        let stale = list.extract_if(.., |own| own.stamp != stamp && own.value.is::<T>());
        let earlier = stale.filter_map(|own| own.value.downcast().ok()).last();
        let value = make(self, earlier.map(|value| *value))?;
        self.made.entry(view.handle).or_default().push(Made {
            stamp,
            variant,
            value: Box::new(value.clone()),
        });
        Ok(value)
    }

    /// Reports what is wrong with an object, which is then left out. A failure of the device stays one.
    fn tolerate<T>(&mut self, view: View, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error @ Error::Argument { .. }) => {
                self.notices.push(view.about(Notice::argument(format!("{error}, so it is left out"))));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Both of those, so that a fault is reported once.
    fn valid<T: Clone + Send + 'static>(
        &mut self,
        view: View,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.cached(view, [0; 2], |stage, earlier| {
            drop(earlier);
            let result = view.subtype().and_then(|_| make(stage));
            stage.tolerate(view, result)
        })
    }

    /// The same for elements of an array, which all objects that use them then share.
    fn shared<T: Clone + Send + 'static>(
        &mut self,
        elements: &Elements,
        make: impl FnOnce(&Device) -> Result<T>,
    ) -> Result<T> {
        self.cached(elements.view, [elements.range.start, elements.range.end], |stage, earlier| {
            drop(earlier);
            make(&stage.device)
        })
    }

    /// Rows of one to four floats, in linear light.
    fn floats(&mut self, elements: &Elements) -> Result<Array<f32>> {
        self.shared(elements, |device| {
            Ok(match elements.width() {
                _ if elements.element.is_srgb() => device.upload(&elements.colors())?.into(),
                1 => device.upload(&elements.floats())?.into(),
                2 => upload_rows::<_, 2>(device, &elements.floats())?.into(),
                3 => upload_rows::<_, 3>(device, &elements.floats())?.into(),
                _ => upload_rows::<_, 4>(device, &elements.floats())?.into(),
            })
        })
    }
}

/// An object that another needs, unless that was left out.
fn needed<T>(name: &'static str, made: Option<T>) -> Result<T> {
    made.ok_or_else(|| Error::argument(name, "is not valid"))
}
