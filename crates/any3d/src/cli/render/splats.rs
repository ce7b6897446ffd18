//! Draws splats.

use std::io::{self, IsTerminal};

use super::{Arguments, Background, Frames, Tracing};
use crate::Device;
use crate::cli::Outcome;
use crate::formats::{self, SplatCloud};
use crate::view::SplatScene;

pub(super) fn run(
    arguments: &Arguments,
    device: &Device,
    cloud: &SplatCloud,
    frames: &mut Frames,
) -> Outcome {
    if arguments.writes(&["exr"]) {
        return Err(format!("{}: splats are drawn to .png or .jpg", arguments.output.display()).into());
    }
    if arguments.tracing != Tracing::default() || arguments.cameras.camera.is_some() {
        eprintln!("warning: splats are not path-traced, so the options for that do nothing");
    }
    let cameras = arguments.cameras.cameras(|framing| framing.splats(cloud))?;
    let scene = SplatScene::upload(device, cloud)?;
    frames.expect(&cameras);
    for (frame, camera) in cameras.iter().enumerate() {
        if cameras.len() > 1 && io::stderr().is_terminal() {
            // What is printed next is longer, and covers this.
            eprint!("frame {} of {}\r", frame + 1, cameras.len());
        }
        let picture = scene.render(camera)?;
        frames.is_blank &= picture.alphas.iter().all(|&alpha| alpha == 0.0);
        let image = match arguments.background.unwrap_or(Background::Color([0.0; 3])) {
            Background::Color(color) => picture.over(color),
            Background::Transparent => picture.to_rgba(),
        };
        formats::write_image(frames.picture(frame), &image)?;
        frames.write_depth(frame, camera, || scene.render_depth(camera))?;
    }
    Ok(())
}
