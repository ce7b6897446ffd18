//! The driver's files in `/dev` and `/sys`, for which ordinary files stand in.

use std::ffi::{CStr, CString, c_int};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, process};

use crate::settings::{Gpu, SETTINGS};
use crate::{fail, topology};

const CONTROL_FILE: &str = "/dev/kfd";
const RENDER_FOLDER: &str = "/dev/dri";

static TREE: OnceLock<Tree> = OnceLock::new();

#[derive(Clone, Copy)]
pub enum DeviceFile {
    Control,
    Render(&'static Gpu),
}

struct Tree {
    root: PathBuf,
    /// By file system and inode, which stay the same when a descriptor is duplicated.
    device_files: Vec<((u64, u64), DeviceFile)>,
}

/// The file that stands in for `path`, if that is one of the driver's.
pub fn stand_in(path: &CStr) -> Option<CString> {
    let path = path.to_str().ok()?;
    let is_drivers =
        [CONTROL_FILE, RENDER_FOLDER, topology::FOLDER].iter().any(|start| path.starts_with(start));
    if !is_drivers {
        return None;
    }
    let tree = TREE.get_or_init(|| {
        Tree::new()
            .unwrap_or_else(|error| fail(format!("cannot write to {}: {error}", SETTINGS.folder.display())))
    });
    CString::new(below(&tree.root, path).as_os_str().as_bytes()).ok()
}

/// File modes would not do for this, since they do not stop root.
pub fn is_forbidden(path: &CStr) -> bool {
    SETTINGS.forbidden.as_ref().is_some_and(|start| path.to_bytes().starts_with(start.as_bytes()))
}

pub fn render_path(minor: usize) -> String {
    format!("{RENDER_FOLDER}/renderD{minor}")
}

/// Which of the driver's device files a descriptor is, if any.
pub fn device_file(descriptor: c_int) -> Option<DeviceFile> {
    let tree = TREE.get().filter(|_| descriptor >= 0)?;
    let mut status = MaybeUninit::uninit();
    // SAFETY: the pointer is valid, and a call that succeeds fills it.
    let status =
        unsafe { (libc::fstat(descriptor, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }?;
    tree.device_files.iter().find(|(key, _)| *key == (status.st_dev, status.st_ino)).map(|&(_, file)| file)
}

impl Tree {
    fn new() -> io::Result<Self> {
        let renders =
            SETTINGS.gpus.iter().map(|gpu| (render_path(gpu.render_minor()), DeviceFile::Render(gpu)));
        let devices: Vec<_> = renders.chain([(CONTROL_FILE.to_owned(), DeviceFile::Control)]).collect();
        let published =
            topology::files().into_iter().map(|(path, text)| (format!("{}/{path}", topology::FOLDER), text));
        let empty = devices.iter().map(|(path, _)| (path.clone(), String::new()));
        let root = write_once(&published.chain(empty).collect::<Vec<_>>())?;
        let identify = |(path, file): (String, DeviceFile)| {
            fs::metadata(below(&root, &path)).map(|status| ((status.dev(), status.ino()), file))
        };
        Ok(Self { device_files: devices.into_iter().map(identify).collect::<io::Result<_>>()?, root })
    }
}

/// Writes the files to a folder that is named for their contents, so that processes share it.
fn write_once(files: &[(String, String)]) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let root = SETTINGS.folder.join(format!("{:016x}", hasher.finish()));
    if root.exists() {
        return Ok(root);
    }
    let draft = root.with_extension(process::id().to_string());
    for (path, text) in files {
        let path = below(&draft, path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    // This fails if another process was quicker.
    fs::rename(&draft, &root).or_else(|_| fs::remove_dir_all(&draft))?;
    Ok(root)
}

fn below(root: &Path, absolute: &str) -> PathBuf {
    root.join(absolute.trim_start_matches('/'))
}
