//! Files that are cut, corrupted or misnamed.

use std::io;

use any3d_formats::ErrorKind::*;
use any3d_formats::read_volume;

use crate::support::*;

const FIXTURES: [&str; 11] = [
    "qform.nii",
    "v2_sform.nii.gz",
    "raw_big.nrrd",
    "gzip.nrrd",
    "ascii.nrrd",
    "c.npy",
    "fortran_big.npy",
    "ascii_cells.vti",
    "inline.vti",
    "base64_zlib.vti",
    "raw_lz4_big.vti",
];

#[test]
fn every_truncation_is_an_error() {
    for name in FIXTURES {
        let bytes = fixture(name);
        // A final line break is optional, and a cut inside the last number of a text leaves a number.
        let needed = match name {
            "ascii.nrrd" => bytes.trim_ascii_end().len() - 2,
            _ if name.ends_with(".vti") => bytes.trim_ascii_end().len(),
            _ => bytes.len(),
        };
        for len in 0..needed {
            assert!(read_bytes(name, &bytes[..len]).is_err(), "{name} cut to {len} bytes");
        }
        let kind = read_bytes(name, &bytes[..needed - 3]).unwrap_err().kind();
        assert_eq!(kind, Truncated, "{name}");
    }
}

#[test]
fn a_mislabelled_file_says_what_it_looks_like() {
    let files = [
        ("qform.nii", "a NIfTI file"),
        ("v2_sform.nii.gz", "a gzip file"),
        ("gzip.nrrd", "a NRRD file"),
        ("c.npy", "a NumPy array"),
        ("inline.vti", "an XML file"),
    ];
    for (content, description) in files {
        let hint = format!("it looks like {description}");
        for (name, _) in files.into_iter().filter(|&(name, _)| name != content) {
            assert_error(read_bytes(name, fixture(content)), Mislabelled, &hint);
        }
        assert_error(read_bytes("a.dat", fixture(content)), UnknownFormat, &hint);
    }
    assert_error(read_bytes("a.nii.gz", gzip(&fixture("c.npy"))), Mislabelled, "NumPy");
    assert_error(read_bytes("a.nii.gz", "<!DOCTYPE html>"), Mislabelled, "web page");
}

#[test]
fn a_missing_file_or_a_folder_is_named() {
    assert_error(read_volume(fixture_path("none.raw")), Io(io::ErrorKind::NotFound), "none.raw");
    assert_error(read_volume(fixture_path("")), Invalid, "a folder");
}
