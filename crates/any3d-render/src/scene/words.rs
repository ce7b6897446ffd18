//! Many arrays as one, since a kernel cannot follow pointers in a table.

use std::collections::HashMap;

use any3d_render_kernels::tables::CopyWords;
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::KERNELS;

/// The words start with the linear values of sRGB's bytes.
const SRGB_LEN: usize = 256;

/// The arrays that [`Tables::words`](any3d_render_kernels::tables::Tables::words) is to hold.
pub(crate) struct Words<'a> {
    device: &'a Device,
    arrays: Vec<In<'a, u32>>,
    starts: HashMap<(u64, usize), u32>,
    len: usize,
}

impl<'a> Words<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, arrays: Vec::new(), starts: HashMap::new(), len: SRGB_LEN }
    }

    /// Where an array will start. One that comes again is kept once.
    pub fn add(&mut self, name: &'static str, array: In<'a, u32>) -> Result<u32> {
        self.device.check_owns(name, &array)?;
        let start = *self.starts.entry((array.address(), array.len())).or_insert_with(|| {
            self.arrays.push(array);
            self.len += array.len();
            (self.len - array.len()) as u32
        });
        match u32::try_from(self.len) {
            Ok(_) => Ok(start),
            Err(_) => {
                Err(Error::argument(name, "takes the scene's attributes and images past the limit of 16 GiB"))
            }
        }
    }

    pub fn join(self) -> Result<Buffer<u32>> {
        let linear = |byte: usize| match byte as f64 / 255.0 {
            low @ ..=0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        };
        let table = self
            .device
            .upload(&std::array::from_fn::<_, SRGB_LEN, _>(|byte| (linear(byte) as f32).to_bits()))?;
        let (mut words, mut start) = (self.device.allocate(self.len)?, 0);
        for from in [table.view()].into_iter().chain(self.arrays) {
            self.device.map(
                &KERNELS,
                from.len(),
                CopyWords { from, to: words.out().slice(start..start + from.len()) },
            )?;
            start += from.len();
        }
        Ok(words)
    }
}
