//! A simulated group: its lanes, and the rules by which they meet.

use std::cell::RefCell;
use std::marker::PhantomData;

use any3d_device::{GroupKernel, SharedMemory, Vec4};
use corosensei::Coroutine;
use corosensei::stack::DefaultStack;
use fastrand::Rng;

use super::lane::{Operation, SimulatedLane, Stop};
use super::poison;

/// Room for a panic to print its backtrace. Only the pages that are touched take memory.
const STACK_BYTES: usize = 512 << 10;

thread_local! {
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

pub(super) enum Progress {
    Advanced,
    Paused,
    Finished,
}

#[derive(Clone, Copy)]
enum State {
    /// With the result of the operation that it stopped at.
    Ready(u64),
    Waiting(Stop),
    Finished,
}

pub(super) struct Group<'a> {
    index: usize,
    wave_width: usize,
    lanes: Vec<Coroutine<u64, Stop, (), DefaultStack>>,
    states: Vec<State>,
    /// The waves that have neither finished nor reached a barrier.
    ready_waves: Vec<usize>,
    _shared: Vec<Vec4<u32>>,
    kernel: PhantomData<&'a ()>,
}

impl<'a> Group<'a> {
    pub fn new<K: GroupKernel>(kernel: &'a K, group: usize, wave_width: u32) -> Result<Self, String> {
        let bytes = if wave_width == 64 { K::WAVE64_SHARED_BYTES } else { K::SHARED_BYTES };
        let mut shared = vec![Vec4([0_u32; 4]); bytes.div_ceil(16)];
        poison(bytemuck::cast_slice_mut(&mut shared));
        let memory = shared.as_mut_ptr().cast();
        let start_lane = |index| {
            let stack =
                SPARE_STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
            let stack = stack.map_err(|error| format!("there is no memory for a lane's stack: {error}"))?;
            // SAFETY: dropping the group ends its lanes, before the kernel or the shared memory goes.
            Ok(unsafe {
                Coroutine::with_stack_unchecked(stack, move |yielder, _| {
                    let lane = SimulatedLane { yielder, group, index, group_size: K::LANES, wave_width };
                    kernel.run(&lane, SharedMemory::from_raw(memory, bytes));
                })
            })
        };
        Ok(Self {
            index: group,
            wave_width: wave_width as usize,
            lanes: (0..K::LANES).map(start_lane).collect::<Result<_, String>>()?,
            states: vec![State::Ready(0); K::LANES as usize],
            ready_waves: (0..(K::LANES / wave_width) as usize).collect(),
            _shared: shared,
            kernel: PhantomData,
        })
    }

    /// Runs one wave for a while, so that it gets well ahead of the others.
    pub fn take_turn(&mut self, rng: &mut Rng) -> Result<Progress, String> {
        let position = rng.usize(..self.ready_waves.len());
        let first = self.ready_waves[position] * self.wave_width;
        for _ in 0..rng.u32(1..64) {
            if self.run_lanes(first, rng) {
                return Ok(Progress::Paused);
            }
            match self.meeting(first..first + self.wave_width)? {
                Some(stop) if stop.operation != Operation::Barrier => self.exchange(first, stop.operation),
                _ => {
                    self.ready_waves.swap_remove(position);
                    return if self.ready_waves.is_empty() {
                        self.pass_barrier()
                    } else {
                        Ok(Progress::Advanced)
                    };
                }
            }
        }
        Ok(Progress::Advanced)
    }

    /// Runs each ready lane of a wave to its next stop, and says whether any paused.
    fn run_lanes(&mut self, first: usize, rng: &mut Rng) -> bool {
        let (mut paused, order) = (false, rng.usize(..self.wave_width));
        for lane in (0..self.wave_width).map(|offset| first + (offset ^ order)) {
            let State::Ready(result) = self.states[lane] else { continue };
            self.states[lane] = match self.lanes[lane].resume(result).as_yield() {
                Some(stop) if stop.operation == Operation::Pause => {
                    paused = true;
                    State::Ready(0)
                }
                Some(stop) => State::Waiting(stop),
                None => State::Finished,
            };
        }
        paused
    }

    /// The stop at which all of these lanes wait, or `None` if all have finished.
    fn meeting(&self, lanes: std::ops::Range<usize>) -> Result<Option<Stop>, String> {
        let stop_of =
            |lane: usize| if let State::Waiting(stop) = self.states[lane] { Some(stop) } else { None };
        let Some((waiter, stop)) = lanes.clone().find_map(|lane| Some((lane, stop_of(lane)?))) else {
            return Ok(None);
        };
        let Some(absent) = lanes.clone().find(|&lane| !stop_of(lane).is_some_and(|other| other.meets(&stop)))
        else {
            return Ok(Some(stop));
        };
        let elsewhere =
            stop_of(absent).map_or("has returned".to_owned(), |other| format!("waits at {other}"));
        Err(format!(
            "not all lanes reach {stop}: in group {}, lane {waiter} does and lane {absent} {elsewhere}",
            self.index
        ))
    }

    /// Carries out the wave operation that all lanes of a wave wait at.
    fn exchange(&mut self, first: usize, operation: Operation) {
        let states = &mut self.states[first..first + self.wave_width];
        let mut operands = [(0, 0); 64];
        for (operand, state) in operands.iter_mut().zip(&*states) {
            if let State::Waiting(stop) = state {
                *operand = (u64::from(stop.value), stop.source as usize);
            }
        }
        let weight = |lane| if operation == Operation::Ballot { lane } else { 0 };
        let total: u64 = operands.iter().enumerate().map(|(lane, (value, _))| value << weight(lane)).sum();
        for (state, (_, source)) in states.iter_mut().zip(operands) {
            *state = State::Ready(if operation == Operation::Shuffle { operands[source].0 } else { total });
        }
    }

    fn pass_barrier(&mut self) -> Result<Progress, String> {
        if self.meeting(0..self.lanes.len())?.is_none() {
            return Ok(Progress::Finished);
        }
        self.states.fill(State::Ready(0));
        self.ready_waves.extend(0..self.lanes.len() / self.wave_width);
        Ok(Progress::Advanced)
    }
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        for mut lane in self.lanes.drain(..) {
            // SAFETY: kernels own nothing that needs dropping, and nothing else points into a lane's stack.
            unsafe { lane.force_reset() };
            SPARE_STACKS.with_borrow_mut(|stacks| stacks.push(lane.into_stack()));
        }
    }
}
