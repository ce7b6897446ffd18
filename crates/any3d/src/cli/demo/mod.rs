//! `any3d demo`: a tour of the toolkit that needs no data. Each stage uses the public interface alone.

mod canvas;
mod folder;
mod font;
mod meshing;
mod poster;
mod scans;
mod shell;
mod sizes;
mod splats;
mod studio;
mod views;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use folder::Folder;
use indicatif::{ProgressBar, ProgressFinish};
use poster::Poster;
use scans::{NOISE, Scans};
use shell::Shell;
use sizes::{Size, Sizes};

use super::{DeviceChoice, Outcome};
use crate::formats;
use crate::register::Status;

const PICTURE: &str = "demo.jpg";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder for the results. Only files that the demo made are replaced
    #[arg(short, long, value_name = "FOLDER", default_value = "any3d-demo")]
    output: PathBuf,
    /// How much work to do, on any device
    #[arg(long, value_enum, default_value = "medium")]
    size: Size,
    #[command(flatten)]
    device: DeviceChoice,
}

/// A stage that is under way. A terminal shows its name meanwhile.
struct Stage {
    name: &'static str,
    start: Instant,
    spinner: ProgressBar,
}

impl Stage {
    fn start(name: &'static str) -> Self {
        let spinner = ProgressBar::new_spinner().with_message(name).with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        Self { name, start: Instant::now(), spinner }
    }

    fn end(self, out: &mut impl Write, result: &str) -> Outcome {
        drop(self.spinner);
        report(out, &format!("{:<10} {:>6.2} s  {result}", self.name, self.start.elapsed().as_secs_f64()))
    }
}

/// The results are wanted even if the report's reader, such as `head`, has gone.
fn report(out: &mut impl Write, line: &str) -> Outcome {
    match writeln!(out, "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn names(sizes: &Sizes) -> Vec<String> {
    let scans = [scans::FIRST, scans::SECOND, scans::ALIGNED, scans::TRUTH];
    let others = [meshing::VOLUME, meshing::MESH, views::TRANSFORMS, views::POINTS, splats::SPLATS, PICTURE];
    scans.into_iter().chain(others).map(String::from).chain((0..sizes.views).map(views::name)).collect()
}

/// A path as a shell reads it.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let (start, sizes, device) = (Instant::now(), arguments.size.sizes(), arguments.device.open()?);
    let (folder, shell) =
        (Folder::claim(&arguments.output, &names(&sizes))?, Shell { spacing: sizes.spacing });
    report(out, &format!("device: {device}"))?;

    let stage = Stage::start("generate");
    let volume = meshing::generate(shell, &folder)?;
    let [width, height, depth] = volume.size;
    stage.end(out, &format!("a volume of {width} x {height} x {depth}"))?;

    let stage = Stage::start("mesh");
    let mesh = meshing::mesh(&device, shell, &volume, &folder)?;
    stage.end(out, &format!("{} triangles", mesh.faces.len()))?;

    let (stage, mut poster) = (Stage::start("path-trace"), Poster::new(&device, sizes.zoom));
    let scene = studio::scene(&device, &mesh)?;
    poster.portrait(&scene, sizes.portrait_samples)?;
    let views = views::capture(&scene, &sizes, &folder)?;
    let [width, height] = views[0].size;
    stage.end(out, &format!("a portrait, and {} views of {width} x {height}", views.len()))?;

    let stage = Stage::start("register");
    let scans = scans::scan_and_register(&device, &mesh, &sizes, &folder)?;
    let Scans { first, second, degrees, distance, .. } = &scans;
    let error = format!("off the true pose by {degrees:.3} degrees and {distance:.4} units");
    stage
        .end(out, &format!("{} and {} points with a noise of {NOISE}, {error}", first.len(), second.len()))?;
    if scans.status != Status::Converged {
        eprintln!("warning: the registration's status is: {}", scans.status);
    }

    let stage = Stage::start("train");
    let trained = splats::train(&device, &sizes, &folder, |progress| {
        stage.spinner.set_message(format!("train: step {} of {}", progress.step, progress.steps));
    })?;
    let score = format!("PSNR {:.2} dB on {} held-out views", trained.psnr, trained.held_out);
    stage.end(out, &format!("{} splats in {} steps, {score}", trained.splats.len(), sizes.steps))?;

    let stage = Stage::start("draw");
    poster.volume(&volume, &mesh)?;
    poster.views(&views);
    poster.scans(&scans)?;
    poster.splats(&trained)?;
    folder.write(PICTURE, |path| formats::write_jpeg(path, &poster.image(), 90))?;
    stage.end(out, &folder.path(PICTURE).display().to_string())?;

    let shown = [meshing::MESH, scans::FIRST, scans::ALIGNED, splats::SPLATS];
    writeln!(out, "{:<10} {:>6.2} s\n\nTo see the results:", "in all", start.elapsed().as_secs_f64())?;
    Ok(writeln!(out, "any3d view {}", shown.map(|name| quoted(&folder.path(name))).join(" "))?)
}
