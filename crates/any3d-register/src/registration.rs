//! What a registration gives.

use std::fmt;
use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_runtime::Buffer;

/// How a registration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A step changed too little to go on.
    Converged,
    /// It took all its iterations.
    IterationLimit,
    /// No point had a match in reach.
    NoCorrespondences,
    /// Some motion hardly changes the error, as sliding along a plane does, so the pose is arbitrary along it.
    Degenerate,
    /// The surfaces only cross or touch, so the pose is probably wrong. Only [`register`](crate::register) checks this.
    PoorFit,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "iteration limit",
            Self::NoCorrespondences => "no correspondences",
            Self::Degenerate => "degenerate",
            Self::PoorFit => "poor fit",
        })
    }
}

/// A pose, and how well it fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registration {
    /// Takes the source onto the target.
    pub transform: Transform,
    /// The share of the source's points that have a match.
    pub fitness: f64,
    /// The root mean squared distance of the pairs, or zero if there are none.
    pub inlier_rmse: f64,
    /// For each point of the source its match in the target, or -1.
    pub correspondences: Arc<Buffer<i32>>,
    /// The number of steps.
    pub iterations: usize,
    /// How it ended.
    pub status: Status,
    /// How much the error sees of the motion that it sees least of, from 0 to 1.
    pub constraint: f64,
}

impl Registration {
    /// A lower [constraint](Self::constraint) is [degenerate](Status::Degenerate).
    pub const LEAST_CONSTRAINT: f64 = 5e-3;
}
