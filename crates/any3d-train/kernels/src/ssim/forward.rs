//! The similarity of each pixel, its sum over each tile, and the derivatives for the backward pass.

use any3d_device::math::fma;
use any3d_device::{GroupKernel, Lane, Out, SharedMemory, arguments, entry_point, unroll};

use super::index::{moments, similarity};
use super::tile::{HALO_ROWS, LANES, PLANES, Pixels, ROWS, Tiling};
use super::window::{BLUR_BYTES, BlurredDown, RADIUS, blur_row};
use crate::total::{group_total, serial_total};

arguments! {
    /// Compares one tile a group. What it writes for each pixel has the layout of `images`.
    pub struct SsimForward<'a> {
        /// The size of all the images.
        pub tiling: Tiling,
        /// The images that get a gradient.
        pub images: Pixels<'a>,
        /// What they are compared with.
        pub targets: Pixels<'a>,
        /// A factor for each pixel's term in the sum, or empty for ones.
        pub weights: Pixels<'a>,
        /// What keeps the luminance term and the structure term from dividing by zero.
        pub constants: [f32; 2],
        /// Pixels this near to the border are left out of the sum.
        pub margin: u32,
        /// The factor of each pixel's absolute difference in the sum, margin or not.
        pub distance_weight: f32,
        /// One sum a tile.
        pub sums: Out<'a, f32>,
        /// The similarity of each pixel, unless it is empty.
        pub map: Out<'a, f32>,
        /// The derivatives of each pixel's term, unless they are empty.
        pub derivatives: [Out<'a, f32>; 3],
    }
}

impl SsimForward<'_> {
    /// A pixel's similarity, its term in the sum, and that term's derivatives.
    #[inline(always)]
    fn pixel(
        &self,
        moments: [f32; 4],
        difference: f32,
        weight: f32,
        is_counted: bool,
    ) -> (f32, f32, [f32; 3]) {
        let (index, [a, b, c]) = similarity(moments, self.constants);
        let weighted = |value: f32| if is_counted { weight * value } else { 0.0 };
        (
            index,
            fma(self.distance_weight, difference.abs(), weighted(index)),
            [weighted(a), weighted(b), weighted(c)],
        )
    }
}

impl GroupKernel for SsimForward<'_> {
    const LANES: u32 = LANES as u32;
    const SHARED_BYTES: usize = BLUR_BYTES + LANES * size_of::<f32>();

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (tile, own) = (self.tiling.tile(lane.group()), lane.index());
        let values = tile.column::<HALO_ROWS>(self.images, own);
        let targets = tile.column::<HALO_ROWS>(self.targets, own);
        let blurred = BlurredDown::new(
            lane,
            &mut shared,
            #[inline(always)]
            |row| moments(values[row], targets[row]),
        );

        let mut sum = 0.0;
        if tile.has_lane(own, 0) {
            let weights =
                if self.weights.values.is_empty() { [1.0; ROWS] } else { tile.column(self.weights, own) };
            let mut differences = [0.0; ROWS];
            if self.distance_weight != 0.0 {
                let (values, targets) =
                    (tile.column::<ROWS>(self.images, own), tile.column::<ROWS>(self.targets, own));
                unroll::<ROWS>(|row| differences[row] = values[row] - targets[row]);
            }
            unroll::<ROWS>(
                #[inline(always)]
                |row| {
                    if !tile.has_row(row, 0) {
                        return;
                    }
                    let is_counted = tile.has_lane(own, self.margin) & tile.has_row(row, self.margin);
                    let (index, term, derivatives) =
                        self.pixel(blurred.across(row, own), differences[row], weights[row], is_counted);
                    sum += term;
                    let element = tile.element(self.images.strides, row, own);
                    if !self.map.is_empty() {
                        self.map.set(element, index);
                    }
                    if !self.derivatives[0].is_empty() {
                        unroll::<3>(|moment| self.derivatives[moment].set(element, derivatives[moment]));
                    }
                },
            );
        }
        if let Some(total) = group_total(lane, shared.take(LANES as u32), sum) {
            self.sums.set(lane.group(), total);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let tile = self.tiling.tile(group);
        let (mut values, mut targets) = ([[0.0; LANES]; HALO_ROWS], [[0.0; LANES]; HALO_ROWS]);
        let mut weights = [[1.0; LANES]; ROWS];
        tile.gather(self.images, &mut values);
        tile.gather(self.targets, &mut targets);
        if !self.weights.values.is_empty() {
            tile.gather(self.weights, &mut weights);
        }
        let counts: [bool; LANES] = core::array::from_fn(|lane| tile.has_lane(lane as u32, self.margin));

        let (mut sums, mut map) = ([0.0; LANES], [[0.0; LANES]; ROWS]);
        let mut derivatives = [[[0.0; LANES]; ROWS]; 3];
        for row in 0..ROWS {
            let row_counts = tile.has_row(row, self.margin);
            blur_row(
                #[inline(always)]
                |tap, lane| moments(values[row + tap][lane], targets[row + tap][lane]),
                #[inline(always)]
                |lane, moments| {
                    let (line, column) = (row + RADIUS as usize, lane + RADIUS as usize * PLANES);
                    let difference = values[line][column] - targets[line][column];
                    let (index, term, by_moment) =
                        self.pixel(moments, difference, weights[row][lane], row_counts & counts[lane]);
                    sums[lane] += term;
                    map[row][lane] = index;
                    unroll::<3>(|moment| derivatives[moment][row][lane] = by_moment[moment]);
                },
            );
        }

        self.sums.set(group, serial_total(&sums));
        for (rows, output) in derivatives.iter().zip(self.derivatives).chain([(&map, self.map)]) {
            if !output.is_empty() {
                tile.scatter(rows, output, self.images.strides);
            }
        }
    }
}

entry_point!(group ssim_forward: SsimForward<'_>);
