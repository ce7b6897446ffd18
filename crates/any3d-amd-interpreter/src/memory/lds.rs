//! A group's shared memory, which notices races between waves.

use crate::fault::{Result, fail};
use crate::wave::poison;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    Atomic,
}

/// The waves that have touched a place since the last barrier, a bit for each.
#[derive(Clone, Copy, Default)]
struct History {
    period: u32,
    readers: u32,
    writers: u32,
    updaters: u32,
}

#[derive(Default)]
pub(crate) struct Lds {
    bytes: Vec<u8>,
    /// Whole words and smaller accesses are followed apart: the first are common, and the second may share a word.
    word_histories: Vec<History>,
    byte_histories: Vec<History>,
    /// Changes with each barrier and each group, which makes all histories stale at once.
    period: u32,
    barriers: u64,
}

impl Lds {
    pub fn reset(&mut self, len: usize) {
        poison(&mut self.bytes, len);
        self.word_histories.resize(len / 4, History::default());
        self.byte_histories.resize(len, History::default());
        (self.period, self.barriers) = (self.period.wrapping_add(1), 0);
    }

    /// Tells how many barriers the group has completed.
    pub fn set_barriers(&mut self, barriers: u64) {
        if barriers != self.barriers {
            (self.period, self.barriers) = (self.period.wrapping_add(1), barriers);
        }
    }

    #[inline(always)]
    pub(super) fn locate(&mut self, offset: usize, len: usize) -> Result<*mut u8> {
        let size = self.bytes.len();
        match self.bytes.get_mut(offset..offset + len) {
            Some(bytes) => Ok(bytes.as_mut_ptr()),
            None => {
                fail!("an access to {len} bytes at {offset:#x} is outside the group's {size} bytes of LDS")
            }
        }
    }

    /// Notes an access that `locate` has allowed.
    #[inline(always)]
    pub(super) fn record(&mut self, offset: usize, len: usize, wave: usize, touch: Touch) -> Result<()> {
        let histories = match (offset | len) % 4 {
            0 => &mut self.word_histories[offset / 4..][..len / 4],
            _ => &mut self.byte_histories[offset..][..len],
        };
        for history in histories {
            if history.period != self.period {
                *history = History { period: self.period, ..History::default() };
            }
            let History { readers, writers, updaters, .. } = *history;
            let (rivals, own_kind) = match touch {
                Touch::Read => (writers | updaters, &mut history.readers),
                Touch::Write => (readers | writers | updaters, &mut history.writers),
                Touch::Atomic => (readers | writers, &mut history.updaters),
            };
            *own_kind |= 1 << wave;
            let rivals = rivals & !(1 << wave);
            if rivals != 0 {
                let rival = rivals.trailing_zeros();
                fail!("a race on LDS at {offset:#x}: no barrier lies between this access and wave {rival}'s");
            }
        }
        Ok(())
    }
}
