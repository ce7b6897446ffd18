//! The grids that store every voxel of a region.

use std::sync::{Arc, Mutex};

use any3d::Buffer;
use any3d::cloud::Aabb;
use any3d::runtime::{Element, Error as RuntimeError};
use any3d::voxel::{DistanceField, OccupancyGrid, Region, SensorModel, State};
use pyo3::prelude::*;

use super::{RegionParts, Voxels, to_region};
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Cloud, Table, Vector, choose, locked, transfer, work};
use crate::queue::Queue;

const STATES: [(&str, State); 3] =
    [("unknown", State::Unknown), ("free", State::Free), ("occupied", State::Occupied)];

/// The number of voxels along each side of a box.
#[pyfunction]
pub fn fit_region(min: Vector, max: Vector, voxel_size: f64) -> Result<[usize; 3]> {
    Ok(Region::within(&Aabb { min, max }, voxel_size)?.size)
}

/// A value for each voxel.
fn volume<T: Element>(region: Region, values: Arc<Buffer<T>>, data_type: DataType) -> Table {
    Table::shaped(values, region.size.to_vec(), data_type)
}

fn check_volume(name: &'static str, values: &Table, region: Region, data_type: DataType) -> Result<()> {
    values.check_type(name, data_type)?;
    let [x, y, z] = region.size;
    match values.shape == region.size {
        true => Ok(()),
        false => Err(values.wrong_shape(name, &format!("({x}, {y}, {z})")).into()),
    }
}

/// Log-odds, which change in place.
#[pyclass(frozen, module = "any3d._native")]
pub struct Occupancy(Mutex<OccupancyGrid>);

impl Occupancy {
    /// The lock is only taken without the GIL, so neither waits for the other.
    fn locked<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&mut OccupancyGrid) -> Result<T> + Send,
    ) -> Result<T> {
        work(py, || task(&mut locked(&self.0)))
    }
}

#[pymethods]
impl Occupancy {
    #[new]
    fn new(py: Python<'_>, to: &Queue, region: RegionParts) -> Result<Self> {
        work(py, || Ok(Self(Mutex::new(OccupancyGrid::new(&to.device, to_region(region)?)?))))
    }

    #[staticmethod]
    fn from_log_odds(py: Python<'_>, region: RegionParts, log_odds: &Table) -> Result<Self> {
        let region = to_region(region)?;
        check_volume("log_odds", log_odds, region, DataType::F32)?;
        work(py, || {
            let own = transfer::copied(log_odds.device(), log_odds.bytes())?.cast::<f32>();
            Ok(Self(Mutex::new(OccupancyGrid::from_log_odds(region, own)?)))
        })
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        self.locked(py, |grid| Ok(Self(Mutex::new(grid.try_clone()?))))
    }

    fn set_model(&self, py: Python<'_>, model: [f32; 5]) -> Result<()> {
        let [hit, miss, min, max, threshold] = model;
        self.locked(py, |grid| Ok(grid.set_model(SensorModel { hit, miss, min, max, threshold })?))
    }

    fn clear(&self, py: Python<'_>) -> Result<()> {
        self.locked(py, |grid| Ok(grid.clear()?))
    }

    fn insert(
        &self,
        py: Python<'_>,
        points: &Cloud,
        viewpoint: Vector,
        max_range: Option<f64>,
    ) -> Result<()> {
        self.locked(py, |grid| Ok(grid.insert(&points.0, viewpoint, max_range)?))
    }

    fn insert_free_box(&self, py: Python<'_>, min: Vector, max: Vector) -> Result<()> {
        self.locked(py, |grid| Ok(grid.insert_free_box(&Aabb { min, max })?))
    }

    fn log_odds(&self, py: Python<'_>) -> Result<Table> {
        self.locked(py, |grid| {
            let own = transfer::copied(grid.device(), grid.log_odds().view().cast())?;
            Ok(volume(grid.region(), Arc::new(own), DataType::F32))
        })
    }

    fn log_odds_at(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        self.locked(py, |grid| Ok(grid.log_odds_at(&points.0)?.into()))
    }

    fn states_at(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        self.locked(py, |grid| {
            Ok(Table::shaped(Arc::new(grid.states_at(&points.0)?), vec![points.0.len()], DataType::U8))
        })
    }

    fn mask(&self, py: Python<'_>, states: Vec<String>) -> Result<Table> {
        let states: Vec<_> =
            states.iter().map(|name| choose("state", name, &STATES)).collect::<Result<_>>()?;
        self.locked(py, |grid| Ok(volume(grid.region(), Arc::new(grid.mask(&states)?), DataType::BOOL)))
    }

    /// Those in a state, or else all that are known, and their log-odds.
    fn voxels(&self, py: Python<'_>, state: Option<&str>) -> Result<(Voxels, Table)> {
        let state = state.map(|name| choose("state", name, &STATES)).transpose()?;
        self.locked(py, |grid| {
            let found = state.map_or_else(|| grid.known_voxels(), |state| grid.voxels(state))?;
            Ok((Voxels(found.grid), found.log_odds.into()))
        })
    }

    fn distances(&self, py: Python<'_>) -> Result<Distances> {
        self.locked(py, |grid| Ok(Distances(DistanceField::from_occupancy(grid)?)))
    }
}

/// The nearest site of each voxel.
#[pyclass(frozen, module = "any3d._native")]
pub struct Distances(DistanceField);

#[pymethods]
impl Distances {
    #[staticmethod]
    fn from_mask(py: Python<'_>, region: RegionParts, sites: &Table) -> Result<Self> {
        let region = to_region(region)?;
        check_volume("sites", sites, region, DataType::U8)?;
        work(py, || Ok(Self(DistanceField::from_mask(region, &*sites.buffer::<u8>()?)?)))
    }

    #[staticmethod]
    fn from_cloud(py: Python<'_>, region: RegionParts, points: &Cloud) -> Result<Self> {
        work(py, || Ok(Self(DistanceField::from_cloud(to_region(region)?, &points.0)?)))
    }

    #[staticmethod]
    fn from_voxels(py: Python<'_>, region: RegionParts, voxels: &Voxels) -> Result<Self> {
        let renamed = |error| match error {
            RuntimeError::Argument { name: "grid", problem } => RuntimeError::argument("voxels", problem),
            other => other,
        };
        work(py, || Ok(Self(DistanceField::from_voxels(to_region(region)?, &voxels.0).map_err(renamed)?)))
    }

    #[getter]
    fn nearest(&self) -> Table {
        volume(self.0.region(), self.0.nearest().clone(), DataType::I32)
    }

    fn distances(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(volume(self.0.region(), Arc::new(self.0.distances()?), DataType::F32)))
    }

    fn squared_distances(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(volume(self.0.region(), Arc::new(self.0.squared_distances()?), DataType::I32)))
    }

    fn distances_at(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        work(py, || Ok(self.0.distances_at(&points.0)?.into()))
    }

    fn nearest_at(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        work(py, || Ok(self.0.nearest_at(&points.0)?.into()))
    }
}
