//! The memory of a volume's blocks, and its growth.

use any3d_device::Vec4;
use any3d_fusion_kernels::blocks::{Blocks, CopyQuads, HEADER_WORDS, block_values, unseen_block};
use any3d_fusion_kernels::directory::{Directory, Layout, Register, Registry};
use any3d_fusion_kernels::select::TALLY_WORDS;
use any3d_runtime::{Buffer, Device, Error, In, Out, Result};

use crate::KERNELS;

/// What growth leaves free for each block, so that a volume which fills its device can still be meshed.
const SPARE_BYTES: usize = 4096;

#[derive(Debug)]
pub(crate) struct Store {
    pub layout: Layout,
    pub channels: u32,
    /// The blocks in use are those from 1 to this. Block 0 stands for all that are missing.
    pub count: usize,
    pub values: Buffer<f32>,
    pub headers: Buffer<u32>,
    pub table: Buffer<u32>,
    /// Room to list every block.
    pub list: Buffer<Vec4<i32>>,
    /// Counters that each frame leaves at zero for the next.
    pub tally: Buffer<u32>,
}

impl Store {
    pub fn new(device: &Device, layout: Layout, channels: u32) -> Result<Self> {
        Ok(Self {
            layout,
            channels,
            count: 0,
            values: device.upload(&unseen_block(channels).collect::<Vec<_>>())?,
            headers: device.zeros(HEADER_WORDS)?,
            table: device.zeros(layout.table_words(0))?,
            list: device.allocate(0)?,
            tally: device.zeros(TALLY_WORDS)?,
        })
    }

    pub fn device(&self) -> &Device {
        self.values.device()
    }

    pub fn capacity(&self) -> usize {
        self.list.len()
    }

    pub fn bytes(&self) -> usize {
        4 * (self.values.len()
            + self.headers.len()
            + self.table.len()
            + self.tally.len()
            + 4 * self.list.len())
    }

    pub fn blocks(&self) -> Blocks<'_> {
        Blocks { values: self.values.view(), headers: self.headers.view(), channels: self.channels }
    }

    pub fn directory(&self) -> Directory<'_> {
        Directory { layout: self.layout, words: self.table.view() }
    }

    /// A copy with room for so many blocks.
    pub fn with_capacity(&self, capacity: usize) -> Result<Self> {
        let (device, block_values) = (self.device(), block_values(self.channels));
        let mut copy = Self {
            values: device.allocate((capacity + 1) * block_values)?,
            headers: device.allocate((capacity + 1) * HEADER_WORDS)?,
            table: device.allocate(self.layout.table_words(capacity))?,
            list: device.allocate(capacity)?,
            tally: device.zeros(TALLY_WORDS)?,
            ..*self
        };
        let copy_blocks = |from: In<u32>, to: Out<u32>, words: usize| {
            let quads = (self.count + 1) * words / 4;
            device.map(&KERNELS, quads, CopyQuads { from: from.cast(), to: to.cast() })
        };
        copy_blocks(self.values.view().cast(), copy.values.out().cast(), block_values)?;
        copy_blocks(self.headers.view(), copy.headers.out(), HEADER_WORDS)?;
        copy.rebuild_table()?;
        Ok(copy)
    }

    /// Makes the table name the blocks in use and no others. It allocates nothing.
    pub fn rebuild_table(&mut self) -> Result<()> {
        let device = self.values.device();
        device.clear(self.table.out())?;
        let registry = Registry { layout: self.layout, words: self.table.out() };
        device.map(&KERNELS, self.count, Register { headers: self.headers.view(), registry })
    }

    /// Makes room for `needed` blocks, and for half as many again if the device and `limit` allow.
    pub fn grow(&mut self, needed: usize, limit: usize) -> Result<()> {
        if needed > limit {
            let problem = format!("is {limit}, and this frame needs more. The volume is as it was before");
            return Err(Error::argument("max_blocks", problem));
        }
        let attempt = |capacity: usize| {
            // The present blocks are freed, which counts towards what is spare.
            let spare = (capacity * SPARE_BYTES).saturating_sub(4 * self.values.len());
            let _spare = self.device().allocate::<u8>(spare)?;
            self.with_capacity(capacity)
        };
        let generous = (needed + needed / 2).min(limit).min(self.layout.most_blocks());
        *self = match attempt(generous) {
            Err(Error::OutOfMemory { .. }) if generous > needed => attempt(needed),
            outcome => outcome,
        }?;
        Ok(())
    }
}
