//! The two C++ classes that the SDK's loader calls, `LibraryImpl` and `DeviceImpl`, laid out by the Itanium ABI.
//!
//! Each function takes the object first. Its pointers are null, or else valid as the specification says.
#![allow(unsafe_code)]

mod arrays;
mod frames;
mod library;
mod objects;

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;

pub use library::anari_library_any3d_new_library;

use crate::device::State;
use crate::lock;
use crate::status::{Callback, Notice, Outcome, guarded};
use crate::store::Handle;
use crate::types::*;

/// A virtual function.
#[repr(transparent)]
struct Slot(*const ());

// SAFETY: it points to code.
unsafe impl Sync for Slot {}

macro_rules! slots {
    ($($function:expr),* $(,)?) => { [$($crate::abi::Slot($function as *const ())),*] };
}
use slots;

static DEVICE_SLOTS: [Slot; 41] = slots![
    arrays::new_1d,
    arrays::new_2d,
    arrays::new_3d,
    objects::new::<{ GEOMETRY.0 }>,
    objects::new::<{ MATERIAL.0 }>,
    objects::new::<{ SAMPLER.0 }>,
    objects::new_plain::<{ SURFACE.0 }>,
    objects::new::<{ SPATIAL_FIELD.0 }>,
    objects::new::<{ VOLUME.0 }>,
    objects::new::<{ LIGHT.0 }>,
    objects::new_plain::<{ GROUP.0 }>,
    objects::new::<{ INSTANCE.0 }>,
    objects::new_plain::<{ WORLD.0 }>,
    objects::new::<{ CAMERA.0 }>,
    objects::new::<{ RENDERER.0 }>,
    frames::new,
    objects::set,
    objects::unset,
    objects::unset_all,
    arrays::map_parameter_1d,
    arrays::map_parameter_2d,
    arrays::map_parameter_3d,
    arrays::unmap_parameter,
    objects::commit,
    objects::release,
    objects::retain,
    arrays::map,
    arrays::unmap,
    objects::property,
    objects::subtypes,
    objects::info,
    objects::parameter_info,
    frames::map,
    frames::unmap,
    frames::render,
    frames::is_ready,
    frames::discard,
    objects::new_extension,
    nothing, // getProcAddress
    nothing, // The two destructors, which only the device itself would call.
    nothing,
];

extern "C" fn nothing() -> usize {
    0
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    /// Null reads as an empty string.
    fn read(&self) -> Cow<'_, str> {
        // SAFETY: only the application makes these, and they last for its call.
        if self.0.is_null() { "".into() } else { unsafe { CStr::from_ptr(self.0) }.to_string_lossy() }
    }
}

/// A device's handle points to this. The loader reads it in each call, so it outlives the device and is never freed.
#[repr(C)]
struct Shell {
    slots: &'static [Slot; 41],
    /// The library's.
    default_listener: Callback,
    listener: Mutex<Callback>,
    state: Mutex<Option<Box<State>>>,
}

impl Shell {
    fn new(listener: Callback, subtype: &str) -> &'static Self {
        let state = Mutex::default();
        let shell =
            Self { slots: &DEVICE_SLOTS, default_listener: listener, listener: listener.into(), state };
        let shell = Box::leak(Box::new(shell));
        *lock(&shell.state) = Some(Box::new(State::new(shell.handle(), subtype)));
        shell
    }

    fn handle(&self) -> Handle {
        std::ptr::from_ref(self) as Handle
    }

    fn report(&self, notice: Notice) {
        let listener = *lock(&self.listener);
        listener.report(self.handle(), notice);
    }

    /// Does some work with the device locked. What it leaves for the application to hear of comes after that.
    fn locked<T>(&self, work: impl FnOnce(&mut State) -> Outcome<T>) -> Outcome<T> {
        let mut guard = lock(&self.state);
        let state = guard.as_mut().ok_or_else(|| Notice::operation("the device has been released"))?;
        let outcome = guarded(|| work(state));
        let (notices, destroyed) = state.take_aftermath();
        drop(guard);
        notices.into_iter().for_each(|notice| self.report(notice));
        drop(destroyed);
        outcome
    }

    /// One call of the API. An error or a panic becomes a status message, and the result is then zero.
    fn call<T: Default>(&self, name: &str, work: impl FnOnce() -> Outcome<T>) -> T {
        guarded(work).unwrap_or_else(|notice| {
            self.report(Notice { text: format!("{name}: {}", notice.text), ..notice });
            T::default()
        })
    }

    fn call_locked<T: Default>(&self, name: &str, work: impl FnOnce(&mut State) -> Outcome<T>) -> T {
        self.call(name, || self.locked(work))
    }
}
