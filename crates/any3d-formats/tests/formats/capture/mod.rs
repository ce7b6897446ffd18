//! Captures, and the scratch projects that their tests build.

mod colmap;
mod layouts;
mod photos;
mod plush;
mod transforms;
mod undistort;

use std::fs;
use std::path::PathBuf;

use any3d_formats::{Camera, Capture, Channels, Image, Result, View, read_capture, write_png};

const AT_ORIGIN: [[f64; 4]; 3] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// Empty files, which do for photos as long as only the model is read.
    fn photos(&self, names: &[&str]) -> &Self {
        names.iter().fold(self, |project, name| project.file(name, ""))
    }

    fn png(&self, name: &str, size: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> PathBuf {
        let samples: Vec<u8> = (0..size[0] * size[1]).flat_map(|n| pixel(n % size[0], n / size[0])).collect();
        let path = self.file(name, "").path(name);
        write_png(&path, &Image::new(size, Channels::Rgba, samples)).unwrap();
        path
    }

    /// A text model of these photos, with one camera and no points.
    fn model(&self, folder: &str, names: &[&str]) -> &Self {
        let images: String = names.iter().map(|name| format!("1 1 0 0 0 0 0 0 1 {name}\n\n")).collect();
        self.file(&format!("{folder}/cameras.txt"), "1 PINHOLE 24 16 20 21 12 8\n")
            .file(&format!("{folder}/images.txt"), images)
    }

    /// Any error must name a file of the project.
    fn read(&self, name: &str) -> Result<Capture> {
        read_capture(self.path(name)).inspect_err(|error| assert!(error.path().unwrap().starts_with(&self.0)))
    }

    /// The photos that reading `name` finds, relative to the project.
    fn found(&self, name: &str) -> Vec<String> {
        let relative = |view: &View| view.photo.strip_prefix(&self.0).unwrap().display().to_string();
        self.read(name).unwrap().views.iter().map(relative).collect()
    }
}

/// A view whose camera looks at the middle of an image of this size.
fn view(photo: PathBuf, size: [u32; 2], focal: f64) -> View {
    let centre = size.map(|side| f64::from(side) / 2.0);
    View::new("photo", photo, Camera::pinhole(AT_ORIGIN, size, [focal; 2], centre))
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    assert!(
        actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{actual:?} is not {expected:?}"
    );
}

#[track_caller]
fn assert_warning(capture: &Capture, words: &str) {
    assert!(matches!(&capture.warnings[..], [line] if line.contains(words)), "{:?}", capture.warnings);
}
