//! A simulated lane, which stops at each point where it must meet other lanes.

use std::fmt;
use std::panic::Location;

use any3d_device::Lane;
use corosensei::Yielder;

/// What a lane waits at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Barrier,
    Ballot,
    Shuffle,
    Sum,
    Pause,
}

/// A lane's stop: the operation, its place in the source, and the lane's operands.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub operation: Operation,
    site: &'static Location<'static>,
    pub value: u32,
    pub source: u32,
}

impl Stop {
    pub fn meets(&self, other: &Self) -> bool {
        self.operation == other.operation && (std::ptr::eq(self.site, other.site) || self.site == other.site)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.operation == Operation::Barrier { "barrier" } else { "wave operation" };
        write!(out, "the {name} at {}", self.site)
    }
}

pub(super) struct SimulatedLane<'a> {
    pub yielder: &'a Yielder<u64, Stop>,
    pub group: usize,
    pub index: u32,
    pub group_size: u32,
    pub wave_width: u32,
}

impl SimulatedLane<'_> {
    #[track_caller]
    fn stop(&self, operation: Operation, value: u32, source: u32) -> u64 {
        self.yielder.suspend(Stop { operation, site: Location::caller(), value, source })
    }
}

impl Lane for SimulatedLane<'_> {
    fn group(&self) -> usize {
        self.group
    }

    fn index(&self) -> u32 {
        self.index
    }

    fn group_size(&self) -> u32 {
        self.group_size
    }

    fn wave_width(&self) -> u32 {
        self.wave_width
    }

    fn barrier(&self) {
        self.stop(Operation::Barrier, 0, 0);
    }

    fn wave_barrier(&self) {
        // Lanes take turns, so any meeting of the wave orders its memory here.
        self.stop(Operation::Ballot, 0, 0);
    }

    fn ballot(&self, vote: bool) -> u64 {
        self.stop(Operation::Ballot, vote.into(), 0)
    }

    fn shuffle(&self, value: u32, source: u32) -> u32 {
        self.stop(Operation::Shuffle, value, source % self.wave_width) as u32
    }

    fn wave_sum(&self, value: u32) -> u32 {
        self.stop(Operation::Sum, value, 0) as u32
    }

    fn pause(&self) {
        self.stop(Operation::Pause, 0, 0);
    }
}
