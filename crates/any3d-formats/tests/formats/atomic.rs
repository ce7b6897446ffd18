//! What writing does to the files around it.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::{env, fs, io};

use any3d_formats::ErrorKind::*;
use any3d_formats::*;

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

#[test]
fn a_private_file_stays_private_and_a_read_only_one_stays() {
    let file = tempfile::Builder::new().suffix(".ply").tempfile().unwrap().into_temp_path();
    write_mesh(&file, &Mesh::default()).unwrap();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o444)).unwrap();
    assert_error(check_writable(&file), Io(io::ErrorKind::PermissionDenied), "read-only");
    assert_error(write_mesh(&file, &Mesh::default()), Io(io::ErrorKind::PermissionDenied), "read-only");
    assert_eq!(fs::read(&file).unwrap(), b"old");
}

#[test]
fn a_name_that_is_too_long_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    assert_error(
        check_writable(folder.path().join("a".repeat(300))),
        Io(io::ErrorKind::InvalidFilename),
        "aaa",
    );
}

type Writer = fn(&Path) -> Result<()>;

/// Every writer, with the files to give it.
const WRITERS: [(&str, Writer); 10] = [
    ("mesh.ply mesh.obj mesh.stl mesh.glb", |path| write_mesh(path, &triangle())),
    ("a.ply a.pcd a.obj a.stl a.glb a.xyz a.pts a.txt a.csv a.tsv a.las a.laz", |path| {
        write_geometry(path, &triangle().into())
    }),
    ("splats.ply a.compressed.ply a.splat a.spz", |path| {
        write_splats(path, &crate::splat_support::cloud(9, 1))
    }),
    ("a.png a.jpg", |path| write_image(path, &Image::new([1, 1], Channels::Grey, vec![0_u8]))),
    ("a.exr", |path| write_exr(path, &HdrImage::new([1, 1], vec![[0.0; 4]]))),
    ("depth.npy depth.png", |path| {
        let camera = Camera::pinhole(AFFINE, [1, 1], [1.0; 2], [0.5; 2]);
        write_depth(path, DepthFormat::from_path(path, 1.0)?, &camera, &[1.0])
    }),
    ("a.json", |path| {
        write_pinhole(
            path,
            &Pinhole { size: [1, 1], focal: [1.0; 2], centre: [0.0; 2], world_to_camera: None },
        )
    }),
    ("a.log a.tum", |path| write_trajectory(path, &[TimedPose { time: 0.0, to_world: AFFINE }])),
    ("voxels.ply", |path| {
        let voxels = Voxels { origin: [0.0; 3], voxel_size: 1.0, cells: Vec::new(), colors: None };
        write_voxels(path, &voxels, GeometryEncoding::Binary)
    }),
    // It fails midway, and the others only when their buffer is flushed.
    ("long", |path| write_atomically(path, |out| out.write_all(&[0; 100_000]))),
];

fn triangle() -> Mesh {
    Mesh::new(vec![[0.0; 3]; 3], vec![[0, 1, 2]])
}

const TARGET: &str = "ANY3D_TEST_TARGET";

/// A limit on the size of files fails a write as a full disk does.
#[test]
fn a_full_disk_leaves_only_the_old_files() {
    let files =
        || WRITERS.into_iter().flat_map(|(names, write)| names.split(' ').map(move |name| (name, write)));
    if let Some(folder) = env::var_os(TARGET) {
        for (name, write) in files() {
            assert_error(write(&Path::new(&folder).join(name)), Io(io::ErrorKind::FileTooLarge), name);
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    files().for_each(|(name, _)| fs::write(folder.path().join(name), "old").unwrap());
    run_again("a_full_disk_leaves", "trap '' XFSZ; ulimit -f 0", TARGET, folder.path());
    assert!(files().all(|(name, _)| fs::read(folder.path().join(name)).unwrap() == b"old"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), files().count());
}

/// A kill gives the process no more chance to tidy up than Ctrl-C does.
#[test]
#[cfg(target_os = "linux")]
fn a_process_that_is_killed_midway_leaves_only_the_old_file() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use rustix::fs::{Mode, OFlags};

    if let Some(target) = env::var_os(TARGET) {
        let stall = |out: &mut dyn io::Write| {
            out.write_all(&[0; 100_000])?;
            println!("half written");
            io::stdin().read_line(&mut String::new()).map(drop)
        };
        return write_atomically(target, stall).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("a.ply");
    fs::write(&target, "old").unwrap();
    let mut command = again("a_process_that_is_killed", ":");
    let mut child =
        command.env(TARGET, &target).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("half written")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read(&target).unwrap(), b"old");
    let has_unnamed_files =
        rustix::fs::open(folder.path(), OFlags::TMPFILE | OFlags::WRONLY, Mode::RUSR).is_ok();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), if has_unnamed_files { 1 } else { 2 });
}
