//! An ANARI device: its objects, and the processors that it renders on.

use std::sync::Arc;

use any3d_render::Denoiser;
use any3d_runtime::Device;

use crate::frame::Job;
use crate::schema::{self, introspection};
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
    /// Once it has been looked for.
    denoiser: Option<Option<Arc<Denoiser>>>,
}

impl State {
    pub fn new(handle: Handle, subtype: &str) -> Self {
        let mut store = Store::default();
        store.insert(handle, DEVICE, "", Body::Plain);
        let (choice, stages, team, denoiser) = Default::default();
        Self { store, handle, subtype: subtype.into(), choice, stages, team, denoiser }
    }

    /// The messages and the destroyed objects of the last call.
    pub fn take_aftermath(&mut self) -> (Vec<Notice>, Vec<(Handle, Object)>) {
        let (mut notices, destroyed) =
            (std::mem::take(&mut self.store.notices), std::mem::take(&mut self.store.destroyed));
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

    /// It takes the turn before anything else can fail, so that the team hears of a failure.
    pub fn job(&mut self, frame: Handle, turn: &mut Turn) -> Outcome<Job> {
        self.join()?;
        *turn = self.team.as_mut().map(Team::next_turn).unwrap_or_default();
        self.open()?;
        let data_group = self.store.view(self.handle)?.integer("dataGroupID").unwrap_or(-1);
        let frame = self.store.view(frame)?;
        let about = |error: any3d_runtime::Error| frame.about(error.into());
        let mut job = Job::new(&mut self.stages[0], frame).map_err(about)?;
        let (world, renderer) = (frame.required("world").map_err(about)?, frame.required("renderer")?);
        for stage in &mut self.stages {
            job.plans.push(stage.plan(world, renderer, data_group).map_err(about)?);
        }
        if frame.flag("denoise") || renderer.flag("denoise") {
            let loaded = self.denoiser.get_or_insert_with(|| {
                let warn = |error: &any3d_runtime::Error| {
                    self.store.notices.push(Notice::warning(error.to_string()))
                };
                Denoiser::load().inspect_err(warn).ok().map(Arc::new)
            });
            job.denoiser = loaded.clone();
        }
        Ok(job)
    }

    fn own_property(&mut self, name: &str, wanted: Type) -> Outcome<Option<Vec<u8>>> {
        let number = |number: usize| Some(wanted.encode(&[number as f64]));
        let version = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        let [major, minor, patch] = version.map(|part| part.parse().unwrap_or(0));
        let has_mpi = self.subtype == "mpi" || self.team.as_ref().is_some_and(|team| team.mpi.is_some());
        let text = |text: &str| Some([text.as_bytes(), &[0]].concat());
        Ok(match (name, wanted) {
            ("version", INT32) => number(10_000 * major + 100 * minor + patch),
            ("version.major", INT32) => number(major),
            ("version.minor", INT32) => number(minor),
            ("version.patch", INT32) => number(patch),
            ("version.name", STRING) => text(concat!("any3d ", env!("CARGO_PKG_VERSION"))),
            ("geometryMaxIndex", UINT64) => number(u32::MAX as usize - 1),
            ("extension", STRING_LIST) => {
                Some(introspection::strings(schema::extensions(has_mpi)).to_ne_bytes().into())
            }
            ("objectCount", UINT64) => number(self.store.count() - 1),
            ("device", STRING) => {
                self.open()?;
                text(&Vec::from_iter(self.stages.iter().map(|stage| stage.device.info().id())).join(","))
            }
            ("peakMemory", UINT64) => {
                number(self.stages.iter().map(|stage| stage.device.take_peak_memory()).sum())
            }
            _ => None,
        })
    }

    /// The bytes of a property of anything but a frame, if it has one of that name and type.
    pub fn property(&mut self, handle: Handle, name: &str, wanted: Type) -> Outcome<Option<Vec<u8>>> {
        match (self.store.view(handle)?.kind(), name.strip_suffix(".size"), wanted) {
            (DEVICE, Some(name), UINT64) => {
                Ok(self.own_property(name, STRING)?.map(|text| UINT64.encode(&[text.len() as f64])))
            }
            (DEVICE, ..) => self.own_property(name, wanted),
            (GROUP | INSTANCE | WORLD, _, FLOAT32_BOX3) if name == "bounds" => {
                self.open()?;
                Ok(Some(bytemuck::bytes_of(&self.stages[0].bounds(self.store.view(handle)?)?).into()))
            }
            _ => Ok(None),
        }
    }
}
