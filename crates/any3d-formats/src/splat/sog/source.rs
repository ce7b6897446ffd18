//! The files of a SOG scene, in a folder or a zip archive.

use std::path::{Component, Path, PathBuf};

use crate::Result;
use crate::error::{bail, error, quoted};
use crate::io::{Input, Zip, has_suffix};

pub(in crate::splat) const META: &str = "meta.json";

pub(super) enum Source {
    Folder(PathBuf),
    /// An archive, and what precedes the names in it if a whole folder was zipped.
    Archive(Zip, String),
}

impl Source {
    /// The source, and the name of the metadata in it.
    pub fn open(path: &Path) -> Result<(Self, String)> {
        if path.is_dir() {
            return Ok((Self::Folder(path.to_owned()), META.into()));
        }
        if has_suffix(path, META) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            return Ok((Self::Folder(path.with_file_name("")), name));
        }
        let zip = Zip::open(Input::open(path)?)?;
        let prefixes = zip.names().filter_map(|name| name.strip_suffix(META));
        let prefix =
            prefixes.filter(|prefix| prefix.is_empty() || prefix.ends_with('/')).min_by_key(|p| p.len());
        let prefix = prefix.ok_or_else(|| error!(Mislabelled, "the zip archive has no {META}"))?.to_owned();
        Ok((Self::Archive(zip, prefix), META.into()))
    }

    /// The size of the archive, if this is one.
    pub fn archive_bytes(&self) -> Option<u64> {
        if let Self::Archive(zip, _) = self { Some(zip.stored_bytes()) } else { None }
    }

    /// What `decode` makes of a file of up to `limit` bytes. An error names that file.
    pub fn decode<T>(
        &mut self,
        name: &str,
        limit: u64,
        decode: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        self.read(name, limit).and_then(|bytes| decode(&bytes)).map_err(|error| error.at(quoted(name)))
    }

    fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let folder = match self {
            Self::Archive(zip, prefix) => return zip.read(&format!("{prefix}{name}"), limit),
            Self::Folder(folder) => folder,
        };
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            bail!(Invalid, "the file lies outside the scene's folder");
        }
        let mut input = Input::open(&folder.join(name))?;
        if input.len() > limit {
            bail!(Limit, "the file has {} bytes, and the limit is {limit}", input.len());
        }
        input.read_up_to(limit)
    }
}
