use std::path::Path;

use any3d_formats::AmrGrid;

use super::*;

fn grid(field: FieldFile) -> AmrGrid {
    let FieldFile::Amr(grid) = field else { panic!("{field:?} has no levels") };
    grid
}

/// Reads a list of the coarse block and one more.
fn read_with(folder: &Path, file: &str) -> Result<FieldFile> {
    fs::write(folder.join("coarse.vti"), fixture("fields/levels/levels_0.vti")).unwrap();
    let blocks = format!("<DataSet file='coarse.vti'/><DataSet/><DataSet file='{file}'/>");
    fs::write(folder.join("a.vth"), format!("<VTKFile type='vtkOverlappingAMR'>{blocks}</VTKFile>")).unwrap();
    read_field(folder.join("a.vth"))
}

#[test]
fn blocks_lie_where_their_boxes_say() {
    let grid = grid(read("levels.vthb"));
    assert_eq!(grid.grid_to_world, [[2.0, 0.0, 0.0, 1.0], [0.0, 4.0, 0.0, 2.0], [0.0, 0.0, 6.0, 3.0]]);
    let places = Vec::from_iter(grid.blocks.iter().map(|block| (block.origin, block.cell_width, block.size)));
    assert_eq!(places, [([0, 0, 0], 1.0, [4, 2, 2]), ([2, 2, 0], 0.5, [4, 2, 2])]);
    assert_eq!(grid.blocks[1].values, Vec::from_iter((100..116).map(|n| n as f32)));
    assert_error(read_named("levels.vthb", "heat"), Unsupported, "the file has `density`");
}

#[test]
fn a_bad_block_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert_error(read_with(folder, "none.vti"), Io(std::io::ErrorKind::NotFound), "`none.vti`");
    assert_error(read_with(folder, "./coarse.vti"), Invalid, "twice");
    assert_error(read_with(folder, "a.vth"), Unsupported, "must be a .vti");
    for (from, to, words) in [
        ("Origin=\"3", "Origin=\"3.5", "evenly"),
        ("Spacing=\"1 2", "Spacing=\"1 4", "evenly"),
        ("density", "heat", "named `density`"),
    ] {
        fs::write(folder.join("fine.vti"), edited("fields/levels/levels_1.vti", from, to)).unwrap();
        assert_error(read_with(folder, "fine.vti"), Unsupported, words);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path().join("pipe.vti")).status().unwrap().success()
    );
    assert_error(read_with(folder.path(), "pipe.vti"), Invalid, "not a regular file");
}

#[test]
fn a_real_hierarchy_matches_its_boxes_and_vtk() {
    let Some(path) = shared_data("volumes/amr/chombo3d.vtm") else { return };
    let (grid, text) = (grid(read_field(&path).unwrap()), fs::read_to_string(path).unwrap());
    assert_eq!(grid.blocks.len(), 16);
    for (number, block) in grid.blocks.iter().enumerate() {
        let ends = [0, 1, 2].map(|axis| {
            format!("{} {}", block.origin[axis], block.origin[axis] + block.size[axis] as i32 - 1)
        });
        assert!(text.contains(&format!("\"{}\" file=\"chombo3d_{number}.vti", ends.join(" "))), "{ends:?}");
        assert_eq!(block.cell_width, [1.0, 0.5, 0.25][number.min(2)]);
    }
    assert_checksum(grid.blocks.into_iter().flat_map(|block| block.values), -23_456.763_035);
}
