//! Trees and ray queries, against brute force in float64 and against closed forms.

mod hits;
mod instances;
mod plain;
mod points;
mod round;
mod watertight;

use any3d::Device;
use any3d::ray::{Bvh, Hits, Rays};
use any3d::runtime::Backend;

type Point = [f32; 3];

#[derive(Clone, Default)]
struct Mesh {
    vertices: Vec<Point>,
    faces: Vec<[u32; 3]>,
}

impl Mesh {
    /// Triangles of very different sizes, anywhere in a cube of two units.
    fn soup(count: usize, seed: u64) -> Self {
        let (mut random, centers) = (fastrand::Rng::with_seed(seed), scatter(count, 1.0, !seed));
        let mut corners = |center: &Point| {
            let size = 0.02 + 0.5 * random.f32().powi(6);
            [(); 3].map(|()| center.map(|part| part + size * (2.0 * random.f32() - 1.0)))
        };
        Self::of_corners(centers.iter().flat_map(&mut corners).collect())
    }

    fn of_corners(vertices: Vec<Point>) -> Self {
        Self {
            faces: (0..vertices.len() as u32 / 3).map(|face| [0, 1, 2].map(|k| 3 * face + k)).collect(),
            vertices,
        }
    }

    /// A closed, bumpy ball around the origin, between 0.8 and 1.2 from it.
    fn ball(rings: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(5);
        let mut vertices = vec![[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
        for place in 0..rings * rings {
            let tilt = std::f32::consts::PI * (place / rings + 1) as f32 / (rings + 1) as f32;
            let turn = std::f32::consts::TAU * (place % rings) as f32 / rings as f32;
            let radius = 0.9 + 0.2 * random.f32();
            vertices.push(
                [tilt.sin() * turn.cos(), tilt.sin() * turn.sin(), tilt.cos()].map(|part| part * radius),
            );
        }
        let at = |ring: u32, step: u32| match ring {
            0 => 0,
            _ if ring > rings => 1,
            _ => 2 + (ring - 1) * rings + step % rings,
        };
        let quads = (0..=rings).flat_map(|ring| (0..rings).map(move |step| (ring, step)));
        let faces = quads.flat_map(|(r, s)| {
            [[at(r, s), at(r + 1, s), at(r + 1, s + 1)], [at(r, s), at(r + 1, s + 1), at(r, s + 1)]]
        });
        Self { vertices, faces: faces.filter(|[a, b, c]| a != b && b != c && a != c).collect() }
    }

    fn mapped(&self, change: impl Fn(Point) -> Point) -> Self {
        Self { vertices: self.vertices.iter().copied().map(change).collect(), faces: self.faces.clone() }
    }

    fn bvh(&self, device: &Device) -> Bvh {
        let (vertices, faces) = (device.upload(&self.vertices).unwrap(), device.upload(&self.faces).unwrap());
        Bvh::new(device, vertices.view(), faces.view()).unwrap()
    }
}

fn scatter(count: usize, reach: f32, seed: u64) -> Vec<Point> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| [(); 3].map(|()| reach * (2.0 * random.f32() - 1.0))).collect()
}

#[derive(Debug, PartialEq)]
struct Found {
    distances: Vec<f32>,
    faces: Vec<i32>,
    barycentrics: Vec<[f32; 2]>,
    instances: Vec<i32>,
}

impl From<Hits> for Found {
    fn from(hits: Hits) -> Self {
        Self {
            distances: hits.distances.download().unwrap(),
            faces: hits.faces.download().unwrap(),
            barycentrics: hits.barycentrics.download().unwrap(),
            instances: hits.instances.map_or(Vec::new(), |instances| instances.download().unwrap()),
        }
    }
}

fn with_rays<T>(
    device: &Device,
    origins: &[Point],
    directions: &[Point],
    query: impl FnOnce(Rays) -> T,
) -> T {
    query(Rays::new(device.upload(origins).unwrap().view(), device.upload(directions).unwrap().view()))
}

/// On the CPU it also casts each ray eight times in a row, which makes packets, and checks that those agree.
fn cast(bvh: &Bvh, origins: &[Point], directions: &[Point]) -> Found {
    let once = |origins: &[Point], directions: &[Point]| {
        with_rays(bvh.device(), origins, directions, |rays| Found::from(bvh.intersect(rays).unwrap()))
    };
    let found = once(origins, directions);
    if bvh.device().info().backend == Backend::Cpu {
        let repeated = |list: &[Point]| -> Vec<_> {
            (0..8 * found.faces.len()).map(|ray| list[ray / 8 % list.len()]).collect()
        };
        let packed = once(&repeated(origins), &repeated(directions));
        for (ray, &face) in packed.faces.iter().enumerate() {
            assert_eq!((face, packed.distances[ray]), (found.faces[ray / 8], found.distances[ray / 8]));
        }
    }
    found
}

/// What the CPU gives, after checking that every device gives the same.
fn agreed<T: PartialEq>(work: impl Fn(&Device) -> T) -> T {
    let devices = any3d_suite::devices();
    let first = work(&devices[0]);
    for device in &devices[1..] {
        assert!(work(device) == first, "{device} differs from the CPU");
    }
    first
}
