//! Voxels, collisions, paths and kinematics.

use any3d::cloud::Transform;
use any3d_suite_macros::example;

use crate::Result;
use crate::given::{self, Folder};

#[test]
fn voxels_and_collisions() -> Result {
    let device = given::device();
    let (cloud, scan) = (given::cloud(&given::hills()), given::cloud(&[[1.01, 0.01, 0.01]]));
    let (sensor_position, waypoints) = ([0.0; 3], given::cloud(&[[0.51, 0.01, 0.01]]));
    example!("docs/voxels.md", 0, "512" => "64");
    assert_eq!((walls.len(), clearances.download()?), (1, vec![0.5]));

    let edges = any3d::mesh::LineSet::from_path(given::cloud(&[[0.0; 3], [0.5, 0.0, 0.0], [2.0, 0.0, 0.0]]))?;
    let (pose, next_pose) = (Transform::IDENTITY, Transform::shift([2.0, 0.0, 0.0]));
    example!("docs/collision.md", 0);
    assert_eq!(blocked.download()?, [0, 1]);
    assert!(!pairs.is_empty());
    Ok(())
}

#[test]
fn planner() -> Result {
    let device = given::device();
    let room = any3d::cloud::Aabb { min: [0.0; 3], max: [5.0, 4.0, 2.0] };
    let furniture = any3d::voxel::VoxelGrid::from_cloud(&given::cloud(&[[2.0, 1.5, 0.75]]), 1.0)?;
    example!("docs/robot.md", 0);
    assert!(planner.find_path([0.0, 0.0, 0.5], [4.0, 3.0, 1.0])?.unwrap().length > 5.1);
    Ok(())
}

#[test]
fn kinematics() -> Result {
    let files = [("panda.urdf", "robots/franka_panda/panda.urdf"), ("meshes", "robots/franka_panda/meshes")];
    let Some(_folder) = Folder::with(&files) else { return Ok(()) };
    let device = given::device();
    example!("docs/robot.md", 1);
    assert!(hand.translation()[2] > 0.3 && !body.faces().is_empty());
    Ok(())
}
