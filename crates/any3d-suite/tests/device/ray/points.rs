use any3d_suite::vector::{length, minus};

use super::plain::exact;
use super::{Mesh, Point, agreed, scatter};

#[test]
fn closest_points_equal_brute_force() {
    let (mut mesh, points) = (Mesh::soup(300, 1), scatter(120, 1.6, 2));
    mesh.faces.extend([[0, 0, 0], [3, 3, 100], [6, 200, 6]]);
    for reach in [f32::INFINITY, 0.15] {
        let (distances, faces, weights, closest) = agreed(|device| {
            let found =
                mesh.bvh(device).closest_points(device.upload(&points).unwrap().view(), reach).unwrap();
            let closest: Vec<_> = found
                .points
                .download()
                .unwrap()
                .iter()
                .map(|point| (!point[0].is_nan()).then_some(*point))
                .collect();
            let (distances, faces) = (found.distances.download().unwrap(), found.faces.download().unwrap());
            (distances, faces, found.barycentrics.download().unwrap(), closest)
        });
        for (at, point) in points.iter().copied().map(exact).enumerate() {
            let least =
                (0..mesh.faces.len()).map(|face| mesh.distance_to(face, point)).fold(f64::INFINITY, f64::min);
            if least > reach.into() {
                assert_eq!((distances[at], faces[at], closest[at]), (f32::INFINITY, -1, None));
                continue;
            }
            let by_weights = mesh.point_at(faces[at], weights[at]);
            for got in [
                distances[at].into(),
                length(minus(by_weights, point)),
                length(minus(exact(closest[at].unwrap()), point)),
            ] {
                assert!((got - least).abs() < 1e-6, "point {at}: {got} is not {least}");
            }
        }
    }
}

#[test]
fn signs_follow_the_winding_number_at_any_scale_and_however_faces_are_wound() {
    let (ball, points) = (Mesh::ball(8), scatter(100, 1.1, 3));
    for scale in [1.0, 1e-20, 1e20] {
        let mut mesh = ball.mapped(|point| point.map(|part| part * scale));
        mesh.faces.iter_mut().step_by(3).for_each(|face| face.reverse());
        let scaled: Vec<Point> = points.iter().map(|point| point.map(|part| part * scale)).collect();
        let (distances, flags) = agreed(|device| {
            let (bvh, points) = (mesh.bvh(device), device.upload(&scaled).unwrap());
            let distances = bvh.signed_distances(points.view()).unwrap().download().unwrap();
            (distances, bvh.contains(points.view()).unwrap().download().unwrap())
        });
        for (at, point) in points.iter().copied().map(exact).enumerate() {
            let least =
                (0..ball.faces.len()).map(|face| ball.distance_to(face, point)).fold(f64::INFINITY, f64::min);
            let is_inside = ball.winding_number(point).abs() > 0.5;
            assert_eq!(flags[at] == 1, is_inside);
            assert!((f64::from(distances[at] / scale) - if is_inside { -least } else { least }).abs() < 1e-6);
        }
    }
}

#[test]
fn nothing_is_near_an_empty_mesh_or_a_point_that_is_not_finite() {
    for (mesh, point) in [(Mesh::default(), [0.0; 3]), (Mesh::ball(4), [f32::NAN, 0.0, 0.0])] {
        let distances = agreed(|device| {
            mesh.bvh(device)
                .signed_distances(device.upload(&[point]).unwrap().view())
                .unwrap()
                .download()
                .unwrap()
        });
        assert_eq!(distances, [f32::INFINITY]);
    }
}
