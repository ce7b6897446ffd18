//! Fixtures, scratch files and shared assertions.

use std::fmt::Debug;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use any3d_formats::{ErrorKind, Result, Values, Volume, read_volume};

/// The map that `fixtures/make.py` gives to other libraries' writers.
pub const AFFINE: [[f64; 4]; 3] = [[2.0, -2.0, -1.0, 10.0], [2.0, 4.0, 0.5, -20.0], [-1.0, 4.0, -1.0, 30.0]];

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A path in the real data, or `None` after a notice that the test is skipped.
pub fn shared_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        // The test harness would hide `eprintln!`.
        std::io::stderr().write_all(format!("skipped: {} is missing\n", path.display()).as_bytes()).unwrap();
        return None;
    }
    Some(path)
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixture_path(name)).unwrap()
}

/// A fixture with the first `from` replaced by `to`.
pub fn edited(name: &str, from: &str, to: &str) -> Vec<u8> {
    let mut bytes = fixture(name);
    let at = bytes.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    bytes.splice(at..at + from.len(), to.bytes());
    bytes
}

/// Writes the files to a new folder and reads the first. Any error must name it.
pub fn read_files(files: &[(&str, &[u8])]) -> Result<Volume> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let path = folder.path().join(files[0].0);
    read_volume(&path).inspect_err(|error| assert!(error.to_string().starts_with(path.to_str().unwrap())))
}

pub fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Volume> {
    read_files(&[(name, bytes.as_ref())])
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn floats(values: &Values) -> Vec<f64> {
    fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
        values.iter().map(|&value| value.into()).collect()
    }
    match values {
        Values::U8(values) => widen(values),
        Values::I16(values) => widen(values),
        Values::U16(values) => widen(values),
        Values::F16(values) => widen(values),
        Values::F32(values) => widen(values),
    }
}

#[track_caller]
pub fn assert_map(volume: &Volume, expected: [[f64; 4]; 3]) {
    let mut pairs = volume.index_to_world.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5), "{:?} is not {expected:?}", volume.index_to_world);
}

/// Checks the size, samples and placement that the fixtures share.
#[track_caller]
pub fn assert_fixture_grid(volume: &Volume) {
    assert_eq!(volume.size, [4, 3, 2]);
    let expected: Vec<f64> = (0..24).map(|n| f64::from(100 * (n % 4) + 10 * (n / 4 % 3) + n / 12)).collect();
    assert_eq!(floats(&volume.values), expected);
    assert_map(volume, AFFINE);
}

#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
}

/// Shows seeded corruptions of a file to `check`. `ANY3D_FUZZ_ROUNDS` says how many.
pub fn for_each_mutation(clean: &[u8], mut check: impl FnMut(&[u8])) {
    const INSERTS: [&[u8]; 8] =
        [b"-", b"0", b"nan", b"4294967296", b"18446744073709551615", b"\n", b"<", b"\xff\xff\xff\x7f"];
    let rounds = std::env::var("ANY3D_FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let mut state = clean.len() as u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for _ in 0..rounds {
        let mut bytes = clean.to_vec();
        for _ in 0..=below(3) {
            let (at, insert) = (below(bytes.len()), INSERTS[below(INSERTS.len())]);
            match below(4) {
                0 => bytes[at] = below(256) as u8,
                1 => bytes[at..].iter_mut().zip(insert).for_each(|(byte, new)| *byte = *new),
                2 => drop(bytes.splice(at..at, insert.iter().copied())),
                _ => drop(bytes.remove(at)),
            }
        }
        check(&bytes);
    }
}

/// Runs one test again in a process of its own, after a shell command and with a variable set.
#[cfg(unix)]
pub fn run_again(test: &str, before: &str, variable: &str, value: impl AsRef<std::ffi::OsStr>) {
    let child = again(test, before).env(variable, value).output().unwrap();
    let [out, errors] = [&child.stdout, &child.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(out.contains("1 passed"), "{}\n{out}\n{errors}", child.status);
}

#[cfg(unix)]
pub fn again(test: &str, before: &str) -> std::process::Command {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &format!("{before}; exec \"$0\" {test} --nocapture")]);
    // The threads' stacks count as memory.
    command.arg(std::env::current_exe().unwrap()).env("RAYON_NUM_THREADS", "2").env("RUST_BACKTRACE", "0");
    command
}
