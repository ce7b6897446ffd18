//! Typed arrays in a device's memory.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use any3d_device::Argument;

use crate::engine::Engine;
use crate::{Device, Element, Error, In, Memory, Out, Result};

/// An array in a device's memory.
pub struct Buffer<T> {
    /// `None` when the buffer is empty.
    memory: Option<Box<dyn Memory>>,
    address: u64,
    len: usize,
    device: Device,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A view for kernels to read.
    pub fn view(&self) -> In<'_, T> {
        // SAFETY: the borrow keeps writers out, and the memory is reused only after the queued work.
        unsafe { In::from_raw(self.address, self.len, self.device.owner()) }
    }

    /// A view for kernels to write.
    pub fn out(&mut self) -> Out<'_, T> {
        // SAFETY: the borrow keeps readers out, and the memory is reused only after the queued work.
        unsafe { Out::from_raw(self.address, self.len, self.device.owner()) }
    }

    /// Waits for the queued work, and copies the elements to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        self.device.download(self.view())
    }

    /// The same bytes as elements of another type. It panics unless they make a whole number of those.
    pub fn cast<U: Element>(self) -> Buffer<U> {
        let len = self.view().cast::<U>().len();
        Buffer { memory: self.memory, address: self.address, len, device: self.device, element: PhantomData }
    }

    /// The allocation, to hand on to another library. An empty buffer has none.
    pub fn into_memory(self) -> Option<Box<dyn Memory>> {
        self.memory
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Buffer of {} {} on {}", self.len, std::any::type_name::<T>(), self.device)
    }
}

/// Host data that a device can read: the data itself on the CPU, and a copy on a GPU.
pub struct Input<'a, T>(Place<'a, T>);

enum Place<'a, T> {
    Borrowed(In<'a, T>),
    Copied(Buffer<T>),
}

impl<T: Element> Input<'_, T> {
    /// A view for kernels to read.
    pub fn view(&self) -> In<'_, T> {
        match &self.0 {
            Place::Borrowed(view) => *view,
            Place::Copied(buffer) => buffer.view(),
        }
    }
}

impl<'a, T> From<In<'a, T>> for Input<'a, T> {
    fn from(view: In<'a, T>) -> Self {
        Self(Place::Borrowed(view))
    }
}

impl Device {
    /// A buffer of `len` elements with unspecified values.
    pub fn allocate<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 16) };
        let bytes = len.saturating_mul(size_of::<T>());
        if bytes > usize::MAX / 4 {
            return Err(Error::OutOfMemory { device: self.info().id(), bytes });
        }
        let memory =
            (len > 0).then(|| self.allocator().allocate_elements(TypeId::of::<T>(), bytes)).transpose()?;
        let address = memory.as_ref().map_or(0, |memory| memory.address());
        Ok(Buffer { memory, address, len, device: self.clone(), element: PhantomData })
    }

    /// A buffer of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(len)?;
        self.clear(buffer.out())?;
        Ok(buffer)
    }

    /// Queues the filling of a view with zeros.
    pub fn clear<T: Element>(&self, view: Out<'_, T>) -> Result<()> {
        self.check_owns("view", &view)?;
        if !view.is_empty() {
            // SAFETY: the view is this device's, and may be written.
            unsafe { self.engine().zero(view.address(), view.len() * size_of::<T>()) }?;
        }
        Ok(())
    }

    /// A buffer with a copy of `values`.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.allocate(values.len())?;
        if !values.is_empty() {
            // SAFETY: the buffer is new and has this size.
            unsafe { self.engine().upload(buffer.address, bytemuck::cast_slice(values)) }?;
        }
        Ok(buffer)
    }

    /// Lets kernels read `values`, with no copy on the CPU.
    pub fn input<'a, T: Element>(&self, values: &'a [T]) -> Result<Input<'a, T>> {
        Ok(Input(match self.engine() {
            // SAFETY: the borrow keeps the values alive and unchanged, and the CPU queues nothing.
            Engine::Cpu => Place::Borrowed(unsafe {
                self.adopt(values.as_ptr().expose_provenance() as u64, values.len())
            }),
            _ => Place::Copied(self.upload(values)?),
        }))
    }

    /// Views `len` elements of the caller's memory at `address`.
    ///
    /// # Safety
    /// The memory is this device's and is aligned for `T`. Its values are ready in this device's queue, and stay
    /// allocated and unchanged for `'a` and until the work that is queued meanwhile is done.
    pub unsafe fn adopt<'a, T: Element>(&self, address: u64, len: usize) -> In<'a, T> {
        // SAFETY: the caller vouches for the memory.
        unsafe { In::from_raw(address, len, self.owner()) }
    }

    /// Waits for the queued work, and copies a view's elements to the host.
    pub fn download<T: Element>(&self, view: In<'_, T>) -> Result<Vec<T>> {
        self.check_owns("view", &view)?;
        let mut values = Vec::new();
        let out_of_memory =
            |_| Error::OutOfMemory { device: "the host".into(), bytes: view.len() * size_of::<T>() };
        values.try_reserve_exact(view.len()).map_err(out_of_memory)?;
        values.resize(view.len(), T::zeroed());
        if !view.is_empty() {
            // SAFETY: the view is this device's, and as long as the vector.
            unsafe { self.engine().download(bytemuck::cast_slice_mut(&mut values), view.address()) }?;
        }
        Ok(values)
    }

    /// Fails, naming the argument, unless all memory that it points to is this device's.
    pub fn check_owns(&self, name: &'static str, argument: &impl Argument) -> Result<()> {
        if argument.belongs_to(self.owner()) {
            return Ok(());
        }
        Err(Error::argument(name, format!("is on another device or stream than {self}")))
    }
}
