//! The viewer's renderer, against closed forms and brute force.

mod input;
mod marks;
mod mixtures;
mod shading;
mod solids;
mod volumes;

use std::array::from_fn;

use any3d::Device;
use any3d::view::{Frame, Look, Object, Pinhole, Style, Vertices};
use any3d_suite::vector::Vector;

const SIZE: [u32; 2] = [21, 14];

/// Turned and moved, with oblong pixels and its principal point off the middle.
fn camera() -> Pinhole {
    let pose = [[0.8, 0.0, -0.6, 0.3], [0.168, 0.96, 0.224, -0.2], [0.576, -0.28, 0.768, 4.0]];
    Pinhole::new(pose, SIZE, [24.0, 20.0], [9.7, 7.4])
}

/// At the origin, along the world's axes.
fn upright(size: [u32; 2], focal: f64) -> Pinhole {
    let pose = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
    Pinhole::new(pose, size, [focal; 2], size.map(|side| f64::from(side) / 2.0))
}

fn plus(a: Vector, b: Vector, factor: f64) -> Vector {
    from_fn(|axis| a[axis] + factor * b[axis])
}

fn single(vector: Vector) -> [f32; 3] {
    vector.map(|part| part as f32)
}

/// The world's point at a depth behind a place in the picture.
fn behind(camera: &Pinhole, [x, y]: [f64; 2], depth: f64) -> Vector {
    let seen = [
        (x - camera.centre[0]) / camera.focal[0] * depth,
        (y - camera.centre[1]) / camera.focal[1] * depth,
        depth,
    ];
    from_fn(|axis| (0..3).map(|row| camera.pose[row][axis] * (seen[row] - camera.pose[row][3])).sum())
}

/// The middle of each pixel.
fn middles(camera: &Pinhole) -> impl Iterator<Item = [f64; 2]> {
    let [width, height] = camera.size;
    (0..width * height).map(move |at| [at % width, at / width].map(|at| f64::from(at) + 0.5))
}

/// Each pixel's origin and direction, which is one long in depth.
fn rays(camera: &Pinhole) -> impl Iterator<Item = (Vector, Vector)> {
    let eye = behind(camera, [0.0; 2], 0.0);
    middles(camera).map(move |middle| (eye, plus(behind(camera, middle, 1.0), eye, -1.0)))
}

/// Where a ray enters a box, which may be behind it, and where it leaves.
fn span((eye, direction): (Vector, Vector), low: Vector, high: Vector) -> Option<[f64; 2]> {
    let (mut entry, mut exit) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..3 {
        let [a, b] = [low, high].map(|corner| (corner[axis] - eye[axis]) / direction[axis]);
        (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
    }
    (entry < exit && exit > 0.0).then_some([entry, exit])
}

fn vertices(device: &Device, positions: &[Vector]) -> Vertices {
    Vertices::new(device.upload(&Vec::from_iter(positions.iter().copied().map(single))).unwrap())
}

fn quad(vertices: Vertices) -> Object {
    let faces = vertices.positions.device().upload(&[[0, 1, 2], [0, 2, 3]]).unwrap();
    Object::mesh(vertices, faces, None).unwrap()
}

fn unlit(object: &Object, change: impl FnOnce(&mut Style)) -> (Object, Style) {
    let mut style = object.style();
    style.is_lit = false;
    change(&mut style);
    (object.clone(), style)
}

fn on_black() -> Look {
    let mut look = Look::default();
    look.background = [[0.0; 3]; 2];
    look
}

struct Shot {
    device: String,
    pixels: Vec<[u8; 4]>,
    depths: Vec<f32>,
}

impl Shot {
    fn of(frame: &Frame) -> Self {
        let (pixels, depths) = (frame.pixels().download().unwrap(), frame.depths().download().unwrap());
        Self { device: frame.pixels().device().to_string(), pixels, depths }
    }

    fn new(objects: &[(Object, Style)], camera: &Pinhole) -> Self {
        Self::of(&Frame::draw(objects[0].0.device(), objects, camera, &on_black()).unwrap())
    }

    fn covered(&self) -> usize {
        self.depths.iter().filter(|&&depth| depth > 0.0).count()
    }

    /// Within so many levels of 255.
    #[track_caller]
    fn assert_color(&self, pixel: usize, wanted: Vector, levels: f64) {
        let (got, wanted) = (self.pixels[pixel], wanted.map(|part| 255.0 * part.clamp(0.0, 1.0)));
        let is_near = (0..3).all(|part| (f64::from(got[part]) - wanted[part]).abs() <= levels);
        assert!(is_near, "pixel {pixel} is {got:?}, not {wanted:?}, on {}", self.device);
    }

    /// Within a share of it. Zero is nothing.
    #[track_caller]
    fn assert_depth(&self, pixel: usize, wanted: f64, share: f64) {
        let got = f64::from(self.depths[pixel]);
        assert!(
            (got - wanted).abs() <= share * wanted,
            "pixel {pixel} is {got} deep, not {wanted}, on {}",
            self.device
        );
    }
}
