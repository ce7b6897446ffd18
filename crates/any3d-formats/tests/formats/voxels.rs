//! Voxel grids in PLY.

use any3d_formats::{ErrorKind, GeometryEncoding, Result, Voxels, read_voxels, write_voxels};

use crate::support::assert_error;

/// As Open3D 0.20 writes it. cupoch's has no rotation.
const OPEN3D: &str = "ply\nformat ascii 1.0\ncomment Created by Open3D\nelement origin 1\nproperty double x
property double y\nproperty double z\nelement rotation 1\nproperty double r00\nproperty double r01\nproperty double r02
property double r10\nproperty double r11\nproperty double r12\nproperty double r20\nproperty double r21
property double r22\nelement voxel_size 1\nproperty double val\nelement vertex 2\nproperty double x\nproperty double y
property double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header
1 2 3\n1 0 0 0 1 0 0 0 1\n0.25\n1 0 0 255 51 0\n0 -7 0 255 0 0\n";

fn read_text(text: &str) -> Result<Voxels> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("grid.ply"), text).unwrap();
    read_voxels(folder.path().join("grid.ply"))
}

#[test]
fn a_grid_from_open3d_loads_and_survives_both_encodings() {
    let (cells, colors) = (vec![[1, 0, 0], [0, -7, 0]], Some(vec![[1.0, 0.2, 0.0], [1.0, 0.0, 0.0]]));
    let grid = Voxels { origin: [1.0, 2.0, 3.0], voxel_size: 0.25, cells, colors };
    assert_eq!(read_text(OPEN3D).unwrap(), grid);
    assert_eq!(read_text(&OPEN3D.replace('\n', "\r\n")).unwrap(), grid);

    let (folder, bare) =
        (tempfile::tempdir().unwrap(), Voxels { colors: None, origin: [4e6 + 0.1; 3], ..grid.clone() });
    let (path, empty) = (folder.path().join("grid.ply"), Voxels { cells: Vec::new(), ..bare.clone() });
    for encoding in [GeometryEncoding::Ascii, GeometryEncoding::Binary] {
        for voxels in [&grid, &bare, &empty] {
            write_voxels(&path, voxels, encoding).unwrap();
            assert_eq!(&read_voxels(&path).unwrap(), voxels);
        }
    }
    assert_error(
        write_voxels(folder.path().join("grid.obj"), &grid, GeometryEncoding::Binary),
        ErrorKind::Unsupported,
        ".ply",
    );
}

#[test]
fn other_files_are_refused() {
    let edited = |from, to| read_text(&OPEN3D.replace(from, to));
    assert_error(edited("element origin", "element camera"), ErrorKind::Invalid, "no voxel grid");
    assert_error(edited("0.25", "-1"), ErrorKind::Invalid, "voxel size");
    assert_error(edited("-7", "0.5"), ErrorKind::Invalid, "voxel 1");
    assert_error(edited("1 0 0 0 1 0 0 0 1", "0 1 0 -1 0 0 0 0 1"), ErrorKind::Unsupported, "rotated");
}
