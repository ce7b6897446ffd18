//! Total variation: the mean squared difference of neighbours along each axis of some grids, summed over the axes.

use any3d_device::math::fma;
use any3d_device::{
    Divisor, GroupKernel, In, Lane, MapKernel, Out, SharedMemory, arguments, entry_point, unroll,
};

use crate::total::{group_total, serial_total};

const LANES: usize = 256;
const PER_LANE: usize = 8;

/// The number of values that a group of [`VariationSums`] takes.
pub const VALUES_PER_GROUP: usize = LANES * PER_LANE;

arguments! {
    /// The differences between neighbours in some grids.
    pub struct Differences<'a> {
        /// Fewer than [`Divisor::LIMIT`] values, grid after grid.
        pub values: In<'a, f32>,
        /// The number of points along each axis, the fastest first.
        pub size: [Divisor; 3],
        /// One over the number of differences along each axis.
        pub weights: [f32; 3],
    }
}

impl Differences<'_> {
    /// Along each axis, a value less the one before it and less the one after it. A missing neighbour gives zero.
    #[inline(always)]
    fn around(&self, index: usize) -> [[f32; 2]; 3] {
        let (value, mut differences) = (self.values.get(index), [[0.0; 2]; 3]);
        let (mut rest, mut stride) = (index as u32, 1);
        unroll::<3>(
            #[inline(always)]
            |axis| {
                let (side, position);
                (side, (rest, position)) = (self.size[axis].get(), self.size[axis].div_rem(rest));
                if position > 0 {
                    differences[axis][0] = value - self.values.get(index - stride);
                }
                if position + 1 < side {
                    differences[axis][1] = value - self.values.get(index + stride);
                }
                stride *= side as usize;
            },
        );
        differences
    }

    /// The terms of the total variation between a value and those before it.
    #[inline(always)]
    pub fn variation(&self, index: usize) -> f32 {
        let ([[x, _], [y, _], [z, _]], weights) = (self.around(index), self.weights);
        fma(weights[0] * x, x, fma(weights[1] * y, y, weights[2] * z * z))
    }

    /// The derivative of the total variation with respect to a value.
    #[inline(always)]
    pub fn derivative(&self, index: usize) -> f32 {
        let ([x, y, z], weights) = (self.around(index), self.weights);
        2.0 * fma(weights[0], x[0] + x[1], fma(weights[1], y[0] + y[1], weights[2] * (z[0] + z[1])))
    }
}

arguments! {
    /// Sums the terms of each group's values.
    pub struct VariationSums<'a> {
        /// The input.
        pub differences: Differences<'a>,
        /// One sum a group.
        pub sums: Out<'a, f32>,
    }
}

impl VariationSums<'_> {
    #[inline(always)]
    fn share(&self, group: usize, lane: usize) -> f32 {
        let (mut sum, mut index) = (0.0, group * VALUES_PER_GROUP + lane);
        while index < self.differences.values.len().min((group + 1) * VALUES_PER_GROUP) {
            sum += self.differences.variation(index);
            index += LANES;
        }
        sum
    }
}

impl GroupKernel for VariationSums<'_> {
    const LANES: u32 = LANES as u32;
    const SHARED_BYTES: usize = LANES * size_of::<f32>();

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let share = self.share(lane.group(), lane.index() as usize);
        if let Some(total) = group_total(lane, shared.take(LANES as u32), share) {
            self.sums.set(lane.group(), total);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut shares = [0.0; LANES];
        for (lane, share) in shares.iter_mut().enumerate() {
            *share = self.share(group, lane);
        }
        self.sums.set(group, serial_total(&shares));
    }
}

arguments! {
    /// Differentiates the total variation with respect to each value.
    pub struct VariationGradients<'a> {
        /// The input.
        pub differences: Differences<'a>,
        /// One value: the gradient with respect to the total variation.
        pub upstream: In<'a, f32>,
        /// The result.
        pub gradients: Out<'a, f32>,
    }
}

impl MapKernel for VariationGradients<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.gradients.set(index, self.upstream.get(0) * self.differences.derivative(index));
    }
}

entry_point!(group variation_sums: VariationSums<'_>);
entry_point!(map variation_gradients: VariationGradients<'_>);
