use std::array::from_fn;

use any3d::cloud::Transform;
use any3d::image::{Intrinsics, Rgbd};
use any3d::tracking::{Alignment, Odometry, Prior, Status, Term, Weights};
use any3d_suite::{cpu, devices};

use super::room::{Shot, at_wall, camera, pose};
use super::{apart, assert_near};

const STILL: Transform = Transform::IDENTITY;
const TERMS: [Term; 3] = [Term::Depth, Term::Color, Term::HYBRID];

fn shot(pose: &Transform) -> Shot {
    Shot::new(camera(160), pose)
}

fn align(options: &Odometry, source: &Shot, target: &Shot, initial: &Transform) -> Alignment {
    let cpu = cpu();
    options.align(&source.upload(&cpu), &target.upload(&cpu), &source.camera, initial).unwrap()
}

#[test]
fn each_term_finds_the_motion() {
    for (term, weights) in TERMS.into_iter().flat_map(|term| [(term, None), (term, Some(Weights::default()))])
    {
        let mut options = Odometry::new(term);
        options.weights = weights;
        let got = align(&options, &shot(&pose(2.0)), &shot(&STILL), &STILL);
        assert_eq!(got.status, Status::Tracked, "{term:?}");
        assert_near(&got.transform, &pose(2.0), 1e-3, 0.03);
        assert!(got.overlap > 0.8 && got.agreement > 0.95 && got.rmse < 1e-3, "{got:?}");
    }
}

#[test]
fn all_devices_give_the_same_bits() {
    let mut options = Odometry::default();
    (options.iterations, options.weights) = (vec![2, 2], Some(Weights::default()));
    let results = Vec::from_iter(devices().iter().map(|device| {
        let [source, target] = [pose(0.5), STILL].map(|pose| Shot::new(camera(35), &pose).upload(device));
        options.align(&source, &target, &camera(35), &STILL).unwrap()
    }));
    assert_near(&results[0].transform, &pose(0.5), 3e-3, 0.1);
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_guess_bridges_a_wide_motion_and_the_twist_is_the_rest() {
    let got = align(&Odometry::default(), &shot(&(pose(1.0) * pose(12.0))), &shot(&STILL), &pose(12.0));
    assert_near(&got.transform, &(pose(1.0) * pose(12.0)), 1e-3, 0.03);
    let wanted = [0.008, -0.012, 0.006, 0.015, -0.008, 0.016];
    assert!(got.twist.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-3), "{got:?}");
}

#[test]
fn the_information_is_the_sum_over_the_pixels() {
    let frame = shot(&at_wall());
    let (got, lens) = (align(&Odometry::default(), &frame, &frame, &STILL), frame.camera);
    let mut wanted = [[0.0; 6]; 6];
    // The outermost pixels have no normal.
    for (column, row) in (1..lens.width - 1).flat_map(|x| (1..lens.height - 1).map(move |y| (x, y))) {
        let ray = [(column as f64 - lens.cx) / lens.fx, (row as f64 - lens.cy) / lens.fy, 1.0];
        let [x, y, z] = ray.map(|part| 0.9 * part);
        for g in [[0.0, z, -y, 1.0, 0.0, 0.0], [-z, 0.0, x, 0.0, 1.0, 0.0], [y, -x, 0.0, 0.0, 0.0, 1.0]] {
            wanted = from_fn(|p| from_fn(|q| wanted[p][q] + g[p] * g[q]));
        }
    }
    let mut entries = got.information.as_flattened().iter().zip(wanted.as_flattened());
    assert!(entries.all(|(got, wanted)| (got - wanted).abs() < 0.1), "{got:?}");
}

#[test]
fn only_colour_holds_a_flat_wall_whatever_the_exposure() {
    let (mut source, target) = (shot(&(at_wall() * pose(1.0))), shot(&at_wall()));
    source.shades.iter_mut().for_each(|shade| *shade *= 0.6);
    assert_eq!(align(&Odometry::new(Term::Depth), &source, &target, &STILL).status, Status::Degenerate);
    let got = align(&Odometry::default(), &source, &target, &STILL);
    assert_eq!(got.status, Status::Tracked);
    assert_near(&got.transform, &pose(1.0), 1e-3, 0.03);
}

#[test]
fn weights_resist_a_thing_that_moved() {
    let is_covered = |at: usize| (50..90).contains(&(at % 160)) && (40..80).contains(&(at / 160));
    let source = shot(&pose(1.0)).with_depths(|at, depth| depth - if is_covered(at) { 0.025 } else { 0.0 });
    let [plain, weighted] = [None, Some(Weights::default())].map(|weights| {
        let mut options = Odometry::new(Term::Depth);
        options.weights = weights;
        apart(&align(&options, &source, &shot(&STILL), &STILL).transform, &pose(1.0))[0]
    });
    assert!(plain > 3e-3 && weighted < plain / 3.0, "{plain} and {weighted}");
}

#[test]
fn a_heavy_prior_decides() {
    let mut options = Odometry::default();
    options.prior = Prior { twist: [0.0, 0.004, 0.0, 0.003, 0.0, 0.0], weights: [1e9; 6] };
    let wanted = Transform::shift([0.003, 0.0, 0.0]) * Transform::rotation([1.0, 0.0, 0.002, 0.0]).unwrap();
    assert_near(&align(&options, &shot(&STILL), &shot(&STILL), &STILL).transform, &wanted, 1e-5, 1e-3);
}

#[test]
fn frames_without_depth_or_likeness_are_reported() {
    let (room, blind) = (shot(&STILL), shot(&STILL).blinded());
    for options in TERMS.map(Odometry::new) {
        for (source, target) in [(&blind, &room), (&room, &blind)] {
            let got = align(&options, source, target, &pose(1.0));
            assert_eq!((got.status, got.transform), (Status::NoDepth, pose(1.0)));
        }
        assert_eq!(align(&options, &shot(&at_wall()), &room, &STILL).status, Status::Lost);
        for tiny in
            [0, 2, 6].map(|width| Shot::new(Intrinsics { width, height: width, ..camera(160) }, &STILL))
        {
            assert_ne!(align(&options, &tiny, &tiny, &STILL).status, Status::Tracked);
        }
    }
}

#[test]
fn bad_arguments_are_named() {
    let cpu = cpu();
    let [frame, small] = [32, 16].map(|width| Shot::new(camera(width), &STILL).upload(&cpu));
    let plain = Rgbd::new(frame.depth().clone(), None).unwrap();
    let mirror =
        Transform::from_parts([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]).unwrap();
    let with = |change: fn(&mut Odometry)| {
        let mut options = Odometry::default();
        change(&mut options);
        options.align(&frame, &frame, &camera(32), &STILL)
    };
    let usual = Odometry::default();
    for (result, name) in [
        (usual.align(&frame, &small, &camera(32), &STILL), "target"),
        (usual.align(&plain, &frame, &camera(32), &STILL), "source"),
        (usual.align(&frame, &frame, &camera(16), &STILL), "intrinsics"),
        (usual.align(&frame, &frame, &camera(32), &mirror), "initial"),
        (with(|options| options.iterations.clear()), "iterations"),
        (with(|options| options.term = Term::Hybrid(f64::NAN)), "term"),
        (with(|options| options.depth_range = [2.0, 1.0]), "depth_range"),
        (with(|options| options.max_depth_difference = 0.0), "max_depth_difference"),
        (with(|options| options.prior.weights[2] = -1.0), "prior"),
    ] {
        assert!(result.unwrap_err().to_string().contains(name), "{name}");
    }
}
