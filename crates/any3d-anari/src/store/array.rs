//! Arrays, and the reading of their elements.

use std::borrow::Cow;
use std::ops::Range;

use any3d_formats::srgb_to_linear as linear;
use any3d_runtime::{Error, Result};
use bytemuck::{Pod, pod_read_unaligned, try_cast_slice};

use super::{Body, Handle, Memory, Store, Value, View};
use crate::status::{Notice, Outcome};
use crate::types::*;

pub struct Array {
    pub(super) element: Type,
    pub(super) size: Vec<usize>,
    pub(super) memory: Memory,
    pub(super) is_mapped: bool,
    /// The objects that it holds references to, with zero for each element that is none.
    pub(super) handles: Vec<Handle>,
}

impl Array {
    /// `memory` is given the number of bytes.
    pub fn new(element: Type, size: &[u64], memory: impl FnOnce(usize) -> Outcome<Memory>) -> Outcome<Self> {
        let each = element.size().ok_or_else(|| Notice::argument(format!("no array can hold {element}")))?;
        let size = Vec::from_iter(size.iter().map(|&side| side as usize));
        let len = size.iter().try_fold(each, |len, &side| len.checked_mul(side));
        let len = len.filter(|&len| isize::try_from(len).is_ok());
        let len =
            len.ok_or_else(|| Notice::argument(format!("an array of {size:?} {element} is too large")))?;
        Ok(Self { element, size, memory: memory(len)?, is_mapped: false, handles: Vec::new() })
    }
}

impl Store {
    pub fn create_array(&mut self, array: Array) -> Outcome<Handle> {
        let handle = self.create(Type(ARRAY.0 + array.size.len() as i32), "", Body::Array(array));
        self.take_contents(handle)?;
        Ok(handle)
    }

    fn array(&mut self, handle: Handle) -> Outcome<&mut Array> {
        let object = self.object(handle)?;
        match &mut object.body {
            Body::Array(array) => Ok(array),
            _ => Err(Notice::argument(format!("the handle is of a {}, not of an array", object.kind))),
        }
    }

    /// Notes that an array has new elements, and holds those that are objects.
    fn take_contents(&mut self, handle: Handle) -> Outcome<()> {
        let array = self.array(handle)?;
        let bytes = if array.element.is_object() { array.memory.bytes() } else { &[] };
        let mut handles = Vec::from_iter(bytes.chunks_exact(size_of::<Handle>()).map(pod_read_unaligned));
        for own in &mut handles {
            *own = if self.objects.get(own).is_some_and(|object| object.kind != DEVICE) { *own } else { 0 };
        }
        self.hold(handles.iter().copied());
        let before = std::mem::replace(&mut self.array(handle)?.handles, handles);
        self.touch(handle);
        self.let_go(before);
        Ok(())
    }

    pub fn map_array(&mut self, handle: Handle) -> Outcome<usize> {
        let array = self.array(handle)?;
        let (was_mapped, address) = (std::mem::replace(&mut array.is_mapped, true), array.memory.address());
        if was_mapped {
            self.warn(handle, "it is mapped already".into());
        }
        Ok(address)
    }

    pub fn unmap_array(&mut self, handle: Handle) -> Outcome<()> {
        if !std::mem::take(&mut self.array(handle)?.is_mapped) {
            self.warn(handle, "it is not mapped".into());
        }
        self.take_contents(handle)
    }

    /// Gives the address of a new array, which becomes the parameter once it is unmapped.
    pub fn map_parameter(&mut self, handle: Handle, name: &str, array: Array) -> Outcome<usize> {
        self.check_unmapped(handle, Some(name))?;
        let (address, array) = (array.memory.address(), self.create_array(array)?);
        self.object(handle)?.mapped.push((name.into(), array));
        self.hold([array]);
        self.release(array)?;
        Ok(address)
    }

