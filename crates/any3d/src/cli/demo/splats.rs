//! Trains splats on the views, as their files have them.

use std::ops::ControlFlow;

use super::{Folder, Sizes, views};
use crate::formats::{self, SplatCloud};
use crate::training::{Options, Progress, Training};
use crate::{Device, Result};

pub(super) const SPLATS: &str = "splats.ply";

pub(super) struct Trained {
    pub splats: SplatCloud,
    pub psnr: f64,
    pub held_out: usize,
}

pub(super) fn train(
    device: &Device,
    sizes: &Sizes,
    folder: &Folder,
    mut show: impl FnMut(Progress),
) -> Result<Trained> {
    let (capture, mut options) = (formats::read_capture(folder.path(views::TRANSFORMS))?, Options::default());
    let settings = &mut options.settings;
    (settings.steps, settings.max_splats, settings.degree) = (sizes.steps, sizes.splats, sizes.degree);
    let mut training = Training::start(device, &capture, options)?;
    training.run(None, |progress| {
        show(progress);
        ControlFlow::Continue(())
    })?;
    let (splats, score) = (training.splats()?, training.score()?.expect("the capture holds views out"));
    folder.write(SPLATS, |path| formats::write_splats(path, &splats))?;
    Ok(Trained { splats, psnr: score.psnr, held_out: training.photo_counts()[1] })
}
