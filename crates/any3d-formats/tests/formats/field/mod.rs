//! Fields, in files that VTK and NanoVDB wrote: see `fixtures/fields`.

mod amr;
mod nanovdb;
mod vtk;

use std::fs;

use any3d_formats::ErrorKind::*;
use any3d_formats::{FieldFile, FieldFormat, Result, read_field, read_named_field, read_volume};

use crate::support::*;

fn read(file: &str) -> FieldFile {
    read_field(fixture_path("fields").join(file)).unwrap()
}

fn read_named(file: &str, name: &str) -> Result<FieldFile> {
    read_named_field(fixture_path("fields").join(file), name)
}

/// Any error must name the file.
fn read_content(name: &str, bytes: impl AsRef<[u8]>) -> Result<FieldFile> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    read_field(&path).inspect_err(|error| assert_eq!(error.path(), Some(&*path)))
}

/// Weights value n by n % 251, so that their order counts.
#[track_caller]
fn assert_checksum<T: Into<f64>>(values: impl IntoIterator<Item = T>, expected: f64) {
    let sum: f64 = values.into_iter().enumerate().map(|(n, value)| value.into() * (n % 251) as f64).sum();
    assert!((sum - expected).abs() < 1e-4, "{sum} is not {expected}");
}

#[test]
fn every_volume_is_a_field() {
    for name in ["qform.nii", "pair.img", "gzip.nrrd", "c.npy", "inline.vti"] {
        let path = fixture_path(name);
        assert_eq!(read_field(&path).unwrap(), FieldFile::Regular(read_volume(&path).unwrap()));
    }
    assert_error(read_named_field(fixture_path("c.npy"), "a"), Unsupported, "names no arrays");
}

#[test]
fn the_name_picks_the_format() {
    assert_eq!(FieldFormat::from_path("a/B.NVDB").unwrap(), FieldFormat::NanoVdb);
    assert_error(FieldFormat::from_path("a.obj"), UnknownFormat, ".vtu");
    assert_error(read_content("a.vtk", fixture("fields/ball.nvdb")), Mislabelled, "looks like a NanoVDB");
    assert_error(read_content("a.nvdb", b" BDV\0\0\0\0"), Mislabelled, "nanovdb_convert");
    assert_error(read_content("a.vtu", fixture("inline.vti")), Mislabelled, "ImageData");
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    let meshes = ["ascii_42.vtk", "binary_42.vtk", "binary_51.vtk", "ascii.vtu", "raw_lz4_big.vtu"];
    for name in meshes.into_iter().chain(["binary_image.vtk", "blosc.nvdb"]) {
        let clean = fixture(&format!("fields/{name}"));
        assert!(read_content(name, &clean[..clean.len() - 3]).is_err() || name == "ascii_42.vtk", "{name}");
    }
}
