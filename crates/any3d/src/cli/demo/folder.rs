//! The folder of results, in which only the demo's own files are ever replaced.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::formats::{Error, ErrorKind, Result};

/// It has a line with the checksum and the name of each file that a run has written.
const RECORD: &str = ".any3d-demo";

pub(super) struct Folder {
    path: PathBuf,
    record: File,
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::from(error).in_file(path)
}

fn line(folder: &Path, name: &str) -> io::Result<String> {
    let path = folder.join(name);
    let bytes = if path.is_file() { fs::read(path)? } else { return Err(io::ErrorKind::NotFound.into()) };
    Ok(format!("{:08x} {name}\n", crc32fast::hash(&bytes)))
}

impl Folder {
    /// Makes the folder, unless something other than an earlier run's result has one of these names.
    pub fn claim(path: &Path, names: &[String]) -> Result<Self> {
        let record = path.join(RECORD);
        let known = fs::read_to_string(&record).unwrap_or_default();
        for name in names.iter().filter(|name| path.join(name).symlink_metadata().is_ok()) {
            if !line(path, name).is_ok_and(|line| known.contains(&line)) {
                let problem =
                    "the demo did not make this, or it has changed; name another folder with `--output`";
                let kind = ErrorKind::Io(io::ErrorKind::AlreadyExists);
                return Err(Error::new(kind, problem).in_file(path.join(name)));
            }
        }
        for file in names.iter().map(|name| path.join(name)) {
            let parent = file.parent().unwrap_or(path);
            fs::create_dir_all(parent).map_err(failure(parent))?;
        }
        let record = File::options().create(true).append(true).open(&record).map_err(failure(&record))?;
        Ok(Self { path: path.into(), record })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Has `write` make a file, and records that as the demo's own.
    pub fn write(&self, name: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        write(&self.path(name))?;
        let line = line(&self.path, name).map_err(failure(&self.path(name)))?;
        (&self.record).write_all(line.as_bytes()).map_err(failure(&self.path(RECORD)))
    }
}
