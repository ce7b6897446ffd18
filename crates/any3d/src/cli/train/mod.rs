//! `any3d train`.

mod arguments;
mod interrupt;
mod meter;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

pub(super) use arguments::Arguments;
use arguments::Checkpoints;
use interrupt::Interrupt;
use meter::Meter;
use serde_json::json;

use super::{Interrupted, Outcome};
use crate::formats::{self, SplatFormat};
use crate::training::{Checkpoint, Options, Progress, Saving, Training};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The checkpoint to go on from. One that is not asked for is never replaced unasked.
fn earlier_run(
    path: &Path,
    &Checkpoints { resume, restart, .. }: &Checkpoints,
) -> Result<Option<Checkpoint>> {
    match (path.exists(), resume) {
        (true, true) => return Ok(Some(Checkpoint::read(path)?)),
        (true, false) if !restart => Err(format!(
            "{}: an earlier run left this checkpoint. Add --resume to go on from it, or --restart to replace it",
            path.display()
        ))?,
        (false, true) => {
            eprintln!("warning: {}: there is no such checkpoint, so the run starts anew", path.display())
        }
        _ => {}
    }
    Ok(None)
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, checkpoints, .. } = arguments;
    // What can fail at once goes before the run, which may be long.
    SplatFormat::for_writing(output)?;
    let mut saving = Saving::new(
        checkpoints.path.clone().unwrap_or_else(|| output.with_added_extension("checkpoint")),
        checkpoints.every,
    );
    [output, saving.path()].into_iter().try_for_each(formats::check_writable)?;
    if std::path::absolute(output)? == std::path::absolute(saving.path())? {
        return Err("the output and the checkpoint must be two files".into());
    }
    let checkpoint = earlier_run(saving.path(), checkpoints)?;
    let options = arguments
        .choices
        .over(checkpoint.as_ref().map_or_else(Options::default, |checkpoint| checkpoint.options));
    options.check()?;
    let device = arguments.device.open()?;

    let start = Instant::now();
    let capture = formats::read_capture(&arguments.capture)?;
    capture.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let mut training = match checkpoint {
        Some(checkpoint) => Training::resume(&device, &capture, options, &checkpoint)?,
        None => Training::start(&device, &capture, options)?,
    };
    let (load_seconds, first_step, origin) =
        (start.elapsed().as_secs_f64(), training.progress().step, training.origin());
    if origin != [0.0; 3] {
        eprintln!("warning: the capture lies far from its origin, so the splats have theirs at {origin:?}");
    }

    let (interrupt, mut meter, start) =
        (Interrupt::catch()?, Meter::new(training.progress(), arguments.quiet), Instant::now());
    training.run(Some(&mut saving), |progress| {
        meter.show(progress);
        if interrupt.is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let (train_seconds, is_done) = (start.elapsed().as_secs_f64(), training.is_done());
    drop(meter);
    keep(&mut training, &mut saving, output, checkpoints.path.is_some())?;

    let score = if is_done { training.score()? } else { None };
    let (Progress { step, splats, .. }, [photos, held_out]) = (training.progress(), training.photo_counts());
    if arguments.json {
        let report = json!({
            "output": output.to_string_lossy(),
            "device": device.info().id(),
            "options": options.to_json(),
            "finished": is_done,
            "first_step": first_step,
            "steps": step,
            "splats": splats,
            "photos": photos,
            "held_out": held_out,
            "psnr": score.map(|score| score.psnr),
            "ssim": score.map(|score| score.ssim),
            "origin": origin,
            "load_seconds": load_seconds,
            "train_seconds": train_seconds,
        });
        writeln!(out, "{report:#}")?;
    } else {
        writeln!(
            out,
            "{}: {splats} splats from {photos} photos, after {step} steps on {device}",
            output.display()
        )?;
        writeln!(out, "loaded in {load_seconds:.1} s and trained in {train_seconds:.1} s")?;
        if let Some(score) = score {
            writeln!(
                out,
                "PSNR {:.2} dB and SSIM {:.4} on {held_out} held-out photos",
                score.psnr, score.ssim
            )?;
        }
    }
    if is_done {
        Ok(())
    } else {
        Err(Interrupted(format!("add --resume to go on from {}", saving.path().display())).into())
    }
}

/// Writes the splats. A finished run's checkpoint goes, unless the user named it or the splats cannot be written.
fn keep(training: &mut Training, saving: &mut Saving, output: &Path, is_named: bool) -> Outcome {
    let written = formats::write_splats(output, &training.splats()?);
    if training.is_done() && (is_named || written.is_err()) {
        saving.save(training)?;
    } else if training.is_done() && saving.path().exists() {
        std::fs::remove_file(saving.path())
            .map_err(|error| formats::Error::from(error).in_file(saving.path()))?;
    }
    written.map_err(|error| {
        format!("{error}. The run is kept in {}, for --resume", saving.path().display()).into()
    })
}
