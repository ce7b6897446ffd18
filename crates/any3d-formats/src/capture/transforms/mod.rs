//! The `transforms.json` files of nerfstudio, instant-ngp and the Blender scenes of NeRF.

mod camera;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::camera::transformed;
use super::colmap::{self, Model};
use super::finder::{self, COPY_SUFFIXES, Finder, normalized};
use super::read::blame;
use super::{Capture, View, points};
use crate::error::{bail, error, quoted};
use crate::io::{Fields, read_json};
use crate::{Error, Result};

/// Of a path from another machine, only so many of the last parts are tried.
const MAX_TAIL_PARTS: usize = 16;

pub(super) fn read(path: &Path) -> Result<Capture> {
    let project = path.parent().unwrap_or(path);
    let mut reader = Reader { project, finder: Finder::default(), capture: Capture::default() };
    let root = reader.add_file(path, false)?;
    if reader.capture.views.is_empty() {
        let first = root["frames"][0]["file_path"].as_str().map_or(String::new(), quoted);
        return Err(error!(Invalid, "none of the photos, such as {first}, was found").in_file(path));
    }
    if path.ends_with("transforms_train.json") {
        let others = ["transforms_test.json", "transforms_val.json"].map(|name| project.join(name));
        if let Some(other) = others.iter().find(|other| other.is_file()) {
            reader.add_file(other, true)?;
        }
    }
    let Reader { mut finder, mut capture, .. } = reader;
    let has = |is_held_out| capture.views.iter().any(|view| view.is_held_out == Some(is_held_out));
    if !(has(true) && has(false)) {
        capture.views.iter_mut().for_each(|view| view.is_held_out = None);
    }
    finder.add_masks(project, &mut capture);
    add_points(project, Fields(&root), &mut capture).map_err(|error| blame(error, path))?;
    Ok(capture)
}

struct Reader<'a> {
    project: &'a Path,
    finder: Finder,
    capture: Capture,
}

impl Reader<'_> {
    fn add_file(&mut self, path: &Path, is_held_out: bool) -> Result<Value> {
        let root = read_json(path).map_err(|error| error.in_file(path))?;
        self.add_frames(path, Fields(&root), is_held_out).map_err(|error| blame(error, path))?;
        Ok(root)
    }

    fn add_frames(&mut self, path: &Path, root: Fields, is_held_out: bool) -> Result<()> {
        let Some(frames) = root.0["frames"].as_array().filter(|frames| !frames.is_empty()) else {
            bail!(Invalid, "the file has no `frames`, so it is not a capture's transforms.json");
        };
        let split = Split::of(root)?;
        let (mut missing, mut copies, before) = (Vec::new(), None, self.capture.views.len());
        for (index, frame) in frames.iter().map(Fields).enumerate() {
            let mut add = || {
                let name =
                    frame.text("file_path")?.ok_or_else(|| error!(Invalid, "`file_path` is missing"))?;
                let name = normalized(name);
                let Some(is_listed_out) = split.holds_out(&name) else { return Ok(()) };
                let Some((photo, is_copy)) = self.find(&name) else {
                    missing.push(name);
                    return Ok(());
                };
                copies = copies.take().or(photo.parent().filter(|_| is_copy).map(Path::to_owned));
                let camera = camera::of(frame, root, &photo)?;
                let mask = frame.text("mask_path")?.map(|name| self.find_mask(name)).transpose()?;
                let is_held_out = Some(is_held_out || is_listed_out);
                self.capture.views.push(View { name, photo, mask, camera, is_held_out });
                Ok(())
            };
            add().map_err(|error: Error| error.at(format_args!("frames[{index}]")))?;
        }
        let found = self.capture.views.len() - before;
        self.capture.warnings.extend(copies.as_deref().map(finder::using_copies));
        self.capture.warnings.extend(finder::skipped(path, &missing, found));
        Ok(())
    }

    /// The named image, or else a smaller copy of it, and whether it is one.
    fn find(&mut self, name: &str) -> Option<(PathBuf, bool)> {
        if let Some(path) = self.finder.image(self.project, name) {
            return Some((path, false));
        }
        let (folder, rest) = name.split_once('/')?;
        if folder.is_empty() || folder.ends_with(':') {
            // A path on the machine that made the capture: some tail of it may be in the project.
            let tails =
                Vec::from_iter(name.rmatch_indices('/').take(MAX_TAIL_PARTS).map(|(at, _)| &name[at + 1..]));
            let mut tails = tails.into_iter().rev();
            return tails.find_map(|tail| self.finder.image(self.project, tail)).map(|path| (path, false));
        }
        let mut copies = COPY_SUFFIXES[1..].iter().map(|suffix| format!("{folder}{suffix}/{rest}"));
        copies.find_map(|copy| self.finder.image(self.project, &copy)).map(|path| (path, true))
    }

    fn find_mask(&mut self, name: &str) -> Result<PathBuf> {
        let found = self.find(&normalized(name)).map(|(path, _)| path);
        found.ok_or_else(|| error!(Invalid, "the mask {} is missing", quoted(name)))
    }
}

/// nerfstudio's lists of the photos for training and for evaluation. Either may be empty.
struct Split {
    train: HashSet<String>,
    held_out: HashSet<String>,
}

impl Split {
    fn of(root: Fields) -> Result<Self> {
        let names = |key| Ok::<HashSet<_>, Error>(root.texts(key)?.into_iter().map(normalized).collect());
        let test = names("test_filenames")?;
        let held_out = if test.is_empty() { names("val_filenames")? } else { test };
        Ok(Self { train: names("train_filenames")?, held_out })
    }

    /// A missing list stands for the other photos. `None` for one that both lists leave out.
    fn holds_out(&self, name: &str) -> Option<bool> {
        if self.train.contains(name) {
            Some(false)
        } else if self.held_out.contains(name) {
            Some(true)
        } else if self.train.is_empty() {
            Some(false)
        } else {
            self.held_out.is_empty().then_some(true)
        }
    }
}

/// The PLY file's points are in the frames' world. COLMAP's get there by `applied_transform`.
fn add_points(project: &Path, root: Fields, capture: &mut Capture) -> Result<()> {
    if let Some(name) = root.text("ply_file_path")? {
        let path = project.join(normalized(name));
        if path.exists() {
            return points::read_ply(&path, capture).map_err(|error| error.in_file(&path));
        }
        capture.warnings.push(format!("{}: this file of points is missing", path.display()));
    }
    if let Some(map) = root.matrix("applied_transform")?
        && let Some(model) =
            Model::under(&project.join("colmap/sparse"))?.filter(|model| model.warning.is_none())
    {
        colmap::read_points(&model, capture)?;
        capture.points.iter_mut().for_each(|point| *point = transformed(&map, *point));
    }
    Ok(())
}
