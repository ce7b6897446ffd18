//! Pairs each pixel of the source with the one of the target that it falls on, and adds up their errors' terms.

use any3d_cloud_kernels::sums::{LANES, Tiles};
use any3d_device::linear::vec3;
use any3d_device::math::fma;
use any3d_device::{GroupKernel, In, Lane, SharedMemory, Vec4, arguments, entry_point};
use any3d_register_kernels::loss::{Shape, Weighting};
use any3d_register_kernels::state::Pose;
use any3d_register_kernels::terms::{NormalEquations, SUMS};
use bytemuck::{Pod, Zeroable};

use crate::level::Level;
use crate::solve::Progress;

/// The cosine of the widest angle between a pair's normals.
const LEAST_ALIGNMENT: f32 = 0.5;

/// The sums of a round, for a turn about the target's camera.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PixelTerms {
    /// The number of pairs.
    pub count: f32,
    /// Their weighted squared errors.
    pub squares: f32,
    /// Their depths.
    pub depths: f32,
    /// Their intensities in the source and in the target.
    pub brightness: [f32; 2],
    /// The linearised problem.
    pub system: NormalEquations,
}

arguments! {
    /// Adds up the [`PixelTerms`], unless this stage has settled.
    #[allow(missing_docs)]
    pub struct SumPixels<'a> {
        pub tiles: Tiles<'a>,
        pub progress: In<'a, Progress>,
        /// See [`Progress::settled`].
        pub stage: u32,
        pub source: Level<'a>,
        pub target: Level<'a>,
        /// A pair's depths differ by at most this, and by `spread` of their own.
        pub reach: f32,
        pub spread: f32,
        /// The intensity's share of the error. The distance to the target's plane has the rest.
        pub color_share: f32,
        /// One over the degrees of freedom of the errors' t-distribution, which is zero for plain least squares.
        pub tail: f32,
        /// A distance's weight is divided by one plus this times the depth's fourth power.
        pub noise: f32,
    }
}

/// What a round takes from the last.
#[derive(Clone, Copy)]
struct Round {
    pose: Pose,
    gains: [f32; 2],
    weighting: Weighting,
}

impl SumPixels<'_> {
    #[inline(always)]
    fn round(&self) -> Option<Round> {
        let Progress { solver, gains, variance, settled } = self.progress.get(0);
        let weighting = Weighting { shape: Shape::Cauchy, sharpness: self.tail / variance };
        (settled != self.stage).then_some(Round { pose: solver.pose, gains, weighting })
    }

    #[inline(always)]
    fn add(&self, Round { pose, gains, weighting }: &Round, index: usize, sums: &mut [f32; SUMS]) {
        let Some(source) = self.source.patch(index) else { return };
        let point = pose.apply(source.point());
        let nearness = 1.0 / point.z;
        let Some(target) = self.target.patch_behind(point, nearness) else { return };
        let is_near = (point.z - target.depth).abs() <= fma(self.spread, point.z, self.reach);
        if !(is_near & ((pose.linear * source.normal).dot(target.normal) >= LEAST_ALIGNMENT)) {
            return;
        }

        let mut terms: PixelTerms = bytemuck::cast(*sums);
        let distance = (point - target.point()).dot(target.normal);
        let square = point.z * point.z;
        let depth_share = (1.0 - self.color_share) / fma(self.noise, square * square, 1.0);
        let (mut square, mut difference, mut slope) = (depth_share * distance * distance, 0.0, point);
        if self.color_share > 0.0 {
            let (own, Vec4([other, across, down, _])) =
                (self.source.shading.get(index).0[0], self.target.shading.get(target.index));
            // The nearest pixel's slopes carry its intensity to the very place, which spares three loads.
            let (x, y) = (point.x * nearness, point.y * nearness);
            let other = fma(across, x - target.ray.x, fma(down, y - target.ray.y, other));
            terms.brightness = [terms.brightness[0] + own, terms.brightness[1] + other];
            difference = fma(gains[1], other, -gains[0] * own);
            slope = vec3(across, down, -fma(across, x, down * y)) * (gains[1] * nearness);
            square = fma(self.color_share * difference, difference, square);
        }
        let weight = (1.0 + self.tail) * weighting.of(square);
        if self.color_share > 0.0 {
            terms.system.add(point, slope, difference, weight * self.color_share);
        }
        if self.color_share < 1.0 {
            terms.system.add(point, target.normal, distance, weight * depth_share);
        }
        (terms.count, terms.depths) = (terms.count + 1.0, terms.depths + point.z);
        terms.squares = fma(weight, square, terms.squares);
        *sums = bytemuck::cast(terms);
    }
}

impl GroupKernel for SumPixels<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = Tiles::shared_bytes(SUMS);

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        if let Some(round) = self.round() {
            self.tiles.run(
                lane,
                shared,
                #[inline(always)]
                |index, sums| self.add(&round, index, sums),
            );
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        if let Some(round) = self.round() {
            self.tiles.run_serial(
                group,
                #[inline(always)]
                |index, sums| self.add(&round, index, sums),
            );
        }
    }
}

entry_point!(group sum_pixels: SumPixels<'_>);
