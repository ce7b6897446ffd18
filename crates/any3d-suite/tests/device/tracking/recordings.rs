use any3d::Recording;
use any3d::cloud::Transform;
use any3d::fusion::{Settings, TsdfVolume};
use any3d::image::{Intrinsics, Rgbd};
use any3d::tracking::{KinectFusion, Odometry, Status, Term, Weights};
use any3d_suite::{cpu, data};

use super::apart;

struct Walk {
    camera: Intrinsics,
    frames: Vec<Rgbd>,
    poses: Vec<Transform>,
}

impl Walk {
    fn read(name: &str) -> Option<Self> {
        let (recording, cpu) = (Recording::open(data(name)?).unwrap(), cpu());
        let frames =
            recording.sequence.frames.iter().map(|files| recording.read(&cpu, files).unwrap()).collect();
        let poses = recording.poses().unwrap().into_iter().map(Option::unwrap).collect();
        Some(Self { camera: recording.intrinsics, frames, poses })
    }

    fn by_odometry(&self, options: &Odometry) -> Vec<Transform> {
        let step = |pose: &mut Transform, pair: &[Rgbd]| {
            let motion = options.align(&pair[1], &pair[0], &self.camera, &Transform::IDENTITY).unwrap();
            assert_eq!(motion.status, Status::Tracked);
            *pose = *pose * motion.transform;
            Some(*pose)
        };
        self.frames.windows(2).scan(self.poses[0], step).collect()
    }

    fn by_tracking(&self) -> Vec<(Status, Transform)> {
        let volume = TsdfVolume::scalable(self.frames[0].device(), Settings::new(0.01, 0.04)).unwrap();
        let mut tracker = KinectFusion::new(volume, &self.camera, Odometry::for_model()).unwrap();
        tracker.set_pose(&self.poses[0]).unwrap();
        self.frames.iter().map(|frame| (tracker.add(frame).unwrap().status, tracker.pose())).skip(1).collect()
    }

    /// The mean distance and angle of the poses after the first are at most those of Open3D 0.20's odometry, as
    /// `benchmarks/odometry_open3d.py` prints them.
    #[track_caller]
    fn assert_within(&self, found: &[Transform], open3d: [f64; 2]) {
        let off =
            Vec::from_iter(found.iter().zip(&self.poses[1..]).map(|(found, given)| apart(given, found)));
        let mean = [0, 1].map(|part| off.iter().map(|off| off[part]).sum::<f64>() / off.len() as f64);
        assert!(mean[0] <= open3d[0] && mean[1] <= open3d[1], "{mean:?}");
    }

    #[track_caller]
    fn assert_tracked_within(&self, open3d: [f64; 2]) {
        let (statuses, found): (Vec<_>, Vec<_>) = self.by_tracking().into_iter().unzip();
        assert!(statuses.iter().all(|&status| status == Status::Tracked), "{statuses:?}");
        self.assert_within(&found, open3d);
    }
}

#[test]
fn redwood_is_followed_as_closely_as_by_open3d() {
    const HYBRID: [f64; 2] = [2.781e-3, 0.197];
    let Some(walk) = Walk::read("cloud/rgbd_redwood") else { return };
    let mut options = Odometry::default();
    walk.assert_within(&walk.by_odometry(&options), HYBRID);
    options.weights = Some(Weights::default());
    walk.assert_within(&walk.by_odometry(&options), HYBRID);
    walk.assert_within(&walk.by_odometry(&Odometry::new(Term::Color)), [2.812e-3, 0.0654]);
    walk.assert_tracked_within(HYBRID);
}

#[test]
fn seven_scenes_drifts_less_than_by_open3d() {
    let Some(walk) = Walk::read("cloud/rgbd_7scenes") else { return };
    walk.assert_tracked_within([42.9e-3, 1.236]);
}

#[test]
fn a_jump_to_another_part_of_the_room_is_lost() {
    let Some(walk) = Walk::read("cloud/rgbd_3dmatch") else { return };
    let (statuses, found): (Vec<_>, Vec<_>) = walk.by_tracking().into_iter().unzip();
    assert_eq!(statuses, [Status::Tracked, Status::Tracked, Status::Lost, Status::Lost]);
    assert_eq!(found[3], found[1]);
}
