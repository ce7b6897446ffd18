//! The library object.

use super::{Shell, Slot, Text, nothing, objects, slots};
use crate::schema::{self, introspection};
use crate::status::{Callback, guarded};
use crate::store::Handle;
use crate::types::Type;

static SLOTS: [Slot; 8] =
    slots![nothing, delete, new_device, new_initialized_device, extensions, subtypes, nothing, nothing];

/// Some loaders free this themselves, so it holds nothing that needs dropping.
#[repr(C)]
struct Library {
    slots: &'static [Slot; 8],
    /// What `dlopen` gave the loader, which reads it from here.
    module: usize,
    listener: Callback,
}

/// An `ANARIParameterValue`.
#[repr(C)]
struct Initializer {
    name: Text,
    kind: Type,
    value: *const u8,
}

/// The one symbol that the loader looks for. It gives an `ANARILibrary`.
///
/// # Safety
/// `status_callback` is null or an `ANARIStatusCallback`, and the result is used as the specification says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn anari_library_any3d_new_library(
    module: usize,
    status_callback: usize,
    user: usize,
) -> usize {
    let listener = Callback { function: status_callback, user };
    Box::into_raw(Box::new(Library { slots: &SLOTS, module, listener })) as usize
}

extern "C" fn delete(_: Box<Library>) {}

/// The environment can say what the default is, since few applications let their users choose.
fn chosen(subtype: Text) -> String {
    let other = std::env::var("ANY3D_ANARI_SUBTYPE").ok().filter(|_| subtype.read() == "default");
    other.unwrap_or_else(|| subtype.read().into())
}

fn shell(library: &Library, subtype: Text) -> Option<&'static Shell> {
    guarded(|| Ok(Shell::new(library.listener, &chosen(subtype)))).ok()
}

extern "C" fn new_device(library: &Library, subtype: Text) -> Handle {
    shell(library, subtype).map_or(0, Shell::handle)
}

unsafe extern "C" fn new_initialized_device(
    library: &Library,
    subtype: Text,
    mut next: *const Initializer,
) -> Handle {
    let Some(shell) = shell(library, subtype) else { return 0 };
    // SAFETY: the list ends with a null name, and each value is of its type.
    unsafe {
        while let Some(own) = next.as_ref().filter(|own| !own.name.0.is_null()) {
            objects::set(shell, shell.handle(), own.name, own.kind, own.value);
            next = next.add(1);
        }
    }
    objects::commit(shell, shell.handle());
    shell.handle()
}

extern "C" fn extensions(_: &Library, subtype: Text) -> usize {
    introspection::strings(schema::extensions(chosen(subtype) == "mpi"))
}

extern "C" fn subtypes(_: &Library) -> usize {
    introspection::strings(["default", "mpi"])
}
