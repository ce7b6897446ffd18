//! The error of each kind of ICP, as the sums that a step is solved from.

use any3d_cloud_kernels::index::Entry;
use any3d_cloud_kernels::sums::{LANES, Tiles};
use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fma, sqrt};
use any3d_device::{GroupKernel, In, Lane, SharedMemory, arguments, entry_point, unroll};
use bytemuck::{Pod, Zeroable};

use crate::color::intensity;
use crate::loss::Weighting;
use crate::matching::Pairs;
use crate::state::{Pose, State};

/// The number of sums in [`Terms`].
pub const SUMS: usize = 32;

/// The sums of a round. A lever is a moved point of the source less the pivot, and a miss is it less its match.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    /// The number of pairs.
    pub count: f32,
    /// Their squared misses.
    pub squares: f32,
    /// Their levers.
    pub levers: Vec3,
    /// For [`Error::Point`], these are the bytes of a [`Correlation`].
    pub system: NormalEquations,
}

/// The linearised problem in a turn about the pivot and then a shift.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NormalEquations {
    /// The lower triangle of JᵀWJ, by rows.
    pub hessian: [f32; 21],
    /// JᵀWr.
    pub gradient: [f32; 6],
}

impl NormalEquations {
    /// An entry of JᵀWJ.
    #[inline(always)]
    pub fn entry(&self, row: usize, column: usize) -> f32 {
        let (row, column) = (row.max(column), row.min(column));
        self.hessian[row * (row + 1) / 2 + column]
    }

    /// Adds a residual that grows by `direction` as the point at `lever` moves, unless it is not finite.
    #[inline(always)]
    pub fn add(&mut self, lever: Vec3, direction: Vec3, residual: f32, weight: f32) {
        if !(residual * weight).is_finite() {
            return;
        }
        let torque = lever.cross(direction);
        let row = [torque.x, torque.y, torque.z, direction.x, direction.y, direction.z];
        unroll::<6>(
            #[inline(always)]
            |p| {
                let (weighted, first) = (weight * row[p], p * (p + 1) / 2);
                (0..p + 1)
                    .for_each(|q| self.hessian[first + q] = fma(weighted, row[q], self.hessian[first + q]));
                self.gradient[p] = fma(weighted, residual, self.gradient[p]);
            },
        );
    }

    /// Adds the three residuals of a point's whole miss.
    #[inline(always)]
    pub fn add_miss(&mut self, lever: Vec3, miss: Vec3, weight: f32) {
        self.add(lever, vec3(1.0, 0.0, 0.0), miss.x, weight);
        self.add(lever, vec3(0.0, 1.0, 0.0), miss.y, weight);
        self.add(lever, vec3(0.0, 0.0, 1.0), miss.z, weight);
    }
}

/// Weighted sums for the exact point-to-point step. Misses in place of matches keep a small turn's digits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Correlation {
    pub weight: f32,
    pub levers: Vec3,
    pub misses: Vec3,
    pub lever_by_lever: Mat3,
    pub lever_by_miss: Mat3,
    unused: [f32; 2],
}

impl Correlation {
    /// Adds a pair.
    #[inline(always)]
    pub fn add(&mut self, lever: Vec3, miss: Vec3, weight: f32) {
        self.weight += weight;
        (self.levers, self.misses) =
            (self.levers.plus_scaled(lever, weight), self.misses.plus_scaled(miss, weight));
        self.lever_by_lever = self.lever_by_lever + lever.outer(lever) * weight;
        self.lever_by_miss = self.lever_by_miss + (lever * weight).outer(miss);
    }
}

arguments! {
    /// What a pair's error is.
    pub enum Error {
        /// The distance between the points.
        Point,
        /// The distance along the target's normal.
        Plane,
        /// The distance along the mean of both normals (Rusinkiewicz, 2019).
        Symmetric,
        /// The Mahalanobis distance between two discs (Segal, Hähnel and Thrun, 2009).
        Generalized,
        /// That of `Plane`, and the difference in intensity (Park, Zhou and Koltun, 2017).
        Colored,
    }
}

