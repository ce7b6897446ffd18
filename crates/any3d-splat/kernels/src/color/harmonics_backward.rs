//! The gradients of harmonics.
//!
//! Those of the coefficients are most of the bytes that a backward pass writes. Each lane puts its splat's basis and
//! its colour's gradient in shared memory, and the wave then writes their products in one run.

use any3d_device::linear::Vec3;
use any3d_device::{
    Divisor, GroupKernel, In, Lane, Out, Shared, SharedMemory, SoloLane, arguments, entry_point, unroll,
};

use super::Harmonics;
use super::basis::{Basis, MAX_TERMS, for_each_term};
use crate::pose::Pose;
use crate::{Columns, ROW_LANES};

/// The basis, a zero for the terms past it, and three channels. An odd number spreads the lanes over the banks.
const STAGED: u32 = MAX_TERMS as u32 + 4;

arguments! {
    /// Takes a group for each [`ROW_LANES`] splats of each batch. Outputs that are empty are left out.
    pub struct HarmonicsBackward<'a> {
        /// As in the forward pass.
        pub harmonics: Harmonics<'a>,
        /// The number of floats that a splat has.
        pub floats: Divisor,
        /// Three for each row.
        pub by_colors: Columns<'a>,
        /// Whether `by_means` has an element for each packed row, and not for each splat.
        pub is_sparse: bool,
        /// An output.
        pub by_coefficients: Out<'a, f32>,
        /// An output.
        pub by_means: Out<'a, [f32; 3]>,
        /// Sixteen for each image, which are added to.
        pub by_poses: Out<'a, f32>,
        /// The same for the end poses.
        pub by_end_poses: Out<'a, f32>,
    }
}

/// What one image adds for one splat.
#[derive(Default)]
struct Pull {
    direction: Vec3,
    by_color: [f32; 3],
    by_mean: Vec3,
}

impl Pull {
    #[inline(always)]
    fn basis(&self, used: u32, mut put: impl FnMut(usize, f32)) {
        let basis = Basis::new(self.direction);
        for_each_term(
            used,
            #[inline(always)]
            |term| put(term, basis.function(term).0),
        );
    }
}

