//! A folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use any3d::formats::{Channels, HdrImage, HdrSamples, Image, read_hdr_image, write_png};
use tempfile::TempDir;

/// From -1 to 1 in x and y, facing +z.
pub const SQUARE: &str =
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
/// Sees from -1 to 1 at z = 0.
pub const HEAD_ON: &str = "--eye 0,0,1 --target 0,0,0 --up 0,1,0 --fov 90";

pub struct Folder(TempDir);

impl Folder {
    /// With `square.obj`, and `white.png` for a uniform sky.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("square.obj", SQUARE);
        folder.write_png("white.png", 1, &[[255; 4]]);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_png(&self, name: &str, side: u32, pixels: &[[u8; 4]]) {
        write_png(self.path(name), &Image::new([side; 2], Channels::Rgba, pixels.concat())).unwrap();
    }

    /// What it wrote to stderr, after a check of its status.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
        command.current_dir(&self.0).env("ANY3D_DEVICE", "cpu").env("ANY3D_OIDN", self.path("absent.so"));
        let output = command.arg("render").args(arguments.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn exr(&self, arguments: &str) -> HdrImage {
        self.run(&format!("{arguments} -o out.exr"), 0);
        read_hdr_image(self.path("out.exr")).unwrap()
    }
}

pub fn channel(image: &HdrImage, name: &str) -> Vec<f64> {
    match &image.extras.iter().find(|(own, _)| own == name).unwrap().1 {
        HdrSamples::F32(samples) => samples.iter().map(|&sample| sample.into()).collect(),
        HdrSamples::U32(samples) => samples.iter().map(|&sample| sample.into()).collect(),
    }
}

pub fn mean(image: &HdrImage, part: usize) -> f64 {
    image.pixels.iter().map(|pixel| f64::from(pixel[part])).sum::<f64>() / image.pixels.len() as f64
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted}");
}

/// The subject is lit and of a good size, and does not touch the picture's edge.
#[track_caller]
pub fn assert_framed(image: &HdrImage) {
    let [width, height] = image.size.map(|side| side as usize);
    let is_edge =
        |at: usize| [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width));
    let on_edge =
        image.pixels.iter().enumerate().filter(|&(at, pixel)| is_edge(at) && pixel[3] > 0.5).count();
    let (coverage, light) = (mean(image, 3), (0..3).map(|part| mean(image, part)).fold(0.0, f64::max));
    assert!(on_edge == 0 && coverage > 0.08, "{on_edge} on the edge, and a coverage of {coverage}");
    assert!((0.1..1.0).contains(&(light / coverage)), "a radiance of {}", light / coverage);
}
