//! The work that checks voxel grids, occupancy, distance fields and collisions.

use super::Answer;
use crate::Device;
use crate::cloud::{PointCloud, Transform};
use crate::image::{Image, Intrinsics};
use crate::mesh::LineSet;
use crate::runtime::Result;
use crate::voxel::{Bodies, DistanceField, Lattice, OccupancyGrid, Outside, Region, Shape, VoxelGrid};

/// Points on a twisted ring of about this radius.
fn ring(device: &Device, radius: f32) -> Result<PointCloud> {
    let point = |at: u16| {
        let t = f32::from(at) / 8.0 - 2.5;
        [(1.0 - t * t) / (1.0 + t * t), 2.0 * t / (1.0 + t * t), 0.3 * t].map(|value| radius * value)
    };
    PointCloud::upload(device, &(0..40).map(point).collect::<Vec<_>>())
}

pub(super) fn grids(device: &Device) -> Result<Answer> {
    let scan = ring(device, 1.0)?;
    let mut map = OccupancyGrid::new(device, Region::centered([0.0; 3], 0.25, 9))?;
    map.insert(&scan, [0.1, 0.2, 0.3], Some(1.3))?;
    let (known, field) = (map.known_voxels()?, DistanceField::from_occupancy(&map)?);

    let camera = Intrinsics { width: 4, height: 3, fx: 4.0, fy: 4.0, cx: 1.5, cy: 1.0 };
    let depth = Image::upload(device, &[3.0, 2.5, 3.5, 0.0].repeat(3), 4, 3, 1)?;
    let carved =
        known.grid.carved_by_depth(&depth, &camera, &Transform::shift([0.0, 0.0, -3.0]), Outside::Remove)?;

    let mut answer = Answer::default();
    answer.exact("log-odds", &known.log_odds.download()?);
    answer.exact("nearest sites", &field.nearest().download()?);
    answer.exact("distances", &field.distances_at(&ring(device, 0.5)?)?.download()?);
    answer.exact("carved voxels", &carved.cells().download()?);
    answer.exact("voxels of points", &VoxelGrid::from_cloud(&scan, 0.3)?.find(&scan)?.download()?);
    Ok(answer)
}

pub(super) fn collisions(device: &Device) -> Result<Answer> {
    let rod = Shape::Capsule { radius: 0.05, height: 2.5 }.at(Transform::rotation([1.0, 0.05, 0.9, 0.0])?);
    let voxels = rod.to_voxels(device, Lattice { origin: [0.01; 3], voxel_size: 0.25 })?;
    let path = Bodies::from_lines(&LineSet::from_path(ring(device, 1.0)?)?);

    let mut answer = Answer::default();
    answer.exact("voxels of a capsule", &voxels.cells().download()?);
    answer.exact("pairs", &path.collisions(&Bodies::from_voxels(&voxels), 0.1)?.download()?);
    Ok(answer)
}
