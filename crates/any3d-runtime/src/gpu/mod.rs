//! The GPU back ends. All but the calls to the two drivers is shared.

pub(crate) mod cuda;
mod driver;
pub(crate) mod hip;
mod ptx;
mod slot;
mod stream;

use std::collections::{BTreeMap, HashMap, btree_map};
use std::ffi::CString;
use std::sync::Mutex;

use any3d_device::Entry;
use driver::{Driver, Handle};
pub(crate) use slot::Slot;
pub(crate) use stream::Stream;

use crate::{Backend, DeviceInfo, Error, Image, Kernels, Result, lock};

/// One GPU and the code that it has loaded. It lives as long as the process.
pub(crate) struct Gpu {
    driver: Box<dyn Driver>,
    backend: Backend,
    target: &'static str,
    loaded: Mutex<Loaded>,
    spare_slots: Mutex<Vec<Slot>>,
}

#[derive(Default)]
struct Loaded {
    /// AMD's, by the address of the image.
    modules: BTreeMap<usize, Handle>,
    /// NVIDIA's PTX, by the same. Each kernel becomes a module.
    texts: BTreeMap<usize, String>,
    /// By name and layout.
    functions: HashMap<(&'static str, u64), Handle>,
}

impl Gpu {
    pub fn open(info: &DeviceInfo) -> Result<&'static Self> {
        let driver =
            if info.backend == Backend::Cuda { cuda::open(info.index)? } else { hip::open(info.index)? };
        let gpu = Self {
            driver,
            backend: info.backend,
            target: info.target,
            loaded: Mutex::default(),
            spare_slots: Mutex::default(),
        };
        Ok(Box::leak(Box::new(gpu)))
    }

    /// Makes driver calls, and leaves the thread's current device as it was, since PyTorch shares it.
    pub fn with<T>(&self, calls: impl FnOnce(&dyn Driver) -> Result<T>) -> Result<T> {
        let previous = self.driver.enter()?;
        let result = calls(&*self.driver);
        // SAFETY: the handle came from `enter`.
        let restored = previous.map_or(Ok(()), |previous| unsafe { self.driver.restore(previous) });
        result.and_then(|value| restored.map(|()| value))
    }

    fn function<K: Entry>(&self, kernels: &Kernels) -> Result<Handle> {
        let mut loaded = lock(&self.loaded);
        let key = (K::NAME, K::SIGNATURE.layout);
        if let Some(&function) = loaded.functions.get(&key) {
            return Ok(function);
        }
        let image = kernels.find(self.target, K::NAME, K::SIGNATURE)?;
        let module = match self.backend {
            Backend::Cuda => self.compile(&mut loaded, image, K::NAME)?,
            _ => self.module(&mut loaded, image)?,
        };
        let name = CString::new(K::NAME).expect("an identifier has no zero byte");
        // SAFETY: the module is this GPU's.
        let function = self.with(|driver| unsafe { driver.function(module, &name) })?;
        loaded.functions.insert(key, function);
        Ok(function)
    }

    fn compile(&self, loaded: &mut Loaded, image: &'static Image, name: &'static str) -> Result<Handle> {
        let text = match loaded.texts.entry(std::ptr::from_ref(image).addr()) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(place) => {
                place.insert(String::from_utf8(image.code()?).unwrap_or_default())
            }
        };
        let code = ptx::module_of(text, name)
            .ok_or_else(|| Error::Kernel { name, problem: "its image lacks it".into() })?;
        // SAFETY: the code came from the kernel build, and lives as long as the module.
        self.with(|driver| unsafe { driver.load_module(code.leak()) })
    }

    fn module(&self, loaded: &mut Loaded, image: &'static Image) -> Result<Handle> {
        let key = std::ptr::from_ref(image).addr();
        if let Some(&module) = loaded.modules.get(&key) {
            return Ok(module);
        }
        let mut code = image.code()?;
        code.push(0);
        // SAFETY: the image came from the kernel build. It is leaked because HIP may read it later.
        let module = self.with(|driver| unsafe { driver.load_module(code.leak()) })?;
        loaded.modules.insert(key, module);
        Ok(module)
    }
}
