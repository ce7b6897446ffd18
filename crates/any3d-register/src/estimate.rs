//! A pose that was found without pairing each point with its nearest, and so has no fitness yet.

use any3d_cloud::{PointCloud, Transform};
use any3d_device::linear::{Mat3, Vec3};
use any3d_register_kernels::state::State;
use any3d_register_kernels::terms::Correlation;
use any3d_runtime::Result;

use crate::constraint::constraint;
use crate::{Registration, Status, evaluate};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub transform: Transform,
    pub iterations: usize,
    pub status: Status,
    pub constraint: f64,
}

impl Estimate {
    /// There was nothing to go by.
    pub const NONE: Self = Self {
        transform: Transform::IDENTITY,
        iterations: 0,
        status: Status::NoCorrespondences,
        constraint: 0.0,
    };

    /// The end of rounds whose terms hold a [`Correlation`].
    pub fn new(transform: Transform, state: &State, has_converged: bool) -> Self {
        let Correlation { weight, levers, lever_by_lever, .. } = bytemuck::cast(state.terms.system);
        let (Vec3 { x, y, z }, Mat3 { x: first, y: second, z: third }) = (levers, lever_by_lever);
        // Only the weights' ratios matter, but fewer than three points hold no pose.
        let moments = [weight, x, y, z, first.x, first.y, first.z, second.y, second.z, third.z];
        let constraint = constraint(moments.map(|sum| 4.0 * sum as f64 / weight as f64), None);
        let status = match has_converged {
            _ if weight == 0.0 => Status::NoCorrespondences,
            _ if constraint < Registration::LEAST_CONSTRAINT => Status::Degenerate,
            true => Status::Converged,
            false => Status::IterationLimit,
        };
        Self { transform, iterations: state.steps as usize, status, constraint }
    }

    /// The registration, with the pairs of all points that are nearer than `max_distance`.
    pub fn evaluated(
        self,
        source: &PointCloud,
        target: &PointCloud,
        max_distance: f64,
    ) -> Result<Registration> {
        let Self { transform, iterations, status, constraint } = self;
        let nothing = PointCloud::upload(source.device(), &[])?;
        let target = if status == Status::NoCorrespondences { &nothing } else { target };
        let found = evaluate(source, target, max_distance, transform)?;
        let status = if found.status == Status::NoCorrespondences { found.status } else { status };
        Ok(Registration { iterations, status, constraint, ..found })
    }
}
