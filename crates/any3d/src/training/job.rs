//! A run from files to files, as the command and Python make it.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use super::{Checkpoint, Choices, Options, Progress, Saving, Training};
use crate::formats::{self, ErrorKind, SplatCloud, SplatFormat};
use crate::train::Score;
use crate::viewer::Viewer;
use crate::{Device, Error, Result, runtime};

/// What becomes of a checkpoint that an earlier run left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Earlier {
    /// It is an error.
    Refuse,
    /// The run goes on from it. If there is none, it starts anew with a warning.
    Resume,
    /// The run starts anew.
    Replace,
}

/// What to learn, and where to keep it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What [`formats::read_capture`] takes.
    pub capture: PathBuf,
    /// Where the splats are written, also when the run is broken off.
    pub output: Option<PathBuf>,
    /// Options that are left out are the checkpoint's, or else the defaults.
    pub choices: Choices,
    /// A checkpoint that is kept at the end. Without it there is one beside any output until that is complete.
    pub checkpoint: Option<PathBuf>,
    /// See [`Saving::new`].
    pub checkpoint_every: Option<NonZeroU32>,
    /// By default [`Earlier::Refuse`].
    pub earlier: Earlier,
    /// For messages: how a user asks for [`Earlier::Resume`] and for [`Earlier::Replace`].
    pub hints: [&'static str; 2],
}

/// A [`Job`] that is ready to train.
pub struct LoadedJob<'a> {
    job: &'a Job,
    training: Training,
    saving: Option<Saving>,
    load_seconds: f64,
}

/// What a [`Job`] gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// What was learned.
    pub splats: SplatCloud,
    /// Whether all steps are done.
    pub is_done: bool,
    /// If they are, see [`Training::score`].
    pub score: Option<Score>,
    /// The time to read the capture and any checkpoint.
    pub load_seconds: f64,
    /// The time of the steps, with their checkpoints.
    pub train_seconds: f64,
}

/// A path by which two names of one file are equal, if its folder exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let in_folder = |path: PathBuf| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(|| in_folder(std::path::absolute(path).ok()?))
}

impl Job {
    /// A run with the default options, which writes no file.
    pub fn new(capture: impl Into<PathBuf>) -> Self {
        Self {
            capture: capture.into(),
            output: None,
            choices: Choices::default(),
            checkpoint: None,
            checkpoint_every: None,
            earlier: Earlier::Refuse,
            hints: ["--resume", "--restart"],
        }
    }

    /// Where checkpoints go, if anywhere.
    pub fn checkpoint_path(&self) -> Option<PathBuf> {
        self.checkpoint.clone().or_else(|| Some(self.output.as_ref()?.with_added_extension("checkpoint")))
    }

    /// Checks all that can fail at once, as the run may be long, and reads the capture.
    pub fn load(&self, device: &Device, mut warn: impl FnMut(String)) -> Result<LoadedJob<'_>> {
        let (start, path) = (Instant::now(), self.checkpoint_path());
        self.check_paths(path.as_deref())?;
        let checkpoint = path.as_ref().map_or(Ok(None), |path| self.earlier_run(path, &mut warn))?;
        let options = self.choices.over(checkpoint.as_ref().map_or_else(Options::default, |it| it.options));
        options.check()?;

        let capture = formats::read_capture(&self.capture)?;
        capture.warnings.iter().cloned().for_each(&mut warn);
        let training = match checkpoint {
            Some(checkpoint) => Training::resume(device, &capture, options, &checkpoint)?,
            None => Training::start(device, &capture, options)?,
        };
        let origin = training.origin();
        if origin != [0.0; 3] {
            warn(format!("the capture lies far from its origin, so the splats have theirs at {origin:?}"));
        }
        let saving = path.map(|path| Saving::new(path, self.checkpoint_every));
        Ok(LoadedJob { job: self, training, saving, load_seconds: start.elapsed().as_secs_f64() })
    }

    fn check_paths(&self, checkpoint: Option<&Path>) -> Result<()> {
        let output = self.output.as_deref();
        output.map(SplatFormat::for_writing).transpose()?;
        output.into_iter().chain(checkpoint).try_for_each(formats::check_writable)?;
        let problem = match checkpoint {
            Some(path) if output.is_some_and(|output| resolved(output) == resolved(path)) => {
                "and the output must be two files"
            }
            None if self.earlier == Earlier::Resume || self.checkpoint_every.is_some() => {
                "or an output must be named, to resume or to write checkpoints"
            }
            _ => return Ok(()),
        };
        Err(runtime::Error::argument("checkpoint", problem).into())
    }

    fn earlier_run(&self, path: &Path, mut warn: impl FnMut(String)) -> Result<Option<Checkpoint>> {
        let [resume, restart] = self.hints;
        match (path.exists(), self.earlier) {
            (true, Earlier::Resume) => return Ok(Some(Checkpoint::read(path)?)),
            (true, Earlier::Refuse) => {
                let problem = format!(
                    "an earlier run left this checkpoint. Add {resume} to go on from it, or {restart} to replace it"
                );
                Err(formats::Error::new(ErrorKind::Io(io::ErrorKind::AlreadyExists), problem).in_file(path))?
            }
            (false, Earlier::Resume) => {
                warn(format!("{}: there is no such checkpoint, so the run starts anew", path.display()))
            }
            _ => {}
        }
        Ok(None)
    }
}

impl LoadedJob<'_> {
    /// The run, as far as it has come.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// See [`Training::show_in`].
    pub fn show_in(&mut self, viewer: &Viewer) {
        self.training.show_in(viewer);
    }

    /// Trains as [`Training::run`] does, and writes the files. `watch` is dropped before `warn` is called.
    pub fn run(
        &mut self,
        watch: impl FnMut(Progress) -> ControlFlow<()>,
        warn: impl FnMut(String),
    ) -> Result<Summary> {
        let start = Instant::now();
        if let Err(error) = self.training.run(self.saving.as_mut(), watch) {
            return Err(if let Error::Format(error) = error { self.rescue(error) } else { error });
        }
        let (train_seconds, is_done) = (start.elapsed().as_secs_f64(), self.training.is_done());
        let splats = self.training.splats()?;
        if let Some(output) = &self.job.output {
            formats::write_splats(output, &splats).map_err(|error| self.rescue(error))?;
            let losses = SplatFormat::for_writing(output)?.losses(&splats);
            losses.iter().map(|loss| format!("{}: {loss}", output.display())).for_each(warn);
        }
        match &mut self.saving {
            Some(saving) if is_done && self.job.checkpoint.is_some() => saving.save(&mut self.training)?,
            Some(saving) if is_done && saving.path().exists() => fs::remove_file(saving.path())
                .map_err(|error| formats::Error::from(error).in_file(saving.path()))?,
            _ => {}
        }
        let score = if is_done { self.training.score()? } else { None };
        Ok(Summary { splats, is_done, score, load_seconds: self.load_seconds, train_seconds })
    }

    /// A file that fails, such as a photo that has gone or the output, need not cost what was learned.
    fn rescue(&mut self, error: formats::Error) -> Error {
        let Some(saving) = &mut self.saving else { return error.into() };
        if saving.save(&mut self.training).is_err() {
            return error.into();
        }
        let (path, [resume, _]) = (saving.path().display(), self.job.hints);
        formats::Error::new(error.kind(), format!("{error}. The run is kept in {path}, for {resume}")).into()
    }
}
