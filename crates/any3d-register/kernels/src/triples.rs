//! Random triples of correspondences, which fast global registration filters by and RANSAC takes its poses from.
//!
//! A triple is a function of its trial's number, so only those numbers pass between the kernels.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::{fma, sqrt};
use any3d_device::{GroupKernel, In, Lane, MapKernel, Out, Random, SharedMemory, arguments, entry_point};

use crate::state::Pose;

/// Three points lie on a line if the squared sine of their angle is less.
const COLLINEAR: f32 = 1e-8;

arguments! {
    /// Takes correspondences apart.
    pub struct SplitPairs<'a> {
        /// The input.
        pub pairs: In<'a, [u32; 2]>,
        /// The first of each.
        pub sources: Out<'a, u32>,
        /// The second of each.
        pub targets: Out<'a, u32>,
    }
}

impl MapKernel for SplitPairs<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [source, target] = self.pairs.get(index);
        self.sources.set(index, source);
        self.targets.set(index, target);
    }
}

/// A triangle's middle, its axes as rows with the normal last, and its corners along those.
struct Frame {
    middle: Vec3,
    axes: Mat3,
    corners: Mat3,
}

impl Frame {
    /// The axes are NaN for corners on a line.
    #[inline(always)]
    fn of(Mat3 { x: a, y: b, z: c }: Mat3) -> Self {
        let (along, other) = ((b - a).normalized(), (c - a).normalized());
        let (normal, middle) = (along.cross(other), (a + b + c) * (1.0 / 3.0));
        let across = (normal.cross(along) * (normal.dot(normal) > COLLINEAR) as u8 as f32).normalized();
        let axes = Mat3::from_rows(along, across, along.cross(across));
        let corners = Mat3::from_rows(axes * (a - middle), axes * (b - middle), axes * (c - middle));
        Self { middle, axes, corners }
    }
}

/// Three points of the source and their matches, as rows.
#[derive(Clone, Copy)]
struct Triple {
    source: Mat3,
    target: Mat3,
}

impl Triple {
    /// Whether each edge is longer than `similarity` times its match, and so not of length zero.
    #[inline(always)]
    fn is_similar(&self, similarity: f32) -> bool {
        let (Self { source, target }, ratio) = (self, similarity * similarity);
        let agree = |a: Vec3, b: Vec3| (a.dot(a) > ratio * b.dot(b)) & (b.dot(b) > ratio * a.dot(a));
        agree(source.x - source.y, target.x - target.y)
            & agree(source.y - source.z, target.y - target.z)
            & agree(source.z - source.x, target.z - target.x)
    }

    /// The pose of least squares: it lays one triangle's plane on the other's, and turns within that.
    #[inline(always)]
    fn pose(&self) -> Pose {
        let (from, to) = (Frame::of(self.source), Frame::of(self.target));
        let sums = from.corners.transposed() * to.corners;
        let (cosine, sine) = (sums.x.x + sums.y.y, sums.x.y - sums.y.x);
        let largest = cosine.abs() + sine.abs();
        let (cosine, sine) = (cosine / largest, sine / largest);
        let (Mat3 { x, y, z }, scale) = (from.axes, 1.0 / sqrt(fma(cosine, cosine, sine * sine)));
        let turned = Mat3::from_rows((x * cosine - y * sine) * scale, (x * sine + y * cosine) * scale, z);
        Pose {
            linear: to.axes.transposed() * turned,
            anchor: from.middle,
            image: to.middle,
            pivot: to.middle,
        }
    }
}

#[inline(always)]
fn is_inlier(pose: &Pose, source: Vec3, target: Vec3, square: f32) -> bool {
    let miss = pose.apply(source) - target;
    miss.dot(miss) < square
}

arguments! {
    /// A run of trials among pairs of points.
    pub struct Trials<'a> {
        /// At least one point.
        pub sources: In<'a, Vec3>,
        /// The match of each.
        pub targets: In<'a, Vec3>,
        /// What the trials draw from.
        pub random: Random,
    }
}

impl Trials<'_> {
    #[inline(always)]
    fn pair(&self, trial: u32, corner: u32) -> usize {
        self.random.at(trial).at(corner).below(self.sources.len() as u64) as usize
    }

    #[inline(always)]
    fn triple(&self, trial: u32) -> Triple {
        let (a, b, c) = (self.pair(trial, 0), self.pair(trial, 1), self.pair(trial, 2));
        let rows = |points: In<Vec3>| Mat3::from_rows(points.get(a), points.get(b), points.get(c));
        Triple { source: rows(self.sources), target: rows(self.targets) }
    }
}

arguments! {
    /// Flags the trials whose triples could be right.
    pub struct TestTriples<'a> {
        /// The input.
        pub trials: Trials<'a>,
        /// The least ratio of an edge and its match.
        pub similarity: f32,
        /// Unless this is zero, a triple must have a pose that misses by less than the root of this.
        pub square: f32,
        /// One for each trial.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for TestTriples<'_> {
    #[inline(always)]
    fn run(&self, trial: usize) {
        let triple @ Triple { source, target } = self.trials.triple(trial as u32);
        let mut passes = triple.is_similar(self.similarity);
        if passes && self.square > 0.0 {
            let pose = triple.pose();
            passes = is_inlier(&pose, source.x, target.x, self.square)
                & is_inlier(&pose, source.y, target.y, self.square)
                & is_inlier(&pose, source.z, target.z, self.square);
        }
        self.flags.set(trial, passes as u8);
    }
}

arguments! {
    /// Lists the pairs of some trials.
    pub struct ListTriples<'a> {
        /// The input.
        pub trials: Trials<'a>,
        /// The trials' numbers.
        pub passed: In<'a, u32>,
        /// Three for each.
        pub pairs: Out<'a, u32>,
    }
}

impl MapKernel for ListTriples<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.pairs.set(index, self.trials.pair(self.passed.get(index / 3), (index % 3) as u32) as u32);
    }
}

arguments! {
    /// Counts the inliers of one trial's pose in each group.
    pub struct ScoreTriples<'a> {
        /// The input.
        pub trials: Trials<'a>,
        /// The trials' numbers.
        pub passed: In<'a, u32>,
        /// An inlier misses by less than the root of this.
        pub square: f32,
        /// The pose of each.
        pub poses: Out<'a, Pose>,
        /// The inliers of each, which start at zero.
        pub counts: Out<'a, u32>,
    }
}

impl ScoreTriples<'_> {
    #[inline(always)]
    fn count(&self, group: usize, first: usize, stride: usize) -> u32 {
        let (Trials { sources, targets, .. }, pose) =
            (self.trials, self.trials.triple(self.passed.get(group)).pose());
        if first == 0 {
            self.poses.set(group, pose);
        }
        let (mut count, mut pair) = (0, first);
        while pair < sources.len() {
            count += is_inlier(&pose, sources.get(pair), targets.get(pair), self.square) as u32;
            pair += stride;
        }
        count
    }
}

impl GroupKernel for ScoreTriples<'_> {
    const LANES: u32 = 128;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let count = lane.wave_sum(self.count(lane.group(), lane.index() as usize, Self::LANES as usize));
        if lane.index_in_wave() == 0 {
            self.counts.atomic(lane.group()).add(count);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.counts.set(group, self.count(group, 0, 1));
    }
}

entry_point!(map split_pairs: SplitPairs<'_>);
entry_point!(map test_triples: TestTriples<'_>);
entry_point!(map list_triples: ListTriples<'_>);
entry_point!(group score_triples: ScoreTriples<'_>);
