//! Ranks as threads of one process.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use any3d_runtime::Result;

use super::{Ranks, failure_of};

#[derive(Debug)]
struct State {
    /// By receiver, and then by sender.
    messages: Vec<Vec<VecDeque<Vec<u8>>>>,
    has_left: Vec<bool>,
    /// The first rank that gave up, and why.
    failure: Option<(usize, String)>,
}

/// One of some ranks in one process, each with a thread. The GPUs of one machine can so hold a part of a scene each.
#[derive(Debug)]
pub struct ThreadRank {
    rank: usize,
    count: usize,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl ThreadRank {
    /// This many, in order.
    pub fn ring(count: usize) -> Vec<Self> {
        let messages = vec![vec![VecDeque::new(); count]; count];
        let state = State { messages, has_left: vec![false; count], failure: None };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        (0..count).map(|rank| Self { rank, count, shared: shared.clone() }).collect()
    }

    fn tell(&self, change: impl FnOnce(&mut State)) -> MutexGuard<'_, State> {
        let mut state = self.shared.0.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut state);
        self.shared.1.notify_all();
        state
    }
}

impl Ranks for ThreadRank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn exchange(&self, bytes: Vec<u8>, to: usize, from: usize) -> Result<Vec<u8>> {
        let mut state = self.tell(|state| state.messages[to][self.rank].push_back(bytes));
        loop {
            if let Some(bytes) = state.messages[self.rank][from].pop_front() {
                return Ok(bytes);
            }
            if state.has_left[from] {
                state.failure.get_or_insert((from, "it left before the others".into()));
                self.shared.1.notify_all();
            }
            if let Some((rank, reason)) = &state.failure {
                return Err(failure_of(*rank, reason));
            }
            state = self.shared.1.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn abandon(&self, reason: &str) {
        drop(self.tell(|state| _ = state.failure.get_or_insert((self.rank, reason.into()))));
    }
}

impl Drop for ThreadRank {
    fn drop(&mut self) {
        drop(self.tell(|state| state.has_left[self.rank] = true));
    }
}
