//! Meshes on the host, in float64.

use std::array::from_fn;
use std::collections::BTreeSet;
use std::f64::consts::TAU;

use any3d::Device;
use any3d::cloud::{PointCloud, Vectors};
use any3d::mesh::{TriangleMesh, shapes};
use any3d::runtime::Result;
use any3d_suite::cpu;
use any3d_suite::vector::{Vector, length, minus};

pub fn plus(a: Vector, b: Vector) -> Vector {
    from_fn(|at| a[at] + b[at])
}

pub fn times(a: Vector, factor: f64) -> Vector {
    a.map(|value| value * factor)
}

pub fn unit(a: Vector) -> Vector {
    if length(a) > 0.0 { times(a, 1.0 / length(a)) } else { a }
}

/// Vectors from a device, or none.
pub fn fetch(vectors: Option<&Vectors>) -> Vec<Vector> {
    vectors.iter().flat_map(|all| all.download().unwrap()).map(|vector| vector.map(f64::from)).collect()
}

/// What a mesh lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plain {
    pub points: Vec<Vector>,
    pub faces: Vec<[u32; 3]>,
    pub normals: Vec<Vector>,
    pub colors: Vec<Vector>,
    pub face_normals: Vec<Vector>,
    pub is_precise: bool,
}

impl Plain {
    pub fn new(points: &[Vector], faces: &[[u32; 3]]) -> Self {
        Self { points: points.to_vec(), faces: faces.to_vec(), ..Self::default() }
    }

    pub fn of_cloud(cloud: &PointCloud) -> Self {
        Self {
            points: cloud.download().unwrap(),
            normals: fetch(cloud.normals()),
            colors: fetch(cloud.colors()),
            is_precise: cloud.points_f64().is_some(),
            ..Self::default()
        }
    }

    pub fn of(mesh: &TriangleMesh) -> Self {
        let (faces, face_normals) = (mesh.faces().download().unwrap(), fetch(mesh.face_normals()));
        Self { faces, face_normals, ..Self::of_cloud(mesh.vertices()) }
    }

    /// A closed, rough surface with random normals and colours, and one vertex that no face names.
    pub fn rock() -> Self {
        let (mut rock, mut random) =
            (Self::of(&shapes::sphere(&cpu(), 1.0, 4).unwrap()), fastrand::Rng::with_seed(1));
        let mut draw = || from_fn(|_| f64::from(random.f32()));
        rock.points.insert(0, [0.5; 3]);
        rock.faces.as_flattened_mut().iter_mut().for_each(|vertex| *vertex += 1);
        for point in &mut rock.points {
            *point = plus(*point, times(draw(), 0.3)).map(|value| (value as f32).into());
            rock.normals.push(draw());
            rock.colors.push(draw());
        }
        rock
    }

    /// A wavy tent, whose vertex 1 has so many neighbours.
    pub fn fan(valence: u32) -> Self {
        let rim = (0..valence).map(|step| TAU * f64::from(step) / f64::from(valence));
        let rim = rim.map(|angle| [angle.cos(), angle.sin(), 0.2 * (3.0 * angle).sin()]);
        let points = [[9.0; 3], [0.25, 0.0, 1.0]].into_iter().chain(rim);
        let points: Vec<_> = points.map(|point| point.map(|value| (value as f32).into())).collect();
        let faces = (0..valence).map(|step| [1, 2 + step, 2 + (step + 1) % valence]);
        // The first face keeps the hub's run from starting at zero.
        Self::new(&points, &[[0, 2, 3]].into_iter().chain(faces).collect::<Vec<_>>())
    }

    /// The same mesh in float64, somewhere else.
    pub fn moved_to(&self, place: Vector) -> Self {
        Self {
            points: self.points.iter().map(|&point| plus(point, place)).collect(),
            is_precise: true,
            ..self.clone()
        }
    }

    pub fn upload(&self, device: &Device) -> Result<TriangleMesh> {
        let singles = |all: &[Vector]| {
            device.upload(&all.iter().map(|row| row.map(|at| at as f32)).collect::<Vec<_>>())
        };
        let optional = |all: &[Vector]| (!all.is_empty()).then(|| singles(all).unwrap().into());
        let cloud = match self.is_precise {
            true => PointCloud::upload_f64(device, &self.points)?,
            false => PointCloud::new(singles(&self.points)?)?,
        };
        let cloud = cloud.with_normals(optional(&self.normals))?.with_colors(optional(&self.colors))?;
        TriangleMesh::new(cloud, device.upload(&self.faces)?)?.with_face_normals(optional(&self.face_normals))
    }

    /// What every device makes of it.
    #[track_caller]
    pub fn after(&self, change: impl Fn(&TriangleMesh) -> Result<TriangleMesh>) -> Self {
        super::everywhere(|device| Ok(Self::of(&change(&self.upload(device)?)?)))
    }

    pub fn corners(&self, face: [u32; 3]) -> [Vector; 3] {
        face.map(|vertex| self.points[vertex as usize])
    }

    /// Each face's normal, as long as twice its area.
    pub fn crosses(&self) -> Vec<Vector> {
        let cross = |[a, b, c]: [Vector; 3]| {
            let (u, v) = (minus(b, a), minus(c, a));
            from_fn(|at| u[(at + 1) % 3] * v[(at + 2) % 3] - u[(at + 2) % 3] * v[(at + 1) % 3])
        };
        self.faces.iter().map(|&face| cross(self.corners(face))).collect()
    }

    pub fn sides(&self) -> impl Iterator<Item = [u32; 2]> {
        self.faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    }

    pub fn neighbors(&self) -> Vec<BTreeSet<usize>> {
        let mut neighbors = vec![BTreeSet::new(); self.points.len()];
        for [from, to] in self.sides().filter(|[from, to]| from != to) {
            neighbors[from as usize].insert(to as usize);
            neighbors[to as usize].insert(from as usize);
        }
        neighbors
    }
}
