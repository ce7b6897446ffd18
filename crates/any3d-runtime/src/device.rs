//! The handle through which all work reaches a processor.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use any3d_device::Owner;

use crate::engine::Engine;
use crate::gpu::{Gpu, Stream};
use crate::memory::Pool;
use crate::{Allocator, Backend, DeviceInfo, Error, Result, discovery, lock};

/// A processor with one ordered queue of work. Clones are cheap, and share the queue and its buffers.
#[derive(Clone)]
pub struct Device(Arc<Handle>);

struct Handle {
    owner: Owner,
    engine: Arc<Engine>,
    pool: Arc<Pool>,
    allocator: Option<Arc<dyn Allocator>>,
}

impl Device {
    /// Opens `auto`, `cpu`, `cuda`, `cuda:N`, `hip` or `hip:N`. Opening a device again gives the same queue.
    ///
    /// A named device is that device or an error. `auto` takes the best GPU, or else the CPU, and then warns
    /// once if the machine has a GPU that cannot be used.
    pub fn open(name: &str) -> Result<Self> {
        static OPENED: Mutex<BTreeMap<(Backend, u32), Device>> = Mutex::new(BTreeMap::new());
        let info = discovery::choose(name)?;
        let mut opened = lock(&OPENED);
        let key = (info.backend, info.index);
        if let Some(device) = opened.get(&key) {
            return Ok(device.clone());
        }
        let engine = match info.backend {
            Backend::Cpu => Engine::Cpu,
            _ => Engine::Gpu(Stream::new(Gpu::open(&info)?)?),
        };
        Ok(opened.entry(key).or_insert(Self::new(info, engine)).clone())
    }

    /// Opens the device that `ANY3D_DEVICE` names, or `auto` without it.
    pub fn open_default() -> Result<Self> {
        match std::env::var_os("ANY3D_DEVICE").filter(|name| !name.is_empty()) {
            Some(name) => Self::open(&name.to_string_lossy()).map_err(|error| match error {
                Error::UnknownDevice(name) => Error::UnknownDevice(format!("ANY3D_DEVICE={name}")),
                other => other,
            }),
            None => Self::open("auto"),
        }
    }

    pub(crate) fn new(info: DeviceInfo, engine: Engine) -> Self {
        static NEXT_OWNER: AtomicU64 = AtomicU64::new(1);
        let remote = if engine.stream().is_some() { Owner::REMOTE } else { 0 };
        let owner = Owner(NEXT_OWNER.fetch_add(1, Ordering::Relaxed) | remote);
        let engine = Arc::new(engine);
        Self(Arc::new(Handle { owner, pool: Pool::new(info, engine.clone()), engine, allocator: None }))
    }

    /// The same GPU with a queue of its own, whose work may overlap this one's. The two share no buffers.
    /// The CPU has no queue, so there this is a clone.
    pub fn new_stream(&self) -> Result<Self> {
        Ok(match self.engine().stream() {
            Some(stream) => Self::new(self.info().clone(), Engine::Gpu(Stream::new(stream.gpu)?)),
            None => self.clone(),
        })
    }

    /// The same GPU, with its work queued on the caller's `CUstream` or `hipStream_t`. On the CPU, a clone.
    ///
    /// # Safety
    /// The stream is this GPU's (in its primary context, for CUDA), and outlives the result and its buffers.
    pub unsafe fn adopt_stream(&self, raw: usize) -> Self {
        match self.engine().stream() {
            Some(stream) => Self::new(self.info().clone(), Engine::Gpu(Stream::borrowed(stream.gpu, raw))),
            None => self.clone(),
        }
    }

    /// The same queue, with new buffers taken from the caller's allocator instead of any3d's pool.
    pub fn with_allocator(&self, allocator: Arc<dyn Allocator>) -> Self {
        let Handle { owner, engine, pool, .. } = &*self.0;
        Self(Arc::new(Handle {
            owner: *owner,
            engine: engine.clone(),
            pool: pool.clone(),
            allocator: Some(allocator),
        }))
    }

    /// The same queue with a pool of its own, for a long loop whose scratch the shared pool would not keep.
    ///
    /// It keeps up to half of the device's memory, and frees it with the last clone and buffer.
    pub fn with_own_pool(&self) -> Self {
        let Handle { owner, engine, pool, .. } = &*self.0;
        Self(Arc::new(Handle {
            owner: *owner,
            engine: engine.clone(),
            pool: pool.roomier(),
            allocator: None,
        }))
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        self.0.pool.info()
    }

    /// The `CUstream` or `hipStream_t` that work is queued on, or `None` on the CPU.
    pub fn raw_stream(&self) -> Option<usize> {
        self.engine().stream().map(|stream| stream.raw)
    }

    /// Waits for the work in this queue, and for no other.
    pub fn synchronize(&self) -> Result<()> {
        self.engine().synchronize()
    }

    /// Hands the memory that the pool keeps for reuse back to the system.
    pub fn release_cached_memory(&self) {
        self.0.pool.release();
    }

    /// The most bytes that buffers from the pool have held at once, since this was last called.
    pub fn take_peak_memory(&self) -> usize {
        self.0.pool.take_peak()
    }

    pub(crate) fn owner(&self) -> Owner {
        self.0.owner
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub(crate) fn allocator(&self) -> &dyn Allocator {
        self.0.allocator.as_deref().unwrap_or(&self.0.pool)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({})", self.info().id(), self.info().name)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
