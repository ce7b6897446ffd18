use any3d::cloud::Transform;
use any3d::ray::World;

use super::{Found, Mesh, agreed, scatter, with_rays};

#[test]
fn instances_give_the_hits_of_their_copies() {
    let meshes = [Mesh::soup(60, 1), Mesh::soup(1, 2), Mesh::default()];
    let (origins, directions) = (scatter(400, 2.0, 3), scatter(400, 1.0, 4));
    for count in [0, 1, 2, 40] {
        let place = |at: u64| {
            let rows: Vec<_> = scatter(4, 1.0, 10 + at).iter().map(|row| row.map(f64::from)).collect();
            // One is flat, and so is never hit.
            Transform::from_parts([rows[0], rows[1], if at == 3 { [0.0; 3] } else { rows[2] }], rows[3])
                .unwrap()
        };
        let mut found = agreed(|device| {
            let trees = meshes.each_ref().map(|mesh| mesh.bvh(device));
            let instances: Vec<_> = (0..count).map(|at| (&trees[at as usize % 3], place(at))).collect();
            let world = World::new(device, &instances).unwrap();
            with_rays(device, &origins, &directions, |rays| {
                let (found, flags) =
                    (Found::from(world.intersect(rays).unwrap()), world.occluded(rays).unwrap());
                assert!(
                    flags
                        .download()
                        .unwrap()
                        .iter()
                        .zip(&found.faces)
                        .all(|(&flag, &face)| (flag == 1) == (face >= 0))
                );
                found
            })
        });
        let (mut corners, mut first_faces) = (Vec::new(), Vec::new());
        for at in 0..count {
            first_faces.push(corners.len() as i32 / 3);
            let moved = meshes[at as usize % 3]
                .mapped(|point| place(at).apply(point.map(f64::from)).map(|part| part as f32));
            corners.extend(if at == 3 { Vec::new() } else { moved.vertices });
        }
        for (face, &instance) in found.faces.iter_mut().zip(&found.instances) {
            assert_eq!(*face < 0, instance < 0);
            *face += first_faces.get(instance as usize).unwrap_or(&0);
        }
        assert!(
            Mesh::of_corners(corners).assert_first_hits(&found, &origins, &directions) >= count as usize / 2
        );
    }
}

#[test]
fn rays_side_by_side_give_the_hits_that_they_give_apart() {
    let (side, stride) = (24, 35);
    let part = |at: usize| at as f32 / (2 * side) as f32 - 0.25;
    let fan: Vec<_> = (0..side * side).map(|ray| [part(ray % side) / 2.0, part(ray / side), -1.0]).collect();
    let shuffled: Vec<_> = (0..fan.len()).map(|ray| fan[ray * stride % fan.len()]).collect();
    let [together, apart] = [&fan, &shuffled].map(|directions| {
        agreed(|device| {
            let (soup, ball) = (Mesh::soup(200, 1).bvh(device), Mesh::ball(4).bvh(device));
            let turned = [[0.0, 0.3, 0.0], [0.0, 0.0, -0.2], [0.4, 0.0, 0.0]];
            let turned = Transform::from_parts(turned, [0.2, 0.3, 1.0]).unwrap();
            let instances = [(&soup, Transform::IDENTITY), (&ball, turned), (&soup, turned)];
            let world = World::new(device, &instances).unwrap();
            with_rays(device, &[[0.0, 0.0, 4.0]], directions, |rays| {
                let flags = world.occluded(rays).unwrap().download().unwrap();
                (Found::from(world.intersect(rays).unwrap()), flags)
            })
        })
    });
    let hit = |(found, flags): &(Found, Vec<u8>), ray: usize| {
        (found.distances[ray], found.faces[ray], found.barycentrics[ray], found.instances[ray], flags[ray])
    };
    for ray in 0..fan.len() {
        assert_eq!(hit(&apart, ray), hit(&together, ray * stride % fan.len()));
    }
    assert!((-1..3).all(|instance| together.0.instances.contains(&instance)));
}

#[test]
fn ties_go_to_the_lowest_instance() {
    let found = agreed(|device| {
        let ball = Mesh::ball(4).bvh(device);
        let world = World::new(device, &[(&ball, Transform::shift([5.0, 0.0, 0.0])); 20]).unwrap();
        with_rays(device, &[[5.0, 0.0, 0.0]], &scatter(20, 1.0, 5), |rays| {
            Found::from(world.intersect(rays).unwrap())
        })
    });
    assert_eq!(found.instances, [0; 20]);
}
