//! A device's objects, with their counts of references.

mod array;
mod memory;
mod parameters;
mod view;

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

pub use array::{Array, Elements};
pub use memory::Memory;
pub use parameters::Value;
pub use view::View;

use crate::frame::Owner;
use crate::schema::{self, Subtype};
use crate::status::{Notice, Outcome};
use crate::types::{Type, either};

/// What the application knows an object by. Only a device's is an address, so a stale one does no harm.
pub type Handle = usize;

type Parameters = BTreeMap<&'static str, Value>;

pub enum Body {
    Plain,
    Array(Array),
    Frame(Owner),
}

pub struct Object {
    kind: Type,
    /// An object of an unknown subtype takes any parameter, and does nothing.
    subtype: Option<&'static Subtype>,
    /// The application's references.
    public: u64,
    /// Those of other objects.
    internal: u64,
    staged: Parameters,
    committed: Parameters,
    /// The arrays that are being filled for its parameters.
    mapped: Vec<(String, Handle)>,
    /// When it last changed.
    changed: u64,
    /// When [`View::stamp`] was last worked out, and the result.
    stamp: Cell<(u64, u64)>,
    body: Body,
}

#[derive(Default)]
pub struct Store {
    objects: BTreeMap<Handle, Object>,
    /// Counts the changes.
    clock: u64,
    /// The last change that a world could have had a part in.
    world_clock: u64,
    /// The unknown parameters that have been reported.
    reported: HashSet<(Type, &'static str, String)>,
    /// These two call the application, so they wait until the device is unlocked.
    pub notices: Vec<Notice>,
    pub destroyed: Vec<(Handle, Object)>,
}

fn references(parameters: &Parameters) -> impl Iterator<Item = Handle> {
    parameters.values().filter_map(Value::handle)
}

fn unknown(handle: Handle) -> Notice {
    match handle {
        0 => Notice::argument("the handle is null"),
        _ => Notice::argument(format!("the handle {handle:#x} was released, or is not of this device")),
    }
}

impl Store {
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// Makes an object with one public reference.
    pub fn create(&mut self, kind: Type, subtype: &str, body: Body) -> Handle {
        // Odd, so that it is no device's address. All devices share the count, so that none takes another's handle.
        static NEXT: AtomicUsize = AtomicUsize::new(0x1001);
        let handle = NEXT.fetch_add(2, Ordering::Relaxed);
        self.insert(handle, kind, subtype, body);
        handle
    }

    pub fn insert(&mut self, handle: Handle, kind: Type, name: &str, body: Body) {
        let (subtype, (staged, committed, mapped, stamp)) = (schema::find(kind, name), Default::default());
        let object = Object {
            kind,
            subtype,
            public: 1,
            internal: 0,
            staged,
            committed,
            mapped,
            changed: 0,
            stamp,
            body,
        };
        self.objects.insert(handle, object);
        if subtype.is_none() {
            let known = schema::subtypes().iter().filter(|own| own.kind == kind).map(|own| own.name);
            let text = format!("there is no subtype {name:?}: choose {}", either(&Vec::from_iter(known)));
            self.warn(handle, text);
        }
    }

    pub fn view(&self, handle: Handle) -> Outcome<View<'_>> {
        let object = self.objects.get(&handle).ok_or_else(|| unknown(handle))?;
        Ok(View { store: self, handle, object })
    }

    fn object(&mut self, handle: Handle) -> Outcome<&mut Object> {
        self.objects.get_mut(&handle).ok_or_else(|| unknown(handle))
    }

    fn warn(&mut self, handle: Handle, text: String) {
        let notice = self.view(handle).map(|view| view.about(Notice::warning(text)));
        self.notices.extend(notice);
    }

    fn touch(&mut self, handle: Handle) {
        use crate::types::{CAMERA, DEVICE, FRAME, RENDERER};
        let Some(object) = self.objects.get_mut(&handle) else { return };
        self.clock += 1;
        object.changed = self.clock;
        if !matches!(object.kind, CAMERA | DEVICE | FRAME | RENDERER) {
            self.world_clock = self.clock;
        }
    }

    pub fn retain(&mut self, handle: Handle) -> Outcome<()> {
        self.object(handle)?.public += 1;
        Ok(())
    }

    pub fn release(&mut self, handle: Handle) -> Outcome<()> {
        let object = self.object(handle)?;
        if object.public == 0 {
            return Err(self.view(handle)?.about(Notice::operation("it was released once too often")));
        }
        object.public -= 1;
        let outcome = match &mut object.body {
            Body::Array(array) if object.public == 0 && object.internal > 0 => array.memory.make_private(),
            _ => Ok(()),
        };
        self.hold([handle]);
        self.let_go(vec![handle]);
        outcome
    }

    fn hold(&mut self, handles: impl IntoIterator<Item = Handle>) {
        for handle in handles {
            self.objects.entry(handle).and_modify(|object| object.internal += 1);
        }
    }

    /// Drops an internal reference to each, and destroys what nothing refers to any more.
    fn let_go(&mut self, mut handles: Vec<Handle>) {
        while let Some(handle) = handles.pop() {
            let Some(object) = self.objects.get_mut(&handle) else { continue };
            object.internal -= 1;
            if object.internal + object.public > 0 {
                continue;
            }
            handles.extend(references(&object.staged).chain(references(&object.committed)));
            handles.extend(object.mapped.iter().map(|(_, array)| array));
            if let Body::Array(array) = &object.body {
                handles.extend(&array.handles);
            }
            self.destroyed.extend(self.objects.remove_entry(&handle));
        }
    }
}
