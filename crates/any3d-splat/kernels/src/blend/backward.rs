//! What the backward pass reads for a pixel and adds to a row, and its schedule on the CPU.

use any3d_device::math::fma;
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, SoloLane, arguments, entry_point, unroll};

use super::backward_pixels::{Pixels, Shares, pulled};
use super::backward_wave::Wave;
use super::features::{channels_of, for_each_feature, load};
use super::lists::Selection;
use super::queue::Splat;
use super::{
    Block, Canvas, Features, GROUP_BLOCKS, LANES, Lists, MIN_COVER, Narrow, PIXELS, Plane, Rays, Rgb,
    SURFACE_FEATURES, Surface, Wide, Width, each,
};
use crate::shape::{Central, Ellipses, Ellipsoids, SIDE, Scattered, Shape, Sums, Surfels};

arguments! {
    /// Adds one pass's gradients. The first pass takes those of all but the channels too. Empty ones are zeros.
    pub struct BlendBackward<'a, S: Shape, W: Width> {
        /// As in the forward pass.
        pub shape: S,
        /// The number of features.
        pub width: W,
        /// As in the forward pass.
        pub canvas: Canvas<'a>,
        /// As in the forward pass.
        pub lists: Lists<'a>,
        /// As in the forward pass.
        pub features: Features<'a>,
        /// What the forward pass left.
        pub trace: In<'a, f32>,
        /// That too.
        pub marks: In<'a, u32>,
        /// An input.
        pub by_colors: In<'a, f32>,
        /// An input.
        pub by_alphas: In<'a, f32>,
        /// An input.
        pub by_normals: In<'a, [f32; 3]>,
        /// An input.
        pub by_distortions: In<'a, f32>,
        /// An input.
        pub by_medians: In<'a, f32>,
        /// Whether to sum the sizes of the centres' gradients too.
        pub sums_sizes: bool,
        /// For each row: the shape's gradients, for a surface the normal's and one of filler, and the channels'.
        pub sums: Out<'a, f32>,
        /// The distance between those rows.
        pub stride: u32,
        /// Added to, unless this is empty.
        pub by_backgrounds: Out<'a, f32>,
    }
}

