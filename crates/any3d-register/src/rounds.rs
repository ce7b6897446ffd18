//! Runs the rounds of a registration on the device, and reads the result.

use std::array::from_fn;

use any3d_cloud::{PointCloud, Sums, Transform};
use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_register_kernels::matching::{ListMatches, Pairs};
use any3d_register_kernels::solve::{Criteria, Solve};
use any3d_register_kernels::state::{Pose, State};
use any3d_register_kernels::terms::{SUMS, Terms};
use any3d_runtime::{Buffer, In, Out, Posted, Result};
use bytemuck::Zeroable;

use crate::constraint::constraint;
use crate::{KERNELS, Registration, Status};

/// The host asks after so many rounds whether they are over, and queues as many more before it waits for the answer.
const BATCH: u32 = 4;

/// A pose on the device, from one cloud's offsets to another's.
pub(crate) struct Rounds {
    state: Buffer<State>,
    initial: Transform,
    origins: [[f64; 3]; 2],
    /// About the source's radius.
    pub size: f64,
}

fn rounded(vector: [f64; 3]) -> Vec3 {
    vector.map(|value| value as f32).into()
}

impl Rounds {
    pub fn new(source: &PointCloud, target: &PointCloud, initial: Transform) -> Result<Self> {
        source.device().check_owns("target", &target.view())?;
        let ((middle, size), origins) = (source.middle()?, [source.origin(), target.origin()]);
        let anchor = rounded(from_fn(|axis| middle[axis] - origins[0][axis]));
        let image = initial.apply(from_fn(|axis| origins[0][axis] + anchor.to_array()[axis] as f64));
        let (image, [x, y, z]) =
            (rounded(from_fn(|axis| image[axis] - origins[1][axis])), initial.linear().map(rounded));
        let pose = Pose { linear: Mat3::from_rows(x, y, z), anchor, image, pivot: image };
        let state =
            State { pose, initial: pose.linear, turn: Quat { w: 1.0, v: Vec3::ZERO }, ..State::zeroed() };
        Ok(Self { state: source.device().upload(&[state])?, initial, origins, size })
    }

    /// `round` queues the kernels that add up the terms of `count` pairs at the state's pose.
    pub fn run(
        &mut self,
        count: usize,
        criteria: Criteria,
        is_correlation: bool,
        mut round: impl FnMut(In<State>, &mut Sums<SUMS>) -> Result<()>,
    ) -> Result<()> {
        let (device, size) = (self.state.device().clone(), self.size as f32);
        let (mut sums, mut asked) = (Sums::new(&device, count)?, None::<Posted<u32>>);
        // The last round takes no step, and only measures.
        for number in 0..=criteria.max_steps {
            round(self.state.view(), &mut sums)?;
            let mut mailbox = (number % BATCH == BATCH - 1).then(|| device.mailbox()).transpose()?;
            let is_done = mailbox.as_mut().map_or(Out::EMPTY, |mailbox| mailbox.out());
            let kernel =
                Solve { sums: sums.view(), is_correlation, size, criteria, state: self.state.out(), is_done };
            device.groups(&KERNELS, 1, kernel)?;
            if let Some(mailbox) = mailbox
                && let Some(earlier) = asked.replace(mailbox.post()?)
                && earlier.wait()? != 0
            {
                break;
            }
        }
        // An answer that nobody waits for would hold up the whole queue when it is dropped.
        asked.map_or(Ok(()), |asked| asked.wait().map(drop))
    }

    /// The result for the pairs of the last round.
    pub fn finish(self, pairs: Pairs, is_correlation: bool) -> Result<Registration> {
        let (device, len) = (self.state.device(), pairs.sources.len());
        let (mut moments, mut indices) = (Sums::<10>::new(device, len)?, device.allocate(len)?);
        let (groups, state) = (moments.groups(), self.state.view());
        device.groups(
            &KERNELS,
            groups,
            ListMatches { tiles: moments.tiles(), state, pairs, indices: indices.out() },
        )?;
        let (state, moments) = (self.state.download()?[0], moments.totals()?);
        let (Terms { squares, system, .. }, count) = (state.terms, moments[0]);
        let constraint = constraint(moments, Some(&system).filter(|_| !is_correlation));
        let status = match state.has_converged {
            _ if count == 0.0 => Status::NoCorrespondences,
            _ if constraint < Registration::LEAST_CONSTRAINT => Status::Degenerate,
            0 => Status::IterationLimit,
            _ => Status::Converged,
        };
        Ok(Registration {
            transform: if state.steps == 0 { self.initial } else { self.transform(&state)? },
            fitness: count / len.max(1) as f64,
            inlier_rmse: (squares as f64 / count.max(1.0)).sqrt(),
            correspondences: indices.into(),
            iterations: state.steps as usize,
            status,
            constraint,
        })
    }

    /// The pose and the last round's state, for methods that keep no pairs.
    pub fn outcome(self) -> Result<(Transform, State)> {
        let state = self.state.download()?[0];
        Ok((if state.steps == 0 { self.initial } else { self.transform(&state)? }, state))
    }

    /// The rotation is made in float64, so that it is one to the last digit also far from the origin.
    fn transform(&self, state: &State) -> Result<Transform> {
        let world =
            |offset: Vec3, origin: [f64; 3]| from_fn(|axis| origin[axis] + offset.to_array()[axis] as f64);
        let (anchor, image) =
            (world(state.pose.anchor, self.origins[0]), world(state.pose.image, self.origins[1]));
        let turn = Transform::rotation(state.turn.to_array().map(f64::from))?;
        let linear = turn * Transform::from_parts(self.initial.linear(), [0.0; 3])?;
        Ok(Transform::shift(image) * linear * Transform::shift(anchor.map(|value: f64| -value)))
    }
}
