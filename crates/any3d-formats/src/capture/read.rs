//! Works out what kind of capture a path leads to.

use std::fs;
use std::path::{Component, Path};

use super::colmap::{self, Model};
use super::{Capture, transforms};
use crate::error::bail;
use crate::io::has_suffix;
use crate::{Error, Result};

/// Reads a capture's cameras and points, and finds its photos. [`View::load`](crate::View::load) reads those.
///
/// The path is a project's folder, a COLMAP model's folder or one of its files, or a `transforms*.json`.
/// Views whose photos are missing are left out, with a warning; at least one view remains.
pub fn read_capture(path: impl AsRef<Path>) -> Result<Capture> {
    let path = path.as_ref();
    let mut capture = read(path).map_err(|error| blame(error, path))?;
    capture.views.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(capture)
}

/// Names `path` in an error that is not already about another file.
pub(super) fn blame(error: Error, path: &Path) -> Error {
    if error.path().is_some() { error } else { error.in_file(path) }
}

fn read(path: &Path) -> Result<Capture> {
    let is_folder = fs::metadata(path)?.is_dir();
    // Photos are sought in the model's parents. Links are left alone, since `sparse` often is one.
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let path = if climbs { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    if is_folder {
        read_folder(&path)
    } else if has_suffix(&path, ".json") {
        transforms::read(&path)
    } else if let Some(model) = Model::of_file(&path) {
        colmap::read(&model)
    } else {
        bail!(
            UnknownFormat,
            "this is not a capture; name a folder with a COLMAP model and its photos, or a transforms.json"
        )
    }
}

fn read_folder(folder: &Path) -> Result<Capture> {
    // nerfstudio keeps the model that it converted in `colmap`, so its own file goes before that.
    for place in
        ["sparse", "", "transforms.json", "transforms_train.json", "colmap/sparse", "distorted/sparse"]
    {
        let path = folder.join(place);
        if path.is_file() && place.ends_with(".json") {
            return transforms::read(&path);
        }
        if let Some(model) = Model::under(&path)? {
            return colmap::read(&model);
        }
    }
    bail!(
        UnknownFormat,
        "this folder has no COLMAP model (cameras.bin and images.bin, or .txt, in sparse/0) and no \
         transforms.json; photos alone have no poses, so run COLMAP on them first"
    )
}
