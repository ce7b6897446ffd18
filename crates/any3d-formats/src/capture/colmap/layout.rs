//! Where a model's files lie, and where its photos do.

use std::path::{Path, PathBuf};

use super::read_shots;
use crate::capture::finder::{COPY_SUFFIXES, Finder, entries, using_copies};
use crate::error::{error, quoted};
use crate::io::has_suffix;
use crate::{Camera, Result};

pub(in crate::capture) struct Model {
    folder: PathBuf,
    prefers_text: bool,
    /// Set if this model was one of several.
    pub warning: Option<String>,
}

impl Model {
    fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), prefers_text: false, warning: None }
    }

    /// The model of which `path` is one file.
    pub fn of_file(path: &Path) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?.to_lowercase();
        let is_part = ["cameras", "images", "points3d", "rigs", "frames", "project"].contains(&stem.as_str());
        is_part.then_some(Self { prefers_text: has_suffix(path, ".txt"), ..Self::new(path.parent()?) })
    }

    /// The model with the most images in the numbered folders of `folder`, else the one in `folder` itself.
    pub fn under(folder: &Path) -> Result<Option<Self>> {
        let exists = |model: &Self| ["cameras", "images"].iter().any(|table| model.table(table).is_some());
        let numbered = entries(folder).into_iter().filter(|path| is_numbered(path));
        let mut models: Vec<_> = numbered.map(|path| Self::new(&path)).filter(exists).collect();
        if models.len() < 2 {
            return Ok(models.pop().or(Some(Self::new(folder)).filter(exists)));
        }
        let (mut largest, mut most) = (0, 0);
        for (index, model) in models.iter().enumerate() {
            let count = read_shots(&model.required("images")?, &mut Vec::new())?.len();
            if count > most {
                (largest, most) = (index, count);
            }
        }
        let (count, model) = (models.len(), models.swap_remove(largest));
        let warning = format!(
            "{}: this is the largest of {count} models, with {most} images; name another's folder to use it",
            model.folder.display()
        );
        Ok(Some(Self { warning: Some(warning), ..model }))
    }

    /// The files that hold the named table, with the preferred one first.
    pub(super) fn files(&self, table: &str) -> impl Iterator<Item = PathBuf> {
        let extensions = if self.prefers_text { ["txt", "bin", "ply"] } else { ["bin", "txt", "ply"] };
        extensions.into_iter().filter_map(move |extension| {
            let names = [table.to_owned(), table.to_lowercase()];
            names
                .into_iter()
                .map(|name| self.folder.join(name).with_extension(extension))
                .find(|path| path.exists())
        })
    }

    fn table(&self, table: &str) -> Option<PathBuf> {
        self.files(table).find(|path| !has_suffix(path, ".ply"))
    }

    pub(super) fn required(&self, table: &str) -> Result<PathBuf> {
        let lacking = || error!(Invalid, "the model has no {table}.bin or {table}.txt").in_file(&self.folder);
        self.table(table).ok_or_else(lacking)
    }

    /// The project's folder, and the nearest folder of it that has any of the photos.
    pub(super) fn find_photos(
        &self,
        finder: &mut Finder,
        posed: &[(String, Camera)],
        warnings: &mut Vec<String>,
    ) -> Result<(PathBuf, PathBuf)> {
        // Inria's scripts keep the originals in `input`, for the model in `distorted`, and the undistorted
        // copies in `images`, for the model in `sparse`. The two must not be mixed up.
        let mut is_distorted = false;
        let mut expected = self.folder.clone();
        for (depth, project) in self.folder.ancestors().enumerate() {
            let mut names = COPY_SUFFIXES.map(|suffix| format!("images{suffix}")).to_vec();
            if is_distorted {
                names = vec!["input".into()];
            } else if !project.join("distorted").is_dir() {
                names.push("input".into());
            }
            expected = project.join(&names[0]);
            for name in names.iter().map(String::as_str).chain([""]) {
                let Some(folder) = finder.subfolder(project, name) else { continue };
                if posed.iter().any(|(name, _)| finder.image(&folder, name).is_some()) {
                    if name.starts_with("images_") {
                        warnings.push(using_copies(&folder));
                    }
                    return Ok((project.to_owned(), folder));
                }
            }
            let name = project.file_name().unwrap_or_default().to_string_lossy();
            is_distorted |= name == "distorted";
            let holds_models = name.starts_with("sparse") || name == "colmap" || name == "distorted";
            if !(holds_models || depth == 0 || (depth == 1 && is_numbered(project))) {
                break;
            }
        }
        let first = posed.first().map_or(String::new(), |(name, _)| quoted(name));
        let (count, expected) = (posed.len(), expected.display());
        Err(error!(Invalid, "none of the model's {count} photos, such as {first}, is in {expected}")
            .in_file(&self.folder))
    }
}

fn is_numbered(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
}
