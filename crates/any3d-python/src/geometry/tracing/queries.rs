//! Trees, and queries that read the caller's arrays where they lie.

use any3d::cloud::Transform;
use any3d::ray::{self, Hits, Rays};
use any3d::runtime::{self, Element, Error as RuntimeError, In, Input};
use any3d::{Buffer, Device};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{Bounds, hand_over};
use crate::array::Array;
use crate::dlpack::{DataType, Location, Tensor};
use crate::error::Result;
use crate::geometry::{Matrix, Table, work};
use crate::queue::Queue;

/// An array of float32, and the queue on which it is ready.
type Lent<'py> = (Bound<'py, PyCapsule>, Bound<'py, Queue>);

/// Origins, directions, and the least and the greatest distances.
type LentRays<'py> = [Lent<'py>; 4];

struct Argument<'a> {
    name: &'static str,
    tensor: Tensor<'a>,
    source: &'a Queue,
}

impl<'a> Argument<'a> {
    fn new(name: &'static str, (capsule, source): &'a Lent<'_>) -> Result<Self> {
        Ok(Self { name, tensor: Tensor::borrow(name, capsule)?, source: source.get() })
    }

    /// The values, for work on `device` that the call must wait for.
    fn on<T: Element>(&self, device: &Device) -> Result<Input<'a, T>> {
        let location = self.tensor.location();
        if location != Location::HOST {
            if location != Location::of(device.info()) {
                let problem = format!("is on {location}, but the tree is on {}", device.info().id());
                return Err(RuntimeError::argument(self.name, problem).into());
            }
            self.source.device.synchronize()?;
        }
        self.tensor.on(&Queue { device: device.clone(), location, is_private: true }, DataType::F32)
    }
}

/// Waits after a failure too, since queued kernels may still read the caller's arrays.
fn waited<T>(device: &Device, result: runtime::Result<T>) -> Result<T> {
    let waited = device.synchronize();
    Ok(result.and_then(|value| waited.map(|()| value))?)
}

fn with_rays<T: Send>(
    py: Python<'_>,
    device: &Device,
    [origins, directions, nears, fars]: &LentRays<'_>,
    query: impl FnOnce(Rays) -> runtime::Result<T> + Send,
) -> Result<T> {
    let (origins, directions) =
        (Argument::new("origins", origins)?, Argument::new("directions", directions)?);
    let (nears, fars) = (Argument::new("min_distance", nears)?, Argument::new("max_distance", fars)?);
    work(py, || {
        let (origins, directions) = (origins.on(device)?, directions.on(device)?);
        let (nears, fars) = (nears.on(device)?, fars.on(device)?);
        let (min_distances, max_distances) = (Some(nears.view()), Some(fars.view()));
        let rays = Rays { min_distances, max_distances, ..Rays::new(origins.view(), directions.view()) };
        waited(device, query(rays))
    })
}

/// The shape of a batch of queries, and the place of their results.
#[derive(FromPyObject)]
struct Batch<'py>(Vec<usize>, Bound<'py, Queue>);

impl Batch<'_> {
    fn give<T: Element>(&self, values: Buffer<T>, row: &[usize], data_type: DataType) -> Result<Array> {
        let count = self.0.iter().try_fold(1_usize, |count, &side| count.checked_mul(side));
        if count != Some(values.len()) {
            return Err(RuntimeError::argument("batch", "does not have the shape of the queries").into());
        }
        let (shape, to) = ([&self.0, row].concat(), self.1.get());
        work(self.1.py(), || hand_over(values, shape, data_type, to))
    }

    fn give_hits(&self, hits: Hits) -> Result<Vec<Array>> {
        let mut arrays = vec![
            self.give(hits.distances, &[], DataType::F32)?,
            self.give(hits.faces, &[], DataType::I32)?,
            self.give(hits.barycentrics, &[2], DataType::F32)?,
        ];
        arrays.extend(hits.instances.map(|instances| self.give(instances, &[], DataType::I32)).transpose()?);
        Ok(arrays)
    }
}

