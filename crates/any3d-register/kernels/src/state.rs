//! What one round of a registration hands to the next.

use any3d_device::linear::{Mat3, Quat, Vec3};
use bytemuck::{Pod, Zeroable};

use crate::terms::Terms;

/// A map from the source's offsets to the target's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    /// The linear part.
    pub linear: Mat3,
    /// A place among the source's points.
    pub anchor: Vec3,
    /// Where that goes.
    pub image: Vec3,
    /// The place in the target that the next step turns about, which is amid the pairs.
    pub pivot: Vec3,
}

impl Pose {
    /// Where a point of the source goes.
    #[inline(always)]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.linear * (point - self.anchor) + self.image
    }
}

/// The pose, and how it came about.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// The pose.
    pub pose: Pose,
    /// The linear part at the start, which need not be a rotation.
    pub initial: Mat3,
    /// All steps' turns. As a quaternion it stays a rotation however many there are.
    pub turn: Quat,
    /// The number of steps.
    pub steps: u32,
    /// Not zero once there is to be no further step.
    pub is_done: u32,
    /// Not zero if that is because the last step changed too little.
    pub has_converged: u32,
    /// The sums of the last round.
    pub terms: Terms,
}
