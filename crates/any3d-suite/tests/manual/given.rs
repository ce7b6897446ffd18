//! What the examples take as given.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use any3d::Device;
use any3d::cloud::PointCloud;
use any3d_suite::data;
use tempfile::TempDir;

pub fn device() -> Device {
    Device::open("cpu").unwrap()
}

/// An uneven surface over a square of side 2, in 3,600 points.
pub fn hills() -> Vec<[f32; 3]> {
    let mut random = fastrand::Rng::with_seed(0);
    let point = |_| {
        let [x, y] = [2.0 * random.f32(), 2.0 * random.f32()];
        [x, y, 0.3 * (3.0 * x * x).sin() * (2.0 * y + x).cos() + 0.1 * (5.0 * y * y).sin()]
    };
    (0..3600).map(point).collect()
}

pub fn cloud(points: &[[f32; 3]]) -> PointCloud {
    PointCloud::upload(&device(), points).unwrap()
}

/// A square of side 2 about the origin, across z.
pub fn square() -> ([[f32; 3]; 4], [[u32; 3]; 2]) {
    ([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]], [[0, 1, 2], [0, 2, 3]])
}

/// The working directory, for as long as this lives. Tests that have one take turns.
pub struct Folder {
    before: PathBuf,
    _folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Folder {
    /// With copies of real data under the examples' names, or `None` if the test is skipped.
    pub fn with(files: &[(&str, &str)]) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = TempDir::new().unwrap();
        for (name, source) in files {
            copy(&data(source)?, &folder.path().join(name));
        }
        let before = env::current_dir().unwrap();
        env::set_current_dir(&folder).unwrap();
        Some(Self { before, _folder: folder, _turn: turn })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        env::set_current_dir(&self.before).unwrap();
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        for entry in fs::read_dir(from).unwrap().flatten() {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::write(to, fs::read(from).unwrap()).unwrap();
    }
}
