//! Moves each active lane's data, lowest lane first.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use super::address::{Address, Space};
use super::atomic::Update;
use super::lds::Touch;
use crate::fault::{Result, fail};
use crate::step::{Context, Flow, Step, step};
use crate::wave::{ROW, Wave, lanes};

/// The size of a load or a store, and where a value of less than a word lies in its register.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub bytes: usize,
    pub is_signed: bool,
    /// The first bit of the one half that is used.
    pub half: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Access {
    Load { format: Format, destination: usize },
    Store { format: Format, data: usize },
    Atomic { update: Update, wide: bool, data: [usize; 2], destination: Option<usize> },
}

/// One lane's place in memory.
#[derive(Clone, Copy)]
struct Location {
    space: Space,
    address: u64,
    lane: usize,
}

impl Location {
    /// A pointer that is valid for `len` bytes until the wave or the context is next resized.
    #[inline(always)]
    fn pointer(self, len: usize, wave: &mut Wave, context: &mut Context) -> Result<*mut u8> {
        let (offset, size) = (self.address as u32 as usize, wave.scratch_per_lane);
        match self.space {
            Space::Lds => context.lds.locate(offset, len),
            Space::Scratch if offset + len <= size => {
                Ok(wave.scratch[self.lane * size + offset..].as_mut_ptr())
            }
            Space::Scratch => {
                fail!("an access to {len} bytes at {offset:#x} is outside the lane's {size} bytes of scratch")
            }
            Space::Global | Space::Flat => context.global.locate(self.address, len),
        }
    }

    #[inline(always)]
    fn record(self, len: usize, touch: Touch, wave: &Wave, context: &mut Context) -> Result<()> {
        match self.space {
            Space::Lds => context.lds.record(self.address as u32 as usize, len, wave.index, touch),
            _ => Ok(()),
        }
    }
}

#[inline(always)]
fn load<const LEN: usize>(
    at: Location,
    format: Format,
    first: usize,
    wave: &mut Wave,
    context: &mut Context,
) -> Result<()> {
    // SAFETY: the pointer is checked for this many bytes.
    let bytes = unsafe { at.pointer(LEN, wave, context)?.cast::<[u8; LEN]>().read() };
    for (index, word) in bytes.as_chunks().0.iter().enumerate() {
        *wave.lane_mut(first + index, at.lane) = u32::from_le_bytes(*word);
    }
    if LEN < 4 {
        let mut word = [if format.is_signed && bytes[LEN - 1] >= 0x80 { 0xff } else { 0 }; 4];
        word[..LEN].copy_from_slice(&bytes);
        let (value, register) = (u32::from_le_bytes(word), wave.lane_mut(first, at.lane));
        *register =
            format.half.map_or(value, |shift| *register & !(0xffff << shift) | (value & 0xffff) << shift);
    }
    at.record(LEN, Touch::Read, wave, context)
}

#[inline(always)]
fn store<const LEN: usize>(
    at: Location,
    format: Format,
    first: usize,
    wave: &mut Wave,
    context: &mut Context,
) -> Result<()> {
    let mut bytes = [0; LEN];
    for (index, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *word = wave.lane(first + index, at.lane).to_le_bytes();
    }
    if LEN < 4 {
        bytes.copy_from_slice(&(wave.lane(first, at.lane) >> format.half.unwrap_or(0)).to_le_bytes()[..LEN]);
    }
    // SAFETY: the pointer is checked for this many bytes.
    let old = unsafe { at.pointer(LEN, wave, context)?.cast::<[u8; LEN]>().replace(bytes) };
    // Writing what is there already is neither progress nor a race, as when several waves raise one flag.
    if old == bytes {
        return Ok(());
    }
    context.changed_memory |= at.space != Space::Scratch;
    at.record(LEN, Touch::Write, wave, context)
}

/// Returns the old value. It is atomic for the host too, which may share the memory with another device.
#[inline(always)]
fn modify(
    at: Location,
    wide: bool,
    update: impl Fn(u64) -> u64,
    wave: &mut Wave,
    context: &mut Context,
) -> Result<u64> {
    let len = if wide { 8 } else { 4 };
    let pointer = at.pointer(len, wave, context)?;
    if !pointer.addr().is_multiple_of(len) {
        fail!("an atomic on {len} bytes at {:#x} is misaligned", at.address);
    }
    let changed = |old: u64| Some(update(old) & u64::MAX >> (64 - 8 * len)).filter(|&new| new != old);
    // SAFETY: the pointer is checked for this many bytes, and aligned.
    let outcome = unsafe {
        if wide {
            AtomicU64::from_ptr(pointer.cast()).try_update(SeqCst, SeqCst, changed)
        } else {
            let narrow = |old: u32| changed(old.into()).map(|new| new as u32);
            AtomicU32::from_ptr(pointer.cast())
                .try_update(SeqCst, SeqCst, narrow)
                .map(u64::from)
                .map_err(u64::from)
        }
    };
    context.changed_memory |= outcome.is_ok();
    context.idle_atomics += u64::from(outcome.is_err());
    at.record(len, Touch::Atomic, wave, context)?;
    Ok(outcome.unwrap_or_else(|old| old))
}

/// An instruction that does this in each active lane.
fn each_lane(
    address: Address,
    run: impl Fn(Location, &mut Wave, &mut Context) -> Result<()> + Send + 'static,
) -> Step {
    step(
        #[inline(always)]
        move |wave, context| {
            let exec = wave.exec();
            if exec != 0 {
                let mut addresses = [[0; ROW]; 2];
                let space = address.compute(wave, &mut addresses)?;
                for lane in lanes(exec) {
                    let address = addresses.as_flattened()[lane];
                    run(Location { space: space.of(address), address, lane }, wave, context)
                        .map_err(|fault| fault.within(format_args!("lane {lane}")))?;
                }
            }
            Ok(Flow::Next)
        },
    )
}

impl Access {
    pub fn at(self, address: Address) -> Step {
        macro_rules! sized {
            ($function:ident, $format:ident, $register:ident: $($len:literal)*) => {
                match $format.bytes {
                    $($len => each_lane(
                        address,
                        #[inline(always)]
                        move |at, wave, context| $function::<$len>(at, $format, $register, wave, context),
                    ),)*
                    other => unreachable!("no format has {other} bytes"),
                }
            };
        }
        match self {
            Self::Load { format, destination } => sized!(load, format, destination: 1 2 4 8 12 16),
            Self::Store { format, data } => sized!(store, format, data: 1 2 4 8 12 16),
            Self::Atomic { update, wide, data, destination } => {
                each_lane(address, move |at, wave, context| {
                    let first = wave.lane_value(data[0], wide, at.lane);
                    let second = wave.lane_value(data[1], wide, at.lane);
                    let old = modify(at, wide, |old| update(old, first, second), wave, context)?;
                    if let Some(destination) = destination {
                        *wave.lane_mut(destination, at.lane) = old as u32;
                        if wide {
                            *wave.lane_mut(destination + 1, at.lane) = (old >> 32) as u32;
                        }
                    }
                    Ok(())
                })
            }
        }
    }
}