/// The tree of a mesh.
#[pyclass(frozen, module = "any3d._native")]
pub struct Bvh(ray::Bvh);

impl Bvh {
    fn with_points<T: Send>(
        &self,
        py: Python<'_>,
        points: &Lent<'_>,
        query: impl FnOnce(In<[f32; 3]>) -> runtime::Result<T> + Send,
    ) -> Result<T> {
        let (device, points) = (self.0.device(), Argument::new("points", points)?);
        work(py, || waited(device, query(points.on(device)?.view())))
    }
}

#[pymethods]
impl Bvh {
    /// With `before`, it takes that tree's structure.
    #[new]
    fn new(py: Python<'_>, vertices: &Table, faces: &Table, before: Option<&Self>) -> Result<Self> {
        work(py, || {
            let (vertices, faces) = (vertices.rows("vertices")?, faces.rows("faces")?);
            Ok(Self(match before {
                Some(before) => before.0.refitted(&[ray::Shapes::mesh(vertices.view(), faces.view())]),
                None => ray::Bvh::new(vertices.device(), vertices.view(), faces.view()),
            }?))
        })
    }

    #[getter]
    fn bounds(&self) -> Bounds {
        self.0.bounds()
    }

    fn intersect(&self, py: Python<'_>, rays: LentRays<'_>, batch: Batch<'_>) -> Result<Vec<Array>> {
        batch.give_hits(with_rays(py, self.0.device(), &rays, |rays| self.0.intersect(rays))?)
    }

    fn occluded(&self, py: Python<'_>, rays: LentRays<'_>, batch: Batch<'_>) -> Result<Array> {
        batch.give(with_rays(py, self.0.device(), &rays, |rays| self.0.occluded(rays))?, &[], DataType::BOOL)
    }

    fn closest_points(
        &self,
        py: Python<'_>,
        points: Lent<'_>,
        max_distance: f32,
        batch: Batch<'_>,
    ) -> Result<[Array; 4]> {
        let found = self.with_points(py, &points, |points| self.0.closest_points(points, max_distance))?;
        Ok([
            batch.give(found.distances, &[], DataType::F32)?,
            batch.give(found.faces, &[], DataType::I32)?,
            batch.give(found.barycentrics, &[2], DataType::F32)?,
            batch.give(found.points, &[3], DataType::F32)?,
        ])
    }

    fn contains(&self, py: Python<'_>, points: Lent<'_>, batch: Batch<'_>) -> Result<Array> {
        batch.give(self.with_points(py, &points, |points| self.0.contains(points))?, &[], DataType::BOOL)
    }

    fn signed_distance(&self, py: Python<'_>, points: Lent<'_>, batch: Batch<'_>) -> Result<Array> {
        let distances = self.with_points(py, &points, |points| self.0.signed_distances(points))?;
        batch.give(distances, &[], DataType::F32)
    }
}

/// Instances of trees.
#[pyclass(frozen, module = "any3d._native")]
pub struct World(ray::World);

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, instances: Vec<(Py<Bvh>, Matrix)>, to: &Queue) -> Result<Self> {
        work(py, || {
            let placed =
                instances.iter().map(|(bvh, rows)| Ok((&bvh.get().0, Transform::from_matrix(*rows)?)));
            Ok(Self(ray::World::new(&to.device, &placed.collect::<Result<Vec<_>>>()?)?))
        })
    }

    #[getter]
    fn bounds(&self) -> Bounds {
        self.0.bounds()
    }

    fn intersect(&self, py: Python<'_>, rays: LentRays<'_>, batch: Batch<'_>) -> Result<Vec<Array>> {
        batch.give_hits(with_rays(py, self.0.device(), &rays, |rays| self.0.intersect(rays))?)
    }

    fn occluded(&self, py: Python<'_>, rays: LentRays<'_>, batch: Batch<'_>) -> Result<Array> {
        batch.give(with_rays(py, self.0.device(), &rays, |rays| self.0.occluded(rays))?, &[], DataType::BOOL)
    }
}