impl HarmonicsBackward<'_> {
    #[inline(always)]
    fn pull(&self, image: u32, splat: u32, row: usize) -> Pull {
        let (sight, mut by_color) = (self.harmonics.look(image, splat), self.by_colors.get::<3>(row));
        for (by_channel, &sum) in by_color.iter_mut().zip(&sight.color.to_array()) {
            *by_channel = if self.harmonics.is_clamped(sum) { 0.0 } else { *by_channel };
        }
        let turn = sight.slopes.transposed_times(by_color.into());
        let by_mean = turn.plus_scaled(sight.direction, -turn.dot(sight.direction)) * sight.nearness;
        Pull { direction: sight.direction, by_color, by_mean }
    }

    /// The gradients of `count` splats' coefficients.
    #[inline(always)]
    fn outputs(&self, image: u32, first: u32, count: u32) -> Out<'_, f32> {
        let (splats, floats) = (self.harmonics.rows.splats, self.floats.get() as usize);
        let start = self.harmonics.owner(image, first.min(splats)) * floats;
        self.by_coefficients.slice(start..start + count.min(splats.saturating_sub(first)) as usize * floats)
    }

    /// Calls `write` with each image, its pull, and whether to add to what an earlier image wrote.
    #[inline(always)]
    fn visit(&self, lane: &impl Lane, batch: u32, splat: u32, write: impl Fn(u32, Option<&Pull>, bool)) {
        let (Harmonics { rows, poses, end_poses, is_per_image, .. }, mut by_mean) =
            (self.harmonics, Vec3::ZERO);
        for image in rows.images(batch) {
            let (row, mut pull) = (rows.row(image, splat), Pull::default());
            if let Some(row) = row {
                pull = self.pull(image, splat, row);
                by_mean = by_mean + pull.by_mean;
                if self.is_sparse && !self.by_means.is_empty() {
                    self.by_means.set(row, pull.by_mean.to_array());
                }
            }
            let (is_any_seen, adds) =
                (lane.ballot(row.is_some()) != 0, !is_per_image && image > rows.images(batch).start);
            if !self.by_coefficients.is_empty() && (is_any_seen || !adds) {
                write(image, is_any_seen.then_some(&pull), adds);
            }
            let by_eye = pull.by_mean * if end_poses.is_empty() { -1.0 } else { -0.5 };
            let add = |poses: In<[f32; 16]>, sums: Out<f32>| {
                if is_any_seen && !sums.is_empty() {
                    let pose = Pose::new(poses.get(image as usize));
                    pose.inverse_gradient((pose.eye(), 1.0), by_eye).add_to(lane, sums, image);
                }
            };
            add(poses, self.by_poses);
            add(end_poses, self.by_end_poses);
        }
        if splat < rows.splats && !self.is_sparse && !self.by_means.is_empty() {
            self.by_means.set(rows.dense(batch, splat), by_mean.to_array());
        }
    }

    #[inline(always)]
    fn write_wave(&self, lane: &impl Lane, staged: Shared<f32>, outputs: Out<f32>, pull: &Pull, adds: bool) {
        let (own, used) = (lane.index() * STAGED, self.harmonics.used);
        lane.wave_barrier();
        pull.basis(used, |term, value| staged.set(own + 3 + term as u32, value));
        staged.set(own + 3 + used, 0.0);
        unroll::<3>(|channel| staged.set(own + channel as u32, pull.by_color[channel]));
        lane.wave_barrier();
        for at in (lane.index_in_wave()..outputs.len() as u32).step_by(lane.wave_width() as usize) {
            let (splat, float) = self.floats.div_rem(at);
            let start = (lane.wave() * lane.wave_width() + splat) * STAGED;
            let product = staged.get(start + 3 + (float / 3).min(used)) * staged.get(start + float % 3);
            outputs.set(at as usize, if adds { outputs.get(at as usize) + product } else { product });
        }
    }
}

#[inline(always)]
fn clear(lane: &impl Lane, outputs: Out<f32>) {
    (lane.index_in_wave() as usize..outputs.len())
        .step_by(lane.wave_width() as usize)
        .for_each(|at| outputs.set(at, 0.0));
}

impl GroupKernel for HarmonicsBackward<'_> {
    const LANES: u32 = ROW_LANES;
    const REGISTERS: u32 = 80;
    const SHARED_BYTES: usize = 4 * (ROW_LANES * STAGED) as usize;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let ((batch, first), staged) =
            (self.harmonics.rows.locate(lane.group()), shared.take(ROW_LANES * STAGED));
        self.visit(lane, batch, first + lane.index(), |image, pull, adds| {
            let outputs = self.outputs(image, first + lane.wave() * lane.wave_width(), lane.wave_width());
            match pull {
                Some(pull) => self.write_wave(lane, staged, outputs, pull, adds),
                None => clear(lane, outputs),
            }
        });
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let ((batch, first), lane) = (self.harmonics.rows.locate(group), SoloLane { group });
        for splat in first..self.harmonics.rows.splats.min(first + ROW_LANES) {
            self.visit(
                &lane,
                batch,
                splat,
                #[inline(always)]
                |image, pull, adds| {
                    let outputs = self.outputs(image, splat, 1);
                    if !adds {
                        clear(&lane, outputs);
                    }
                    let Some(pull) = pull else { return };
                    pull.basis(self.harmonics.used, |term, value| {
                        for (at, by_channel) in (3 * term..).zip(pull.by_color) {
                            outputs.set(at, outputs.get(at) + value * by_channel);
                        }
                    });
                },
            );
        }
    }
}

entry_point!(group harmonics_backward: HarmonicsBackward<'_>);