    pub fn unmap_parameter(&mut self, handle: Handle, name: &str) -> Outcome<()> {
        let mapped = &mut self.object(handle)?.mapped;
        let Some(place) = mapped.iter().position(|(own, _)| own == name) else {
            return Err(self.view(handle)?.about(Notice::operation(format!("`{name}` is not mapped"))));
        };
        let (_, array) = mapped.remove(place);
        let outcome =
            self.take_contents(array).and_then(|()| self.set(handle, name, ARRAY, Value::Object(array)));
        self.let_go(vec![array]);
        outcome
    }
}

/// Some of an array's elements, as the value of a parameter.
#[derive(Clone)]
pub struct Elements<'a> {
    pub view: View<'a>,
    /// The parameter's.
    pub name: &'static str,
    pub element: Type,
    /// The whole array's.
    pub size: &'a [usize],
    pub range: Range<usize>,
    pub(super) array: &'a Array,
}

impl<'a> Elements<'a> {
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// The number of scalars in an element.
    pub fn width(&self) -> usize {
        self.element.scalars().map_or(1, |(_, width)| width)
    }

    /// Their type, with bytes taken as fixed-point numbers.
    pub fn scalar(&self) -> Type {
        match self.element.scalars() {
            Some((UINT8, _)) => UFIXED8,
            other => other.map_or(UNKNOWN, |(scalar, _)| scalar),
        }
    }

    /// Fails unless there are so many from there on.
    pub fn part(&self, first: usize, len: usize) -> Result<Self> {
        match first.saturating_add(len) {
            end if end <= self.len() => {
                Ok(Self { range: self.range.start + first..self.range.start + end, ..self.clone() })
            }
            end => Err(Error::argument(self.name, format!("has {} elements, but needs {end}", self.len()))),
        }
    }

    pub fn bytes(&self) -> &'a [u8] {
        let each = self.element.size().unwrap_or(0);
        &self.array.memory.bytes()[self.range.start * each..self.range.end * each]
    }

    /// The same bytes as scalars, which are copied only if they are not aligned.
    pub fn cast<T: Pod>(&self) -> Cow<'a, [T]> {
        let copy = |_| self.bytes().chunks_exact(size_of::<T>()).map(pod_read_unaligned).collect();
        try_cast_slice(self.bytes()).map_or_else(copy, Cow::Borrowed)
    }

    pub fn floats(&self) -> Cow<'a, [f32]> {
        match self.scalar() {
            FLOAT32 => self.cast(),
            scalar => scalar.decode(self.bytes(), |number| number as f32).into(),
        }
    }

    /// One that does not fit becomes the greatest.
    pub fn indices(&self) -> Cow<'a, [u32]> {
        match self.scalar() {
            UINT32 | INT32 => self.cast(),
            _ => self.element.decode(self.bytes(), |number| number as u32).into(),
        }
    }

    /// In linear light, with what is missing taken from 0, 0, 0, 1.
    pub fn colors(&self) -> Vec<[f32; 4]> {
        let color = |own: &[f32]| {
            let [red, green, blue, alpha] = super::view::padded(own);
            match self.element {
                UFIXED8_RA_SRGB => [linear(red), 0.0, 0.0, green],
                own if own.is_srgb() => [linear(red), linear(green), linear(blue), alpha],
                _ => [red, green, blue, alpha],
            }
        };
        self.floats().chunks(self.width()).map(color).collect()
    }

    /// Each element that is an object of this kind, or else what is wrong with it.
    pub fn objects(&self, kind: Type) -> impl Iterator<Item = Result<View<'a>>> + use<'a> {
        let (store, name, handles) = (self.view.store, self.name, self.array.handles.get(self.range.clone()));
        handles.into_iter().flatten().enumerate().map(move |(place, &handle)| match store.view(handle) {
            Ok(view) if view.kind() == kind => Ok(view),
            Ok(view) => Err(Error::argument(name, format!("has a {} at {place}, not a {kind}", view.kind()))),
            Err(_) => Err(Error::argument(name, format!("has a null or released handle at {place}"))),
        })
    }
}