arguments! {
    /// Adds up the [`Terms`]. The arrays go by index, and are empty where the error has no use for them.
    #[allow(missing_docs)]
    pub struct SumTerms<'a> {
        pub tiles: Tiles<'a>,
        pub state: In<'a, State>,
        pub pairs: Pairs<'a>,
        pub error: Error,
        /// A disc's variance across it, or the share of geometry in a coloured error.
        pub parameter: f32,
        pub weighting: Weighting,
        pub source_normals: In<'a, Vec3>,
        pub target_normals: In<'a, Vec3>,
        pub source_colors: In<'a, Vec3>,
        pub target_colors: In<'a, Vec3>,
        pub target_gradients: In<'a, Vec3>,
    }
}

impl SumTerms<'_> {
    #[inline(always)]
    fn add(&self, pose: &Pose, position: usize, sums: &mut [f32; SUMS]) {
        let Some((source, target)) = self.pairs.get(position) else { return };
        let point = pose.apply(source.point());
        let (lever, miss) = (point - pose.pivot, point - target.point());
        let mut terms: Terms = bytemuck::cast(*sums);
        (terms.count, terms.squares) = (terms.count + 1.0, terms.squares + miss.dot(miss));
        terms.levers = terms.levers + lever;
        if self.error == Error::Point {
            let mut correlation: Correlation = bytemuck::cast(terms.system);
            correlation.add(lever, miss, self.weighting.of(miss.dot(miss)));
            terms.system = bytemuck::cast(correlation);
        } else {
            self.linearize(pose, (source, target), lever, miss, &mut terms.system);
        }
        *sums = bytemuck::cast(terms);
    }

    #[inline(always)]
    fn linearize(
        &self,
        pose: &Pose,
        pair: (Entry, Entry),
        lever: Vec3,
        miss: Vec3,
        system: &mut NormalEquations,
    ) {
        let (source, target) = (pair.0.index() as usize, pair.1.index() as usize);
        let normal = self.target_normals.get(target);
        let source_normal = || (pose.linear * self.source_normals.get(source)).normalized();
        let mut add = |lever: Vec3, direction: Vec3, residual: f32| {
            system.add(lever, direction, residual, self.weighting.of(residual * residual));
        };
        match self.error {
            Error::Point | Error::Plane => add(lever, normal, miss.dot(normal)),
            Error::Symmetric => {
                let other = source_normal();
                let mean = normal.plus_scaled(other, 1_f32.copysign(other.dot(normal))) * 0.5;
                add(lever.plus_scaled(miss, -0.5), mean, miss.dot(mean));
            }
            Error::Colored => {
                let (normal, share) = (normal * sqrt(self.parameter), sqrt(1.0 - self.parameter));
                add(lever, normal, miss.dot(normal));
                let gradient = self.target_gradients.get(target) * share;
                let difference =
                    intensity(self.target_colors.get(target)) - intensity(self.source_colors.get(source));
                add(lever, gradient, fma(difference, share, miss.dot(gradient)));
            }
            Error::Generalized => {
                // The sum of the discs' covariances has the normals' sum and difference for axes, so its inverse
                // needs no matrix. It is scaled so that the residual is a length.
                let (normal, other, thickness) = (normal.normalized(), source_normal(), self.parameter);
                let (sum, difference, flatness) = (normal + other, normal - other, 0.5 * (1.0 - thickness));
                let stiffness =
                    |across: Vec3| thickness * flatness / fma(flatness, across.dot(across), 2.0 * thickness);
                let (along_sum, along_difference) = (stiffness(difference), stiffness(sum));
                let (first, second) = (miss.dot(sum), miss.dot(difference));
                let square = thickness * miss.dot(miss)
                    + along_sum * first * first
                    + along_difference * second * second;
                let weight = if square.is_finite() { self.weighting.of(square) } else { f32::NAN };
                system.add_miss(lever, miss, weight * thickness);
                system.add(lever, sum, first, weight * along_sum);
                system.add(lever, difference, second, weight * along_difference);
            }
        }
    }
}

impl GroupKernel for SumTerms<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = Tiles::shared_bytes(SUMS);

    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
        if let State { pose, is_done: 0, .. } = self.state.get(0) {
            self.tiles.run(
                lane,
                shared,
                #[inline(always)]
                |position, sums| self.add(&pose, position, sums),
            );
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        if let State { pose, is_done: 0, .. } = self.state.get(0) {
            self.tiles.run_serial(
                group,
                #[inline(always)]
                |position, sums| self.add(&pose, position, sums),
            );
        }
    }
}

entry_point!(group sum_terms: SumTerms<'_>);
