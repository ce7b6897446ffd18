//! A folder to run commands in, and shapes to fill it with.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use any3d::cloud::Transform;
use any3d::formats::{Attribute, Geometry, read_geometry, write_geometry};
use serde_json::Value;
use tempfile::TempDir;

/// A place in a national grid.
pub const FAR: [f64; 3] = [500_000.0, 5_000_000.0, 300.0];

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, geometry: &Geometry) {
        write_geometry(self.path(name), geometry).unwrap();
    }

    pub fn read(&self, name: &str) -> Geometry {
        read_geometry(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
        command.current_dir(&self.0).args(arguments.split(' ')).env("ANY3D_DEVICE", "cpu").output().unwrap()
    }

    /// What a command that succeeds prints with `--json`.
    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert!(output.status.success(), "{arguments}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Checks that a command fails with these words, and leaves the folder as it was.
    #[track_caller]
    pub fn assert_fails(&self, arguments: &str, status: i32, words: &str) -> Output {
        let files = || -> BTreeMap<_, _> {
            let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
            paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
        };
        let (before, output) = (files(), self.run(arguments));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(words), "{arguments}: {output:?}");
        assert!(files() == before, "{arguments} changed a file");
        output
    }
}

/// A float64 cloud whose attribute `number` counts its points.
pub fn numbered(points: impl IntoIterator<Item = [f64; 3]>) -> Geometry {
    let mut geometry = Geometry::new(Vec::from_iter(points));
    geometry.attributes.push(Attribute::new("number", 1, Vec::from_iter(0..geometry.len() as u32)));
    geometry
}

pub fn values(geometry: &Geometry, name: &str) -> Vec<f64> {
    geometry.attribute(name).unwrap().values.iter().collect()
}

/// A square of `side` by `side` points, one apart.
pub fn floor(side: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..side * side).map(move |at| [(at % side) as f64, (at / side) as f64, 0.0])
}

/// Even points on the unit sphere.
pub fn sphere(count: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(move |at| {
        let z = 1.0 - (2 * at + 1) as f64 / count as f64;
        let ((sine, cosine), radius) = ((2.399_963_229_728_653 * at as f64).sin_cos(), (1.0 - z * z).sqrt());
        [radius * cosine, radius * sine, z]
    })
}

/// A lumpy closed surface with no symmetry, of radius about 1.
pub fn potato(count: usize) -> impl Iterator<Item = [f64; 3]> {
    sphere(count).map(|[x, y, z]| {
        let radius = 1.0 + 0.2 * (4.0 * x + 1.0).sin() * (3.0 * y).cos() + 0.12 * (6.0 * z + y).sin();
        [1.2 * radius * x, radius * y, 0.8 * radius * z]
    })
}

pub fn far(point: [f64; 3]) -> [f64; 3] {
    Transform::shift(FAR).apply(point)
}

pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}
