//! Finding the files that a robot names.

use std::path::{Path, PathBuf};
use std::{env, io};

use super::Urdf;
use crate::{Error, ErrorKind, Result};

impl Urdf {
    /// The file that a mesh's `filename` means. A relative one starts at this file's folder.
    ///
    /// For `package://NAME/PATH`, the package is a folder `NAME` that is, or is in, one of `packages`, a folder
    /// above this file, or one in `ROS_PACKAGE_PATH`. A package that was renamed may be one of `packages`, this
    /// file's folder, or the one above that.
    pub fn locate(&self, filename: &str, packages: &[PathBuf]) -> Result<PathBuf> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let (candidates, hint) =
            match filename.strip_prefix("package://").and_then(|rest| rest.split_once('/')) {
                Some((name, rest)) => (
                    package_folders(folder, name, packages)
                        .map(|package| package.join(rest.trim_start_matches('/')))
                        .collect(),
                    ": add its package's folder to `packages` or to ROS_PACKAGE_PATH",
                ),
                None => (vec![folder.join(filename.strip_prefix("file://").unwrap_or(filename))], ""),
            };
        candidates.into_iter().find(|path| path.is_file()).ok_or_else(|| {
            let message = format!("the mesh {filename:?} was not found{hint}");
            Error::new(ErrorKind::Io(io::ErrorKind::NotFound), message).in_file(&self.path)
        })
    }
}

/// Where a package may be, the likeliest first.
fn package_folders(folder: &Path, name: &str, packages: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let listed = env::var_os("ROS_PACKAGE_PATH").unwrap_or_default();
    let above = || folder.ancestors().map(Path::to_owned);
    let roots = packages.iter().cloned().chain(above()).chain(env::split_paths(&listed));
    let named = Vec::from_iter(roots.map(|root| match root.join(name) {
        inside if inside.is_dir() || !root.ends_with(name) => inside,
        _ => root,
    }));
    named.into_iter().chain(packages.iter().cloned()).chain(above().take(2))
}
