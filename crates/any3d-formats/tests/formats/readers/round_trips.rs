//! Random data of random sizes reads back as it was written. Clouds, meshes and splats have tests of their own.

use std::array::from_fn;
use std::iter::repeat_with;
use std::path::Path;

use any3d_formats::*;
use fastrand::Rng;

fn for_each_seed(name: &str, check: impl Fn(&mut Rng, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    (0..32).for_each(|seed| check(&mut Rng::with_seed(seed), &folder.path().join(format!("{seed}{name}"))));
}

fn draw<T>(count: usize, next: impl FnMut() -> T) -> Vec<T> {
    repeat_with(next).take(count).collect()
}

/// Of any sign and magnitude, but not NaN.
fn any_float(random: &mut Rng) -> f32 {
    repeat_with(|| f32::from_bits(random.u32(..))).find(|value| value.is_finite()).unwrap()
}

fn size(random: &mut Rng) -> ([u32; 2], usize) {
    let size = [random.u32(1..40), random.u32(1..40)];
    (size, (size[0] * size[1]) as usize)
}

#[test]
fn png_and_ros_images() {
    for_each_seed(".png", |random, path| {
        let ((size, pixels), channels) = (size(random), Channels::from_count(random.usize(1..=4)).unwrap());
        let bytes = draw(pixels * channels.count(), || random.u8(..));
        let words = draw(bytes.len(), || random.u16(..));
        for image in [Image::new(size, channels, bytes.clone()), Image::new(size, channels, words.clone())] {
            write_png(path, &image).unwrap();
            assert_eq!(read_image(path).unwrap(), image);
        }
        let floats = draw(bytes.len(), || any_float(random));
        for values in [Values::U8(bytes), Values::U16(words), Values::F32(floats)] {
            let message = RosImage::encode(size, channels, &values, None).unwrap();
            assert_eq!(message.decode().unwrap(), (channels, values));
        }
    });
}

#[test]
fn open_exr() {
    for_each_seed(".exr", |random, path| {
        let (size, pixels) = size(random);
        let mut image = HdrImage::new(size, draw(pixels, || from_fn(|_| any_float(random))));
        image.extras.push(("depth".into(), HdrSamples::F32(draw(pixels, || any_float(random)))));
        image.extras.push(("id".into(), HdrSamples::U32(draw(pixels, || random.u32(..)))));
        write_exr(path, &image).unwrap();
        assert_eq!(read_hdr_image(path).unwrap(), image);
    });
}

#[test]
fn voxels() {
    for_each_seed(".ply", |random, path| {
        let count = random.usize(..50);
        let voxels = Voxels {
            origin: from_fn(|_| 1e7 * (random.f64() - 0.5)),
            voxel_size: 1.0 - random.f64(),
            cells: draw(count, || from_fn(|_| random.i32(..))),
            colors: random.bool().then(|| draw(count, || from_fn(|_| f32::from(random.u8(..)) / 255.0))),
        };
        for encoding in [GeometryEncoding::Ascii, GeometryEncoding::Binary] {
            write_voxels(path, &voxels, encoding).unwrap();
            assert_eq!(read_voxels(path).unwrap(), voxels);
        }
    });
}

#[test]
fn pinhole_cameras() {
    for_each_seed(".json", |random, path| {
        let size = size(random).0;
        let mut number = || 1000.0 * (1.0 - random.f64());
        let (focal, centre) = (from_fn(|_| number()), from_fn(|_| number()));
        let world_to_camera = size[0].is_multiple_of(2).then(|| from_fn(|_| from_fn(|_| number())));
        let camera = Pinhole { size, focal, centre, world_to_camera };
        write_pinhole(path, &camera).unwrap();
        let read = read_pinhole(path).unwrap();
        let numbers = |own: Pinhole| {
            [own.focal, own.centre]
                .concat()
                .into_iter()
                .chain(own.world_to_camera.into_iter().flatten().flatten())
        };
        assert_eq!((read.size, numbers(read).count()), (size, numbers(camera).count()));
        // serde_json may miss the nearest number by its last bit.
        assert!(numbers(read).zip(numbers(camera)).all(|(a, b)| (a - b).abs() <= 2.0 * f64::EPSILON * b));
    });
}

#[test]
fn trajectories() {
    for name in [".log", ".tum"] {
        for_each_seed(name, |random, path| {
            let pose = |frame: u8| {
                let [(a, b), (c, d)] = from_fn(|_| (7.0 * random.f64()).sin_cos());
                let [x, y, z] = from_fn(|_| 100.0 * (random.f64() - 0.5));
                // A turn about x, and then one about z.
                let to_world = [[b, -a * d, a * c, x], [a, b * d, -b * c, y], [0.0, c, d, z]];
                TimedPose { time: frame.into(), to_world }
            };
            let poses = Vec::from_iter((0..20).map(pose));
            write_trajectory(path, &poses).unwrap();
            let (read, format) = read_trajectory(path).unwrap();
            assert_eq!((read.len(), format), (poses.len(), TrajectoryFormat::from_path(path).unwrap()));
            for (read, pose) in read.iter().zip(&poses) {
                let mut pairs = read.to_world.as_flattened().iter().zip(pose.to_world.as_flattened());
                assert!(read.time == pose.time && pairs.all(|(a, b)| (a - b).abs() < 1e-8), "{read:?}");
            }
        });
    }
}

#[test]
fn glb_meshes() {
    for_each_seed(".glb", |random, path| {
        let count = random.u32(1..50);
        let vertices = draw(count as usize, || from_fn(|_| any_float(random)));
        let mesh = Mesh::new(vertices, draw(random.usize(1..50), || from_fn(|_| random.u32(..count))));
        write_mesh(path, &mesh).unwrap();
        let part = read_scene(path).unwrap().meshes.remove(0).remove(0);
        assert_eq!((part.positions, part.shapes), (mesh.vertices, SceneShapes::Triangles(mesh.faces)));
    });
}
