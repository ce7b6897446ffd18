//! A camera's path, in Redwood's or TUM's text.

use std::path::Path;

use super::rows::{all_numbers, for_each_row, numbers};
use crate::error::{bail, error};
use crate::io::has_suffix;
use crate::rigid::{self, Rigid};
use crate::{Result, write_atomically};

/// Where a camera was at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimedPose {
    /// Seconds, or a frame's number.
    pub time: f64,
    /// The rigid map from the camera to the world, by rows. x is right, y down and z forward.
    pub to_world: [[f64; 4]; 3],
}

/// The text of a trajectory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrajectoryFormat {
    /// `.log`: a line that starts with the frame's place in its sequence, and the four rows of a matrix.
    Redwood,
    /// `.txt` or `.tum`: a line of `time x y z qx qy qz qw`.
    Tum,
}

impl TrajectoryFormat {
    /// The format that a file's extension names, in any case. The file need not exist.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        match path.as_ref() {
            path if has_suffix(path, ".log") => Ok(Self::Redwood),
            path if has_suffix(path, ".txt") || has_suffix(path, ".tum") => Ok(Self::Tum),
            path => Err(error!(
                UnknownFormat,
                "a trajectory's name ends in .log (Redwood), or .txt or .tum (TUM)"
            )
            .in_file(path)),
        }
    }
}

/// `None` if it is not finite, which is how data sets mark a frame that their tracker lost.
fn pose(map: Rigid) -> Result<Option<Rigid>> {
    let is_finite = map.as_flattened().iter().all(|value| value.is_finite());
    if is_finite && !rigid::is_rigid(&map) {
        bail!(Invalid, "the pose is not a rotation and a shift: it is scaled, mirrored, sheared or singular");
    }
    Ok(is_finite.then_some(map))
}

fn pose_of_matrix(values: &[f64]) -> Result<Option<Rigid>> {
    match values.as_chunks::<4>() {
        (&[x, y, z], []) => pose([x, y, z]),
        (&[_, _, _, [a, b, c, _]], []) if a.is_finite() && a.abs() + b.abs() + c.abs() > 1e-4 => {
            bail!(Invalid, "the pose's last row is not 0 0 0 1; it may be transposed")
        }
        (&[x, y, z, _], []) => pose([x, y, z]),
        _ => bail!(Invalid, "a pose has 16 numbers, not {}", values.len()),
    }
}

/// A file that holds one matrix.
pub(super) fn read_pose(path: &Path) -> Result<Option<Rigid>> {
    pose_of_matrix(&all_numbers(path)?).map_err(|error| error.in_file(path))
}

/// Reads a trajectory in either format, whatever the file's name. Poses that are not finite are left out.
pub fn read_trajectory(path: impl AsRef<Path>) -> Result<(Vec<TimedPose>, TrajectoryFormat)> {
    let (path, mut poses, mut format) = (path.as_ref(), Vec::new(), None);
    // A Redwood record's number, and then its matrix.
    let mut record = Vec::new();
    for_each_row(path, |words| {
        let guess = if words.len() == 3 { TrajectoryFormat::Redwood } else { TrajectoryFormat::Tum };
        let (time, to_world) = match *format.get_or_insert(guess) {
            TrajectoryFormat::Tum => {
                let [time, x, y, z, i, j, k, w] = numbers(words, "a pose, as `time x y z qx qy qz qw`,")?;
                (time, pose(rigid::from_quaternion([w, i, j, k, x, y, z]))?)
            }
            TrajectoryFormat::Redwood => {
                match record.len() {
                    0 => record.push(numbers::<3>(words, "the line before a pose")?[0]),
                    _ => record.extend(numbers::<4>(words, "a pose's row")?),
                }
                let Some(whole) = (record.len() == 17).then(|| std::mem::take(&mut record)) else {
                    return Ok(());
                };
                (whole[0], pose_of_matrix(&whole[1..])?)
            }
        };
        poses.extend(to_world.filter(|_| time.is_finite()).map(|to_world| TimedPose { time, to_world }));
        Ok(())
    })?;
    if !record.is_empty() {
        return Err(error!(Truncated, "the file ends within a pose").in_file(path));
    }
    Ok((poses, format.unwrap_or(TrajectoryFormat::Tum)))
}

/// Writes a trajectory in the format that the file's extension names, completely or not at all.
pub fn write_trajectory(path: impl AsRef<Path>, poses: &[TimedPose]) -> Result<()> {
    let format = TrajectoryFormat::from_path(&path)?;
    write_atomically(path, |out| {
        poses.iter().try_for_each(|TimedPose { time, to_world }| match format {
            TrajectoryFormat::Redwood => {
                writeln!(out, "{time:.0} {time:.0} {:.0}", time + 1.0)?;
                to_world.iter().try_for_each(|[a, b, c, d]| writeln!(out, "{a:.9} {b:.9} {c:.9} {d:.9}"))?;
                writeln!(out, "0 0 0 1")
            }
            TrajectoryFormat::Tum => {
                let [w, i, j, k, x, y, z] = rigid::to_quaternion(to_world);
                writeln!(out, "{time:.6} {x:.9} {y:.9} {z:.9} {i:.9} {j:.9} {k:.9} {w:.9}")
            }
        })
    })
}

/// The pose at a time, from poses in order of time that lie within `gap` of each other around it.
pub(super) fn pose_at(poses: &[TimedPose], time: f64, gap: f64) -> Option<Rigid> {
    let next = poses.partition_point(|pose| pose.time < time);
    match &poses[next.saturating_sub(1)..poses.len().min(next + 1)] {
        [before, after] if after.time - before.time <= gap => {
            let share = (time - before.time) / (after.time - before.time);
            Some(rigid::between(&before.to_world, &after.to_world, share))
        }
        near => super::nearest(near, time, |pose| pose.time).map(|pose| pose.to_world),
    }
}
