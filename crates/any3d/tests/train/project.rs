//! A folder with a capture of the ball in `capture`, and the command in that folder.

use std::array::from_fn;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use any3d::formats::{Camera, Image, SplatCloud, read_splats, write_png};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::world::{self, SIZE};

pub const PHOTOS: usize = 24;
pub const POINTS: usize = 300;

pub struct Project(TempDir);

/// How a capture is made.
#[derive(Clone, Copy)]
pub struct Shoot {
    pub size: fn(usize) -> [u32; 2],
    pub k1: f64,
    /// Where the ball lies.
    pub place: [f64; 3],
    /// From a photo's number, a pixel's and the ball's colour with its alpha, to what the file holds.
    pub develop: fn(usize, usize, [f64; 4]) -> [f64; 4],
}

impl Default for Shoot {
    fn default() -> Self {
        Self { size: |_| SIZE, k1: 0.0, place: [0.0; 3], develop: |_, _, pixel| world::on_black(pixel) }
    }
}

/// That of a rotation which is not a half turn, with w first and any length.
fn quaternion(pose: [[f64; 4]; 3]) -> [f64; 4] {
    let w = 1.0 + pose[0][0] + pose[1][1] + pose[2][2];
    [w, pose[2][1] - pose[1][2], pose[0][2] - pose[2][0], pose[1][0] - pose[0][1]]
}

fn words(numbers: impl IntoIterator<Item = f64>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(" ")
}

impl Shoot {
    /// Writes the photos, and gives their names and their cameras.
    fn photos(self) -> (Project, Vec<(String, Camera)>) {
        let project = Project(tempfile::tempdir().unwrap());
        let shoot = |nth: usize| {
            let (name, mut camera) = (format!("{nth:02}.png"), world::camera(nth, PHOTOS, (self.size)(nth)));
            let pixels = world::photo(&camera, self.k1).into_iter().enumerate();
            let image = world::image(camera.size, pixels.map(|(at, pixel)| (self.develop)(nth, at, pixel)));
            project.write_image(&format!("capture/images/{name}"), &image);
            for row in &mut camera.pose {
                row[3] -= (0..3).map(|axis| row[axis] * self.place[axis]).sum::<f64>();
            }
            (name, camera)
        };
        let photos = (0..PHOTOS).map(shoot).collect();
        (project, photos)
    }

    /// As COLMAP's text, with grey points near the surface.
    pub fn colmap(self) -> Project {
        let ((project, photos), [mut cameras, mut images, mut points]) =
            (self.photos(), [const { String::new() }; 3]);
        for (id, (name, Camera { pose, size: [width, height], focal, centre, .. })) in (1..).zip(photos) {
            let lens = words([focal[0], focal[1], centre[0], centre[1], self.k1, 0.0, 0.0, 0.0]);
            cameras += &format!("{id} OPENCV {width} {height} {lens}\n");
            images += &format!(
                "{id} {} {} {id} {name}\n\n",
                words(quaternion(pose)),
                words(pose.map(|row| row[3]))
            );
        }
        for nth in 0..POINTS {
            let (point, radius) = (world::on_sphere(nth, POINTS), 1.0 + 0.03 * (nth as f64).sin());
            let place = words((0..3).map(|axis| self.place[axis] + radius * point[axis]));
            points += &format!("{} {place} 128 128 128 0.5\n", nth + 1);
        }
        for (name, text) in [("cameras", cameras), ("images", images), ("points3D", points)] {
            project.write(&format!("capture/sparse/0/{name}.txt"), text);
        }
        project
    }

    /// As a transforms.json, without points.
    pub fn transforms(self) -> Project {
        let (project, photos) = self.photos();
        let frame = |(name, camera): &(String, Camera)| {
            let (Camera { pose, size: [w, h], focal, .. }, eye) = (camera, camera.position());
            let [x, y, z] = from_fn(|axis| [pose[0][axis], -pose[1][axis], -pose[2][axis], eye[axis]]);
            let (path, matrix) = (format!("images/{name}"), [x, y, z, [0.0, 0.0, 0.0, 1.0]]);
            json!({ "file_path": path, "w": w, "h": h, "fl_x": focal[0], "transform_matrix": matrix })
        };
        let frames: Vec<_> = photos.iter().map(frame).collect();
        project.write("capture/transforms.json", json!({ "k1": self.k1, "frames": frames }).to_string());
        project
    }
}

impl Project {
    /// The plain capture, with points.
    pub fn ball() -> Self {
        Shoot::default().colmap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn new_path(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.new_path(name), bytes).unwrap();
    }

    pub fn write_image(&self, name: &str, image: &Image) {
        write_png(self.new_path(name), image).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The names beside the capture, in order.
    pub fn files(&self) -> Vec<String> {
        let names =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name != "capture").collect();
        names.sort();
        names
    }

    pub fn splats(&self) -> SplatCloud {
        read_splats(self.path("out.ply")).unwrap()
    }

    /// On one thread float sums have a fixed order, so a run gives the same bytes each time.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.env("ANY3D_DEVICE", "cpu").env("RAYON_NUM_THREADS", "1");
        command
    }

    /// What the command printed and what it warned of, after a check of its status.
    #[track_caller]
    pub fn any3d(&self, arguments: &str, status: i32) -> [String; 2] {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {output:?}");
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    /// The report and the warnings of a run that writes `out.ply`.
    #[track_caller]
    pub fn train(&self, options: &str) -> (Value, String) {
        let [report, warnings] = self.any3d(&format!("train capture -o out.ply --json --quiet {options}"), 0);
        (serde_json::from_str(&report).unwrap(), warnings)
    }

    #[track_caller]
    pub fn psnr(&self, options: &str) -> f64 {
        let psnr = self.train(options).0["psnr"].as_f64().unwrap();
        println!("{options}: {psnr:.2} dB");
        psnr
    }

    /// Fails unless the command fails before any step, changes no file's name, and says all of these.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, parts: &[&str]) {
        let (before, [printed, errors]) = (self.files(), self.any3d(&format!("train {arguments}"), 1));
        let error = errors.lines().last().unwrap();
        assert!(printed.is_empty() && !errors.contains(" steps, "), "{errors}");
        assert!(error.starts_with("error: ") && parts.iter().all(|part| error.contains(part)), "{errors}");
        assert_eq!(self.files(), before);
    }
}
