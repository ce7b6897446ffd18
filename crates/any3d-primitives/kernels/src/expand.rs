//! Shares out work of which each lane has a different amount.
//!
//! Each lane lists its items in shared memory, which is cheap. The group then takes one item a lane, so that
//! the costly part keeps every lane busy and neighbouring lanes write neighbouring outputs.

use core::ops::Range;

use any3d_device::{Lane, Shared, SharedMemory};

/// Room for items that wait for a lane, each described in 32 bits.
pub struct WorkList<'a> {
    items: Shared<'a, u32>,
}

/// Which outputs a group and one of its lanes make.
pub struct Expansion {
    /// The group's outputs, the same in all lanes.
    pub group: Range<u32>,
    /// The first of this lane's outputs.
    pub first: u32,
}

/// One lane's item, among those that its wave takes together.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The item. Lanes past the wave's last one get that one again.
    pub item: u32,
    /// The item's output.
    pub output: u32,
    /// The output of the wave's first lane.
    pub wave_first: u32,
    /// The number of items that the wave has.
    pub wave_count: u32,
}

/// Takes one lane's items, in order.
pub struct Sink<'a> {
    items: Shared<'a, u32>,
    /// Wraps below zero while the items belong to an earlier round.
    position: u32,
}

impl Sink<'_> {
    /// Adds the next item.
    #[inline(always)]
    pub fn push(&mut self, item: u32) {
        if self.position < self.items.capacity() {
            self.items.set(self.position, item);
        }
        self.position = self.position.wrapping_add(1);
    }
}

impl<'a> WorkList<'a> {
    /// Takes four bytes of shared memory for each of `capacity` items. More items than that take several rounds.
    #[inline(always)]
    pub fn new(shared: &mut SharedMemory<'a>, capacity: u32) -> Self {
        Self { items: shared.take(capacity) }
    }

    /// Calls `make` for each item that the lanes `list`, in whole waves. All lanes call it, and a barrier
    /// comes before the first `make`. Put a barrier between two uses.
    #[inline(always)]
    #[track_caller]
    pub fn run(&self, lane: &impl Lane, outputs: Expansion, list: impl Fn(&mut Sink), make: impl Fn(Turn)) {
        let mut start = outputs.group.start;
        while start < outputs.group.end {
            let len = self.items.capacity().min(outputs.group.end - start);
            if outputs.first < start + len {
                list(&mut Sink { items: self.items, position: outputs.first.wrapping_sub(start) });
            }
            lane.barrier();
            let mut first = lane.wave() * lane.wave_width();
            while first < len {
                let position = (first + lane.index_in_wave()).min(len - 1);
                let (item, wave_count) = (self.items.get(position), lane.wave_width().min(len - first));
                make(Turn { item, output: start + position, wave_first: start + first, wave_count });
                first += lane.group_size();
            }
            start += len;
            if start < outputs.group.end {
                lane.barrier();
            }
        }
    }
}
