//! What the alignment of two frames gives.

use std::array::from_fn;
use std::fmt;

use any3d_cloud::Transform;

/// How an alignment ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The frames agree at the pose.
    Tracked,
    /// Hardly a pixel of one frame has a depth that can be used.
    NoDepth,
    /// At the best pose that was found, the frames overlap or agree too little.
    Lost,
    /// Some motion hardly changes the error, as sliding along a bare wall does, so the pose is arbitrary along it.
    Degenerate,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Tracked => "tracked",
            Self::NoDepth => "no depth",
            Self::Lost => "lost",
            Self::Degenerate => "degenerate",
        })
    }
}

/// A pose, and how well it fits. A pair is a pixel of the source and the one of the target that it falls on, if
/// their depths agree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// Whether the rest can be trusted.
    pub status: Status,
    /// Takes points from the source's camera to the target's.
    pub transform: Transform,
    /// The motion that follows the initial pose: a rotation vector, and then a translation.
    pub twist: [f64; 6],
    /// How the pairs' squared distances grow with a small twist in the target's frame, for pose graphs (Choi, Zhou
    /// and Koltun, 2015). Its last entry is the number of pairs.
    pub information: [[f64; 6]; 6],
    /// The number of pairs for each usable pixel of the frame that has fewer.
    pub overlap: f64,
    /// The share of pairs among the pixels that fall on a usable one.
    pub agreement: f64,
    /// The pairs' root mean squared distance along the target's normals, or zero if there are none.
    pub rmse: f64,
    /// How much the error sees of the motion that it sees least of, from 0 to 1.
    pub constraint: f64,
    /// The number of steps, on all levels.
    pub iterations: usize,
}

impl Alignment {
    /// With no step taken and nothing measured.
    pub(crate) fn untried(status: Status, transform: Transform) -> Self {
        Self {
            status,
            transform,
            twist: [0.0; 6],
            information: [[0.0; 6]; 6],
            overlap: 0.0,
            agreement: 0.0,
            rmse: 0.0,
            constraint: 0.0,
            iterations: 0,
        }
    }
}

/// The sum of GᵀG over points with these moments, where G is how a point moves with a twist.
pub(crate) fn information([count, x, y, z, xx, xy, xz, yy, yz, zz]: [f64; 10]) -> [[f64; 6]; 6] {
    let turns = [[yy + zz, -xy, -xz], [-xy, xx + zz, -yz], [-xz, -yz, xx + yy]];
    let mixed = [[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]];
    from_fn(|p| {
        from_fn(|q| match (p.min(q), p.max(q)) {
            (row, column @ 0..3) => turns[row][column],
            (row @ 0..3, column) => mixed[row][column - 3],
            (row, column) if row == column => count,
            _ => 0.0,
        })
    })
}
