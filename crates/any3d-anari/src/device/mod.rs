//! An ANARI device: its objects, and the processors that it renders on.

mod properties;

use std::collections::BTreeMap;
use std::sync::Arc;

use any3d_render::Denoiser;
use any3d_runtime::Device;

use crate::frame::Job;
use crate::stage::Stage;
use crate::status::{Notice, Outcome};
use crate::store::{Body, Handle, Object, Store};
use crate::team::{Team, Turn};
use crate::types::*;

pub struct State {
    pub store: Store,
    handle: Handle,
    /// The subtype, which can name the processor too.
    subtype: String,
    /// What the stages were opened for.
    choice: Option<String>,
    stages: Vec<Stage>,
    team: Option<Team>,
    /// The frames that have communicators of their own, each with its address.
    frame_teams: BTreeMap<Handle, (usize, Team)>,
    /// Once it has been looked for. An error stays until it has been reported.
    denoiser: Option<Result<Arc<Denoiser>, Option<Notice>>>,
}

impl State {
    pub fn new(handle: Handle, subtype: &str) -> Self {
        let mut store = Store::default();
        store.insert(handle, DEVICE, "", Body::Plain);
        let (choice, stages, team, frame_teams, denoiser) = Default::default();
        Self { store, handle, subtype: subtype.into(), choice, stages, team, frame_teams, denoiser }
    }

    /// The messages and the destroyed objects of the last call.
    pub fn take_aftermath(&mut self) -> (Vec<Notice>, Vec<(Handle, Object)>) {
        let (mut notices, destroyed) =
            (std::mem::take(&mut self.store.notices), std::mem::take(&mut self.store.destroyed));
        destroyed.iter().for_each(|(handle, _)| drop(self.frame_teams.remove(handle)));
        for (number, stage) in self.stages.iter_mut().enumerate() {
            destroyed.iter().for_each(|&(handle, _)| stage.forget(handle));
            // All find the same faults.
            notices.extend(stage.notices.drain(..).filter(|_| number == 0));
        }
        (notices, destroyed)
    }

    /// The names of the processors, which are empty for the default.
    fn choose(&self) -> Outcome<String> {
        let own = self.store.view(self.handle)?;
        Ok(match (own.text("device"), own.integer("cudaDevice"), &*self.subtype) {
            ("", None, "default" | "mpi") => String::new(),
            ("", None, name) => name.into(),
            ("", Some(-1), _) => "cpu".into(),
            ("", Some(index), _) => format!("cuda:{index}"),
            (name, ..) => name.into(),
        })
    }

    /// Joins the team that the committed parameters ask for, unless the device is in one.
    pub fn join(&mut self) -> Outcome<()> {
        if self.team.is_none() {
            self.team = Team::join(self.store.view(self.handle)?, &self.subtype)?;
            // What was built alone is no part of a team's scene.
            self.choice.take_if(|_| self.team.is_some());
        }
        Ok(())
    }

    /// Joins the communicator that a frame has just committed, if it is a new one. Its address may not last longer.
    pub fn join_for(&mut self, frame: Handle) -> Outcome<()> {
        let view = self.store.view(frame)?;
        let address = view.pointer("mpiCommunicator");
        if address != self.frame_teams.get(&frame).map_or(0, |(address, _)| *address) {
            self.frame_teams.remove(&frame);
            self.stages.iter_mut().for_each(|stage| stage.forget(frame));
            if address != 0 {
                let team = Team::over_mpi(frame, address).map_err(|notice| view.about(notice))?;
                self.frame_teams.insert(frame, (address, team));
            }
        }
        Ok(())
    }

    fn processors(&self, choice: &str) -> any3d_runtime::Result<Vec<Device>> {
        let given = Some(choice).filter(|names| !names.is_empty());
        if let Some(mpi) = self.team.as_ref().and_then(|team| team.mpi.as_ref()) {
            return Ok(vec![mpi.local_device(given)?]);
        }
        let listed = std::env::var("ANY3D_DEVICE").ok().filter(|names| names.contains(','));
        let Some(names) = given.or(listed.as_deref()) else { return Ok(vec![Device::open_default()?]) };
        let names = Vec::from_iter(names.split(','));
        match &self.team {
            Some(team) => Ok(vec![Device::open(names[team.ranks.rank() % names.len()])?]),
            None => names.into_iter().map(Device::open).collect(),
        }
    }

    /// Opens the processors that the committed parameters name. If that fails, none is open.
    pub fn open(&mut self) -> Outcome<()> {
        let choice = self.choose()?;
        if self.choice.as_ref() == Some(&choice) {
            return Ok(());
        }
        (self.choice, self.stages) = (None, Vec::new());
        let devices = self.processors(&choice)?;
        let names = devices.iter().map(|device| format!("{} ({})", device.info().id(), device.info().name));
        let place = self
            .team
            .as_ref()
            .map(|team| format!(", as rank {} of {}", team.ranks.rank(), team.ranks.count()));
        let text =
            format!("any3d renders on {}{}", Vec::from_iter(names).join(", "), place.unwrap_or_default());
        self.store.notices.push(Notice { source: (self.handle, DEVICE), ..Notice::info(text) });
        (self.choice, self.stages) = (Some(choice), devices.into_iter().map(Stage::new).collect());
        Ok(())
    }

    fn denoiser(&mut self) -> &mut Result<Arc<Denoiser>, Option<Notice>> {
        let warning = |error: any3d_runtime::Error| Some(Notice::warning(error.to_string()));
        self.denoiser.get_or_insert_with(|| Denoiser::load().map(Arc::new).map_err(warning))
    }

    /// The frame's own team, or else the device's.
    fn team_of(&mut self, frame: Handle) -> Outcome<Option<&mut Team>> {
        let view = self.store.view(frame)?;
        if view.pointer("mpiCommunicator") == 0 {
            self.join()?;
            return Ok(self.team.as_mut());
        }
        let failed = || view.about(Notice::operation("it could not join its `mpiCommunicator`"));
        Ok(Some(&mut self.frame_teams.get_mut(&frame).ok_or_else(failed)?.1))
    }

    /// It takes the turn before anything else can fail, so that the team hears of a failure.
    pub fn job(&mut self, frame: Handle, turn: &mut Turn) -> Outcome<Job> {
        *turn = self.team_of(frame)?.map(Team::next_turn).unwrap_or_default();
        self.open()?;
        if turn.ranks.is_some() && self.stages.len() > 1 {
            return Err(Notice::argument(
                "a frame with an `mpiCommunicator` takes one processor, not a list",
            ));
        }
        let data_group = self.store.view(self.handle)?.integer("dataGroupID").unwrap_or(-1);
        let frame = self.store.view(frame)?;
        let about = |error: any3d_runtime::Error| frame.about(error.into());
        let mut job = Job::new(&mut self.stages[0], frame).map_err(about)?;
        let (world, renderer) = (frame.required("world").map_err(about)?, frame.required("renderer")?);
        // A scene is tied to its team.
        let keeper = if self.frame_teams.contains_key(&frame.handle) { frame } else { world };
        for stage in &mut self.stages {
            job.plans.push(stage.plan(keeper.handle, world, renderer, data_group).map_err(about)?);
        }
        if frame.flag("denoise") || renderer.flag("denoise") {
            match self.denoiser().as_mut().map_err(Option::take) {
                Ok(denoiser) => job.denoiser = Some(denoiser.clone()),
                Err(warning) => self.store.notices.extend(warning),
            }
        }
        Ok(job)
    }
}
