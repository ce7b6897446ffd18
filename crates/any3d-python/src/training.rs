//! The whole training loop, for `any3d.train_splats`.

use std::ffi::CString;
use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use any3d::training::{Earlier, Job, METHODS, Progress, STRATEGIES, Summary, named};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::Result;
use crate::geometry::viewer::Viewer;
use crate::queue;
use crate::splat_cloud::{self, SplatFields};

/// How long the loop runs before it takes the GIL again.
const INTERVAL: Duration = Duration::from_millis(100);

/// The arguments of `any3d.train_splats`, in a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    capture: PathBuf,
    output: Option<PathBuf>,
    steps: Option<u32>,
    strategy: Option<String>,
    method: Option<String>,
    max_splats: Option<usize>,
    degree: Option<u32>,
    bilateral_grid: Option<bool>,
    background: Option<[f32; 3]>,
    downscale: Option<f64>,
    hold_out: Option<usize>,
    seed: Option<u64>,
    photo_memory: Option<usize>,
    checkpoint: Option<PathBuf>,
    checkpoint_every: Option<NonZeroU32>,
    resume: bool,
    restart: bool,
}

impl Request {
    fn job(self) -> Result<Job> {
        let mut job = Job::new(self.capture);
        let choices = &mut job.choices;
        choices.strategy = self.strategy.map(|name| named("strategy", &STRATEGIES, &name)).transpose()?;
        choices.method = self.method.map(|name| named("method", &METHODS, &name)).transpose()?;
        (choices.steps, choices.max_splats, choices.degree) = (self.steps, self.max_splats, self.degree);
        (choices.bilateral_grid, choices.background, choices.seed) =
            (self.bilateral_grid, self.background, self.seed);
        (choices.downscale, choices.hold_out) = (self.downscale, self.hold_out);
        choices.photo_mebibytes = self.photo_memory;
        (job.output, job.checkpoint, job.checkpoint_every) =
            (self.output, self.checkpoint, self.checkpoint_every);
        job.earlier = match (self.resume, self.restart) {
            (true, _) => Earlier::Resume,
            (_, true) => Earlier::Replace,
            _ => Earlier::Refuse,
        };
        job.hints = ["resume=True", "restart=True"];
        Ok(job)
    }
}

/// Does work without the GIL, and then gives its warnings to the caller of `any3d.train_splats`.
fn with_warnings<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut Vec<String>) -> any3d::Result<T> + Send,
) -> Result<T> {
    let mut warnings = Vec::new();
    let result = py.detach(|| work(&mut warnings));
    for warning in warnings {
        let message = CString::new(warning.replace('\0', " ")).map_err(PyErr::from)?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2)?;
    }
    Ok(result?)
}

/// The fields of `any3d.TrainingResult`.
type ResultFields = (SplatFields<Array>, Option<f64>, Option<f64>, u32, (f64, f64, f64), f64, f64);

/// What a signal's handler or `progress` raises stops the run, and is raised once its files are written.
#[pyfunction]
pub fn train_splats(
    py: Python<'_>,
    request: Request,
    device: Option<&str>,
    progress: Py<PyAny>,
    viewer: Option<&Viewer>,
) -> Result<ResultFields> {
    let (job, device) = (request.job()?, queue::open(py, device)?);
    let mut loaded = with_warnings(py, |warnings| job.load(&device, |warning| warnings.push(warning)))?;
    py.detach(|| viewer.into_iter().for_each(|viewer| loaded.show_in(&viewer.0)));
    py.check_signals()?;

    let (mut due, mut raised) = (Instant::now(), None);
    let watch = |Progress { step, steps, splats, loss, .. }| {
        if step == steps || Instant::now() >= due {
            let report = |py: Python<'_>| progress.call1(py, (step, steps, splats, loss)).map(drop);
            raised = Python::attach(|py| py.check_signals().and_then(|()| report(py))).err();
            due = Instant::now() + INTERVAL;
        }
        if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let summary = with_warnings(py, |warnings| loaded.run(watch, |warning| warnings.push(warning)));
    if let Some(raised) = raised {
        // A failure to save must show, yet not turn Ctrl-C into an error that a loop would catch.
        if let Err(failure) = summary {
            raised.set_cause(py, Some(failure.into()));
        }
        return Err(raised.into());
    }
    let (Summary { splats, score, load_seconds, train_seconds, .. }, training) =
        (summary?, loaded.training());
    let (psnr, ssim) = score.map(|score| (score.psnr, score.ssim)).unzip();
    let (steps, origin) = (training.progress().step, training.origin().into());
    Ok((splat_cloud::to_python(splats), psnr, ssim, steps, origin, load_seconds, train_seconds))
}
