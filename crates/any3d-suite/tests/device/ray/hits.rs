use any3d::ray::{Bvh, Rays, Shapes};
use any3d_suite::{cpu, devices};

use super::{Found, Mesh, Point, agreed, cast, scatter, with_rays};

const MISS: f32 = f32::INFINITY;

/// Two unit squares, at z = 1 and z = 3.
fn floors() -> Mesh {
    let square =
        |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z], [1.0, 1.0, z], [0.0, 1.0, z], [1.0, 0.0, z]];
    Mesh::of_corners([square(1.0), square(3.0)].concat())
}

#[test]
fn first_and_any_hits_equal_brute_force() {
    for faces in [1, 2, 9, 700] {
        let (mesh, origins) = (Mesh::soup(faces, 1), scatter(500, 1.3, 2));
        let mut directions = scatter(500, 3.0, 3);
        // One ray is sure to hit.
        directions[0] = [0, 1, 2].map(|axis| mesh.point_at(0, [0.3, 0.3])[axis] as f32 - origins[0][axis]);
        let (found, flags) = agreed(|device| {
            let bvh = mesh.bvh(device);
            let flags = with_rays(device, &origins, &directions, |rays| bvh.occluded(rays).unwrap());
            (cast(&bvh, &origins, &directions), flags.download().unwrap())
        });
        assert!(mesh.assert_first_hits(&found, &origins, &directions) > faces / 7);
        assert!(flags.iter().zip(&found.faces).all(|(&flag, &face)| (flag == 1) == (face >= 0)));
    }
}

#[test]
fn many_rays_on_a_large_mesh_equal_brute_force() {
    let (mesh, origins, directions) =
        (Mesh::soup(50_000, 4), scatter(70_000, 1.3, 5), scatter(70_000, 1.0, 6));
    let bvh = mesh.bvh(&cpu());
    let (all, last) =
        (cast(&bvh, &origins, &directions), cast(&bvh, &origins[69_900..], &directions[69_900..]));
    assert_eq!(all.distances[69_900..], last.distances);
    assert!(mesh.assert_first_hits(&last, &origins[69_900..], &directions[69_900..]) > 50);
}

#[test]
fn rays_along_axes_and_on_the_faces_of_boxes_hit() {
    let origins: Vec<Point> = (0..9).map(|at| [(at % 3) as f32 / 2.0, (at / 3) as f32 / 2.0, 0.0]).collect();
    for turn in 0..3 {
        let turned = |point: Point| [0, 1, 2].map(|axis| point[(axis + turn) % 3]);
        let from = |z: f32| origins.iter().map(|&[x, y, _]| turned([x, y, z])).collect::<Vec<_>>();
        let distances = agreed(|device| {
            let bvh = floors().mapped(turned).bvh(device);
            [(0.0, 1.0), (1.0, 1.0), (2.0, -1.0), (3.0, -1.0), (4.0, 1.0)]
                .map(|(z, way)| cast(&bvh, &from(z), &[turned([-0.0, 0.0, way])]).distances)
        });
        assert_eq!(distances, [1.0, 0.0, 1.0, 0.0, MISS].map(|distance| vec![distance; 9]));
    }
}

#[test]
fn distances_are_in_lengths_of_the_direction_and_within_their_range() {
    let lengths = [1.0, 4.0, 0.5_f32.powi(100), 2.0_f32.powi(100), 1.0, 1.0, 1.0, 1.0, 2.0];
    let nears = [0.0, 0.0, 0.0, 0.0, 1.0, 1.01, -5.0, 2.0, 0.6];
    let fars = [MISS, MISS, MISS, MISS, 1.0, 3.0, 0.99, 1.0, 1.5];
    let found = agreed(|device| {
        let (nears, fars) = (device.upload(&nears).unwrap(), device.upload(&fars).unwrap());
        with_rays(device, &[[0.2, 0.2, 0.0]], &lengths.map(|length| [0.0, 0.0, length]), |rays| {
            let rays = Rays { min_distances: Some(nears.view()), max_distances: Some(fars.view()), ..rays };
            Found::from(floors().bvh(device).intersect(rays).unwrap())
        })
    });
    assert_eq!(found.distances, [1.0, 0.25, lengths[3], lengths[2], 1.0, 3.0, MISS, MISS, 1.5]);
}

