//! Finds the frames of each layout.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::rows::{for_each_row, number};
use super::{Sequence, SequenceFrame, SequenceLayout, nearest};
use crate::error::{bail, error};
use crate::{Error, Result};

const IMAGE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];
const COLOR_FOLDERS: [&str; 4] = ["color", "rgb", "image", "images"];
const CAMERA_FILES: [&str; 7] = [
    "camera-intrinsics.txt",
    "intrinsics.txt",
    "intrinsic.json",
    "intrinsics.json",
    "camera_intrinsic.json",
    "camera_primesense.json",
    "camera.json",
];

/// A folder's entries by their names in lower case, without hidden ones.
struct Listing(HashMap<String, PathBuf>);

/// A file, and when it was taken.
type Timed = (f64, PathBuf);

impl Listing {
    fn of(folder: &Path) -> Result<Self> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let entries = entries.map_err(|error| Error::from(error).in_file(folder))?;
        let named =
            entries.iter().map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path()));
        Ok(Self(named.filter(|(name, _)| !name.starts_with('.')).collect()))
    }

    fn first(&self, names: &[&str]) -> Option<PathBuf> {
        names.iter().find_map(|name| self.0.get(*name)).cloned()
    }

    fn image(&self, stem: &str) -> Option<PathBuf> {
        IMAGE_EXTENSIONS.iter().find_map(|extension| self.0.get(&format!("{stem}.{extension}"))).cloned()
    }

    /// The images whose stems end in `suffix`, with the rest of those, in an order in which 9 comes before 10.
    fn images(&self, suffix: &str) -> Vec<(&str, PathBuf)> {
        let mut stems: Vec<_> =
            self.0.keys().filter_map(|name| name.rsplit_once('.')?.0.strip_suffix(suffix)).collect();
        stems.sort_by_key(|stem| (stem.len(), *stem));
        stems.dedup();
        stems.into_iter().filter_map(|stem| Some((stem, self.image(&format!("{stem}{suffix}"))?))).collect()
    }

    fn subfolder(&self, names: &[&str]) -> Result<Self> {
        let mut folders = names.iter().filter_map(|name| self.0.get(*name)).filter(|path| path.is_dir());
        folders.next().map_or_else(|| Ok(Self(HashMap::new())), |folder| Self::of(folder))
    }

    /// The entries whose names pass a test, in order.
    fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<&PathBuf> {
        let mut paths: Vec<_> = self.0.iter().filter(|(name, _)| test(name)).map(|(_, path)| path).collect();
        paths.sort();
        paths
    }
}

/// A sequence whose size is still to be read, and whose frames may or may not have colour.
pub(super) fn find(folder: &Path) -> Result<Sequence> {
    let (listing, mut warnings) = (Listing::of(folder)?, Vec::new());
    let (beside, depths) = (listing.images(".depth"), listing.subfolder(&["depth"])?);
    let (depths, mut camera) = (depths.images(""), listing.first(&CAMERA_FILES));
    let is_tum = listing.0.contains_key("depth.txt")
        || depths.first().is_some_and(|(stem, _)| unix_time(stem).is_some());

    let (layout, frames, trajectory) = if !beside.is_empty() {
        // 3DMatch keeps the camera beside its folders of frames.
        camera = camera.or(Some(folder.join("..").join(CAMERA_FILES[0])).filter(|path| path.is_file()));
        (SequenceLayout::SevenScenes, seven_scenes(&listing, beside), None)
    } else if is_tum {
        let colors = tum_list(folder, &listing, "rgb")?;
        let frames = by_time(tum_list(folder, &listing, "depth")?, colors);
        (SequenceLayout::Tum, frames, listing.first(&["groundtruth.txt"]))
    } else if !depths.is_empty() {
        let frames = redwood(depths, &listing.subfolder(&COLOR_FOLDERS)?);
        (SequenceLayout::Redwood, frames, redwood_trajectory(&listing, &mut warnings)?)
    } else {
        return match listing.matching(|name| name.starts_with("seq-") && !name.contains('.'))[..] {
            [only] => find(only),
            [] => Err(error!(
                UnknownFormat,
                "this folder has no RGB-D sequence: no frame-000000.depth.png (7-Scenes, 3DMatch), no images in a \
                 folder `depth` (Redwood) and no depth.txt (TUM)"
            )
            .in_file(folder)),
            [first, ..] => {
                Err(error!(Invalid, "this has several sequences: name one, as {}", first.display()).in_file(folder))
            }
        };
    };
    Ok(Sequence { layout, frames, size: [0; 2], camera, trajectory, warnings })
}

