//! Fuses a folder of RGB-D frames, at their own poses or at tracked ones.

use std::path::PathBuf;

use rayon::prelude::*;

use super::preview::Preview;
use super::tally::{Fate, NO_DEPTH, Tally, fate};
use super::{Arguments, Result};
use crate::cli::parse::{finite, positive};
use crate::cloud::Transform;
use crate::formats::{self, Camera, TimedPose, TrajectoryFormat};
use crate::fusion::TsdfVolume;
use crate::image::{DepthEncoding, Intrinsics, Rgbd};
use crate::tracking::{KinectFusion, Odometry, Status, Term};
use crate::{Device, Error, Recording};

const VOXEL: f64 = 0.01;
const MAX_DEPTH: f64 = 4.0;

/// So many frames are decoded side by side, which takes longer than fusing them.
const BATCH: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = "RGB-D frames")]
pub(super) struct Choices {
    /// The camera: FX,FY,CX,CY, a text file with its matrix, or Open3D's JSON [default: the folder's]
    #[arg(long, value_name = "CAMERA")]
    intrinsics: Option<String>,
    /// The stored depth of one metre [default: 1000, or 5000 for TUM]
    #[arg(long, value_name = "STEPS", value_parser = positive)]
    depth_scale: Option<f64>,
    /// Poses from the camera to the world, in Redwood's or TUM's text [default: the folder's]
    #[arg(long, value_name = "PATH")]
    poses: Option<PathBuf>,
    /// Track the camera even if there are poses, starting at the first of them
    #[arg(long)]
    track: bool,
    /// Let colour help tracking, as along a flat wall. It must be registered to the depth
    #[arg(long, conflicts_with = "no_color")]
    track_color: bool,
    /// Write the poses of the fused frames: .log (Redwood), or .txt (TUM)
    #[arg(long, value_name = "PATH")]
    save_poses: Option<PathBuf>,
}

fn open(arguments: &Arguments) -> Result<Recording> {
    let Choices { intrinsics, depth_scale, poses, .. } = &arguments.recording;
    let mut sequence = formats::read_sequence(&arguments.input)?;
    sequence.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    sequence.frames = sequence.frames.into_iter().step_by(arguments.every as usize).collect();
    sequence.frames.iter_mut().filter(|_| arguments.no_color).for_each(|frame| frame.color = None);
    sequence.trajectory = poses.clone().or(sequence.trajectory);

    let numbers =
        |text: &str| text.split(',').map(|part| finite(part.trim()).ok()).collect::<Option<Vec<_>>>();
    let (focal, centre) = match intrinsics.as_deref().and_then(numbers).as_deref() {
        Some(&[fx, fy, cx, cy]) => ([fx, fy], [cx, cy]),
        Some(other) => {
            return Err(format!("`--intrinsics` takes FX,FY,CX,CY, not {} numbers", other.len()).into());
        }
        None => {
            sequence.camera = intrinsics.as_ref().map(PathBuf::from).or(sequence.camera);
            let camera =
                sequence.pinhole().map_err(|error| format!("{error}; give `--intrinsics FX,FY,CX,CY`"))?;
            if sequence.camera.is_none() {
                let (layout, focal) = (sequence.layout, camera.focal[0]);
                eprintln!(
                    "warning: no file names the camera, so it is taken as {layout}'s, of focal length {focal}"
                );
            }
            (camera.focal, camera.centre)
        }
    };
    let mut recording = Recording::new(sequence, focal, centre)?;
    recording.encoding = depth_scale.map_or(recording.encoding, DepthEncoding::scaled);
    Ok(recording)
}

fn track(tracker: &mut KinectFusion, frame: &Rgbd) -> crate::Result<Fate> {
    Ok(match tracker.add(frame)?.status {
        Status::Tracked => Ok(()),
        Status::NoDepth => Err(NO_DEPTH.into()),
        Status::Degenerate => Err("its shape does not hold the camera's pose".into()),
        _ => Err("tracking is lost".into()),
    })
}

fn tracker(arguments: &Arguments, recording: &Recording, device: &Device) -> Result<KinectFusion> {
    let has_color = recording.sequence.frames[0].color.is_some();
    let (volume, mut options) =
        (arguments.volume(device, VOXEL, MAX_DEPTH, has_color)?, Odometry::for_model());
    options.depth_range[1] = volume.settings().max_depth;
    match (arguments.recording.track_color, has_color) {
        (true, true) => options.term = Term::HYBRID,
        (true, false) => return Err("`--track-color` needs colour images, and the folder has none".into()),
        _ => {}
    }
    Ok(KinectFusion::new(volume, &recording.intrinsics, options)?)
}

