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
        self.push_if(true, item);
    }

    /// Adds the next item if it is `present`, without a branch for lanes to part at.
    #[inline(always)]
    pub fn push_if(&mut self, present: bool, item: u32) {
        self.put(0, present, item);
        self.position = self.position.wrapping_add(present as u32);
    }

    /// Adds `item`, `item + 1` and so on, `count` items in all, where `count` is at most `MOST`.
    #[inline(always)]
    pub fn push_run<const MOST: u32>(&mut self, item: u32, count: u32) {
        for offset in 0..MOST {
            self.put(offset, offset < count, item + offset);
        }
        self.position = self.position.wrapping_add(count);
    }

    #[inline(always)]
    fn put(&self, offset: u32, present: bool, item: u32) {
        let position = self.position.wrapping_add(offset);
        if present & (position < self.items.capacity()) {
            self.items.set(position, item);
        }
    }
}

impl<'a> WorkList<'a> {
    /// Takes four bytes of shared memory for each of `capacity` items. More items than that take several rounds.
    #[inline(always)]
    pub fn new(shared: &mut SharedMemory<'a>, capacity: u32) -> Self {
        Self { items: shared.take(capacity) }
    }

    /// Calls `make(output, item)` for each item that the lanes `list`. All lanes call it, and a barrier
    /// comes before the first `make`. Put a barrier between two uses.
    #[inline(always)]
    #[track_caller]
    pub fn run(
        &self,
        lane: &impl Lane,
        outputs: Expansion,
        list: impl Fn(&mut Sink),
        make: impl Fn(u32, u32),
    ) {
        let mut start = outputs.group.start;
        while start < outputs.group.end {
            let len = self.items.capacity().min(outputs.group.end - start);
            if outputs.first < start + len {
                list(&mut Sink { items: self.items, position: outputs.first.wrapping_sub(start) });
            }
            lane.barrier();
            let mut position = lane.index();
            while position < len {
                make(start + position, self.items.get(position));
                position += lane.group_size();
            }
            start += len;
            if start < outputs.group.end {
                lane.barrier();
            }
        }
    }
}
