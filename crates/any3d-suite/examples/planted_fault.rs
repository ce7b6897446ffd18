//! Launches a kernel with the named fault on the first AMD GPU, and fails unless the result is right.
//!
//! It is a program of its own because a fault ends the process. Run it only on a virtual GPU: some faults hang.
#![allow(unsafe_code)]

use std::error::Error;
use std::sync::Arc;

use any3d::Device;
use any3d::runtime::{self, Allocator, Memory};
use any3d_device::{Entry, GroupKernel, Lane, SharedMemory, Signature, arguments};
use any3d_suite::KERNELS;
use any3d_suite_kernels::LANES;
use any3d_suite_kernels::planted::{Census, Fault};

const GROUPS: usize = 4;
const ALL_LANES: usize = GROUPS * LANES as usize;

/// Gives one word less than it is asked for.
struct ShortChanging(Device);

// SAFETY: this breaks the contract on purpose, and only a virtual GPU's kernel touches the memory.
unsafe impl Allocator for ShortChanging {
    fn allocate(&self, bytes: usize) -> runtime::Result<Box<dyn Memory>> {
        Ok(self.0.allocate::<u8>(bytes - 4)?.into_memory().expect("the buffer is not empty"))
    }
}

arguments! {
    /// The kernel as a host would see it that has one more argument than the image.
    struct Longer<'a> {
        census: Census<'a>,
        extra: u64,
    }
}

impl GroupKernel for Longer<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = Census::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        self.census.run(lane, shared);
    }

    fn run_serial(&self, group: usize) {
        self.census.run_serial(group);
    }
}

// SAFETY: this breaks the contract on purpose, and the launch is refused.
unsafe impl Entry for Longer<'_> {
    const NAME: &'static str = Census::NAME;
    const SIGNATURE: Signature = Signature::group::<Self>();
}

fn run(name: &str) -> Result<(), Box<dyn Error>> {
    let fault = match name {
        "narrow-ballot" => Fault::NarrowBallot,
        "lock-in-each-lane" => Fault::LockInEachLane,
        "missing-barrier" => Fault::MissingBarrier,
        "none" | "past-the-view" | "past-the-allocation" | "longer-arguments" | "too-few-groups" => {
            Fault::None
        }
        _ => return Err(format!("there is no fault named {name:?}").into()),
    };
    let device = Device::open("hip")?;
    let (mut tally, mut mirrors) = (device.zeros(2)?, device.allocate(ALL_LANES)?);
    let mut short = device.with_allocator(Arc::new(ShortChanging(device.clone()))).allocate(ALL_LANES + 1)?;
    let output = match name {
        "past-the-view" => mirrors.out().slice(1..ALL_LANES),
        "past-the-allocation" => short.out().slice(1..ALL_LANES + 1),
        _ => mirrors.out(),
    };
    let census = Census { fault, tally: tally.out(), mirrors: output };
    match name {
        "longer-arguments" => device.groups(&KERNELS, GROUPS, Longer { census, extra: 0 })?,
        "too-few-groups" => device.groups(&KERNELS, GROUPS - 1, census)?,
        _ => device.groups(&KERNELS, GROUPS, census)?,
    }

    let mut mirrors = mirrors.download()?.into_iter().zip(0..);
    if let Some((mirror, own)) = mirrors.find(|&(mirror, own)| mirror != LANES - 1 - own % LANES) {
        return Err(format!("the mirror of lane {own} is {mirror:#x}").into());
    }
    match tally.download()?[1] as usize {
        ALL_LANES => Ok(()),
        counted => Err(format!("the kernel counted {counted} of {ALL_LANES} lanes").into()),
    }
}

fn main() -> Result<(), String> {
    run(&std::env::args().nth(1).unwrap_or_default()).map_err(|error| error.to_string())
}
