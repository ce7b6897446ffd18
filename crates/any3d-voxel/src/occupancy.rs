//! The dense log-odds occupancy grid.

use std::array::from_fn;

use any3d_cloud::{Aabb, PointCloud, Selection, check, concatenate};
use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_voxel_kernels::lattice::Block;
use any3d_voxel_kernels::occupancy::{InsertScan, ReadOccupancy, Update, UpdateBox};

use crate::grid::check_count;
use crate::region::list_cells;
use crate::{KERNELS, Region, State, VoxelGrid};

/// How observations change a voxel's log-odds. The default is OctoMap's and cupoch's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SensorModel {
    /// What a scan adds where a ray ends: 0.85.
    pub hit: f32,
    /// What it adds where rays only pass: -0.4.
    pub miss: f32,
    /// The lowest log-odds: -2.
    pub min: f32,
    /// The highest: 3.5.
    pub max: f32,
    /// Above this a voxel is occupied: 0.
    pub threshold: f32,
}

impl Default for SensorModel {
    fn default() -> Self {
        Self { hit: 0.85, miss: -0.4, min: -2.0, max: 3.5, threshold: 0.0 }
    }
}

/// Voxels of an occupancy grid.
#[derive(Debug)]
#[non_exhaustive]
pub struct KnownVoxels {
    /// Their cells, in the lattice of the grid's region.
    pub grid: VoxelGrid,
    /// The log-odds of each.
    pub log_odds: Buffer<f32>,
}

/// The log-odds that each voxel of a region is occupied. It takes 4.125 bytes a voxel.
#[derive(Debug)]
pub struct OccupancyGrid {
    region: Region,
    model: SensorModel,
    log_odds: Buffer<f32>,
    marks: Buffer<u32>,
}

impl OccupancyGrid {
    /// A grid of which nothing is known.
    pub fn new(device: &Device, region: Region) -> Result<Self> {
        region.block()?;
        let mut grid = Self::from_log_odds(region, device.zeros(region.len())?)?;
        grid.clear()?;
        Ok(grid)
    }

    /// A grid with these values, which are NaN where unknown.
    pub fn from_log_odds(region: Region, log_odds: Buffer<f32>) -> Result<Self> {
        region.block()?;
        region.check_len("log_odds", log_odds.len())?;
        let marks = log_odds.device().allocate(region.len().div_ceil(32))?;
        Ok(Self { region, model: SensorModel::default(), log_odds, marks })
    }

    /// A copy.
    pub fn try_clone(&self) -> Result<Self> {
        let log_odds = concatenate(&self.log_odds, &self.device().allocate(0)?)?;
        Ok(Self { model: self.model, ..Self::from_log_odds(self.region, log_odds)? })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.log_odds.device()
    }

    /// Its voxels.
    pub fn region(&self) -> Region {
        self.region
    }

    /// How observations change it.
    pub fn model(&self) -> SensorModel {
        self.model
    }

    /// Sets the model for all that follows.
    pub fn set_model(&mut self, model: SensorModel) -> Result<()> {
        let SensorModel { hit, miss, min, max, threshold } = model;
        if !(hit.is_finite() && miss.is_finite() && threshold.is_finite() && min <= max) {
            let problem =
                format!("must have a finite hit, miss and threshold, and min at most max, unlike {model:?}");
            return Err(Error::argument("model", problem));
        }
        self.model = model;
        Ok(())
    }

    /// The value of each voxel, which is NaN where unknown.
    pub fn log_odds(&self) -> &Buffer<f32> {
        &self.log_odds
    }

    /// Forgets all.
    pub fn clear(&mut self) -> Result<()> {
        self.update_box([0; 3], self.region.block()?, f32::NAN)
    }

    /// Adds a scan: a hit to each voxel that holds a point, and a miss to each other one on a ray from `viewpoint`.
    ///
    /// A ray longer than `max_range` is cut there and hits nothing. What is outside the region, or not finite, is
    /// left out. Nothing waits for the device.
    pub fn insert(&mut self, points: &PointCloud, viewpoint: [f64; 3], max_range: Option<f64>) -> Result<()> {
        let (device, max_range) = (self.device().clone(), max_range.unwrap_or(f64::INFINITY));
        device.check_owns("points", &points.view())?;
        check::finite("viewpoint", &viewpoint)?;
        check::squared_radius("max_range", max_range)?;
        device.clear(self.marks.out())?;
        for (is_for_hits, change) in [(true, self.model.hit), (false, self.model.miss)] {
            let kernel = InsertScan {
                points: points.coordinates(),
                viewpoint,
                max_range,
                lattice: self.region.lattice,
                block: self.region.block()?,
                is_for_hits,
                update: self.update(change),
                marks: self.marks.out(),
                log_odds: self.log_odds.out(),
            };
            device.map(&KERNELS, points.len(), kernel)?;
        }
        Ok(())
    }

