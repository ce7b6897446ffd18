//! A GPU's ordered queue of work.

use any3d_device::{Entry, Launch};

use super::{Gpu, Handle};
use crate::{Kernels, Result};

/// HIP refuses a launch of 2^32 lanes or more.
const MAX_LANES_PER_LAUNCH: usize = 1 << 31;

pub(crate) struct Stream {
    pub gpu: &'static Gpu,
    pub raw: Handle,
    owned: bool,
}

impl Stream {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        Ok(Self { gpu, raw: gpu.with(|driver| driver.create_stream())?, owned: true })
    }

    /// The caller's stream, which outlives the result.
    pub fn borrowed(gpu: &'static Gpu, raw: Handle) -> Self {
        Self { gpu, raw, owned: false }
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is this GPU's.
        self.gpu.with(|driver| unsafe { driver.wait_for_stream(self.raw) })
    }

    /// Queues a kernel whose memory is this stream's. No groups means no launch, which the drivers would refuse.
    pub fn launch<K: Entry>(&self, kernels: &Kernels, groups: usize, count: usize, kernel: K) -> Result<()> {
        let lanes = K::SIGNATURE.lanes as u32;
        let groups_per_launch = MAX_LANES_PER_LAUNCH / lanes as usize;
        (0..groups).step_by(groups_per_launch).try_for_each(|first_group| {
            let function = self.gpu.function::<K>(kernels)?;
            let groups = groups_per_launch.min(groups - first_group) as u32;
            let mut block = Launch { first_group, count, kernel };
            // SAFETY: `function` checked that the image was built for this block, which the driver copies.
            self.gpu.with(|driver| unsafe {
                driver.launch(function, groups, lanes, (&raw mut block).cast(), self.raw)
            })
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the stream is not used again. The driver finishes its queued work.
            _ = self.gpu.with(|driver| unsafe { driver.destroy_stream(self.raw) });
        }
    }
}
