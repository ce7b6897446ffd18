use any3d::cloud::Transform;
use any3d::voxel::{Bodies, Lattice, Shape};
use any3d_suite::cpu;
use fastrand::Rng;

use super::polytope::Body;
use super::{cells_between, grid_of, point, pose};

const SHAPES: [Shape; 3] = [
    Shape::Box { size: [1.5, 0.4, 0.8] },
    Shape::Sphere { radius: 0.5 },
    Shape::Capsule { radius: 0.2, height: 1.6 },
];

#[test]
fn a_sweep_covers_every_pose_on_the_way_and_little_more() {
    const SAMPLES: usize = 100;
    let (device, rng) = (cpu(), &mut Rng::with_seed(5));
    let (lattice, cells) = (Lattice { origin: [0.0; 3], voxel_size: 0.5 }, cells_between([-5; 3], [5; 3]));
    let block = Bodies::from_voxels(&grid_of(&device, lattice, &cells));
    for (shape, (angle, steps)) in
        SHAPES.into_iter().flat_map(|shape| [(0.0, 1), (1.0, 20), (3.1, 60)].map(|turn| (shape, turn)))
    {
        let (start, shift, [x, y, z]) = (pose(rng, 0.5), point(rng, 1.0), pose(rng, 0.0).linear()[0]);
        let at = |time: f64| {
            let (sine, cosine) = (time * angle / 2.0).sin_cos();
            let turn = Transform::rotation([cosine, sine * x, sine * y, sine * z]).unwrap();
            Transform::shift(shift.map(|value| time * value)) * start * turn
        };
        let sweep = Bodies::from_sweeps(&device, &[(shape.at(start), at(1.0))], steps).unwrap();
        let hits = block.hits(&sweep, 0.0).unwrap().download().unwrap();
        let poses: Vec<_> = (0..=SAMPLES)
            .map(|sample| Body::primitive(&shape.at(at(sample as f64 / SAMPLES as f64))))
            .collect();
        // No point of a shape is 0.9 from its centre. A step turns it one way and is thickened for that.
        let excess = 0.9 * angle / steps as f64 + (1.8 + 0.9 * angle) / (2 * SAMPLES) as f64;
        for (&cell, &hit) in cells.iter().zip(&hits) {
            let (voxel, margin) = (Body::voxel(lattice, cell), f64::from(hit) * excess);
            assert_eq!(
                poses.iter().any(|body| body.is_within(&voxel, margin)),
                hit == 1,
                "{shape:?}, {angle}, {cell:?}"
            );
        }
        let voxels = shape.at(start).swept_voxels(&device, lattice, &at(1.0), steps).unwrap();
        assert_eq!(voxels.len(), hits.iter().filter(|&&hit| hit == 1).count());
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let device = cpu();
    let wall =
        Bodies::from_primitives(&device, &[Shape::Box { size: [0.0, 1.0, 1.0] }.at(Transform::IDENTITY)])
            .unwrap();
    let shot = |y| {
        (
            Shape::Sphere { radius: 0.01 }.at(Transform::shift([-25.0, y, 0.0])),
            Transform::shift([75.0, y, 0.0]),
        )
    };
    let shots = Bodies::from_sweeps(&device, &[shot(0.511), shot(0.509)], 10).unwrap();
    assert_eq!(shots.collisions(&wall, 0.0).unwrap().download().unwrap(), [[12, 0]]);
}

#[test]
fn meshes_have_their_primitives_volume_and_bounds() {
    for shape in SHAPES {
        let primitive = shape.at(pose(&mut Rng::with_seed(2), 3.0));
        let (mesh, wanted) = (primitive.to_mesh(&cpu(), 60).unwrap(), primitive.bounds().unwrap());
        assert!((mesh.volume().unwrap() / shape.volume() - 1.0).abs() < 0.005);
        let got = mesh.vertices().bounds().unwrap().unwrap();
        let corners = [got.min, got.max].concat().into_iter().zip([wanted.min, wanted.max].concat());
        assert!(corners.into_iter().all(|(got, wanted)| (got - wanted).abs() < 0.002), "{got:?} {wanted:?}");
    }
}
