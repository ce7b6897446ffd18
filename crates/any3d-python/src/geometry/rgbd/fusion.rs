//! A truncated signed distance field.

use std::sync::{Arc, Mutex};

use any3d::cloud::Transform;
use any3d::fusion::{ColorMode, Integration, MAX_BLOCKS, RayCast, Settings, TsdfVolume};
use pyo3::prelude::*;

use super::{Camera, Frame, Raster, intrinsics};
use crate::error::Result;
use crate::geometry::{Cloud, Matrix, Table, Triangles, Vector, choose, count, locked, work};
use crate::queue::Queue;

const COLORS: [(&str, ColorMode); 2] = [("rgb", ColorMode::Rgb), ("gray", ColorMode::Gray)];

/// The least and the greatest depth, whether to give colours, and whether to stay in the camera's frame.
type Rays = (f64, f64, bool, bool);

fn rays((min_depth, max_depth, colors, in_camera_frame): Rays) -> RayCast {
    RayCast { min_depth, max_depth, colors, in_camera_frame }
}

/// A volume, which its trackers share.
#[pyclass(frozen, module = "any3d._native")]
pub struct Tsdf(pub Arc<Mutex<TsdfVolume>>);

impl Tsdf {
    fn of(volume: TsdfVolume) -> Self {
        Self(Arc::new(volume.into()))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut TsdfVolume) -> Result<T> + Send,
    ) -> Result<T> {
        work(py, || call(&mut locked(&self.0)))
    }
}

#[pymethods]
impl Tsdf {
    /// It is scalable unless it has a resolution.
    #[new]
    #[pyo3(signature = (
        to, voxel_size, truncation, color, origin, resolution,
        max_depth = f64::INFINITY, max_weight = f64::INFINITY, max_blocks = None,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        to: &Queue,
        voxel_size: f64,
        truncation: f64,
        color: Option<&str>,
        origin: Vector,
        resolution: Option<[i64; 3]>,
        max_depth: f64,
        max_weight: f64,
        max_blocks: Option<i64>,
    ) -> Result<Self> {
        let color = color.map_or(Ok(ColorMode::None), |name| choose("color", name, &COLORS))?;
        let max_blocks = max_blocks.map_or(Ok(MAX_BLOCKS), |blocks| count("max_blocks", blocks))?;
        let settings = Settings { voxel_size, truncation, color, origin, max_depth, max_weight, max_blocks };
        work(py, || {
            Ok(Self::of(match resolution.map(|sides| sides.map(|side| count("resolution", side))) {
                Some([x, y, z]) => TsdfVolume::uniform(&to.device, settings, [x?, y?, z?])?,
                None => TsdfVolume::scalable(&to.device, settings)?,
            }))
        })
    }

    #[getter]
    fn block_count(&self, py: Python<'_>) -> Result<usize> {
        self.with(py, |volume| Ok(volume.block_count()))
    }

    #[getter]
    fn memory_bytes(&self, py: Python<'_>) -> Result<usize> {
        self.with(py, |volume| Ok(volume.memory_bytes()))
    }

    fn clear(&self, py: Python<'_>) -> Result<()> {
        self.with(py, |volume| Ok(volume.clear()?))
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        self.with(py, |volume| Ok(Self::of(volume.try_clone()?)))
    }

    /// The valid pixels, the blocks in view and the new ones, unless the frame has no depth.
    fn integrate(
        &self,
        py: Python<'_>,
        frame: &Frame,
        camera: Camera,
        pose: Matrix,
    ) -> Result<Option<[usize; 3]>> {
        let (camera, pose) = (intrinsics(camera)?, Transform::from_matrix(pose)?);
        self.with(py, |volume| match volume.integrate(&frame.0, &camera, &pose)? {
            Integration::Fused { pixels, blocks, new_blocks } => Ok(Some([pixels, blocks, new_blocks])),
            _ => Ok(None),
        })
    }

    fn extract_mesh(&self, py: Python<'_>) -> Result<Triangles> {
        self.with(py, |volume| Ok(Triangles(volume.extract_mesh()?)))
    }

    fn extract_cloud(&self, py: Python<'_>) -> Result<Cloud> {
        self.with(py, |volume| Ok(Cloud(volume.extract_cloud()?)))
    }

    fn extract_voxel_cloud(&self, py: Python<'_>) -> Result<Cloud> {
        self.with(py, |volume| Ok(Cloud(volume.extract_voxel_cloud()?)))
    }

    /// Depths, points, normals and any colours.
    fn ray_cast(&self, py: Python<'_>, camera: Camera, pose: Matrix, options: Rays) -> Result<Vec<Raster>> {
        let (camera, pose) = (intrinsics(camera)?, Transform::from_matrix(pose)?);
        let maps = self.with(py, |volume| Ok(volume.ray_cast(&camera, &pose, rays(options))?))?;
        Ok([maps.depth, maps.points, maps.normals].into_iter().chain(maps.colors).map(Raster::of).collect())
    }

    fn ray_cast_cloud(&self, py: Python<'_>, camera: Camera, pose: Matrix, options: Rays) -> Result<Cloud> {
        let (camera, pose) = (intrinsics(camera)?, Transform::from_matrix(pose)?);
        self.with(py, |volume| Ok(Cloud(volume.ray_cast_cloud(&camera, &pose, rays(options))?)))
    }

    /// Distances, weights and any colours.
    fn voxels_at(&self, py: Python<'_>, indices: &Table) -> Result<(Table, Table, Option<Table>)> {
        self.with(py, |volume| {
            let indices = indices.rows::<[u32; 3]>("indices")?;
            let voxels = volume.voxels_at(indices.view().cast())?;
            Ok((voxels.distances.into(), voxels.weights.into(), voxels.colors.map(Table::from)))
        })
    }
}
