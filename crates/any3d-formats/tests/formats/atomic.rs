//! What writing does to the files around it.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs, io};

use any3d_formats::ErrorKind::*;
use any3d_formats::{Mesh, write_mesh};

use crate::support::*;

#[test]
fn output_has_ordinary_permissions_and_goes_through_links() {
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target.ply", "link.ply"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    let ordinary = fs::metadata(&target).unwrap().permissions();
    symlink(&target, &link).unwrap();
    write_mesh(&link, &Mesh::default()).unwrap();
    assert!(link.is_symlink() && fs::read(&target).unwrap().starts_with(b"ply"));
    assert_eq!(fs::metadata(&target).unwrap().permissions(), ordinary);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn unwritable_targets_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name| write_mesh(folder.path().join(name), &Mesh::default());
    assert_error(write("none/a.ply"), Io(io::ErrorKind::NotFound), "none/a.ply");
    fs::create_dir(folder.path().join("a.ply")).unwrap();
    assert_error(write("a.ply"), Invalid, "not a regular file");
}

/// Runs itself again under a limit on file size, which fails a write as a full disk does.
#[test]
fn a_write_that_fails_midway_leaves_only_the_old_file() {
    const TARGET: &str = "ANY3D_TEST_FAILING_WRITE";
    if let Some(target) = env::var_os(TARGET) {
        let result = write_mesh(target, &Mesh::new(vec![[0.0; 3]; 100_000], vec![]));
        return assert_error(result, Io(io::ErrorKind::FileTooLarge), "a.ply");
    }
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("a.ply");
    fs::write(&target, "old").unwrap();
    let child = Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" a_write_that_fails_midway"])
        .arg(env::current_exe().unwrap())
        .env(TARGET, &target)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("1 passed"), "{child:?}");
    assert_eq!(fs::read(&target).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
