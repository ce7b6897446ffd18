use any3d::Device;
use any3d::cloud::{PointCloud, Transform};
use any3d::mesh::{LineSet, TriangleMesh};
use any3d::voxel::{Bodies, Lattice, OccupancyGrid, Region, Shape, VoxelGrid};
use any3d_suite::{assert_refused, cpu, devices};
use fastrand::Rng;

use super::polytope::Body;
use super::{cells_between, grid_of, point, pose};

/// Voxels, lines, faces and primitives. With `is_aligned` all lie on quarters, so many just touch or are flat.
fn scene(
    device: &Device,
    seed: u64,
    count: usize,
    is_aligned: bool,
    shift: [f64; 3],
) -> [(Bodies, Vec<Body>); 4] {
    let (rng, reach) = (&mut Rng::with_seed(seed), 0.4 * (count as f64).cbrt());
    let snap = |value: f64| if is_aligned { (value * 4.0).round() / 4.0 } else { value };
    let moved = Transform::shift(shift);

    let lattice = Lattice { origin: point(rng, 0.3).map(snap), voxel_size: snap(0.3 + 0.3 * rng.f64()) };
    let cells: Vec<_> = (0..count).map(|_| lattice.cell_of(point(rng, reach))).collect();
    let grid = grid_of(device, Lattice { origin: moved.apply(lattice.origin), ..lattice }, &cells);
    let voxels =
        grid.cells().download().unwrap().into_iter().map(|cell| Body::voxel(lattice, cell)).collect();

    let corners: Vec<[[f64; 3]; 3]> = (0..count)
        .map(|_| {
            let (center, size) = (Transform::shift(point(rng, reach)), 0.1 + rng.f64());
            [(); 3].map(|()| center.apply(point(rng, size)).map(snap))
        })
        .collect();
    let points: Vec<_> = corners.as_flattened().iter().map(|&corner| moved.apply(corner)).collect();
    let points = PointCloud::upload_f64(device, &points).unwrap();
    let faces: Vec<_> = (0..count as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    let lines: Vec<_> = faces.iter().map(|face| [face[0], face[1]]).collect();
    let lines = LineSet::new(points.clone(), device.upload(&lines).unwrap()).unwrap();
    let mesh = TriangleMesh::new(points, device.upload(&faces).unwrap()).unwrap();

    let primitives: Vec<_> = (0..count)
        .map(|at| {
            let size = [(); 3].map(|()| snap(1.2 * rng.f64()));
            let radius = size[0] / 2.0;
            let shapes =
                [Shape::Box { size }, Shape::Sphere { radius }, Shape::Capsule { radius, height: size[1] }];
            let pose = pose(rng, reach);
            shapes[at % 3].at(if is_aligned { Transform::shift(pose.translation().map(snap)) } else { pose })
        })
        .collect();
    let placed: Vec<_> =
        primitives.iter().map(|primitive| primitive.shape.at(moved * primitive.pose)).collect();
    [
        (Bodies::from_voxels(&grid), voxels),
        (Bodies::from_lines(&lines), corners.iter().map(|&[a, b, _]| Body::segment([a, b])).collect()),
        (Bodies::from_mesh(&mesh), corners.into_iter().map(Body::triangle).collect()),
        (Bodies::from_primitives(device, &placed).unwrap(), primitives.iter().map(Body::primitive).collect()),
    ]
}

/// Compares each kind with each other, and gives the number of pairs.
fn compare(device: &Device, counts: [usize; 2], is_aligned: bool, margin: f64, shift: [f64; 3]) -> usize {
    let [first, second] = counts.map(|count| scene(device, count as u64, count, is_aligned, shift));
    let mut total = 0;
    for (kind, (own, plain)) in first.iter().enumerate() {
        for (other_kind, (others, other_plain)) in second.iter().enumerate() {
            let all =
                (0..plain.len() as u32).flat_map(|a| (0..other_plain.len() as u32).map(move |b| [a, b]));
            let wanted: Vec<_> =
                all.filter(|&[a, b]| plain[a as usize].is_within(&other_plain[b as usize], margin)).collect();
            let case = format!("kinds {kind} and {other_kind}, margin {margin}, aligned {is_aligned}");
            assert_eq!(own.collisions(others, margin).unwrap().download().unwrap(), wanted, "{case}");
            let hits: Vec<_> =
                (0..plain.len() as u32).map(|a| wanted.iter().any(|pair| pair[0] == a) as u8).collect();
            assert_eq!(own.hits(others, margin).unwrap().download().unwrap(), hits, "{case}");
            total += wanted.len();
        }
    }
    total
}

#[test]
fn every_device_finds_the_pairs_of_brute_force() {
    for device in devices() {
        assert!(compare(&device, [6, 9], false, 0.1, [0.0; 3]) > 50);
    }
}

#[test]
fn bodies_in_general_position_collide_as_by_brute_force() {
    for (counts, margin) in [([300, 140], 0.0), ([130, 290], 0.37)] {
        assert!(compare(&cpu(), counts, false, margin, [0.0; 3]) > 2000);
    }
}

#[test]
fn flat_and_touching_bodies_collide_as_by_brute_force_even_far_away() {
    for (margin, shift) in [(0.0, [0.0; 3]), (0.25, [0.0; 3]), (0.0, [5e5, 4e6, 100.0])] {
        assert!(compare(&cpu(), [280, 150], true, margin, shift) > 2000);
    }
}

#[test]
fn large_sets_are_not_compared_pair_by_pair() {
    // Brute force would take 10^11 tests. Each voxel touches the 26 around it.
    let (device, side) = (cpu(), 70);
    let lattice = Lattice { origin: [0.3; 3], voxel_size: 0.1 };
    let block = Bodies::from_voxels(&VoxelGrid::dense(&device, Region { lattice, size: [side; 3] }).unwrap());
    assert_eq!(block.collisions(&block, 0.0).unwrap().len(), (3 * side - 2).pow(3));

    // A diagonal's box is the whole block, but it touches 7 voxels for each corner that it passes.
    let ends = PointCloud::upload_f64(&device, &[[0.3; 3], [7.3; 3]]).unwrap();
    let diagonals = LineSet::new(ends, device.upload(&vec![[0, 1]; 3000]).unwrap()).unwrap();
    assert_eq!(Bodies::from_lines(&diagonals).collisions(&block, 0.0).unwrap().len(), 3000 * (7 * side - 6));
}

#[test]
fn a_long_line_tells_a_hair_of_a_gap() {
    let device = cpu();
    let voxel =
        Bodies::from_voxels(&grid_of(&device, Lattice { origin: [0.0; 3], voxel_size: 0.01 }, &[[0; 3]]));
    let rng = &mut Rng::with_seed(1);
    for _ in 0..500 {
        // It passes the edge on the z axis at a distance of 0.05.
        let ((sine, cosine), slope) = ((0.1 + rng.f64()).sin_cos(), rng.f64());
        let ends = [-300.0, 700.0]
            .map(|t| [-0.05 * cosine + t * sine, -0.05 * sine - t * cosine, 0.005 + t * slope]);
        let line =
            Bodies::from_lines(&LineSet::from_path(PointCloud::upload_f64(&device, &ends).unwrap()).unwrap());
        let hits = [0.04999, 0.05].map(|margin| line.hits(&voxel, margin).unwrap().download().unwrap()[0]);
        assert_eq!(hits, [0, 1]);
    }
}

#[test]
fn only_occupied_voxels_collide() {
    let device = cpu();
    let mut map = OccupancyGrid::new(&device, Region::centered([0.0; 3], 1.0, 10)).unwrap();
    map.insert(&PointCloud::upload(&device, &[[3.5, 0.5, 0.5], [-3.5, 0.5, 0.5]]).unwrap(), [0.5; 3], None)
        .unwrap();
    let balls = [0.5, 3.5].map(|x| Shape::Sphere { radius: 0.4 }.at(Transform::shift([x, 0.5, 0.5])));
    let pairs = Bodies::from_primitives(&device, &balls)
        .unwrap()
        .collisions(&Bodies::from_occupancy(&map).unwrap(), 0.0);
    assert_eq!(pairs.unwrap().download().unwrap(), [[1, 1]]);
}

#[test]
fn what_is_not_finite_or_not_there_hits_nothing() {
    for device in devices() {
        let points = [[0.0; 3], [1.0; 3], [f32::NAN, 0.0, 0.0], [0.0, f32::INFINITY, 0.0]];
        let lines =
            Bodies::from_lines(&LineSet::upload(&device, &points, &[[0, 2], [0, 1], [3, 1]]).unwrap());
        let faces = Bodies::from_mesh(
            &TriangleMesh::upload(&device, &points, &[[0, 1, 2], [0, 3, 1], [0, 1, 1]]).unwrap(),
        );
        assert_eq!(lines.collisions(&faces, 1e300).unwrap().download().unwrap(), [[1, 2]]);
        assert_eq!(faces.hits(&lines, 0.0).unwrap().download().unwrap(), [0, 0, 1]);
        let nothing = Bodies::from_primitives(&device, &[]).unwrap();
        assert_eq!(lines.hits(&nothing, 1.0).unwrap().download().unwrap(), [0; 3]);
        assert!(nothing.collisions(&lines, 1.0).unwrap().is_empty());
        assert!(nothing.to_voxels(Lattice::INDICES).unwrap().is_empty());
    }
}

#[test]
fn bodies_fill_the_voxels_that_brute_force_finds() {
    let lattice = Lattice { origin: [0.013, -0.02, 0.0], voxel_size: 0.21 };
    for (bodies, plain) in scene(&cpu(), 3, 4, false, [0.0; 3]) {
        let mut wanted = cells_between([-11; 3], [11; 3]);
        wanted.retain(|&cell| plain.iter().any(|body| body.is_within(&Body::voxel(lattice, cell), 0.0)));
        assert_eq!(bodies.to_voxels(lattice).unwrap().cells().download().unwrap(), wanted);
    }
    for device in devices() {
        let rod = Shape::Box { size: [9.5, 0.5, 0.5] }.at(Transform::IDENTITY);
        let cells = rod.to_voxels(&device, Lattice::INDICES).unwrap().cells().download().unwrap();
        assert_eq!(cells, cells_between([-5, 0, 0], [6, 1, 1]));
    }
}

#[test]
fn bad_arguments_are_named() {
    let (device, ball) = (cpu(), Shape::Sphere { radius: 1.0 }.at(Transform::IDENTITY));
    let bodies = Bodies::from_primitives(&device, &[ball]).unwrap();
    for margin in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(bodies.hits(&bodies, margin), "margin");
        let shape = Shape::Sphere { radius: margin };
        assert_refused(Bodies::from_primitives(&device, &[shape.at(Transform::IDENTITY)]), "shape");
    }
    let stretch =
        Transform::from_parts([[2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]).unwrap();
    assert_refused(ball.shape.at(stretch).bounds(), "rigid");
    assert_refused(Bodies::from_sweeps(&device, &[(ball, stretch)], 1), "destination");
    for steps in [0, usize::MAX] {
        assert_refused(Bodies::from_sweeps(&device, &[(ball, ball.pose)], steps), "steps");
    }
    assert_refused(ball.to_voxels(&device, Lattice { origin: [0.0; 3], voxel_size: 1e-4 }), "limit");
    assert_refused(ball.to_voxels(&device, Lattice { origin: [1e9; 3], voxel_size: 0.1 }), "limit");
    let elsewhere = Bodies::from_primitives(&Device::simulator(32, 1).unwrap(), &[ball]).unwrap();
    assert_refused(bodies.collisions(&elsewhere, 0.0), "others");
}
