//! Ends a round: moves the pose, and estimates the exposures and the errors' spread anew.

use any3d_device::linear::{Quat, Vec3};
use any3d_device::math::{fma, max};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point, unroll};
use any3d_register_kernels::state::State;
use any3d_register_kernels::terms::{NormalEquations, SUMS, Terms};
use any3d_register_kernels::totals;
use bytemuck::{Pod, Zeroable};

use crate::terms::PixelTerms;

/// Fewer pairs than this would give a wild step.
pub const LEAST_PAIRS: f32 = 24.0;

/// Errors below a millimetre count as noise, or the pixels that fit already would outweigh those that pull.
const LEAST_VARIANCE: f32 = 1e-6;

/// A frame is brought to this mean intensity,
const EXPOSURE: f32 = 0.5;

/// or from one below this only as far as this would be.
const DARKEST: f32 = 0.02;

/// What one round hands to the next.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    /// The pose from the source's camera to the target's, and the last system.
    pub solver: State,
    /// The factors of the source's intensities and of the target's.
    pub gains: [f32; 2],
    /// The square of the scale of the errors' t-distribution.
    pub variance: f32,
    /// The last stage, counting from 1, whose remaining rounds have nothing to do.
    pub settled: u32,
}

arguments! {
    /// A belief about the motion that follows the initial pose.
    pub struct Prior {
        /// The initial pose's translation.
        pub start: Vec3,
        /// Twice the imaginary part of its quaternion, and its translation.
        pub motion: [f32; 6],
        /// The weight of each of those.
        pub weights: [f32; 6],
    }
}

impl Prior {
    #[inline(always)]
    fn add_to(&self, state: &State, system: &mut NormalEquations) {
        let (Quat { v, .. }, shift) = (state.turn, state.pose.image - state.turn.rotation() * self.start);
        let motion = [2.0 * v.x, 2.0 * v.y, 2.0 * v.z, shift.x, shift.y, shift.z];
        unroll::<6>(
            #[inline(always)]
            |at| {
                system.hessian[at * (at + 3) / 2] += self.weights[at];
                system.gradient[at] =
                    fma(self.weights[at], motion[at] - self.motion[at], system.gradient[at]);
            },
        );
    }
}

arguments! {
    /// Runs as one group.
    pub struct Solve<'a> {
        /// The [`PixelTerms`] of each tile.
        pub sums: In<'a, f32>,
        /// See [`Progress::settled`].
        pub stage: u32,
        /// The stage settles with a step that moves the scene by less than this angle.
        pub least_step: f32,
        /// It may have no weight.
        pub prior: Prior,
        /// One element.
        pub progress: Out<'a, Progress>,
    }
}

impl Solve<'_> {
    #[inline(always)]
    fn finish(&self, sums: [f32; SUMS]) {
        let PixelTerms { count, squares, depths, brightness, mut system } = bytemuck::cast(sums);
        let mut progress = self.progress.get(0);
        let (solver, share) = (&mut progress.solver, 1.0 / count);
        self.prior.add_to(solver, &mut system);
        solver.terms = Terms { count, squares, levers: Vec3::ZERO, system };
        // What was only copied would go through a GPU's local memory.
        (solver.pose.anchor, solver.is_done, solver.has_converged) = (Vec3::ZERO, 0, 0);
        let mut is_moving = count >= LEAST_PAIRS;
        if is_moving {
            let step = system.step(depths * share);
            is_moving =
                fma(2.0, step.turn.v.length(), step.shift.length() * count / depths) >= self.least_step;
            solver.advance(step);
            solver.pose.pivot = Vec3::ZERO;
            progress.gains = core::array::from_fn(|at| EXPOSURE / max(brightness[at] * share, DARKEST));
            progress.variance = max(squares * share, LEAST_VARIANCE);
        }
        progress.settled = if is_moving { 0 } else { self.stage };
        self.progress.set(0, progress);
    }
}

impl GroupKernel for Solve<'_> {
    const LANES: u32 = totals::LANES;
    const SHARED_BYTES: usize = totals::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        // The first lane writes it only after a barrier, so all lanes go the same way.
        if self.progress.get(0).settled != self.stage
            && let Some(sums) = totals::in_first_lane(self.sums, lane, shared)
        {
            self.finish(sums);
        }
    }

    #[inline(always)]
    fn run_serial(&self, _: usize) {
        if self.progress.get(0).settled != self.stage {
            self.finish(totals::serial(self.sums));
        }
    }
}

entry_point!(group solve: Solve<'_>);
