//! Anything that can collide, as a numbered set of convex bodies.

use std::sync::{Arc, OnceLock};

use any3d_cloud::{Transform, check};
use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_mesh::{LineSet, TriangleMesh};
use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_voxel_kernels::collision::bodies::{BodySet, Kind, SOLID_ROWS};

use super::primitive::{Core, Primitive};
use super::sweep::Sweep;
use super::tree::BoxTree;
use crate::{Cells, Lattice, OccupancyGrid, State, VoxelGrid};

/// The most primitives, or steps of swept ones, in one set.
pub const MAX_PRIMITIVES: usize = 1 << 24;

#[derive(Debug)]
enum Source {
    Voxels(Lattice, Cells),
    Lines(LineSet),
    Faces(TriangleMesh),
    Solids { rows: Buffer<[f64; 3]>, origin: [f64; 3] },
}

/// Voxels, segments, triangles or primitives on a device, ready to collide. It never changes, so clones share its memory.
///
/// It keeps the tree that its first query builds, so keep it for as long as the obstacle stays.
#[derive(Clone, Debug)]
pub struct Bodies(Arc<(Source, OnceLock<BoxTree>)>);

impl Bodies {
    fn new(source: Source) -> Self {
        Self(Arc::new((source, OnceLock::new())))
    }

    /// A cube for each voxel.
    pub fn from_voxels(grid: &VoxelGrid) -> Self {
        Self::from_cells(grid.lattice(), grid.cells().clone())
    }

    /// The same for cells in any order.
    pub(super) fn from_cells(lattice: Lattice, cells: Cells) -> Self {
        Self::new(Source::Voxels(lattice, cells))
    }

    /// A cube for each voxel that is occupied now, in the order of [`OccupancyGrid::voxels`].
    pub fn from_occupancy(grid: &OccupancyGrid) -> Result<Self> {
        Ok(Self::from_voxels(&grid.voxels(State::Occupied)?.grid))
    }

    /// A segment for each line. One with an end that is not finite hits nothing.
    pub fn from_lines(lines: &LineSet) -> Self {
        Self::new(Source::Lines(lines.clone()))
    }

    /// A triangle for each face. The inside of a closed mesh is not part of it.
    pub fn from_mesh(mesh: &TriangleMesh) -> Self {
        Self::new(Source::Faces(mesh.clone()))
    }

    /// A solid for each primitive.
    pub fn from_primitives(device: &Device, primitives: &[Primitive]) -> Result<Self> {
        check_count("primitives", primitives.len())?;
        Self::from_cores(device, primitives.iter().map(Primitive::core))
    }

    /// The space that each primitive passes on its way to another pose, as `steps` bodies each, in order.
    ///
    /// The centre moves along a line and the primitive turns evenly the shorter way. With no turn the result is
    /// exact. Else a step is thickened by as far as it turns any point, so that no collision is missed.
    pub fn from_sweeps(device: &Device, moves: &[(Primitive, Transform)], steps: usize) -> Result<Self> {
        check_count("steps", moves.len().saturating_mul(check::at_least_one("steps", steps)?))?;
        let sweeps: Vec<_> = moves.iter().map(|(from, to)| Sweep::new(from, to)).collect::<Result<_>>()?;
        let cores = sweeps.iter().flat_map(|sweep| (0..steps).map(move |step| Ok(sweep.step(step, steps))));
        Self::from_cores(device, cores)
    }

    fn from_cores(device: &Device, cores: impl Iterator<Item = Result<Core>>) -> Result<Self> {
        let solids: Vec<_> = cores.map(|core| Ok(core?.rows())).collect::<Result<_>>()?;
        let origin = solids.get(solids.len() / 2).map_or([0.0; 3], |rows| rows[0]);
        Ok(Self::new(Source::Solids { rows: device.upload(solids.as_flattened())?, origin }))
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        match &self.0.0 {
            Source::Voxels(_, cells) => cells.device(),
            Source::Lines(lines) => lines.device(),
            Source::Faces(mesh) => mesh.device(),
            Source::Solids { rows, .. } => rows.device(),
        }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        match &self.0.0 {
            Source::Voxels(_, cells) => cells.len(),
            Source::Lines(lines) => lines.lines().len(),
            Source::Faces(mesh) => mesh.faces().len(),
            Source::Solids { rows, .. } => rows.len() / SOLID_ROWS,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn are_voxels(&self) -> bool {
        matches!(self.0.0, Source::Voxels(..))
    }

    pub(super) fn view(&self) -> BodySet<'_> {
        let none = BodySet {
            kind: Kind::Voxels,
            lattice: Lattice::INDICES,
            cells: In::EMPTY,
            points: Coordinates { single: In::EMPTY, double: In::EMPTY },
            corners: In::EMPTY,
            solids: In::EMPTY,
        };
        match &self.0.0 {
            Source::Voxels(lattice, cells) => BodySet { lattice: *lattice, cells: cells.view(), ..none },
            Source::Lines(lines) => {
                let (points, corners) = (lines.points().coordinates(), lines.lines().view().cast());
                BodySet { kind: Kind::Lines, points, corners, ..none }
            }
            Source::Faces(mesh) => {
                let (points, corners) = (mesh.vertices().coordinates(), mesh.faces().view().cast());
                BodySet { kind: Kind::Faces, points, corners, ..none }
            }
            Source::Solids { rows, .. } => BodySet { kind: Kind::Solids, solids: rows.view(), ..none },
        }
    }

    /// The tree of a set that is not empty.
    pub(super) fn tree(&self) -> Result<&BoxTree> {
        if let Some(tree) = self.0.1.get() {
            return Ok(tree);
        }
        let origin = match &self.0.0 {
            Source::Voxels(lattice, cells) => {
                let middle = cells.len() / 2;
                lattice.center_of(self.device().download(cells.view().slice(middle..middle + 1))?[0])
            }
            Source::Lines(lines) => lines.points().middle()?.0,
            Source::Faces(mesh) => mesh.vertices().middle()?.0,
            Source::Solids { origin, .. } => *origin,
        };
        let tree = BoxTree::new(self.device(), self.view(), self.len(), origin)?;
        Ok(self.0.1.get_or_init(|| tree))
    }
}

fn check_count(name: &'static str, count: usize) -> Result<()> {
    match count <= MAX_PRIMITIVES {
        true => Ok(()),
        false => {
            Err(Error::argument(name, format!("make {count} bodies, and the limit is {MAX_PRIMITIVES}")))
        }
    }
}
