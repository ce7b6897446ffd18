//! The calls that all objects take.

use std::ffi::{c_int, c_uint};

use super::{Shell, Text, frames};
use crate::lock;
use crate::schema::introspection;
use crate::status::{Callback, Notice, Outcome, Severity};
use crate::store::{Body, Handle, Value};
use crate::types::*;

pub(super) extern "C" fn new<const KIND: i32>(shell: &Shell, subtype: Text) -> Handle {
    shell.call_locked("anariNew", |state| Ok(state.store.create(Type(KIND), &subtype.read(), Body::Plain)))
}

pub(super) extern "C" fn new_plain<const KIND: i32>(shell: &Shell) -> Handle {
    new::<KIND>(shell, Text(std::ptr::null()))
}

pub(super) extern "C" fn new_extension(shell: &Shell, kind: Text, _: Text) -> Handle {
    shell.call("anariNewObject", || {
        Err(Notice::argument(format!("there is no kind of object {:?}", kind.read())))
    })
}

/// # Safety
/// `memory` is null, or points to a value of the type.
unsafe fn read(kind: Type, memory: *const u8) -> Option<Value> {
    // SAFETY: each reads as much as the type has.
    unsafe {
        let word = || if memory.is_null() { 0 } else { memory.cast::<usize>().read_unaligned() };
        Some(match kind {
            // Such a pointer is passed as it is.
            VOID_POINTER => Value::Pointer(memory as usize),
            STATUS_CALLBACK | FRAME_COMPLETION_CALLBACK | DEVICE => Value::Pointer(word()),
            _ if kind.is_object() => Value::Object(word()),
            _ if memory.is_null() => return None,
            STRING => Value::Text(Text(memory.cast()).read().into()),
            _ => {
                let bytes = std::slice::from_raw_parts(memory, kind.size().unwrap_or(0));
                Value::Numbers(kind.decode(bytes, |number| number))
            }
        })
    }
}

pub(super) unsafe extern "C" fn set(
    shell: &Shell,
    object: Handle,
    name: Text,
    kind: Type,
    memory: *const u8,
) {
    shell.call_locked("anariSetParameter", |state| {
        // SAFETY: the application gives a value of that type.
        let value = unsafe { read(kind, memory) };
        let value =
            value.ok_or_else(|| Notice::argument(format!("the value of `{}` is null", name.read())))?;
        state.store.set(object, &name.read(), kind, value)
    });
}

pub(super) extern "C" fn unset(shell: &Shell, object: Handle, name: Text) {
    shell.call_locked("anariUnsetParameter", |state| state.store.unset(object, Some(&name.read())));
}

pub(super) extern "C" fn unset_all(shell: &Shell, object: Handle) {
    shell.call_locked("anariUnsetAllParameters", |state| state.store.unset(object, None));
}

pub(super) extern "C" fn commit(shell: &Shell, object: Handle) {
    shell.call_locked("anariCommitParameters", |state| {
        state.store.commit(object)?;
        if object == shell.handle() {
            let (own, default) = (state.store.view(object)?, shell.default_listener);
            let given = own.callback("statusCallback", "statusCallbackUserData");
            *lock(&shell.listener) = Callback {
                function: if own.has("statusCallback") { given.function } else { default.function },
                user: if own.has("statusCallbackUserData") { given.user } else { default.user },
            };
            state.join()?;
            state.open()?;
        } else if state.store.view(object)?.kind() == FRAME {
            state.join_for(object)?;
        }
        Ok(())
    });
}

pub(super) extern "C" fn release(shell: &Shell, object: Handle) {
    shell.call("anariRelease", || {
        if object == 0 {
            // The specification allows it.
            return Err(Notice { severity: Severity::Debug, ..Notice::info("the handle is null") });
        }
        shell.locked(|state| state.store.release(object))?;
        let is_gone = |state: &mut Box<crate::device::State>| state.store.view(shell.handle()).is_err();
        // All objects go with their device, once it is unlocked.
        let state = lock(&shell.state).take_if(is_gone);
        drop(state);
        Ok(())
    });
}

pub(super) extern "C" fn retain(shell: &Shell, object: Handle) {
    shell.call_locked("anariRetain", |state| state.store.retain(object));
}

fn property_bytes(
    shell: &Shell,
    object: Handle,
    name: &str,
    kind: Type,
    waits: bool,
) -> Outcome<Option<Vec<u8>>> {
    match shell.locked(|state| Ok(state.store.view(object)?.film().ok()))? {
        Some(film) => Ok(frames::property(&film, name, kind, waits)),
        None => shell.locked(|state| state.property(object, name, kind)),
    }
}

pub(super) unsafe extern "C" fn property(
    shell: &Shell,
    object: Handle,
    name: Text,
    kind: Type,
    memory: *mut u8,
    room: u64,
    mask: c_uint,
) -> c_int {
    shell.call("anariGetProperty", || {
        let Some(mut bytes) = property_bytes(shell, object, &name.read(), kind, mask != 0)? else {
            return Ok(0);
        };
        if kind == STRING && (1..bytes.len() as u64).contains(&room) {
            bytes.drain(room as usize - 1..bytes.len() - 1);
        }
        if memory.is_null() || room < bytes.len() as u64 {
            return Err(Notice::argument(format!("`{}` needs room for {} bytes", name.read(), bytes.len())));
        }
        // SAFETY: there is room for them.
        unsafe { memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(1)
    })
}

pub(super) extern "C" fn subtypes(shell: &Shell, kind: Type) -> usize {
    shell.call("anariGetObjectSubtypes", || Ok(introspection::subtype_names(kind).unwrap_or(0)))
}

pub(super) extern "C" fn info(shell: &Shell, kind: Type, subtype: Text, info: Text, wanted: Type) -> usize {
    shell.call("anariGetObjectInfo", || {
        Ok(introspection::of_object(kind, &subtype.read(), &info.read(), wanted).unwrap_or(0))
    })
}

pub(super) extern "C" fn parameter_info(
    shell: &Shell,
    kind: Type,
    subtype: Text,
    name: Text,
    variant: Type,
    info: Text,
    wanted: Type,
) -> usize {
    shell.call("anariGetParameterInfo", || {
        let (object, parameter) = ((kind, &*subtype.read()), (&*name.read(), variant));
        Ok(introspection::of_parameter(object, parameter, (&info.read(), wanted)).unwrap_or(0))
    })
}