#[test]
fn bad_rays_and_bad_triangles_hit_nothing() {
    let (nan, point) = (f32::NAN, [0.2, 0.2, 0.5]);
    let bad = [
        [point; 3],
        [point, point, [0.0, 0.0, 0.5]],
        [point, [nan; 3], [1.0; 3]],
        [point, [MISS; 3], [1.0; 3]],
    ];
    let mesh = Mesh::of_corners([bad.concat(), floors().vertices].concat());
    let (start, up) = ([0.2, 0.2, 0.0], [0.0, 0.0, 1.0]);
    let origins = [start, start, start, start, [nan, 0.2, 0.0], [0.2, 0.2, -MISS]];
    let directions = [up, [0.0; 3], [nan, 0.0, 1.0], [0.0, 0.0, MISS], up, up];
    let found = agreed(|device| cast(&mesh.bvh(device), &origins, &directions));
    assert_eq!(found.faces, [4, -1, -1, -1, -1, -1]);

    for nothing in [Mesh::default(), Mesh::of_corners(vec![[nan; 3]; 90])] {
        let found = agreed(|device| {
            let bvh = nothing.bvh(device);
            assert!(bvh.bounds().is_none() && cast(&bvh, &[], &[]).faces.is_empty());
            cast(&bvh, &[start, [0.0; 3]], &[up])
        });
        assert_eq!((found.distances, found.faces), (vec![MISS; 2], vec![-1; 2]));
    }
}

#[test]
fn ties_among_copies_go_to_the_lowest_face() {
    let mesh = Mesh::of_corners(floors().vertices.repeat(100));
    let found = agreed(|device| {
        cast(&mesh.bvh(device), &[[0.2, 0.2, 0.0], [0.5, 0.5, 2.0], [0.9, 0.9, 0.0]], &[[0.0, 0.0, 1.0]])
    });
    assert_eq!(found.faces, [0, 2, 1]);
}

/// Clustering joins nested triangles one by one, into a tree deeper than the stack in shared memory, or than any.
#[test]
fn nested_triangles_equal_brute_force() {
    for (count, growth) in [(60, 1.5_f32), (500, 1.05)] {
        let nested = |step: i32| {
            let (size, z) = (growth.powi(step - count), (step * 7 % 13) as f32 * 1e-3);
            [[-size, -size, z * size], [2.0 * size, -size, z * size], [-size, 2.0 * size, z * size]]
        };
        let mesh = Mesh::of_corners((0..count).flat_map(nested).collect());
        let origins: Vec<_> = (0..24).map(|step| [0.5_f32.powi(step), 0.0, 0.5_f32.powi(step)]).collect();
        let directions = vec![[-0.9, 0.05, -1.0]; origins.len()];
        let found = agreed(|device| cast(&mesh.bvh(device), &origins, &directions));
        assert_eq!(mesh.assert_first_hits(&found, &origins, &directions), origins.len());
    }
}

#[test]
fn a_refitted_tree_gives_the_hits_of_a_new_one() {
    let (mut before, after) = (Mesh::soup(200, 7), Mesh::soup(200, 8));
    before.vertices[..30].fill([f32::NAN; 3]);
    let (origins, directions) = (scatter(200, 1.3, 9), scatter(200, 1.0, 10));
    let found = agreed(|device| {
        let (vertices, faces) =
            (device.upload(&after.vertices).unwrap(), device.upload(&after.faces).unwrap());
        let refitted = before.bvh(device).refitted(&[Shapes::mesh(vertices.view(), faces.view())]).unwrap();
        cast(&refitted, &origins, &directions)
    });
    assert!(after.assert_first_hits(&found, &origins, &directions) > 10);
}

#[test]
fn bad_arguments_are_named() {
    for device in devices() {
        let vertices = device.upload(&floors().vertices).unwrap();
        let faces = device.upload(&[[0, 1, 2], [0, 12, 2], [u32::MAX; 3]]).unwrap();
        let error = Bvh::new(&device, vertices.view(), faces.view()).unwrap_err().to_string();
        assert!(error.contains("faces") && error.contains("row 1"), "{error}");

        let bvh = floors().bvh(&device);
        let error = bvh.refitted(&[Shapes::mesh(vertices.view(), faces.view())]).unwrap_err().to_string();
        assert!(error.contains("3 primitives"), "{error}");
        let error =
            with_rays(&device, &[[0.0; 3]; 2], &[[1.0; 3]; 3], |rays| bvh.intersect(rays).unwrap_err());
        assert!(error.to_string().contains("directions"), "{error}");
    }
}
