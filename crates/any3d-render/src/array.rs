//! Arrays that a scene shares with their owner.

use std::fmt::Debug;
use std::sync::Arc;

use any3d_device::Element;
use any3d_runtime::{Buffer, Device, In};

/// A buffer of numbers, or of rows of them.
pub trait Rows<T>: Debug + Send + Sync {
    fn numbers(&self) -> In<'_, T>;
    fn width(&self) -> usize;
    fn home(&self) -> &Device;
}

impl<T: Element + Debug> Rows<T> for Buffer<T> {
    fn numbers(&self) -> In<'_, T> {
        self.view()
    }

    fn width(&self) -> usize {
        1
    }

    fn home(&self) -> &Device {
        self.device()
    }
}

impl<T: Element + Debug, const N: usize> Rows<T> for Buffer<[T; N]> {
    fn numbers(&self) -> In<'_, T> {
        self.view().cast()
    }

    fn width(&self) -> usize {
        N
    }

    fn home(&self) -> &Device {
        self.device()
    }
}

/// Rows of numbers on a device. It is made from a `Buffer<T>` or a `Buffer<[T; N]>`, or an `Arc` of either.
#[derive(Clone, Debug)]
pub struct Array<T>(Arc<dyn Rows<T>>);

impl<T, U: 'static> From<Arc<Buffer<U>>> for Array<T>
where
    Buffer<U>: Rows<T>,
{
    fn from(buffer: Arc<Buffer<U>>) -> Self {
        Self(buffer)
    }
}

impl<T, U: 'static> From<Buffer<U>> for Array<T>
where
    Buffer<U>: Rows<T>,
{
    fn from(buffer: Buffer<U>) -> Self {
        Self(Arc::new(buffer))
    }
}

impl<T: Element> Array<T> {
    /// All numbers, row after row.
    pub fn view(&self) -> In<'_, T> {
        self.0.numbers()
    }

    /// The number of numbers in a row.
    pub fn width(&self) -> usize {
        self.0.width()
    }

    /// What only its clones share.
    pub(crate) fn identity(&self) -> *const () {
        Arc::as_ptr(&self.0).cast()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.0.home()
    }
}