impl<S: Shape, W: Width> BlendBackward<'_, S, W> {
    const FIRST_CHANNEL: usize = S::COLUMNS + if S::IS_SURFACE { SURFACE_FEATURES } else { 0 };

    #[inline(always)]
    pub(super) fn has_depth_terms(&self) -> bool {
        S::IS_SURFACE
            && self.features.first == 0
            && !(self.by_distortions.is_empty() && self.by_medians.is_empty())
    }

    /// The column of a feature's gradient.
    #[inline(always)]
    pub(super) fn column(&self, at: usize) -> usize {
        match at.checked_sub(channels_of::<S, W>()).filter(|_| S::IS_SURFACE) {
            Some(part) => S::COLUMNS + part,
            None => Self::FIRST_CHANNEL + self.features.pass::<S, W>().first + at,
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> Out<'_, f32> {
        let start = row as usize * self.stride as usize;
        self.sums.slice(start..start + self.stride as usize)
    }

    /// A feature past the last channel has no column, and only ever a zero.
    #[inline(always)]
    pub(super) fn add(&self, row: u32, column: usize, value: f32) {
        if value != 0.0 {
            self.row(row).atomic(column).add(value);
        }
    }

    #[inline(always)]
    pub(super) fn add_to_last_channel(&self, row: u32, value: f32) {
        self.add(row, Self::FIRST_CHANNEL + self.features.channels as usize - 1, value);
    }

    #[inline(always)]
    fn read<const N: usize>(&self, image: u32, place: usize, pixels: &mut Pixels<W, N>, nth: usize) {
        let (pass, channels) = (self.features.pass::<S, W>(), channels_of::<S, W>());
        let kept = |plane: Plane| self.trace.get(self.canvas.in_plane(plane, place));
        let once =
            |values: In<f32>| if pass.first > 0 || values.is_empty() { 0.0 } else { values.get(place) };
        let (light, mut behind) = (kept(Plane::Light), -once(self.by_alphas));
        let mut by_colors = load::<W>(self.by_colors, place * pass.all_channels + pass.first, pass.channels);
        if pass.divides_depth && !self.by_colors.is_empty() {
            let cover = (1.0 - light).max(MIN_COVER);
            let by_depth = self.by_colors.get((place + 1) * pass.all_channels - 1) / cover;
            behind = fma(by_depth, kept(Plane::Depth) / cover, behind);
            for_each_feature::<W>(|at| {
                by_colors[at] = if at == pass.colors { by_depth } else { by_colors[at] }
            });
        }
        let background = self.features.background::<W>(pass, image);
        for_each_feature::<W>(|at| {
            (behind, pixels.by_features[at][nth]) =
                (fma(by_colors[at], background[at], behind), by_colors[at]);
        });
        (pixels.light[nth], pixels.behind[nth], pixels.end[nth]) =
            (light, behind, kept(Plane::End).to_bits());
        if S::IS_SURFACE && pass.first == 0 && !self.by_normals.is_empty() {
            let by_normal = self.by_normals.get(place);
            unroll::<3>(|part| pixels.by_features[channels + part][nth] = by_normal[part]);
        }
        if self.has_depth_terms() {
            let terms = &mut pixels.depth;
            (terms.by_distortion[nth], terms.by_median[nth]) =
                (2.0 * once(self.by_distortions), once(self.by_medians));
            (terms.median[nth], terms.balance[nth]) = (kept(Plane::Median).to_bits(), kept(Plane::Depth));
            terms.last_light[nth] = light;
        }
    }

    /// Reads a lane's pixels, and adds the background's gradient. All lanes of the wave call it.
    #[inline(always)]
    pub(super) fn start<const N: usize>(
        &self,
        lane: &impl Lane,
        block: Block,
        pixel: impl Fn(usize) -> u32,
    ) -> Pixels<W, N> {
        let mut pixels = Pixels::empty();
        each::<N>(
            #[inline(always)]
            |nth| {
                if let Some(place) = self.canvas.place(block, pixel(nth)) {
                    self.read(block.image, place, &mut pixels, nth);
                }
            },
        );
        let pass = self.features.pass::<S, W>();
        for channel in
            0..if self.by_backgrounds.is_empty() || self.by_colors.is_empty() { 0 } else { pass.colors }
        {
            let mut own = 0.0;
            each::<N>(|nth| {
                if let Some(place) = self.canvas.place(block, pixel(nth)) {
                    own = fma(
                        self.by_colors.get(place * pass.all_channels + pass.first + channel),
                        pixels.light[nth],
                        own,
                    );
                }
            });
            let sum = lane.wave_sum_f32(own);
            if lane.index_in_wave() == 0 {
                self.by_backgrounds
                    .atomic(block.image as usize * pass.all_colors + pass.first + channel)
                    .add(sum);
            }
        }
        pixels
    }

    /// The entries that the forward pass blended for a wave's pixels. All lanes call it.
    #[inline(always)]
    pub(super) fn select<const N: usize>(
        &self,
        lane: &impl Lane,
        block: Block,
        pixels: &Pixels<W, N>,
    ) -> Selection<'_> {
        let (selection, mut end) = (self.lists.select(block), pixels.last_end());
        for step in 0..lane.wave_width().ilog2() {
            end = end.max(lane.shuffle(end, lane.index() ^ 1 << step));
        }
        let planes = [self.marks.slice(self.lists.mark_plane(block)); 2];
        Selection { end: selection.end.min(lane.uniform(end)), planes, ..selection }
    }

    /// Sums a splat's shares in vectors over the block's columns, and adds them to its row.
    #[inline(always)]
    fn add_serial(
        &self,
        frame: &S::Frame,
        rays: &Rays<PIXELS>,
        pixels: &Pixels<W, PIXELS>,
        splat: &Splat<W>,
        shares: &Shares<PIXELS>,
    ) {
        let pulls = |column: usize| core::array::from_fn(|line| shares.pulls[line * SIDE + column]);
        let (mut columns, mut sizes) = ([[0.0; SIDE]; 16], [0.0; 2]);
        #[allow(clippy::needless_range_loop)]
        for column in 0..SIDE {
            let sums = S::sum_column(&splat.form, |line| rays.get(line * SIDE + column), &pulls(column));
            unroll::<16>(|part| columns[part][column] = sums[part]);
        }
        if self.sums_sizes {
            for column in 0..SIDE {
                let [x, y] = S::sum_sizes(&splat.form, rays.get(column)[0], &pulls(column));
                sizes = [sizes[0] + x, sizes[1] + y];
            }
        }
        let sums: Sums = core::array::from_fn(|part| if part < S::SUMS { total(columns[part]) } else { 0.0 });
        let gradients = self.shape.gradients(splat.row as usize, frame, &splat.form, &sums, sizes);
        for (column, &value) in gradients[..S::COLUMNS].iter().enumerate() {
            self.add(splat.row, column, value);
        }
        for at in 0..pulled::<S, W>() {
            self.add(splat.row, self.column(at), dot(&shares.weights, &pixels.by_features[at]));
        }
        if self.has_depth_terms() {
            self.add_to_last_channel(splat.row, dot(&shares.by_depth, &[1.0; PIXELS]));
        }
    }
}

