//! The calls that render and read frames.

use std::ffi::{c_int, c_uint};
use std::sync::Arc;

use super::{Shell, Text};
use crate::frame::{Film, Owner};
use crate::status::{Code, Notice, Outcome, guarded};
use crate::store::{Body, Handle};
use crate::team::Turn;
use crate::types::*;

fn film(shell: &Shell, frame: Handle) -> Outcome<Arc<Film>> {
    shell.locked(|state| state.store.view(frame)?.film())
}

pub(super) extern "C" fn new(shell: &Shell) -> Handle {
    shell.call_locked("anariNewFrame", |state| {
        Ok(state.store.create(FRAME, "", Body::Frame(Owner::default())))
    })
}

/// The arrays are uploaded before this returns, so that no other thread ever reads the application's memory.
pub(super) extern "C" fn render(shell: &'static Shell, frame: Handle) {
    shell.call("anariRenderFrame", || {
        let (film, callback) = shell.locked(|state| {
            let view = state.store.view(frame)?;
            Ok((view.film()?, view.callback("frameCompletionCallback", "frameCompletionCallbackUserData")))
        })?;
        let start = film.begin();
        let mut turn = Turn::default();
        let job = shell.locked(|state| state.job(frame, &mut turn));
        film.note_turn(&turn);
        let (own, stays_on_thread) = (film.clone(), turn.stays_on_thread);
        let work = move || {
            let outcome = guarded(|| own.render(job, turn));
            own.end(start, *outcome.as_ref().unwrap_or(&0), || {
                shell.call("anariRenderFrame", || outcome);
                callback.complete(shell.handle(), frame);
            });
        };
        if stays_on_thread {
            work();
            return Ok(());
        }
        std::thread::Builder::new().name("any3d-frame".into()).spawn(work).map(drop).map_err(|error| {
            film.end(start, 0, || {});
            Notice::error(Code::OutOfMemory, format!("its thread did not start: {error}"))
        })
    });
}

pub(super) extern "C" fn is_ready(shell: &Shell, frame: Handle, mask: c_uint) -> c_int {
    // After an error, a loop that waits for the frame must still end.
    shell.call("anariFrameReady", || Ok(Some(film(shell, frame)?.is_ready(mask != 0)))).unwrap_or(true).into()
}

pub(super) extern "C" fn discard(shell: &Shell, frame: Handle) {
    shell.call("anariDiscardFrame", || film(shell, frame).map(|film| film.discard()));
}

pub(super) extern "C" fn map(
    shell: &Shell,
    frame: Handle,
    channel: Text,
    width: Option<&mut u32>,
    height: Option<&mut u32>,
    element: Option<&mut Type>,
) -> usize {
    let (address, size, kind) = shell.call("anariMapFrame", || film(shell, frame)?.map(&channel.read()));
    for (answer, side) in [width, height].into_iter().zip(size) {
        answer.into_iter().for_each(|answer| *answer = side as u32);
    }
    element.into_iter().for_each(|answer| *answer = kind);
    address
}

pub(super) extern "C" fn unmap(shell: &Shell, frame: Handle, channel: Text) {
    shell.call("anariUnmapFrame", || film(shell, frame)?.unmap(&channel.read()));
}

pub(super) fn property(film: &Film, name: &str, wanted: Type, waits: bool) -> Option<Vec<u8>> {
    let number = match (name, wanted) {
        ("duration", FLOAT32) => film.progress(waits).seconds.into(),
        ("numSamples", INT32 | UINT32) => film.progress(waits).samples.into(),
        ("renderProgress" | "progress", FLOAT32) => film.progress(waits).share.into(),
        _ => return None,
    };
    Some(wanted.encode(&[number]))
}
