use any3d::cloud::Transform;
use any3d::formats::{Positions, read_geometry};
use any3d::register::{Icp, Method, Status};
use any3d_suite::{cpu, data};

use super::assert_near;
use crate::cloud::upload;

#[test]
fn lidar_scans_land_on_their_known_pose() {
    let Some(folder) = data("cloud/lidar_pair") else { return };
    let text = std::fs::read_to_string(folder.join("T_target_source.txt")).unwrap();
    let numbers: Vec<f64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let wanted = Transform::from_matrix(numbers.as_chunks().0.try_into().unwrap()).unwrap();
    for keeps_void_returns in [false, true] {
        let [source, target] = ["source.ply", "target.ply"].map(|name| {
            let Positions::F32(mut points) = read_geometry(folder.join(name)).unwrap().positions else {
                panic!()
            };
            points.retain(|point| keeps_void_returns || *point != [0.0; 3]);
            upload(&cpu(), &points)
        });
        for method in [Method::PointToPlane, Method::GENERALIZED] {
            let got = Icp::new(1.0).method(method).align(&source, &target).unwrap();
            assert_near(&got.transform, &wanted, 0.05, 0.5);
            assert_ne!(got.status, Status::Degenerate);
        }
    }
}