/// How far the tracked places lie from the given ones.
fn drift(given: &[Option<Transform>], found: &[Option<Transform>]) -> Option<String> {
    let distance = |(given, found): (&Option<Transform>, &Option<Transform>)| {
        let (a, b) = (given.as_ref()?.translation(), found.as_ref()?.translation());
        Some((a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2]))
    };
    let distances = Vec::from_iter(given.iter().zip(found).filter_map(distance));
    let (last, mean) = (distances.last()?, distances.iter().sum::<f64>() / distances.len() as f64);
    Some(format!("the tracked camera lies {mean:.4} from the given one on average, and {last:.4} at the end"))
}

/// That of a frame with this pose.
fn camera_at(pose: &Transform, &Intrinsics { width, height, fx, fy, cx, cy }: &Intrinsics) -> Option<Camera> {
    let [x, y, z, _] = pose.inverse().ok()?.matrix();
    Some(Camera::pinhole([x, y, z], [width as u32, height as u32], [fx, fy], [cx + 0.5, cy + 0.5]))
}

pub(super) fn fuse(
    arguments: &Arguments,
    device: &Device,
    preview: &mut Option<Preview>,
) -> Result<(TsdfVolume, Tally)> {
    let choices = &arguments.recording;
    let saving = choices.save_poses.as_ref().map(|path| {
        TrajectoryFormat::from_path(path)
            .and_then(|format| formats::check_writable(path).map(|()| (path, format)))
    });
    let (saving, recording) = (saving.transpose()?, open(arguments)?);
    let (frames, asks_tracking) = (&recording.sequence.frames, choices.track || choices.track_color);
    let given = match recording.poses() {
        Err(error) if asks_tracking && choices.poses.is_none() => {
            eprintln!("warning: {error}");
            vec![None; frames.len()]
        }
        poses => poses?,
    };
    let has_poses = given.iter().any(Option::is_some);
    if let Some(path) = recording.sequence.trajectory.as_ref().filter(|_| !has_poses && !asks_tracking) {
        return Err(
            format!("{}: no pose here is at a frame's time; `--track` needs none", path.display()).into()
        );
    }
    let (tracks, mut tracker) = (asks_tracking || !has_poses, tracker(arguments, &recording, device)?);

    let (mut tally, mut found) = (Tally::new(frames.len()), Vec::new());
    let read = |batch: &[_]| Vec::from_par_iter(batch.par_iter().map(|files| recording.read(device, files)));
    for ((files, given), frame) in frames.iter().zip(&given).zip(frames.chunks(BATCH).flat_map(read)) {
        let is_first = tally.fused == 0;
        let mut add = |frame: Rgbd| match given {
            Some(pose) if tracks && is_first => {
                tracker.set_pose(pose)?;
                track(&mut tracker, &frame)
            }
            _ if tracks => track(&mut tracker, &frame),
            Some(pose) => Ok(fate(tracker.volume_mut().integrate(&frame, &recording.intrinsics, pose)?)),
            None => Ok(Err("it has no pose".into())),
        };
        let outcome = match frame {
            Err(Error::Format(damage)) => Ok(Err(damage.to_string())),
            frame => frame.and_then(&mut add),
        };
        found.push(
            if tracks { Some(tracker.pose()) } else { *given }.filter(|_| matches!(outcome, Ok(Ok(())))),
        );
        if let Some(preview) = preview {
            let camera = found.last().and_then(|pose| camera_at(pose.as_ref()?, &recording.intrinsics));
            preview.follow(tracker.volume(), camera, &tally);
        }
        if !tally.count(format_args!("frame {}", files.index), outcome) {
            break;
        }
    }

    if tracks {
        // The two paths share a world only if they start together.
        let starts_together =
            found.iter().position(Option::is_some).is_some_and(|first| given[first].is_some());
        let drift = drift(&given, &found).filter(|_| starts_together);
        tally.notes.push(drift.unwrap_or("the camera was tracked".into()));
    }
    if let Some((path, format)) = saving.filter(|_| tally.fused > 0) {
        let timed = frames.iter().zip(found).filter_map(|(files, pose)| {
            let [x, y, z, _] = pose?.matrix();
            let time = if format == TrajectoryFormat::Redwood { files.index as f64 } else { files.time };
            Some(TimedPose { time, to_world: [x, y, z] })
        });
        formats::write_trajectory(path, &Vec::from_iter(timed))?;
    }
    Ok((tracker.into_volume(), tally))
}
