//! Ends a round: adds up the tiles' sums, and moves the pose unless it has settled.

use any3d_cloud_kernels::eigen::Eigen;
use any3d_device::linear::{Mat3, Quat, Vec3, vec3};
use any3d_device::math::{fma, sqrt};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point, unroll};

use crate::state::State;
use crate::terms::{Correlation, NormalEquations, SUMS, Terms};
use crate::totals;

/// Keeps the pose still along a motion that the pairs say nothing about, relative to the trace.
const DAMPING: f32 = 1e-6;

/// A turn about the pivot, and then a shift.
pub struct Step {
    /// It need not have unit length.
    pub turn: Quat,
    /// The shift.
    pub shift: Vec3,
}

impl Correlation {
    /// The best rigid motion, by Horn's quaternion (1987), which is never a mirror.
    #[inline(always)]
    pub fn step(&self) -> Step {
        let share = 1.0 / self.weight;
        let (lever, miss) = (self.levers * share, self.misses * share);
        let by_miss = self.lever_by_miss * share - lever.outer(miss);
        let Mat3 { x, y, z } = self.lever_by_lever * share - lever.outer(lever) - by_miss;
        let twist = vec3(by_miss.z.y - by_miss.y.z, by_miss.x.z - by_miss.z.x, by_miss.y.x - by_miss.x.y);
        // Of equally good turns, as about a line of points, this prefers the least.
        let stay = DAMPING * (x.x.abs() + y.y.abs() + z.z.abs()) + f32::MIN_POSITIVE;
        let horn = [
            [x.x + y.y + z.z + stay, twist.x, twist.y, twist.z],
            [twist.x, x.x - y.y - z.z, x.y + y.x, z.x + x.z],
            [twist.y, x.y + y.x, y.y - x.x - z.z, y.z + z.y],
            [twist.z, z.x + x.z, y.z + z.y, z.z - x.x - y.y],
        ];
        let turn = Quat::from(Eigen::of(horn).vectors[3]);
        Step { turn, shift: lever - turn.rotation() * lever - miss }
    }
}

impl NormalEquations {
    /// The Gauss-Newton step. `size` is the length at which a turn's damping equals a shift's.
    #[inline(always)]
    pub fn step(&self, size: f32) -> Step {
        let trace = |first: usize| (first..first + 3).map(|at| self.entry(at, at)).sum::<f32>();
        let damping =
            [fma(trace(3), size * size, trace(0)), trace(3)].map(|trace| fma(DAMPING, trace, 1e-30));
        let mut rows: [[f32; 7]; 6] = [[0.0; 7]; 6];
        unroll::<6>(
            #[inline(always)]
            |p| {
                unroll::<6>(|q| rows[p][q] = self.entry(p, q));
                (rows[p][p], rows[p][6]) = (rows[p][p] + damping[p / 3], -self.gradient[p]);
            },
        );
        // Gauss-Jordan, which needs no pivoting on a positive definite matrix.
        unroll::<6>(
            #[inline(always)]
            |p| {
                let scale = 1.0 / rows[p][p];
                let pivot: [f32; 7] = core::array::from_fn(|at| rows[p][at] * scale);
                unroll::<6>(
                    #[inline(always)]
                    |q| rows[q] = core::array::from_fn(|at| fma(-rows[q][p], pivot[at], rows[q][at])),
                );
                rows[p] = pivot;
            },
        );
        let part = |first: usize| vec3(rows[first][6], rows[first + 1][6], rows[first + 2][6]);
        Step { turn: Quat { w: 1.0, v: part(0) * 0.5 }, shift: part(3) }
    }
}

impl State {
    /// Takes a step, and moves the pivot along to the middle of the pairs. A step that is not finite is void.
    #[inline(always)]
    pub fn advance(&mut self, Step { turn, shift }: Step) {
        let (rotation, pose, Quat { w, v }) = (turn.rotation(), self.pose, self.turn);
        let (lever, middle) = (pose.image - pose.pivot, self.terms.levers * (1.0 / self.terms.count));
        let image = pose.image + (rotation * lever - lever + shift);
        if image.is_finite() {
            let product =
                Quat { w: fma(turn.w, w, -turn.v.dot(v)), v: turn.v.cross(v) + v * turn.w + turn.v * w };
            self.turn = product.normalized();
            (self.pose.linear, self.pose.image) = (self.turn.rotation() * self.initial, image);
            self.pose.pivot = pose.pivot + rotation * middle + shift;
        }
        self.steps += 1;
    }
}

arguments! {
    /// When to stop.
    pub struct Criteria {
        /// After so many steps.
        pub max_steps: u32,
        /// Or when one changes the number of pairs by less than this,
        pub count_change: f32,
        /// and their root mean squared distance by less than this.
        pub rmse_change: f32,
    }
}

arguments! {
    /// Runs as one group.
    pub struct Solve<'a> {
        /// The [`Terms`] of each tile.
        pub sums: In<'a, f32>,
        /// Whether they hold a [`Correlation`].
        pub is_correlation: bool,
        /// About the source's radius.
        pub size: f32,
        /// When to stop.
        pub criteria: Criteria,
        /// One element.
        pub state: Out<'a, State>,
        /// Tells the host whether the rounds are over, unless it is empty.
        pub is_done: Out<'a, u32>,
    }
}

impl Solve<'_> {
    #[inline(always)]
    fn finish(&self, sums: [f32; SUMS]) {
        let (mut state, terms) = (self.state.get(0), bytemuck::cast::<_, Terms>(sums));
        if state.is_done == 0 {
            let rmse = |terms: Terms| sqrt(terms.squares / terms.count);
            let has_converged = state.steps > 0
                && (terms.count - state.terms.count).abs() < self.criteria.count_change
                && (rmse(terms) - rmse(state.terms)).abs() < self.criteria.rmse_change;
            let is_done = has_converged || terms.count == 0.0 || state.steps >= self.criteria.max_steps;
            (state.terms, state.has_converged, state.is_done) = (terms, has_converged as u32, is_done as u32);
            if !is_done {
                state.advance(match self.is_correlation {
                    true => bytemuck::cast::<_, Correlation>(terms.system).step(),
                    false => terms.system.step(self.size),
                });
            }
            // A part that is only copied would pass through a GPU's local memory.
            state.pose.anchor = state.pose.anchor * 1.0;
            self.state.set(0, state);
        }
        if !self.is_done.is_empty() {
            self.is_done.set(0, state.is_done);
        }
    }
}

impl GroupKernel for Solve<'_> {
    const LANES: u32 = totals::LANES;
    const SHARED_BYTES: usize = totals::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        if let Some(sums) = totals::in_first_lane(self.sums, lane, shared) {
            self.finish(sums);
        }
    }

    #[inline(always)]
    fn run_serial(&self, _: usize) {
        self.finish(totals::serial(self.sums));
    }
}

entry_point!(group solve: Solve<'_>);
