use std::collections::HashSet;

use any3d::fusion::TsdfVolume;
use any3d_suite::devices;
use any3d_suite::vector::{cross, dot, length, minus, unit};

use super::scene::*;

fn assert_on_ball(vectors: &[Vec<[f64; 3]>]) {
    let [points, normals, colors] = vectors else { panic!("normals or colours are missing") };
    assert!(points.len() > 100);
    for ((&point, &normal), &color) in points.iter().zip(normals).zip(colors) {
        let outward = minus(point, CENTRE);
        assert!((length(outward) - RADIUS).abs() < 0.5 * VOXEL, "{point:?}");
        assert!(
            dot(unit(outward), normal) > 0.8 && (length(normal) - 1.0).abs() < 1e-5,
            "{normal:?} at {point:?}"
        );
        assert!(length(minus(color, color_at(point))) < 0.1, "{color:?} at {point:?}");
    }
}

#[test]
fn a_ball_is_closed_across_blocks_and_the_same_everywhere() {
    let kinds: [fn(&any3d::Device) -> TsdfVolume; 2] = [scalable, |device| uniform(device, settings())];
    for kind in kinds {
        let meshes: Vec<_> = devices().iter().map(|device| mesh_of(&whole(kind(device)))).collect();
        assert!(meshes.iter().all(|mesh| *mesh == meshes[0]));
        let (vertices, faces) = &meshes[0];
        assert_on_ball(vertices);

        let edges: HashSet<_> = faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert_eq!(edges.len(), 3 * faces.len());
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
        assert_eq!(vertices[0].len() + faces.len(), edges.len() / 2 + 2);
        let corners = faces.iter().map(|face| face.map(|corner| vertices[0][corner as usize]));
        let volume: f64 = corners.map(|[a, b, c]| dot(a, cross(b, c)) / 6.0).sum();
        assert!((volume / (4.0 / 3.0 * std::f64::consts::PI * RADIUS.powi(3)) - 1.0).abs() < 0.1, "{volume}");
    }
}

#[test]
fn one_frame_gives_a_mesh_with_no_stray_vertex() {
    for device in devices() {
        let (vertices, faces) = mesh_of(&fused(scalable(&device), &poses()[3..4]));
        assert!(faces.len() > 100, "{}", faces.len());
        assert_eq!(faces.as_flattened().iter().collect::<HashSet<_>>().len(), vertices[0].len());
        assert!(vertices[0].iter().all(|&point| (length(minus(point, CENTRE)) - RADIUS).abs() < 0.5 * VOXEL));
    }
}

#[test]
fn clouds_are_those_of_a_walk_over_all_voxels() {
    let index = |at: usize| [at % 24, at / 24 % 24, at / 576].map(|part| part as i32 - 12);
    let indices: Vec<_> = (0..24 * 24 * 24).map(index).collect();
    for device in devices() {
        let volume = fused(scalable(&device), &poses()[..2]);
        let voxels = volume.voxels_at(device.upload(&indices).unwrap().view()).unwrap();
        let [distances, weights] =
            [voxels.distances, voxels.weights].map(|values| values.download().unwrap());
        let is_near = |at: usize| weights[at] > 0.0 && distances[at].abs() <= 0.98;
        let mut near: Vec<_> = (0..indices.len()).filter(|&at| is_near(at)).collect();
        near.sort_by_key(|&at| (indices[at][2] >> 3, indices[at][1] >> 3, indices[at][0] >> 3));

        let (mut centres, mut greys, mut crossings) = (vec![], vec![], vec![]);
        for at in near {
            let (centre, from) =
                (indices[at].map(|part| (f64::from(part) + 0.5) * VOXEL), f64::from(distances[at]));
            centres.push(centre);
            greys.push([(from + 1.0) / 2.0; 3]);
            for (axis, next) in [at + 1, at + 24, at + 576].into_iter().enumerate() {
                if is_near(next) && (from > 0.0) != (distances[next] > 0.0) {
                    let mut point = centre;
                    point[axis] += VOXEL * from / (from - f64::from(distances[next]));
                    crossings.push(point);
                }
            }
        }
        let [cloud, voxel_cloud] =
            [volume.extract_cloud(), volume.extract_voxel_cloud()].map(|cloud| vectors(&cloud.unwrap()));
        for (got, wanted) in [(&cloud[0], crossings), (&voxel_cloud[0], centres), (&voxel_cloud[1], greys)] {
            assert!(got.len() == wanted.len() && got.len() > 100, "{} of {}", got.len(), wanted.len());
            assert!(got.iter().zip(wanted).all(|(&got, wanted)| length(minus(got, wanted)) < 1e-6));
        }
    }
}

#[test]
fn an_empty_volume_gives_empty_results() {
    for device in devices() {
        let mut cleared = fused(scalable(&device), &poses()[..1]);
        cleared.clear().unwrap();
        for volume in [cleared, uniform(&device, settings())] {
            assert!(volume.extract_mesh().unwrap().faces().is_empty());
            assert!(volume.extract_cloud().unwrap().is_empty());
            let maps = volume.ray_cast(&CAMERA, &poses()[0], Default::default()).unwrap();
            assert!(maps.depth.download().unwrap().iter().all(|&depth| depth == 0.0));
        }
    }
}
