//! The lane simulator: runs the GPU's schedule of each kernel on the host, and is stricter than a GPU.
//!
//! Each lane is a coroutine. Groups, waves and lanes take turns in an order drawn from a seed, and new memory
//! is poisoned, so a missing barrier or a read of unwritten memory gives a wrong result that can be repeated.

mod group;
mod lane;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use any3d_device::{Entry, GroupKernel, MAP_LANES, MapKernel};
use fastrand::Rng;
use group::{Group, Progress};

use crate::engine::Engine;
use crate::{Backend, Device, DeviceInfo, Error, Result, cpu};

/// How many groups are under way at once.
const RESIDENT_GROUPS: usize = 3;
/// After this many turns in a row in which lanes only paused, they are taken to wait for ever.
const MAX_IDLE_TURNS: u32 = 20_000;

/// Fills memory with what is a NaN as a float, and far out of bounds as an index.
pub(crate) fn poison(memory: &mut [u8]) {
    memory
        .iter_mut()
        .zip(0x7ff5_a5a5_u32.to_le_bytes().into_iter().cycle())
        .for_each(|(byte, poison)| *byte = poison);
}

pub(crate) struct Simulator {
    wave_width: u32,
    seed: u64,
}

impl Device {
    /// A lane simulator with waves of 32 or 64 lanes. The seed fixes the order in which lanes run.
    ///
    /// A launch fails on an access out of bounds, on a barrier or wave operation that not all lanes reach, and on
    /// a wait that cannot end.
    pub fn simulator(wave_width: u32, seed: u64) -> Result<Self> {
        if ![32, 64].contains(&wave_width) {
            return Err(Error::argument("wave_width", format!("must be 32 or 64, not {wave_width}")));
        }
        let name = format!("waves of {wave_width}, seed {seed}");
        let info = DeviceInfo { backend: Backend::Simulator, name, target: "baseline", ..cpu::info() };
        Ok(Self::new(info, Engine::Simulator(Simulator { wave_width, seed })))
    }
}

impl Simulator {
    pub fn map<K: MapKernel + Entry>(&self, count: usize, kernel: &K) -> Result<()> {
        let lanes = MAP_LANES as usize;
        let groups = shuffled(count.div_ceil(lanes), &mut Rng::with_seed(self.seed));
        let indices =
            groups.into_iter().flat_map(|group| (group * lanes..count.min((group + 1) * lanes)).rev());
        checked::<K>(|| {
            indices.for_each(|index| kernel.run(index));
            Ok(())
        })
    }

    pub fn groups<K: GroupKernel + Entry>(&self, count: usize, kernel: &K) -> Result<()> {
        let mut rng = Rng::with_seed(self.seed);
        let mut waiting = shuffled(count, &mut rng);
        checked::<K>(|| {
            let (mut resident, mut idle_turns) = (Vec::new(), 0);
            loop {
                while resident.len() < RESIDENT_GROUPS
                    && let Some(index) = waiting.pop()
                {
                    resident.push(Group::new(kernel, index, self.wave_width)?);
                }
                let Some(chosen) = rng.choice(0..resident.len()) else { return Ok(()) };
                match resident[chosen].take_turn(&mut rng)? {
                    Progress::Paused if idle_turns == MAX_IDLE_TURNS => {
                        return Err("its groups wait for something that no running group will do".to_owned());
                    }
                    Progress::Paused => idle_turns += 1,
                    Progress::Advanced => idle_turns = 0,
                    Progress::Finished => {
                        resident.swap_remove(chosen);
                        idle_turns = 0;
                    }
                }
            }
        })
    }
}

fn shuffled(count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    rng.shuffle(&mut order);
    order
}

/// Turns a broken rule or a panic, which would be a trap on a GPU, into an error.
fn checked<K: Entry>(run: impl FnOnce() -> std::result::Result<(), String>) -> Result<()> {
    let describe = |panic: Box<dyn Any + Send>| {
        let words =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it trapped: {}", words.unwrap_or("for an unknown reason")))
    };
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(describe)
        .map_err(|problem| Error::Kernel { name: K::NAME, problem })
}
