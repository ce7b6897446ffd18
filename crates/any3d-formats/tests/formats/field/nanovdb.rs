use std::io::Read;

use any3d_formats::{SparseClass, SparseGrid, SparseTile};

use super::*;

fn grid(field: FieldFile) -> SparseGrid {
    let FieldFile::Sparse(grid) = field else { panic!("{field:?} is not sparse") };
    grid
}

fn sample(grid: &SparseGrid, at: [i32; 3]) -> f32 {
    let corner = |side: u32| at.map(|index| index & -(side as i32));
    if let Some(brick) = grid.bricks.iter().find(|brick| brick.origin == corner(8)) {
        return brick.values[((at[0] & 7) + 8 * (at[1] & 7) + 64 * (at[2] & 7)) as usize];
    }
    grid.tiles.iter().find(|tile| tile.origin == corner(tile.side)).map_or(grid.background, |tile| tile.value)
}

/// The file's header, and its grid as it lies in memory.
fn unzipped_ball() -> (Vec<u8>, Vec<u8>) {
    let (file, mut bare) = (fixture("fields/ball.nvdb"), Vec::new());
    let (header, rest) = file.split_at(16 + 176 + "ball\0".len());
    flate2::read::ZlibDecoder::new(&rest[8..]).read_to_end(&mut bare).unwrap();
    (header.to_vec(), bare)
}

fn offset_at(bytes: &[u8], at: usize) -> usize {
    u64::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

#[test]
fn every_type_gives_the_same_samples() {
    for name in ["float", "double", "fp4", "fp8", "fp16", "fpn"] {
        let grid = grid(read_named("types_zip.nvdb", name).unwrap());
        assert_eq!((&*grid.name, grid.class, grid.background), (name, SparseClass::Fog, 0.0));
        assert_eq!(grid.index_to_world, [[0.0, -2.0, 0.0, 1.0], [2.0, 0.0, 0.0, 2.0], [0.0, 0.0, 2.0, 3.0]]);
        assert_eq!((grid.bricks.len(), grid.tiles.len()), (2, 0));
        for [x, y, z] in (0..1024).map(|n| [n % 8, n / 8 % 8, n / 64]) {
            let found = sample(&grid, [x - 8, y + 4096, z - 136]);
            assert!((found - (1 + (x + 2 * y + 3 * z) % 16) as f32).abs() < 1e-5, "{name}: {found}");
        }
    }
}

#[test]
fn the_first_grid_of_floats_is_taken_with_any_codec() {
    assert_eq!(grid(read("types_zip.nvdb")).name, "float");
    assert_eq!(read("blosc.nvdb"), read("types_zip.nvdb"));
    assert_error(read_named("types_zip.nvdb", "int"), Unsupported, "type 4");
    assert_error(read_named("types_zip.nvdb", "heat"), Unsupported, "the file has `int`, `float`");

    let (mut header, bare) = unzipped_ball();
    header[14] = 0;
    header.copy_within(16..24, 24);
    let ball = read("ball.nvdb");
    assert_eq!(
        read_content("a.nvdb", [&header[..], &bare, &fixture("fields/blosc.nvdb")].concat()).unwrap(),
        ball
    );
    assert_eq!(read_content("a.nvdb", &bare).unwrap(), ball);
    assert_eq!(SparseGrid::from_nanovdb(&bare).unwrap(), grid(ball));
}

#[test]
fn a_level_set_keeps_its_inside() {
    let grid = grid(read("ball.nvdb"));
    assert_eq!((grid.class, grid.background), (SparseClass::LevelSet, 1.5));
    assert!(!grid.tiles.is_empty());
    for at in (0..64_000).map(|n| [n % 40, n / 40 % 40, n / 1600]) {
        let distance = (at.iter().map(|index: &i32| (index - 20).pow(2)).sum::<i32>() as f32).sqrt() - 18.0;
        assert!((sample(&grid, at) - distance.clamp(-1.5, 1.5)).abs() < 1e-5, "{at:?}");
    }
}

#[test]
fn offsets_and_counts_are_checked() {
    let (_, bare) = unzipped_ball();
    let root = 672 + offset_at(&bare, 696);
    let read = |at: usize, new: &[u8]| {
        let mut bytes = bare.clone();
        bytes[at..at + new.len()].copy_from_slice(new);
        SparseGrid::from_nanovdb(&bytes)
    };
    assert_error(read(696, &i64::MIN.to_le_bytes()), Truncated, "outside");
    assert_error(read(root + 24, &[0xff; 4]), Truncated, "outside");
    assert_error(read(root + 72, &(-10_000i64).to_le_bytes()), Truncated, "outside");
    assert_error(read(16, &(29u32 << 21).to_le_bytes()), Unsupported, "version is 29");
    assert_error(read(384, &[0; 72]), Invalid, "singular");
    assert_error(SparseGrid::from_nanovdb(&bare[..bare.len() - 1]), Truncated, "outside");

    // Eight entries of the upper node that all lead to its one child.
    let (upper, mut shared) = (root + offset_at(&bare, root + 72), bare.clone());
    shared[upper + 4128] = 0xff;
    (1..8).for_each(|n| shared.copy_within(upper + 8256..upper + 8264, upper + 8256 + 8 * n));
    assert_error(SparseGrid::from_nanovdb(&shared), Invalid, "overlap");

    let mut file = fixture("fields/ball.nvdb");
    file[16..24].copy_from_slice(&(1u64 << 33).to_le_bytes());
    assert_error(read_content("a.nvdb", &file), Invalid, "cannot hold");
    file[21] = 1;
    assert_error(read_content("a.nvdb", &file), Limit, "limit");
}

#[test]
fn a_real_grid_matches_nanovdb() {
    let Some(path) = shared_data("volumes/torus.nvdb") else { return };
    let grid = grid(read_field(path).unwrap());
    assert_eq!((&*grid.name, grid.class), ("surface", SparseClass::LevelSet));
    assert_checksum(
        (0..32768).map(|n| sample(&grid, [n % 32 - 16, n / 32 % 32 - 16, n / 1024 - 16])),
        1159698.242872,
    );
}

#[test]
fn a_root_entry_without_a_child_is_a_tile() {
    let (_, mut bare) = unzipped_ball();
    let entry = 672 + offset_at(&bare, 696) + 64;
    bare[entry..entry + 8].copy_from_slice(&(0xf_ffffu64 << 42 | 2).to_le_bytes());
    bare[entry + 8..entry + 16].fill(0);
    bare[entry + 20..entry + 24].copy_from_slice(&7f32.to_le_bytes());
    let tile = SparseTile { origin: [-4096, 0, 8192], side: 4096, value: 7.0 };
    assert_eq!(SparseGrid::from_nanovdb(&bare).unwrap().tiles, [tile]);
}
