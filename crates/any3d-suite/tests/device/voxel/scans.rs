use any3d::Device;
use any3d::cloud::{PointCloud, Transform};
use any3d::formats::read_geometry;
use any3d::mesh::LineSet;
use any3d::runtime::{Backend, Result};
use any3d::voxel::{Bodies, DistanceField, Lattice, OccupancyGrid, Region, Shape};
use any3d_suite::{data, devices};

/// Maps a scan, and finds the voxels, distances and collisions of the map.
fn survey(device: &Device, points: &[[f64; 3]], voxel_size: f64) -> Result<Vec<Vec<u32>>> {
    let (scan, lattice) =
        (PointCloud::upload_f64(device, points)?, Lattice { origin: [-20.0, -18.0, -4.0], voxel_size });
    let mut map = OccupancyGrid::new(
        device,
        Region { lattice, size: [40.0, 36.0, 12.0].map(|side| (side / voxel_size) as usize) },
    )?;
    map.insert(&scan, [0.0; 3], None)?;
    let (field, world) = (DistanceField::from_occupancy(&map)?, Bodies::from_occupancy(&map)?);
    let distances = field.distances_at(&scan)?.download()?;
    assert!(distances.contains(&0.0) && !distances.iter().any(|&distance| distance > 0.0));

    let path = Bodies::from_lines(&LineSet::from_path(scan.select(&scan.every(5)?)?)?);
    let plank = Shape::Box { size: [30.0, 1.0, 4.0] }.at(Transform::IDENTITY);
    let swing = Bodies::from_sweeps(device, &[(plank, Transform::rotation([1.0, 0.0, 0.0, 0.3])?)], 2)?;
    Ok(vec![
        map.known_voxels()?.log_odds.cast().download()?,
        field.nearest().download()?,
        path.collisions(&world, 0.05)?.cast().download()?,
        world.collisions(&swing, 0.0)?.cast().download()?,
    ])
}

#[test]
fn a_lidar_scan_gives_the_same_map_everywhere() {
    let Some(path) = data("cloud/lidar_pair/source.ply") else { return };
    let (points, devices) = (read_geometry(path).unwrap().positions.to_f64().to_vec(), devices());
    for device in &devices[1..] {
        // A HIP device may be emulated.
        let (stride, voxel_size) =
            if device.info().backend == Backend::Cuda { (1, 0.15) } else { (150, 1.0) };
        let points: Vec<_> = points.iter().copied().step_by(stride).collect();
        let [got, wanted] = [device, &devices[0]].map(|device| survey(device, &points, voxel_size).unwrap());
        assert!(got == wanted && wanted.iter().all(|values| !values.is_empty()));
    }
}
