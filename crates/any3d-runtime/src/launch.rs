//! Typed launches.

use any3d_device::{Entry, GroupKernel, MAP_LANES, MapKernel};

use crate::engine::Engine;
use crate::{Device, Error, Kernels, Result, cpu};

/// The fewest indices of a map kernel that are worth handing to another thread.
const MIN_INDICES_PER_TASK: usize = 4096;

impl Device {
    /// Queues a map kernel for each index below `count`.
    pub fn map<K: MapKernel + Entry>(&self, kernels: &Kernels, count: usize, kernel: K) -> Result<()> {
        match self.engine_for(&kernel)? {
            Engine::Cpu => {
                cpu::for_each(
                    count,
                    MIN_INDICES_PER_TASK,
                    kernel,
                    #[inline(always)]
                    |kernel, index| kernel.run(index),
                );
                Ok(())
            }
            #[cfg(feature = "simulator")]
            Engine::Simulator(simulator) => simulator.map(count, &kernel),
            Engine::Gpu(stream) => stream.launch(kernels, count.div_ceil(MAP_LANES as usize), count, kernel),
        }
    }

    /// Queues `count` groups of a group kernel.
    pub fn groups<K: GroupKernel + Entry>(&self, kernels: &Kernels, count: usize, kernel: K) -> Result<()> {
        match self.engine_for(&kernel)? {
            Engine::Cpu => {
                cpu::for_each(
                    count,
                    1,
                    kernel,
                    #[inline(always)]
                    |kernel, group| kernel.run_serial(group),
                );
                Ok(())
            }
            #[cfg(feature = "simulator")]
            Engine::Simulator(simulator) => simulator.groups(count, &kernel),
            Engine::Gpu(stream) => stream.launch(kernels, count, count, kernel),
        }
    }

    fn engine_for<K: Entry>(&self, kernel: &K) -> Result<&Engine> {
        if kernel.belongs_to(self.owner()) {
            return Ok(self.engine());
        }
        let problem = format!("it runs on {self}, but was given memory of another device or stream");
        Err(Error::Kernel { name: K::NAME, problem })
    }
}