#[inline(always)]
fn total([a, b, c, d, e, f, g, h]: [f32; SIDE]) -> f32 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
fn dot(left: &[f32; PIXELS], right: &[f32; PIXELS]) -> f32 {
    let mut columns = [0.0; SIDE];
    for line in 0..SIDE {
        for column in 0..SIDE {
            columns[column] = fma(left[line * SIDE + column], right[line * SIDE + column], columns[column]);
        }
    }
    total(columns)
}

impl<S: Shape, W: Width> GroupKernel for BlendBackward<'_, S, W> {
    const LANES: u32 = LANES;
    const REGISTERS: u32 = if W::FEATURES == Wide::FEATURES { 168 } else { S::REGISTERS[1] };
    const SHARED_BYTES: usize = Wave::<S, W>::shared_bytes(2);
    const WAVE64_SHARED_BYTES: usize = Wave::<S, W>::shared_bytes(1);

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let wave = Wave::new(self, lane, &mut shared);
        self.canvas.for_each_block(lane, |block| match lane.wave_width() {
            32 => wave.blend::<2>(lane, block),
            _ => wave.blend::<1>(lane, block),
        });
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        for nth in 0..GROUP_BLOCKS {
            let Some(block) = self.canvas.block(group, nth) else { continue };
            let (frame, lane) = (self.shape.frame(block.image, block.middle()), SoloLane { group });
            let rays = Rays::<PIXELS>::new((&self.shape, &frame), &self.canvas, block, |nth| nth as u32);
            let mut pixels = self.start::<PIXELS>(&lane, block, |nth| nth as u32);
            self.select(&lane, block, &pixels).walk_serial::<true>(
                self.lists.rows,
                #[inline(always)]
                |pick| {
                    if let Some(splat) = Splat::fetch((&self.shape, &frame), &self.features, pick, |_| true) {
                        let shares = pixels.pass::<S>(&rays, &splat, self.has_depth_terms());
                        self.add_serial(&frame, &rays, &pixels, &splat, &shares);
                    }
                    true
                },
            );
        }
    }
}

entry_point!(group blend_ellipses_rgb_backward: BlendBackward<'_, Ellipses<'_>, Rgb>);
entry_point!(group blend_ellipses_backward: BlendBackward<'_, Ellipses<'_>, Narrow>);
entry_point!(group blend_ellipses_wide_backward: BlendBackward<'_, Ellipses<'_>, Wide>);
entry_point!(group blend_surfels_backward: BlendBackward<'_, Surfels<'_>, Surface>);
entry_point!(group blend_surfels_wide_backward: BlendBackward<'_, Surfels<'_>, Wide>);
entry_point!(group blend_ellipsoids_central_backward: BlendBackward<'_, Ellipsoids<'_, Central>, Narrow>);
entry_point!(group blend_ellipsoids_backward: BlendBackward<'_, Ellipsoids<'_, Scattered>, Narrow>);
entry_point!(group blend_ellipsoids_wide_backward: BlendBackward<'_, Ellipsoids<'_, Scattered>, Wide>);
