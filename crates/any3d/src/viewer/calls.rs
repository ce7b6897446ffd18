//! Answers the page's calls. Each is JSON.

use std::time::Duration;

use any3d_web::{Handler, Reply};
use serde_json::{Value, json};

use super::frames::{Encoded, Sight};
use super::handle::Shared;
use super::wire::{self, numbers};
use crate::runtime::Error;
use crate::{Result, runtime};

/// How long a call waits for news. One whose page has gone holds its thread for no longer.
const PATIENCE: Duration = Duration::from_secs(15);
const MAX_SIDE: u32 = 4096;
const MAX_PIXELS: u32 = 10_000_000;

fn json(value: Value) -> Reply {
    Reply::new("application/json", value.to_string())
}

fn size_of(request: &Value) -> runtime::Result<[u32; 2]> {
    let size = numbers(&request["size"], "size")?.map(|side| side as u32);
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) && size[0] * size[1] <= MAX_PIXELS {
        return Ok(size);
    }
    Err(Error::argument(
        "size",
        format!("must be from 1 to {MAX_SIDE} a side, and {MAX_PIXELS} pixels at most"),
    ))
}

fn sight_of(request: &Value) -> Result<Sight> {
    let viewpoint = wire::read_camera(&request["camera"], size_of(request)?)?;
    Ok(Sight { viewpoint, scale: request["scale"].as_f64().unwrap_or(1.0).clamp(0.01, 8.0) as f32 })
}

impl Shared {
    pub(super) fn answer(&self, name: &str, request: &Value) -> Result<Reply> {
        if name == "state" {
            drop(self.wait(PATIENCE, |stage| request["since"] == stage.version));
        }
        if self.stage().is_closed {
            return Ok(Reply::failure("The viewer has been closed."));
        }
        Ok(match name {
            "state" => json(wire::state(&self.stage(), &self.device)),
            "style" => {
                json(self.redraw(|stage| wire::apply(stage, request).map(|()| stage.revision))?.into())
            }
            "frame" => self.answer_frame(request)?,
            "picture" => Reply::new("image/png", self.picture(sight_of(request)?)?),
            "pick" => json(json!(self.pick(sight_of(request)?, numbers(&request["place"], "place")?)?)),
            "fit" => {
                let like = (!request["camera"].is_null()).then(|| sight_of(request)).transpose()?;
                let like = like.map(|sight| sight.viewpoint);
                json(wire::camera(&self.stage().fitted(&self.device, size_of(request)?, like)))
            }
            "close" => {
                self.tell(|stage| stage.is_closed |= stage.is_closable);
                json(Value::Null)
            }
            _ => Reply::not_found(),
        })
    }

    fn answer_frame(&self, request: &Value) -> Result<Reply> {
        let (sight, pass) = (sight_of(request)?, request["pass"].as_u64());
        let mut stage = self.stage();
        if request["placing"] == stage.placing {
            stage.size = if pass.is_some() { sight.viewpoint.size } else { stage.size };
            let mut viewpoint = sight.viewpoint;
            viewpoint.size = stage.size;
            stage.viewpoint = Some(viewpoint);
        }
        drop(stage);
        let Encoded { bytes, times, revision, has_more } = self.frame(sight, pass)?;
        let [render, download, encode] = times.map(|time| time.as_secs_f64() * 1e3);
        let numbers = [
            ("X-Render", render + download),
            ("X-Encode", encode),
            ("X-Revision", revision as f64),
            ("X-More", has_more.into()),
        ];
        Ok(numbers
            .into_iter()
            .fold(Reply::new("image/jpeg", bytes), |reply, (name, value)| reply.with_number(name, value)))
    }
}

impl Handler for Shared {
    fn call(&self, name: &str, body: &[u8]) -> Reply {
        let Ok(request) = serde_json::from_slice(body) else {
            return Reply::bad_request("The body is not JSON.");
        };
        self.answer(name, &request).unwrap_or_else(|error| match error {
            crate::Error::Runtime(Error::Argument { .. }) => Reply::bad_request(&error.to_string()),
            _ => Reply::failure(&error.to_string()),
        })
    }
}
