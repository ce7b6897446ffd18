//! A ring of laser scans.

use std::sync::Mutex;

use any3d::cloud::Transform;
use any3d::image::{LaserScans, ShadowFilter, Slicing};
use pyo3::prelude::*;

use super::{Camera, Raster, intrinsics};
use crate::error::Result;
use crate::geometry::table::rows_if_any;
use crate::geometry::{Cloud, Matrix, Table, count, locked, work};
use crate::queue::Queue;

/// The members of a [`Slicing`], in their order.
type Slices = (f64, [f64; 2], [f64; 2], i64, [f64; 2]);

fn slicing((angle_increment, angles, heights, layers, ranges): Slices) -> Result<Slicing> {
    Ok(Slicing { angle_increment, angles, heights, layers: count("layers", layers)?, ranges })
}

/// The latest scans of a planar scanner.
#[pyclass(frozen, module = "any3d._native")]
pub struct Scans(Mutex<LaserScans>);

impl Scans {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut LaserScans) -> Result<T> + Send,
    ) -> Result<T> {
        work(py, || call(&mut locked(&self.0)))
    }
}

#[pymethods]
impl Scans {
    #[new]
    fn new(py: Python<'_>, steps: i64, capacity: i64, angles: [f64; 2], to: &Queue) -> Result<Self> {
        let (steps, capacity) = (count("steps", steps)?, count("capacity", capacity)?);
        work(py, || Ok(Self(LaserScans::new(&to.device, steps, capacity, angles)?.into())))
    }

    #[staticmethod]
    fn from_cloud(py: Python<'_>, cloud: &Cloud, pose: Matrix, slices: Slices) -> Result<Self> {
        let pose = Transform::from_matrix(pose)?;
        work(py, || Ok(Self(LaserScans::from_cloud(&cloud.0, &pose, slicing(slices)?)?.into())))
    }

    #[staticmethod]
    fn from_depth(py: Python<'_>, depth: &Raster, camera: Camera, slices: Slices) -> Result<Self> {
        let (camera, slicing) = (intrinsics(camera)?, slicing(slices)?);
        work(py, || Ok(Self(LaserScans::from_depth(depth.depths()?, &camera, slicing)?.into())))
    }

    /// The number of scans, the most that there can be, and the beams of each.
    #[getter]
    fn counts(&self, py: Python<'_>) -> Result<(usize, usize, usize)> {
        self.with(py, |scans| Ok((scans.len(), scans.capacity(), scans.steps())))
    }

    #[getter]
    fn angles(&self, py: Python<'_>) -> Result<(f64, f64)> {
        self.with(py, |scans| Ok(scans.angles().into()))
    }

    fn set_angles(&self, py: Python<'_>, angles: [f64; 2]) -> Result<()> {
        self.with(py, |scans| Ok(scans.set_angles(angles)?))
    }

    fn poses(&self, py: Python<'_>) -> Result<Vec<Matrix>> {
        self.with(py, |scans| Ok(scans.origins().map(Transform::matrix).collect()))
    }

    /// Multiplies each pose from the left and from the right.
    fn move_poses(&self, py: Python<'_>, left: Matrix, right: Matrix) -> Result<()> {
        let (left, right) = (Transform::from_matrix(left)?, Transform::from_matrix(right)?);
        self.with(py, |scans| {
            scans.origins_mut().for_each(|pose| *pose = left * *pose * right);
            Ok(())
        })
    }

    fn ranges(&self, py: Python<'_>) -> Result<Table> {
        self.with(py, |scans| Ok(scans.ranges()?.into()))
    }

    fn intensities(&self, py: Python<'_>) -> Result<Option<Table>> {
        self.with(py, |scans| Ok(scans.intensities()?.map(Table::from)))
    }

    fn push(&self, py: Python<'_>, ranges: &Table, intensities: Option<&Table>, pose: Matrix) -> Result<()> {
        self.with(py, |scans| {
            let (ranges, pose) = (ranges.rows::<f32>("ranges")?, Transform::from_matrix(pose)?);
            let intensities = rows_if_any::<f32>("intensities", intensities)?;
            Ok(scans.push(ranges.view(), intensities.as_ref().map(|values| values.view()), pose)?)
        })
    }

    fn pop(&self, py: Python<'_>) -> Result<Option<(Table, Option<Table>, Matrix)>> {
        let oldest = self.with(py, |scans| Ok(scans.pop()?))?;
        Ok(oldest.map(|scan| (scan.ranges.into(), scan.intensities.map(Table::from), scan.origin.matrix())))
    }

    fn extend(&self, py: Python<'_>, other: &Self) -> Result<()> {
        // A clone, since the two may be one.
        let other = other.with(py, |scans| Ok(scans.clone()))?;
        self.with(py, |scans| Ok(scans.extend(&other)?))
    }

    fn clear(&self, py: Python<'_>) {
        py.detach(|| locked(&self.0).clear());
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        self.with(py, |scans| Ok(Self(scans.clone().into())))
    }

    fn scaled(&self, py: Python<'_>, factor: f64) -> Result<Self> {
        self.with(py, |scans| Ok(Self(scans.scaled(factor)?.into())))
    }

    fn within(&self, py: Python<'_>, min_range: f64, max_range: f64) -> Result<Self> {
        self.with(py, |scans| Ok(Self(scans.within(min_range, max_range)?.into())))
    }

    fn without_shadows(
        &self,
        py: Python<'_>,
        angles: [f64; 2],
        window: i64,
        neighbors: i64,
        drops_start: bool,
    ) -> Result<Self> {
        let (window, neighbors) = (count("window", window)?, count("neighbors", neighbors)?);
        let [min_angle, max_angle] = angles;
        let filter = ShadowFilter { min_angle, max_angle, window, neighbors, drops_start };
        self.with(py, |scans| Ok(Self(scans.without_shadows(filter)?.into())))
    }

    fn to_cloud(&self, py: Python<'_>, is_grey: bool) -> Result<Cloud> {
        self.with(py, |scans| Ok(Cloud(if is_grey { scans.to_grey_cloud() } else { scans.to_cloud() }?)))
    }
}
