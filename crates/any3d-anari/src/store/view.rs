//! Reading an object's committed parameters.

use std::array::from_fn;
use std::sync::Arc;

use any3d_runtime::{Error, Result};

use super::{Body, Elements, Handle, Object, Store, Value};
use crate::frame::Film;
use crate::status::{Callback, Notice, Outcome};
use crate::types::{CAMERA, DEVICE, FRAME, RENDERER, Type};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub store: &'a Store,
    pub handle: Handle,
    pub(super) object: &'a Object,
}

/// The first numbers, with what is missing taken from 0, 0, 0, 1.
pub(super) fn padded<const N: usize>(numbers: &[f32]) -> [f32; N] {
    from_fn(|part| numbers.get(part).copied().unwrap_or((part == 3).into()))
}

fn missing(name: &'static str) -> Error {
    Error::argument(name, "is not set")
}

impl<'a> View<'a> {
    pub fn kind(self) -> Type {
        self.object.kind
    }

    pub fn subtype(self) -> Result<&'static str> {
        self.object.subtype.map(|own| own.name).ok_or_else(|| Error::argument("subtype", "is unknown"))
    }

    /// The notice, with this object named as its source.
    pub fn about(self, notice: Notice) -> Notice {
        let (kind, subtype) = (self.kind(), self.subtype().unwrap_or(""));
        let name = match self.object.staged.get("name") {
            Some(Value::Text(name)) => format!(" {name:?}"),
            _ => String::new(),
        };
        let text = format!("{subtype} {kind}{name}: {}", notice.text).trim_start().into();
        Notice { source: (self.handle, kind), text, ..notice }
    }

    /// The last change of it or of anything that it uses.
    pub fn stamp(self) -> u64 {
        let is_outside_worlds = matches!(self.kind(), CAMERA | DEVICE | FRAME | RENDERER);
        let now = if is_outside_worlds { self.store.clock } else { self.store.world_clock };
        if self.object.stamp.get().0 != now {
            let parameters = self.object.subtype.into_iter().flat_map(|own| &own.parameters);
            let stamps = parameters.filter_map(|parameter| {
                let child = self.child(parameter.name)?;
                // Only elements of the right kind count, so that no cycle is followed.
                let kind = parameter.elements.first().filter(|kind| kind.is_object());
                let listed = kind.and_then(|&kind| Some(child.region(parameter.name)?.objects(kind)));
                listed.into_iter().flatten().flatten().chain([child]).map(Self::stamp).max()
            });
            self.object.stamp.set((now, stamps.fold(self.object.changed, u64::max)));
        }
        self.object.stamp.get().1
    }

    pub fn has(self, name: &str) -> bool {
        self.object.committed.contains_key(name)
    }

    /// What was committed, or else the default.
    pub fn value(self, name: &str) -> Option<&'a Value> {
        self.object.committed.get(name).or_else(|| self.object.subtype?.parameter(name)?.default.as_ref())
    }

    pub fn numbers(self, name: &str) -> Option<&'a [f64]> {
        if let Value::Numbers(numbers) = self.value(name)? { Some(numbers) } else { None }
    }

    /// What is missing is taken from 0, 0, 0, 1, and an infinity becomes the greatest float.
    pub fn floats<const N: usize>(self, name: &str) -> [f32; N] {
        let numbers = self.numbers(name).unwrap_or_default().iter();
        padded(&Vec::from_iter(numbers.map(|&own| (own as f32).clamp(f32::MIN, f32::MAX))))
    }

    pub fn float(self, name: &str) -> f32 {
        self.floats::<1>(name)[0]
    }

    /// Only if the application set it.
    pub fn given(self, name: &str) -> Option<f32> {
        self.has(name).then(|| self.float(name))
    }

    pub fn integer(self, name: &str) -> Option<i64> {
        self.numbers(name).map(|numbers| numbers[0] as i64)
    }

    pub fn flag(self, name: &str) -> bool {
        self.integer(name).is_some_and(|own| own != 0)
    }

    pub fn text(self, name: &str) -> &'a str {
        if let Some(Value::Text(text)) = self.value(name) { text } else { "" }
    }

    pub fn pointer(self, name: &str) -> usize {
        if let Some(Value::Pointer(address)) = self.value(name) { *address } else { 0 }
    }

    pub fn callback(self, function: &str, user: &str) -> Callback {
        Callback { function: self.pointer(function), user: self.pointer(user) }
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.store.view(self.object.committed.get(name)?.handle()?).ok()
    }

    pub fn required(self, name: &'static str) -> Result<Self> {
        self.child(name).ok_or_else(|| missing(name))
    }

    /// The elements of this array that are in use.
    fn region(self, name: &'static str) -> Option<Elements<'a>> {
        let Body::Array(array) = &self.object.body else { return None };
        let len = array.memory.bytes().len() / array.element.size()?;
        let range = self.numbers("region").map_or(0..len, |region| {
            let end = (region[1].max(region[0] + 1.0) as usize).min(len);
            (region[0] as usize).min(end.saturating_sub(1))..end
        });
        Some(Elements { view: self, name, element: array.element, size: &array.size, range, array })
    }

    /// The same, unless the application may be writing them.
    pub fn elements(self, name: &'static str) -> Result<Option<Elements<'a>>> {
        match self.region(name) {
            Some(own) if own.array.is_mapped => Err(Error::argument(name, "is still mapped")),
            own => Ok(own),
        }
    }

    pub fn array(self, name: &'static str) -> Result<Option<Elements<'a>>> {
        self.child(name).map_or(Ok(None), |child| child.elements(name))
    }

    pub fn required_array(self, name: &'static str) -> Result<Elements<'a>> {
        self.array(name)?.ok_or_else(|| missing(name))
    }

    pub fn film(self) -> Outcome<Arc<Film>> {
        match &self.object.body {
            Body::Frame(owner) => Ok(owner.0.clone()),
            _ => Err(Notice::argument(format!("the handle is of a {}, not of a frame", self.kind()))),
        }
    }
}
