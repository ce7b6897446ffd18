//! Building, rendering and releasing scenes leaves nothing behind, on the host or on the device.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use anari_library_any3d::anari_library_any3d_new_library;

const DATA_TYPE: usize = 100;
const STRING: usize = 101;
const OBJECT: usize = 502;
const UINT32_VEC2: usize = 1021;
const UINT64: usize = 1028;
const FLOAT32: usize = 1068;
const FLOAT32_VEC3: usize = 1070;
const WARNING: c_int = 3;

/// The places of the device's virtual functions.
#[derive(Clone, Copy)]
enum Slot {
    Array1D,
    Array2D,
    Array3D,
    Geometry,
    Material,
    Sampler,
    Surface,
    Field,
    Volume,
    Light,
    Group,
    Instance,
    World,
    Camera,
    Renderer,
    Frame,
    Set,
    Commit = 23,
    Release,
    Property = 28,
    MapFrame = 32,
    Render = 34,
}

static BYTES: AtomicIsize = AtomicIsize::new(0);
static COMPLAINTS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size() as isize, SeqCst);
        // SAFETY: the caller's promises pass on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size() as isize, SeqCst);
        // SAFETY: the caller's promises pass on.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

extern "C" fn listen(_: usize, _: usize, _: usize, _: c_int, severity: c_int, _: c_int, text: *const c_char) {
    if severity <= WARNING {
        // SAFETY: it is a C string.
        eprintln!("{:?}", unsafe { CStr::from_ptr(text) });
        COMPLAINTS.fetch_add(1, SeqCst);
    }
}

extern "C" fn delete(_: usize, memory: Box<[f32; 24]>) {
    drop(memory);
}

/// Calls a virtual function as the loader does.
fn call(object: usize, slot: usize, arguments: &[usize]) -> usize {
    type Function = extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> usize;
    let [a, b, c, d, e, f, g] = std::array::from_fn(|place| *arguments.get(place).unwrap_or(&0));
    // SAFETY: the object starts with its table, and each function there takes up to so many integers.
    unsafe { (*(*(object as *const *const Function)).add(slot))(object, a, b, c, d, e, f, g) }
}

fn address<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).cast::<u8>() as usize
}

struct Client {
    device: usize,
    handles: Vec<usize>,
}

impl Client {
    fn call(&self, slot: Slot, arguments: &[usize]) -> usize {
        call(self.device, slot as usize, arguments)
    }

    fn own(&mut self, slot: Slot, arguments: &[usize]) -> usize {
        self.handles.push(self.call(slot, arguments));
        self.handles[self.handles.len() - 1]
    }

    /// A captured array of 24 floats.
    fn array(&mut self, slot: Slot, element: usize, size: &[usize]) -> usize {
        let memory =
            Box::into_raw(Box::new(std::array::from_fn::<_, 24, _>(|at| (at * at % 7) as f32 / 7.0)));
        self.own(slot, &[&[memory as usize, delete as *const () as usize, 0, element], size].concat())
    }

    /// A shared array, which is copied when it is released.
    fn list(&mut self, handle: &usize) -> usize {
        self.own(Slot::Array1D, &[address(handle), 0, 0, OBJECT, 1])
    }

    fn make(&mut self, slot: Slot, subtype: &CStr, children: &[(&CStr, usize)]) -> usize {
        let object = self.own(slot, &[address(subtype)]);
        children.iter().for_each(|(name, child)| self.set(object, name, OBJECT, address(child)));
        object
    }

    fn set(&self, object: usize, name: &CStr, kind: usize, value: usize) {
        self.call(Slot::Set, &[object, address(name), kind, value]);
        self.call(Slot::Commit, &[object]);
    }

    fn count(&self, name: &CStr) -> u64 {
        let mut count = u64::MAX;
        self.call(Slot::Property, &[self.device, address(name), UINT64, &raw mut count as usize, 8, 1]);
        count
    }

    fn round(&mut self, random: &mut fastrand::Rng) {
        let points = self.array(Slot::Array1D, FLOAT32_VEC3, &[8]);
        let image = self.array(Slot::Array2D, FLOAT32_VEC3, &[4, 2]);
        let grid = self.array(Slot::Array3D, FLOAT32, &[4, 3, 2]);
        let geometry =
            self.make(Slot::Geometry, c"curve", &[(c"vertex.position", points), (c"vertex.color", points)]);
        let sampler = self.make(Slot::Sampler, c"image2D", &[(c"image", image)]);
        let material = self.make(Slot::Material, c"matte", &[(c"color", sampler)]);
        let surface = self.make(Slot::Surface, c"", &[(c"geometry", geometry), (c"material", material)]);
        let field = self.make(Slot::Field, c"structuredRegular", &[(c"data", grid)]);
        let volume = self.make(Slot::Volume, c"transferFunction1D", &[(c"value", field), (c"color", points)]);
        let light = self.make(Slot::Light, c"hdri", &[(c"radiance", image)]);
        let (surfaces, volumes, lights) = (self.list(&surface), self.list(&volume), self.list(&light));
        let group = self.make(Slot::Group, c"", &[(c"surface", surfaces), (c"volume", volumes)]);
        let instance = self.make(Slot::Instance, c"transform", &[(c"group", group)]);
        let instances = self.list(&instance);
        let world = self.make(
            Slot::World,
            c"",
            &[(c"instance", instances), (c"surface", surfaces), (c"light", lights)],
        );
        let camera = self.make(Slot::Camera, c"perspective", &[]);
        let renderer = self.make(Slot::Renderer, c"default", &[(c"background", image)]);
        let frame =
            self.make(Slot::Frame, c"", &[(c"world", world), (c"camera", camera), (c"renderer", renderer)]);
        self.set(frame, c"size", UINT32_VEC2, address(&[4_u32; 2]));
        self.set(frame, c"channel.depth", DATA_TYPE, address(&FLOAT32));
        self.call(Slot::Render, &[frame]);
        assert_ne!(self.call(Slot::MapFrame, &[frame, address(c"channel.depth")]), 0);
        self.set(material, c"color", STRING, address(c"color"));
        self.call(Slot::Render, &[frame]);

        random.shuffle(&mut self.handles);
        for handle in std::mem::take(&mut self.handles) {
            self.call(Slot::Release, &[handle]);
        }
    }
}

#[test]
fn a_thousand_rounds_leak_nothing() {
    // SAFETY: that is a status callback.
    let library = unsafe { anari_library_any3d_new_library(0, listen as *const () as usize, 0) };
    let mut client = Client { device: call(library, 2, &[address(c"cpu")]), handles: Vec::new() };
    let mut random = fastrand::Rng::with_seed(0);
    // A frame's thread may not have ended yet, so the least of some rounds counts.
    let mut least_after = |rounds| {
        let bytes = (0..rounds).map(|_| {
            client.round(&mut random);
            BYTES.load(SeqCst)
        });
        bytes.skip(rounds - 50).min().unwrap()
    };
    let (before, after) = (least_after(100), least_after(1000));
    assert!(after - before < 1000, "{before} bytes grew to {after}, which is a byte a round or more");
    assert!(client.count(c"peakMemory") > 0);
    assert_eq!([client.count(c"peakMemory"), client.count(c"objectCount")], [0, 0]);
    assert_eq!(COMPLAINTS.load(SeqCst), 0);
}
