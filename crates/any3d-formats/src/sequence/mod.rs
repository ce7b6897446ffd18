//! RGB-D sequences: a folder of depth images, perhaps with colour images, poses and a camera.

mod camera;
mod layouts;
mod rows;
mod trajectory;

use std::fmt;
use std::path::{Path, PathBuf};

pub use trajectory::{TimedPose, TrajectoryFormat, read_trajectory, write_trajectory};

use crate::Result;
use crate::error::error;
use crate::image::read_image_size;

/// Images and poses that lie within so many seconds go together, as in TUM's own tools.
const SAME_MOMENT: f64 = 0.02;

/// Poses that lie further apart than so many seconds say nothing about the time between them.
const LONGEST_GAP: f64 = 0.2;

/// How a data set arranges its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SequenceLayout {
    /// `frame-000000.depth.png` beside its `.color.png` and `.pose.txt`, also in 3DMatch.
    SevenScenes,
    /// A folder `depth` beside `color`, `image` or `rgb`, also in Open3D.
    Redwood,
    /// `depth.txt`, `rgb.txt` and `groundtruth.txt`, each with its own times.
    Tum,
}

impl fmt::Display for SequenceLayout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::SevenScenes => "7-Scenes",
            Self::Redwood => "Redwood",
            Self::Tum => "TUM",
        })
    }
}

impl SequenceLayout {
    /// The stored depth of one metre.
    pub fn depth_scale(self) -> f64 {
        if self == Self::Tum { 5000.0 } else { 1000.0 }
    }
}

/// The files of one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SequenceFrame {
    /// Its place among the depth images, from 0, which a Redwood trajectory goes by.
    pub index: usize,
    /// Seconds where the layout has times, and else the frame's number.
    pub time: f64,
    /// The depth image.
    pub depth: PathBuf,
    /// The colour image. Either all frames of a sequence have one, or none.
    pub color: Option<PathBuf>,
    /// The matrix from the camera to the world, where each frame has a file for it.
    pub pose: Option<PathBuf>,
}

/// The files of a recording. Poses and cameras are read only on demand, so a bad one can be replaced.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sequence {
    /// How they are arranged.
    pub layout: SequenceLayout,
    /// At least one, in order of time.
    pub frames: Vec<SequenceFrame>,
    /// The width and the height of the first depth image that can be read.
    pub size: [u32; 2],
    /// The file of the camera's intrinsics.
    pub camera: Option<PathBuf>,
    /// The file of all poses.
    pub trajectory: Option<PathBuf>,
    /// What was skipped or chosen while reading, one line each, to be shown to the user.
    pub warnings: Vec<String>,
}

/// Lists the RGB-D sequence in a folder. The error is [`UnknownFormat`](crate::ErrorKind::UnknownFormat) if there
/// is none.
pub fn read_sequence(folder: impl AsRef<Path>) -> Result<Sequence> {
    let mut sequence = layouts::find(folder.as_ref())?;
    sequence.size = first_size(sequence.frames.iter().map(|frame| &frame.depth))
        .ok_or_else(|| error!(Invalid, "the sequence has no depth images").in_file(&folder))??;
    sequence.settle_colors(folder.as_ref());
    Ok(sequence)
}

/// Of items in order of time, the nearest to a time if it is of the same moment.
fn nearest<T>(items: &[T], time: f64, time_of: impl Fn(&T) -> f64) -> Option<&T> {
    let (next, off) =
        (items.partition_point(|item| time_of(item) < time), |item| (time_of(item) - time).abs());
    let around = &items[next.saturating_sub(1)..items.len().min(next + 1)];
    around.iter().min_by(|a, b| off(a).total_cmp(&off(b))).filter(|item| off(item) <= SAME_MOMENT)
}

/// The size of the first image that can be read, or else the first one's error.
fn first_size<'a>(mut paths: impl Iterator<Item = &'a PathBuf>) -> Option<Result<[u32; 2]>> {
    let first = read_image_size(paths.next()?);
    Some(first.or_else(|error| paths.find_map(|path| read_image_size(path).ok()).ok_or(error)))
}

impl Sequence {
    /// Leaves all frames with a colour image of their size, or none.
    fn settle_colors(&mut self, folder: &Path) {
        let (colors, total) =
            (self.frames.iter().filter_map(|frame| frame.color.as_ref()), self.frames.len());
        let (count, [width, height]) = (colors.clone().count(), self.size);
        let problem = match first_size(colors) {
            None => return,
            Some(Err(error)) => error.to_string(),
            Some(Ok(size @ [across, down])) if size != self.size => {
                format!(
                    "the colour images have {across} x {down} pixels and the depth images {width} x {height}"
                )
            }
            Some(Ok(_)) if count == total => return,
            Some(Ok(_)) if count * 10 < total * 9 => {
                format!("only {count} of {total} depth images have a colour image")
            }
            Some(Ok(_)) => {
                self.frames.retain(|frame| frame.color.is_some());
                let left_out = format!("{} of {total} depth images have no colour image", total - count);
                return self.warnings.push(format!("{}: {left_out}, and are left out", folder.display()));
            }
        };
        self.warnings.push(format!("{}: {problem}, so colour is left out", folder.display()));
        self.frames.iter_mut().for_each(|frame| frame.color = None);
    }

    /// Each frame's map from the camera to the world, where it has one: from [`Self::trajectory`], or else from
    /// the frame's own file.
    pub fn poses(&self) -> Result<Vec<Option<[[f64; 4]; 3]>>> {
        let Some(path) = &self.trajectory else {
            let own = |frame: &SequenceFrame| frame.pose.as_deref().map_or(Ok(None), trajectory::read_pose);
            return self.frames.iter().map(own).collect();
        };
        let (mut poses, format) = read_trajectory(path)?;
        poses.sort_by(|a, b| a.time.total_cmp(&b.time));
        let pose = |frame: &SequenceFrame| match format {
            TrajectoryFormat::Tum => trajectory::pose_at(&poses, frame.time, LONGEST_GAP),
            TrajectoryFormat::Redwood => trajectory::pose_at(&poses, frame.index as f64, 0.0),
        };
        Ok(self.frames.iter().map(pose).collect())
    }
}
