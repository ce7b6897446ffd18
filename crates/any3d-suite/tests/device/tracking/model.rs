use any3d::cloud::Transform;
use any3d::fusion::{ColorMode, Settings, TsdfVolume};
use any3d::tracking::{KinectFusion, Odometry, Status, Term};
use any3d_suite::{cpu, devices};

use super::assert_near;
use super::room::{HALF, Shot, at_wall, camera, pose};

fn tracker(term: Term) -> KinectFusion {
    let volume = TsdfVolume::scalable(&cpu(), Settings::new(0.02, 0.08).color(ColorMode::Gray)).unwrap();
    let mut options = Odometry::for_model();
    options.term = term;
    KinectFusion::new(volume, &camera(160), options).unwrap()
}

fn shot(pose: &Transform) -> Shot {
    Shot::new(camera(160), pose)
}

fn add(tracker: &mut KinectFusion, shot: Shot) -> Status {
    tracker.add(&shot.upload(&cpu())).unwrap().status
}

fn surface(tracker: &KinectFusion) -> Vec<[f64; 3]> {
    tracker.volume().extract_cloud().unwrap().download().unwrap()
}

#[test]
fn a_walk_gives_its_poses_and_the_room() {
    for term in [Term::Depth, Term::HYBRID] {
        let mut tracker = tracker(term);
        tracker.set_pose(&pose(-3.0)).unwrap();
        for step in [-3.0, -2.0, 0.0, 1.0, 4.0, 5.0] {
            assert_eq!(add(&mut tracker, shot(&pose(step))), Status::Tracked);
            assert_near(&tracker.pose(), &pose(step), 4e-3, 0.1);
        }
        let points = surface(&tracker);
        let off =
            |point: &[f64; 3]| (0..3).map(|axis| (point[axis].abs() - HALF[axis]).abs()).fold(1.0, f64::min);
        assert!(points.len() > 10_000 && points.iter().map(off).sum::<f64>() < 3e-3 * points.len() as f64);
    }
}

#[test]
fn frames_that_are_not_tracked_change_nothing() {
    let mut tracker = tracker(Term::Depth);
    assert_eq!(add(&mut tracker, shot(&pose(0.0)).blinded()), Status::NoDepth);
    assert_eq!(tracker.volume().block_count(), 0);
    assert_eq!(add(&mut tracker, shot(&pose(0.0))), Status::Tracked);
    let state = |tracker: &KinectFusion| (tracker.pose(), tracker.volume().block_count(), surface(tracker));
    let before = state(&tracker);
    assert_eq!(add(&mut tracker, shot(&pose(1.0)).blinded()), Status::NoDepth);
    assert_eq!(add(&mut tracker, shot(&at_wall())), Status::Lost);
    assert!(state(&tracker) == before);

    tracker.set_pose(&Transform::rotation([0.0, 0.0, 1.0, 0.0]).unwrap()).unwrap();
    assert_eq!(add(&mut tracker, shot(&pose(0.0))), Status::Lost);
    tracker.set_pose(&at_wall()).unwrap();
    assert_eq!(add(&mut tracker, shot(&at_wall())), Status::Degenerate);
    tracker.set_pose(&pose(0.0)).unwrap();
    assert!(state(&tracker) == before);
    assert_eq!(add(&mut tracker, shot(&pose(1.0))), Status::Tracked);
    assert_near(&tracker.pose(), &pose(1.0), 4e-3, 0.1);
}

#[test]
fn all_devices_give_the_same_bits() {
    let results = Vec::from_iter(devices().iter().map(|device| {
        let mut options = Odometry::for_model();
        options.iterations = vec![2];
        let volume = TsdfVolume::scalable(device, Settings::new(0.15, 0.3)).unwrap();
        let mut tracker = KinectFusion::new(volume, &camera(24), options).unwrap();
        [0.0, 1.0].map(|step| tracker.add(&Shot::new(camera(24), &pose(step)).upload(device)).unwrap())
    }));
    assert!(results[0][1].iterations > 0 && results.iter().all(|result| *result == results[0]));
}

#[test]
fn bad_arguments_are_named() {
    let plain = TsdfVolume::scalable(&cpu(), Settings::new(0.02, 0.08)).unwrap();
    let error = KinectFusion::new(plain, &camera(160), Odometry::default()).unwrap_err();
    assert!(error.to_string().contains("keeps no colour"));
    let error = tracker(Term::Depth).add(&Shot::new(camera(16), &pose(0.0)).upload(&cpu())).unwrap_err();
    assert!(error.to_string().contains("intrinsics"));
}