    /// Adds a miss to each voxel that holds any point of a box.
    pub fn insert_free_box(&mut self, bounds: &Aabb) -> Result<()> {
        if !(0..3).all(|axis| bounds.min[axis] <= bounds.max[axis]) {
            return Err(Error::argument("bounds", format!("must have min at most max, unlike {bounds:?}")));
        }
        let block = self.region.block()?;
        let first = self.region.lattice.cell_of(bounds.min).map(|index| index.max(0));
        let last = self.region.lattice.cell_of(bounds.max).map(|index| index.max(-1));
        let size =
            from_fn(|axis| ((last[axis] + 1).min(block.size[axis] as i32) - first[axis]).max(0) as u32);
        self.update_box(first, Block::new(size), self.model.miss)
    }

    /// The log-odds at each point, which are NaN where unknown and outside the region.
    pub fn log_odds_at(&self, points: &PointCloud) -> Result<Buffer<f32>> {
        self.device().check_owns("points", &points.view())?;
        let (places, mut values) = (self.region.find(points)?, self.device().allocate(points.len())?);
        self.read(places.view(), [0; 3], values.out(), Out::EMPTY)?;
        Ok(values)
    }

    /// The [`State`] at each point, as its number.
    pub fn states_at(&self, points: &PointCloud) -> Result<Buffer<u8>> {
        self.device().check_owns("points", &points.view())?;
        let (places, mut states) = (self.region.find(points)?, self.device().allocate(points.len())?);
        self.read(places.view(), [0, 1, 2], Out::EMPTY, states.out())?;
        Ok(states)
    }

    /// For each voxel, 1 if it is in one of these states, and else 0.
    pub fn mask(&self, states: &[State]) -> Result<Buffer<u8>> {
        let codes = [State::Unknown, State::Free, State::Occupied].map(|state| states.contains(&state) as u8);
        let mut flags = self.device().allocate(self.region.len())?;
        self.read(In::EMPTY, codes, Out::EMPTY, flags.out())?;
        Ok(flags)
    }

    /// The voxels that are in a state.
    pub fn voxels(&self, state: State) -> Result<KnownVoxels> {
        self.voxels_in(&[state])
    }

    /// The voxels that are free or occupied.
    pub fn known_voxels(&self) -> Result<KnownVoxels> {
        self.voxels_in(&[State::Free, State::Occupied])
    }

    fn voxels_in(&self, states: &[State]) -> Result<KnownVoxels> {
        let chosen = Selection::from_mask(&self.mask(states)?)?;
        check_count("state", chosen.len() as f64)?;
        let cells =
            list_cells(self.device(), self.region.block()?, [0; 3], Some(chosen.indices().view()))?.into();
        let grid = VoxelGrid { lattice: self.region.lattice, cells, colors: None };
        Ok(KnownVoxels { grid, log_odds: chosen.gather(&self.log_odds, 1)? })
    }

    fn read(
        &self,
        places: In<u32>,
        [unknown, free, occupied]: [u8; 3],
        values: Out<f32>,
        states: Out<u8>,
    ) -> Result<()> {
        let (log_odds, threshold) = (self.log_odds.view(), self.model.threshold);
        let codes = u32::from_le_bytes([unknown, free, occupied, 0]);
        let kernel = ReadOccupancy { log_odds, places, threshold, codes, values, states };
        self.device().map(&KERNELS, values.len().max(states.len()), kernel)
    }

    fn update(&self, change: f32) -> Update {
        Update { change, min: self.model.min, max: self.model.max }
    }

    fn update_box(&mut self, first: [i32; 3], part: Block, change: f32) -> Result<()> {
        let (device, block, update) = (self.device().clone(), self.region.block()?, self.update(change));
        let kernel = UpdateBox { block, part, first, update, log_odds: self.log_odds.out() };
        device.map(&KERNELS, part.size.iter().product::<u32>() as usize, kernel)
    }
}

impl VoxelGrid {
    /// The occupied voxels.
    pub fn from_occupancy(grid: &OccupancyGrid) -> Result<Self> {
        Ok(grid.voxels(State::Occupied)?.grid)
    }
}
