//! Gives the waves of a few resident groups their turns, and notices those that cannot finish.

use fastrand::Rng;

use crate::fault::{Fault, Result, fail};
use crate::launch::Launch;
use crate::memory::{Global, Lds};
use crate::program::{Decoder, Program, State};
use crate::step::Context;
use crate::vector::Workspace;
use crate::wave::Wave;

const RESIDENT_GROUPS: usize = 4;
/// A turn has up to 2^12 instructions, which lets a wave run far ahead of its group.
const LONGEST_TURN_LOG2: u32 = 12;
/// After this many instructions with no progress turns grow, so that one long computation can finish.
const PATIENCE: u64 = 1 << 22;
/// Instructions with no change to memory and no wave ending.
const STALL_LIMIT: u64 = 1 << 26;
/// The same for lanes' atomics, which take far longer.
const IDLE_ATOMIC_LIMIT: u64 = 1 << 24;
/// Instructions with no wave ending.
const RUNAWAY_LIMIT: u64 = 1 << 30;

struct Slot {
    wave: Wave,
    position: u32,
    state: State,
}

#[derive(Default)]
struct Group {
    id: [u64; 3],
    slots: Vec<Slot>,
    lds: Lds,
}

impl Group {
    fn start(&mut self, id: [u64; 3], launch: &Launch, entry: u32) {
        self.id = id;
        self.lds.reset(launch.lds_bytes);
        let mut indices = self.slots.len()..;
        self.slots.resize_with(launch.wave_count(id), || {
            let wave = Wave::new(indices.next().unwrap_or_default());
            Slot { wave, position: entry, state: State::Ready }
        });
        for slot in &mut self.slots {
            launch.start_wave(&mut slot.wave, id);
            (slot.position, slot.state) = (entry, State::Ready);
        }
    }

    /// Wakes the waves whose barrier all have arrived at.
    fn release(&mut self, program: &Program) -> Result<()> {
        let arrivals = |slot: &&Slot| slot.wave.arrivals;
        let completed = self.slots.iter().map(|slot| slot.wave.arrivals).min().unwrap_or(0);
        self.lds.set_barriers(completed);
        for slot in &mut self.slots {
            if slot.state == State::Waiting && slot.wave.arrivals <= completed {
                slot.state = State::Ready;
            }
        }
        let in_state = |state| self.slots.iter().filter(move |slot| slot.state == state);
        if let Some(waiting) = in_state(State::Waiting).max_by_key(arrivals)
            && let Some(ended) =
                in_state(State::Ended).find(|slot| slot.wave.arrivals < waiting.wave.arrivals)
        {
            fail!(
                "a barrier cannot complete: wave {} ended without reaching it, and wave {} waits before {}, in group {:?}",
                ended.wave.index,
                waiting.wave.index,
                program.describe(waiting.position),
                self.id
            );
        }
        Ok(())
    }
}

/// Counts instructions since the last signs of life.
#[derive(Default)]
struct Watchdog {
    since_progress: u64,
    since_end: u64,
    idle_atomics: u64,
}

impl Watchdog {
    fn record(&mut self, instructions: u64, context: &Context, ended: bool) -> Result<()> {
        (self.since_progress, self.idle_atomics) = match context.changed_memory || ended {
            true => (0, 0),
            false => (self.since_progress + instructions, self.idle_atomics + context.idle_atomics),
        };
        self.since_end = if ended { 0 } else { self.since_end + instructions };
        if self.idle_atomics > IDLE_ATOMIC_LIMIT {
            fail!(
                "a wave never ends: {IDLE_ATOMIC_LIMIT} atomics changed nothing, as when lanes spin on a lock"
            );
        }
        if self.since_progress > STALL_LIMIT {
            fail!("a wave never ends: {STALL_LIMIT} instructions changed no memory");
        }
        if self.since_end > RUNAWAY_LIMIT {
            fail!("a wave never ends: none did in {RUNAWAY_LIMIT} instructions");
        }
        Ok(())
    }
}

pub(crate) struct Scheduler {
    rng: Rng,
    groups: [Group; RESIDENT_GROUPS],
    workspace: Box<Workspace>,
    pub instructions: u64,
}

impl Scheduler {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            groups: Default::default(),
            workspace: Box::default(),
            instructions: 0,
        }
    }

    fn turn(&mut self, watchdog: &Watchdog) -> u64 {
        if watchdog.since_progress > PATIENCE {
            return watchdog.since_progress / 4;
        }
        let longest = 1 << self.rng.u32(..=LONGEST_TURN_LOG2);
        self.rng.u64(1..=longest)
    }

    pub fn run(
        &mut self,
        launch: &Launch,
        program: &mut Program,
        decoder: &Decoder,
        global: &mut Global,
    ) -> Result<()> {
        let entry = program.find(launch.kernel.entry, decoder, global)?;
        let mut pending = launch.groups();
        // The resident group and the wave of all that can run.
        let mut ready = Vec::new();
        for (resident, (group, id)) in self.groups.iter_mut().zip(pending.by_ref()).enumerate() {
            group.start(id, launch, entry);
            ready.extend((0..group.slots.len()).map(|index| (resident, index)));
        }

        let mut watchdog = Watchdog::default();
        while !ready.is_empty() {
            let (resident, index) = ready[self.rng.usize(..ready.len())];
            let turn = self.turn(&watchdog);
            let group = &mut self.groups[resident];
            let (id, slot) = (group.id, &mut group.slots[index]);
            let locate = |fault: Fault| fault.within(format_args!("wave {index} of group {id:?}"));
            let mut context = Context {
                global,
                lds: &mut group.lds,
                workspace: &mut self.workspace,
                changed_memory: false,
                idle_atomics: 0,
            };
            let arrivals = slot.wave.arrivals;
            let (state, done) = program
                .run(&mut slot.wave, &mut slot.position, turn, decoder, &mut context)
                .map_err(locate)?;
            slot.state = state;
            self.instructions += done;
            watchdog
                .record(done, &context, state == State::Ended)
                .map_err(|fault| locate(fault.within(program.describe(slot.position))))?;
            if state == State::Ready && slot.wave.arrivals == arrivals {
                continue;
            }

            group.release(program)?;
            if group.slots.iter().all(|slot| slot.state == State::Ended)
                && let Some(id) = pending.next()
            {
                group.start(id, launch, entry);
            }
            ready.retain(|&(other, _)| other != resident);
            let awake = group.slots.iter().filter(|slot| slot.state == State::Ready);
            ready.extend(awake.map(|slot| (resident, slot.wave.index)));
        }
        Ok(())
    }
}
