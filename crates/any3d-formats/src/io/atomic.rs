//! Replaces a file all at once, or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::bail;

/// Runs `write` on a temporary file beside `path`, syncs that to disk, and renames it to `path`.
///
/// Whatever fails, the power included, `path` holds either what it held before or all that was written.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, write, File::sync_all).map_err(|error| error.in_file(path))
}

/// Fails if [`write_atomically`] could not start on this path. It leaves nothing behind, and suits the start of long work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let probe =
        |(target, _): (PathBuf, _)| Ok(tempfile::tempfile_in(target.parent().unwrap_or(&target)).map(drop)?);
    target_of(path.as_ref()).and_then(probe).map_err(|error| error.in_file(path))
}

/// The file to write, and its permissions if it exists. A symbolic link is written through, not replaced.
fn target_of(path: &Path) -> Result<(PathBuf, Option<Permissions>)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    match fs::metadata(&target) {
        Ok(existing) if !existing.is_file() => bail!(Invalid, "this exists and is not a regular file"),
        // A rename would not ask.
        Ok(existing) if existing.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "this file is read-only").into())
        }
        Ok(existing) => Ok((target, Some(existing.permissions()))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok((target, None)),
        Err(cause) => Err(cause.into()),
    }
}

/// [`write_atomically`] without the wait for the disk, for what is quick to make again.
pub(crate) fn write_unsynced(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace(path, write, |_| Ok(()))
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    finish: fn(&File) -> io::Result<()>,
) -> Result<()> {
    let (target, permissions) = target_of(path)?;
    let folder = target.parent().unwrap_or(&target);
    let fill = |file: &File| {
        // Some file systems keep no permissions, and refuse this.
        _ = permissions.map(|permissions| file.set_permissions(permissions));
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush()).and_then(|()| finish(file))
    };
    let mut names = tempfile::Builder::new();
    names.prefix(".any3d-");

    #[cfg(target_os = "linux")]
    if let Some(unnamed) = linux::UnnamedFile::create_in(folder) {
        fill(&unnamed.file)?;
        let named = names.make_in(folder, |name| unnamed.link(name))?;
        return Ok(named.persist(&target).map_err(io::Error::from)?);
    }

    // `tempfile_in` would make the file private to its owner.
    let named = names.make_in(folder, |name| File::create_new(name))?;
    fill(named.as_file())?;
    named.persist(&target).map_err(io::Error::from)?;
    Ok(())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// A file with no name until it is complete, so that even a killed process leaves nothing behind.
    pub struct UnnamedFile {
        pub file: File,
        handle: PathBuf,
    }

    impl UnnamedFile {
        /// `None` where the file system lacks `O_TMPFILE` or /proc is not mounted.
        pub fn create_in(folder: &Path) -> Option<Self> {
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
            let handle = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
            handle.exists().then_some(Self { file, handle })
        }

        pub fn link(&self, name: &Path) -> io::Result<()> {
            Ok(rustix::fs::linkat(CWD, &self.handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        }
    }
}