fn seven_scenes(listing: &Listing, depths: Vec<(&str, PathBuf)>) -> Vec<SequenceFrame> {
    let frame = |(index, (stem, depth)): (usize, (&str, PathBuf))| SequenceFrame {
        index,
        time: stem.strip_prefix("frame-").and_then(|digits| digits.parse().ok()).unwrap_or(index) as f64,
        depth,
        color: listing.image(&format!("{stem}.color")),
        pose: listing.first(&[&format!("{stem}.pose.txt")]),
    };
    depths.into_iter().enumerate().map(frame).collect()
}

/// The time in a name such as `1305031102.160407`.
fn unix_time(stem: &str) -> Option<f64> {
    stem.parse().ok().filter(|time| stem.contains('.') && (1e8..1e10).contains(time))
}

/// What `name.txt` lists, or else what the folder `name` holds.
fn tum_list(folder: &Path, listing: &Listing, name: &str) -> Result<Vec<Timed>> {
    let Some(list) = listing.first(&[&format!("{name}.txt")]) else {
        let images = listing.subfolder(&[name])?;
        return Ok(images
            .images("")
            .into_iter()
            .filter_map(|(stem, path)| Some((unix_time(stem)?, path)))
            .collect());
    };
    let mut files = Vec::new();
    for_each_row(&list, |words| match (number(words[0])?, &words[1..]) {
        (time, name @ [_, ..]) if time.is_finite() => {
            files.push((time, folder.join(name.join(" ").replace('\\', "/"))));
            Ok(())
        }
        _ => bail!(Invalid, "a line has a time and a file's name"),
    })?;
    Ok(files)
}

fn by_time(mut depths: Vec<Timed>, mut colors: Vec<Timed>) -> Vec<SequenceFrame> {
    for files in [&mut depths, &mut colors] {
        files.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let frame = |(index, (time, depth))| {
        let color = nearest(&colors, time, |color| color.0).map(|color| color.1.clone());
        SequenceFrame { index, time, depth, color, pose: None }
    };
    depths.into_iter().enumerate().map(frame).collect()
}

/// Redwood's scans of objects have names such as `0000001-000000033516`, which end in microseconds.
fn stamped(images: &[(&str, PathBuf)]) -> Option<Vec<Timed>> {
    let timed = |(stem, path): &(&str, PathBuf)| {
        let (count, stamp) = stem.split_once('-').filter(|(_, stamp)| stamp.len() >= 12)?;
        Some((count.parse::<u32>().and(stamp.parse::<u64>()).ok()? as f64 / 1e6, path.clone()))
    };
    images.iter().map(timed).collect()
}

/// Images go together by their times, or else by their names, or else by their order.
fn redwood(depths: Vec<(&str, PathBuf)>, color_folder: &Listing) -> Vec<SequenceFrame> {
    let colors = color_folder.images("");
    if let Some((depths, colors)) = stamped(&depths).zip(stamped(&colors)) {
        return by_time(depths, colors);
    }
    let goes_by_order =
        colors.len() == depths.len() && depths.iter().all(|(stem, _)| color_folder.image(stem).is_none());
    let frame = |(index, (stem, depth)): (usize, (&str, PathBuf))| {
        let color = if goes_by_order { Some(colors[index].1.clone()) } else { color_folder.image(stem) };
        SequenceFrame { index, time: index as f64, depth, color, pose: None }
    };
    depths.into_iter().enumerate().map(frame).collect()
}

fn redwood_trajectory(listing: &Listing, warnings: &mut Vec<String>) -> Result<Option<PathBuf>> {
    const NAME: &[&str] = &["trajectory.log"];
    // Open3D's reconstruction system writes it into `scene`.
    if let Some(named) = listing.first(NAME).or(listing.subfolder(&["scene"])?.first(NAME)) {
        return Ok(Some(named));
    }
    let others = listing.matching(|name| name.ends_with(".log") || name.ends_with("-traj.txt"));
    let mut readable =
        others.into_iter().filter(|path| super::read_trajectory(path).is_ok_and(|read| !read.0.is_empty()));
    let chosen = readable.next().cloned();
    if let Some((chosen, other)) = chosen.as_ref().zip(readable.next()) {
        warnings.push(format!(
            "{}: the poses are taken from this, and not from {}",
            chosen.display(),
            other.display()
        ));
    }
    Ok(chosen)
}
