//! Keeps freed memory for reuse, since a driver's allocation takes longer than most kernels.
//!
//! A pool serves one queue, whose order makes it safe to hand a block out again at once.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::engine::Engine;
use crate::{Allocator, DeviceInfo, Error, Memory, Result, lock};

/// The pool keeps at most this part of the device's memory, so that other libraries are not starved.
const KEPT_SHARE: usize = 16;
/// What the pool keeps where the device's memory is not known.
const KEPT_BYTES_BY_DEFAULT: usize = 512 << 20;
/// Bounds the time of a search.
const KEPT_BLOCKS: usize = 256;

#[derive(Clone, Copy)]
struct Block {
    address: u64,
    bytes: usize,
}

pub(crate) struct Pool {
    info: DeviceInfo,
    engine: Arc<Engine>,
    kept_bytes: usize,
    /// The oldest comes first.
    kept: Mutex<VecDeque<Block>>,
    leased_bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
}

impl Pool {
    pub fn new(info: DeviceInfo, engine: Arc<Engine>) -> Arc<Self> {
        let kept_bytes = info.memory_bytes.map_or(KEPT_BYTES_BY_DEFAULT, |bytes| bytes / KEPT_SHARE);
        Self::keeping(kept_bytes, info, engine)
    }

    /// Another pool for the same queue, which keeps up to half of the device's memory.
    pub fn roomier(&self) -> Arc<Self> {
        Self::keeping(
            self.info.memory_bytes.map_or(usize::MAX, |bytes| bytes / 2),
            self.info.clone(),
            self.engine.clone(),
        )
    }

    fn keeping(kept_bytes: usize, info: DeviceInfo, engine: Arc<Engine>) -> Arc<Self> {
        Arc::new(Self {
            info,
            engine,
            kept_bytes,
            kept: Mutex::default(),
            leased_bytes: 0.into(),
            peak_bytes: 0.into(),
        })
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pub fn take_peak(&self) -> usize {
        self.peak_bytes.swap(self.leased_bytes.load(Relaxed), Relaxed)
    }

    pub fn release(&self) {
        let blocks = std::mem::take(&mut *lock(&self.kept));
        blocks.into_iter().for_each(|block| self.free(block));
    }

    fn free(&self, block: Block) {
        // SAFETY: the block came from this engine, and no buffer holds it.
        unsafe { self.engine.free(block.address, block.bytes) }
    }

    /// The smallest kept block that fits without wasting a quarter, the newest among equals.
    fn reuse(&self, bytes: usize) -> Option<Block> {
        let mut kept = lock(&self.kept);
        let fitting = kept
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, block)| (bytes..=bytes + bytes / 4).contains(&block.bytes));
        let (position, _) = fitting.min_by_key(|(_, block)| block.bytes)?;
        kept.remove(position)
    }

    fn fresh(&self, bytes: usize) -> Result<Option<Block>> {
        Ok(self.engine.allocate(bytes)?.map(|address| Block { address, bytes }))
    }

    fn keep(&self, block: Block) {
        if block.bytes > self.kept_bytes {
            return self.free(block);
        }
        let mut kept = lock(&self.kept);
        kept.push_back(block);
        while kept.len() > KEPT_BLOCKS
            || kept.iter().map(|block| block.bytes).sum::<usize>() > self.kept_bytes
        {
            kept.pop_front().into_iter().for_each(|oldest| self.free(oldest));
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.release();
    }
}

// SAFETY: blocks come from the device, and return to a pool that serves its queue alone.
unsafe impl Allocator for Arc<Pool> {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        // Sizes that differ a little from call to call round to the same block.
        let rounded = bytes.next_multiple_of((bytes.next_power_of_two() / 16).clamp(256, 2 << 20));
        let mut block = self.reuse(rounded);
        if block.is_none() {
            block = self.fresh(rounded)?;
        }
        if block.is_none() {
            self.release();
            block = self.fresh(rounded)?;
        }
        let block = block.ok_or_else(|| Error::OutOfMemory { device: self.info.id(), bytes })?;
        // SAFETY: no buffer holds the block yet.
        unsafe { self.engine.poison(block.address, block.bytes) };
        self.peak_bytes.fetch_max(self.leased_bytes.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Ok(Box::new(Lease { block, bytes, pool: self.clone() }))
    }
}

struct Lease {
    block: Block,
    /// What was asked for.
    bytes: usize,
    pool: Arc<Pool>,
}

impl Memory for Lease {
    fn address(&self) -> u64 {
        self.block.address
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.leased_bytes.fetch_sub(self.bytes, Relaxed);
        self.pool.keep(self.block);
    }
}
