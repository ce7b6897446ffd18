//! The host's side of a kernel that adds up several sums.

use any3d_cloud_kernels::sums::{LANES, MAX_TILES, Tiles};
use any3d_runtime::{Buffer, Device, In, Result};

/// Room for the `N` sums of each group of a kernel that is built on [`Tiles`].
pub struct Sums<const N: usize> {
    count: usize,
    size: usize,
    sums: Buffer<f32>,
}

impl<const N: usize> Sums<N> {
    /// For `count` terms.
    pub fn new(device: &Device, count: usize) -> Result<Self> {
        let size = count.div_ceil(MAX_TILES).max(1).next_multiple_of(LANES as usize);
        Ok(Self { count, size, sums: device.allocate(count.div_ceil(size) * N)? })
    }

    /// The number of groups to launch.
    pub fn groups(&self) -> usize {
        self.sums.len() / N
    }

    /// The kernel's argument.
    pub fn tiles(&mut self) -> Tiles<'_> {
        Tiles { count: self.count, size: self.size, sums: self.sums.out() }
    }

    /// The groups' sums, for a kernel that adds them up.
    pub fn view(&self) -> In<'_, f32> {
        self.sums.view()
    }

    /// Waits for the kernel, and adds up the groups' sums.
    pub fn totals(&self) -> Result<[f64; N]> {
        let sums = self.sums.download()?;
        Ok(std::array::from_fn(|column| {
            sums.iter().skip(column).step_by(N).fold(0.0, |sum, &part| sum + part as f64)
        }))
    }
}
