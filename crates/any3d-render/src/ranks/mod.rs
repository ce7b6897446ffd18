//! The processes, or threads, that each hold a part of a scene.

#[cfg(feature = "mpi")]
mod library;
#[cfg(feature = "mpi")]
mod mpi;
mod threads;

use std::fmt::{Debug, Display};

use any3d_device::Element;
use any3d_runtime::{Error, Result};
#[cfg(feature = "mpi")]
pub use mpi::Mpi;
pub use threads::ThreadRank;

/// One rank's link to the others.
pub trait Ranks: Debug + Send + Sync {
    /// The number of this one.
    fn rank(&self) -> usize;

    /// The number of all.
    fn count(&self) -> usize;

    /// Sends bytes to another rank, and waits for those of another. Messages between two keep their order.
    ///
    /// It must not wait for a rank that has gone.
    fn exchange(&self, bytes: Vec<u8>, to: usize, from: usize) -> Result<Vec<u8>>;

    /// Makes sure that no rank waits for this one, which cannot go on. It may end the process.
    fn abandon(&self, reason: &str);
}

fn failure_of(rank: usize, reason: &str) -> Error {
    Error::Driver { call: "another rank", message: format!("{reason} (rank {rank})") }
}

/// Abandons the others if a panic drops it.
pub(crate) struct Watch<'a>(&'a dyn Ranks);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.abandon("it panicked");
        }
    }
}

/// All ranks make each of these calls together.
impl dyn Ranks {
    /// Sends bytes so many ranks on round the ring, and gives those that come from as far back.
    pub(crate) fn shift(&self, bytes: Vec<u8>, steps: usize) -> Result<Vec<u8>> {
        let (rank, count) = (self.rank(), self.count());
        match steps % count {
            0 => Ok(bytes),
            steps => self.exchange(bytes, (rank + steps) % count, (rank + count - steps) % count),
        }
    }

    /// The values of each rank.
    pub fn gather<T: Element>(&self, values: &[T]) -> Result<Vec<Vec<T>>> {
        let (mut all, mut bytes) = (vec![Vec::new(); self.count()], bytemuck::cast_slice(values).to_vec());
        all[self.rank()] = values.to_vec();
        for steps in 1..self.count() {
            bytes = self.shift(bytes, 1)?;
            all[(self.rank() + self.count() - steps) % self.count()] =
                bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        }
        Ok(all)
    }

    /// Whether something holds on any rank.
    pub fn any(&self, holds: bool) -> Result<bool> {
        Ok(self.gather(&[u8::from(holds)])?.concat().contains(&1))
    }

    /// This rank's result, unless it is a success and another's is not. That one's words then make the error.
    pub fn agree<T, E: Display + From<Error>>(
        &self,
        result: std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let line = result.as_ref().err().map_or_else(String::new, |error| format!("{error}\n"));
        let (lines, value) = (self.gather(line.as_bytes()), result?);
        match lines?.iter().enumerate().find(|(_, line)| !line.is_empty()) {
            Some((rank, line)) => Err(failure_of(rank, String::from_utf8_lossy(line).trim_end()).into()),
            None => Ok(value),
        }
    }

    pub(crate) fn watch(&self) -> Watch<'_> {
        Watch(self)
    }
}
