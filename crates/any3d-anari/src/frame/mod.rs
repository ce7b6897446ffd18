//! Frames, which render on threads of their own.

mod job;
mod picture;

use std::cell::Cell;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub use job::Job;
use picture::{Picture, Pixels};

use crate::lock;
use crate::schema::CHANNELS;
use crate::status::{Notice, Outcome};
use crate::team::Turn;
use crate::types::{Type, either};

thread_local! {
    /// Whether this thread is within the callbacks of a frame, which must not wait for themselves.
    static IS_CALLING_BACK: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub is_rendering: bool,
    /// The renders whose callbacks have not returned.
    unfinished: usize,
    /// The renders that have begun.
    renders: u64,
    is_discarded: bool,
    is_released: bool,
    /// Whether the latest render needs other devices, which may never do their part.
    is_in_team: bool,
    /// Of the samples of the latest render.
    pub share: f32,
    /// These two are of the last render that ended.
    pub seconds: f32,
    pub samples: u32,
}

/// What a frame shares with its thread. It is waited for with the device unlocked, since callbacks may use that.
#[derive(Default)]
pub struct Film {
    progress: Mutex<Progress>,
    has_changed: Condvar,
    picture: Mutex<Option<Picture>>,
    /// Each with the number of its render.
    mapped: Mutex<[Option<(u64, Pixels)>; CHANNELS.len()]>,
}

/// The frame object's hold on its film. Once that is dropped, no callback runs any more.
#[derive(Default)]
pub struct Owner(pub Arc<Film>);

impl Drop for Owner {
    fn drop(&mut self) {
        let film = &self.0;
        film.change(|own| (own.is_released, own.is_discarded) = (true, true));
        let is_calling_back =
            |own: &Progress| own.unfinished > own.is_rendering.into() && !IS_CALLING_BACK.get();
        if !film.when(|own| !is_calling_back(own) && (own.is_in_team || !own.is_rendering)).is_rendering {
            *lock(&film.picture) = None;
        }
    }
}

/// Some clients leave out the first part of a channel's name.
fn channel(name: &str) -> Outcome<usize> {
    let names = CHANNELS.map(|(name, ..)| name);
    let place = names.iter().position(|own| *own == name || own.strip_prefix("channel.") == Some(name));
    place.ok_or_else(|| Notice::argument(format!("there is no channel {name:?}: choose {}", either(&names))))
}

impl Film {
    fn when(&self, holds: impl Fn(&Progress) -> bool) -> MutexGuard<'_, Progress> {
        let waited = self.has_changed.wait_while(lock(&self.progress), |progress| !holds(progress));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut lock(&self.progress));
        self.has_changed.notify_all();
    }

    pub fn progress(&self, waits: bool) -> Progress {
        *self.when(|progress| !(waits && progress.is_rendering))
    }

    pub fn is_ready(&self, waits: bool) -> bool {
        let is_over = |own: &Progress| !own.is_rendering && (own.unfinished == 0 || IS_CALLING_BACK.get());
        is_over(&self.when(|progress| !waits || is_over(progress)))
    }

    pub fn discard(&self) {
        lock(&self.progress).is_discarded = true;
    }

    /// Waits for the render before, and begins one, which must then be [ended](Self::end).
    pub fn begin(&self) -> Instant {
        let mut progress = self.when(|progress| !progress.is_rendering);
        (progress.is_rendering, progress.is_discarded, progress.share) = (true, false, 0.0);
        progress.unfinished += 1;
        progress.renders += 1;
        Instant::now()
    }

    pub fn note_turn(&self, turn: &Turn) {
        lock(&self.progress).is_in_team = turn.ranks.is_some();
    }

    /// Gives the number of samples that the picture then has. After a failure there is none.
    pub fn render(&self, job: Outcome<Job>, turn: Turn) -> Outcome<u32> {
        turn.wait();
        let mut kept = lock(&self.picture);
        let (earlier, job) = (kept.take(), turn.agree(job)?.allowing_for_glass(&turn)?);
        let is_discarded = |done: u32| {
            let mut progress = lock(&self.progress);
            progress.share = done as f32 / job.samples as f32;
            progress.is_discarded
        };
        Ok(kept.insert(Picture::render(earlier, &job, &turn, is_discarded)?).samples())
    }

    /// `call_back` may use the frame, and even render it again.
    pub fn end(&self, start: Instant, samples: u32, call_back: impl FnOnce()) {
        self.change(|own| {
            (own.is_rendering, own.seconds, own.samples) = (false, start.elapsed().as_secs_f32(), samples)
        });
        if !self.progress(false).is_released {
            let was_calling_back = IS_CALLING_BACK.replace(true);
            call_back();
            IS_CALLING_BACK.set(was_calling_back);
        }
        self.change(|progress| progress.unfinished -= 1);
    }

    /// The address, the size and the type of a channel's pixels.
    ///
    /// They last until it is unmapped, or is mapped again after another render.
    pub fn map(&self, name: &str) -> Outcome<(usize, [usize; 2], Type)> {
        let (channel, render) = (channel(name)?, self.progress(true).renders);
        let kept = &mut lock(&self.mapped)[channel];
        let pixels = match kept.take().filter(|(own, _)| *own == render) {
            Some((_, pixels)) => pixels,
            None => {
                let mut picture = lock(&self.picture);
                let picture =
                    picture.as_mut().ok_or_else(|| Notice::operation("the frame has not been rendered"))?;
                let is_off =
                    || Notice::operation(format!("`{name}` was not set when the frame was rendered"));
                picture.download(channel)?.ok_or_else(is_off)?
            }
        };
        let (_, pixels) = kept.insert((render, pixels));
        Ok((pixels.address, pixels.size, pixels.element))
    }

    pub fn unmap(&self, name: &str) -> Outcome<()> {
        lock(&self.mapped)[channel(name)?] = None;
        Ok(())
    }
}
