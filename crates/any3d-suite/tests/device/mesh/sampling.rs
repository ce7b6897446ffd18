//! Points drawn from the surface.

use any3d::cloud::MAX_POINTS;
use any3d::mesh::Sampling;
use any3d_suite::vector::minus;
use any3d_suite::{assert_refused, cpu};

use super::plain::{Plain, unit};
use super::{FAR, assert_near, everywhere};

/// Right triangles at z = 0, 1, 2, ... with these areas. Normals and colours are linear in the position.
fn floors(areas: &[f64]) -> Plain {
    let mut mesh = Plain::default();
    for (floor, area) in areas.iter().enumerate() {
        mesh.points.extend([[0.0, 0.0], [2.0 * area, 0.0], [0.0, 1.0]].map(|[x, y]| [x, y, floor as f64]));
        mesh.faces.push([0, 1, 2].map(|at| 3 * floor as u32 + at));
    }
    Plain {
        colors: mesh.points.clone(),
        normals: mesh.points.iter().map(|&[x, y, _]| [x, y, 1.0]).collect(),
        ..mesh
    }
}

fn drawn(mesh: &Plain, sampling: Sampling) -> Plain {
    everywhere(|device| Ok(Plain::of_cloud(&mesh.upload(device)?.sample(sampling)?)))
}

#[test]
fn each_face_gets_its_share_with_blended_normals_and_colours() {
    let areas = [0.0, 1.0, 0.0, 2.5, 0.5, 0.0];
    for (mesh, place) in [(floors(&areas), [0.0; 3]), (floors(&areas).moved_to(FAR), FAR)] {
        let cloud = drawn(&mesh, Sampling::uniform(400));
        let points: Vec<_> = cloud.points.iter().map(|&point| minus(point, place)).collect();
        assert_eq!((points.len(), cloud.is_precise), (400, mesh.is_precise));
        for (floor, area) in areas.iter().enumerate() {
            let on_it: Vec<_> = points.iter().filter(|point| point[2] == floor as f64).collect();
            assert!((on_it.len() as f64 - 100.0 * area).abs() <= 1.0);
            assert!(
                on_it.iter().all(|&&[x, y, _]| x >= 0.0 && y >= 0.0 && x / (2.0 * area) + y <= 1.0 + 1e-6)
            );
        }
        assert_near(&cloud.colors, &points, 1e-6);
        assert_near(
            &cloud.normals,
            &points.iter().map(|&[x, y, _]| unit([x, y, 1.0])).collect::<Vec<_>>(),
            1e-6,
        );
    }
}

#[test]
fn the_seed_and_the_normals_can_be_chosen() {
    let (mesh, ten) = (floors(&[1.0]), Sampling::uniform(10));
    assert_eq!(drawn(&mesh, ten.face_normals(true)).normals, [[0.0, 0.0, 1.0]; 10]);
    assert_ne!(drawn(&mesh, ten.seed(1)).points, drawn(&mesh, ten.seed(2)).points);
    let bare = drawn(&Plain::new(&mesh.points, &mesh.faces), ten);
    assert!(bare.normals.is_empty() && bare.colors.is_empty());
}

#[test]
fn points_fill_a_face_evenly() {
    let mesh = floors(&[0.5]).upload(&cpu()).unwrap();
    let mut counts = [[0.0_f64; 10]; 10];
    for [x, y, _] in mesh.sample(Sampling::uniform(200_000)).unwrap().download().unwrap() {
        counts[(x * 10.0) as usize][(y * 10.0) as usize] += 1.0;
    }
    let cells =
        (0..10).flat_map(|x| (0..10 - x).map(move |y| (x, y, if x + y == 9 { 2000.0 } else { 4000.0 })));
    let chi_squared: f64 = cells.map(|(x, y, wanted)| (counts[x][y] - wanted).powi(2) / wanted).sum();
    // With 54 degrees of freedom, one sample in a thousand lies above this.
    assert!(chi_squared < 92.0, "{chi_squared}");
}

#[test]
fn many_small_faces_count_beside_a_large_one() {
    // A running float32 sum would not notice any of them.
    let areas = [vec![1e8], vec![1.0; 100_000]].concat();
    let cloud = floors(&areas).upload(&cpu()).unwrap().sample(Sampling::uniform(100_100)).unwrap();
    assert!(cloud.download().unwrap().iter().filter(|point| point[2] > 0.0).count().abs_diff(100) <= 1);
}

#[test]
fn no_area_and_too_many_points_are_refused() {
    assert_refused(floors(&[0.0]).upload(&cpu()).unwrap().sample(Sampling::uniform(1)), "area of 0");
    assert_refused(floors(&[1.0]).upload(&cpu()).unwrap().sample(Sampling::uniform(MAX_POINTS + 1)), "limit");
}
