//! `any3d train`.

mod arguments;
mod meter;

use std::io::Write;
use std::ops::ControlFlow;

pub(super) use arguments::Arguments;
use meter::Meter;
use serde_json::json;

use super::interrupt::Interrupt;
use super::view::linger;
use super::{Interrupted, Outcome};
use crate::training::{Progress, Summary};

fn warn(warning: String) {
    eprintln!("warning: {warning}");
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let (job, device, output) = (arguments.job(), arguments.device.open()?, &arguments.output);
    let viewer = arguments.watching.start(&device, &format!("Training {}", job.capture.display()))?;
    let mut loaded = job.load(&device, warn)?;
    viewer.iter().for_each(|viewer| loaded.show_in(viewer));
    let (interrupt, start) = (&Interrupt::catch()?, loaded.training().progress());
    let mut meter = Meter::new(start, arguments.quiet);
    let watch = move |progress| {
        meter.show(progress);
        if interrupt.is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let Summary { is_done, score, load_seconds, train_seconds, .. } = loaded.run(watch, warn)?;

    let training = loaded.training();
    let (Progress { step, splats, .. }, [photos, held_out]) = (training.progress(), training.photo_counts());
    if arguments.json {
        let report = json!({
            "output": output.to_string_lossy(),
            "device": device.info().id(),
            "options": training.options().to_json(),
            "finished": is_done,
            "first_step": start.step,
            "steps": step,
            "splats": splats,
            "photos": photos,
            "held_out": held_out,
            "psnr": score.map(|score| score.psnr),
            "ssim": score.map(|score| score.ssim),
            "origin": training.origin(),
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
    match job.checkpoint_path().filter(|_| !is_done) {
        Some(path) => Err(Interrupted(format!("add --resume to go on from {}", path.display())).into()),
        None => {
            drop(loaded);
            Ok(viewer.map_or(Ok(()), |viewer| linger(&viewer, interrupt, out))?)
        }
    }
}
