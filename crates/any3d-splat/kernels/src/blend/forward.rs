//! The forward pass's two schedules, and what it writes for a pixel.

use any3d_device::math::fma;
use any3d_device::{GroupKernel, Lane, Out, SharedMemory, SoloLane, arguments, entry_point, unroll};

use super::features::{channels_of, for_each_feature};
use super::forward_pixels::{NO_ENTRY, Pixels, RUN};
use super::queue::{Queue, Splat};
use super::walk::Pick;
use super::{
    Block, Canvas, Features, GROUP_BLOCKS, LANES, Lists, MIN_COVER, Narrow, PIXELS, Plane, Rays, Rgb,
    Surface, Wide, Width, each, is_light, own_pixel,
};
use crate::shape::{Bounds, Central, Ellipses, Ellipsoids, HALF, Scattered, Shape, Surfels};

/// The pixels of a block that have not ended.
///
/// At the edge of a dense crowd a few never do, and would have the block blend its whole list for them.
struct Window {
    open: u32,
    bounds: Bounds,
}

impl Window {
    /// A whole block on the grid. Off it, the first call of [`Self::follow`] finds the bounds.
    #[inline(always)]
    fn new<S: Shape>() -> Self {
        let bounds = Bounds { middle: [0.0; 2], reach: [HALF, HALF, 0.0, 0.0] };
        Self { open: if S::IS_ON_GRID { PIXELS as u32 } else { 0 }, bounds }
    }

    /// Shrinks to the pixels that are open now, and says whether any is. All lanes call it.
    #[inline(always)]
    fn follow<S: Shape, W: Width, const N: usize>(
        &mut self,
        lane: &impl Lane,
        rays: &Rays<N>,
        pixels: &Pixels<W, N>,
    ) -> bool {
        let open = pixels.count_open(lane);
        if open > 0 && open != self.open {
            *self = Self { open, bounds: rays.bounds::<S>(lane, |nth| pixels.is_open(nth)) };
        }
        open > 0
    }
}

arguments! {
    /// Blends one pass's channels. The first pass writes all else too.
    pub struct Blend<'a, S: Shape, W: Width> {
        /// The footprints.
        pub shape: S,
        /// The number of features.
        pub width: W,
        /// The images.
        pub canvas: Canvas<'a>,
        /// Each cell's rows.
        pub lists: Lists<'a>,
        /// What is blended.
        pub features: Features<'a>,
        /// All channels of each pixel.
        pub colors: Out<'a, f32>,
        /// One less the light that is left.
        pub alphas: Out<'a, f32>,
        /// For a surface.
        pub normals: Out<'a, [f32; 3]>,
        /// For a surface: the sum over all ordered pairs of splats of their weights times their distance in depth.
        pub distortions: Out<'a, f32>,
        /// For a surface: the depth of the last splat that more than half the light reaches.
        pub medians: Out<'a, f32>,
        /// The [`Plane`]s that the backward pass needs, or nothing.
        pub trace: Out<'a, f32>,
        /// [`Lists::mark_words`] zeros for the backward pass too, or nothing.
        pub marks: Out<'a, u32>,
    }
}

impl<S: Shape, W: Width> Blend<'_, S, W> {
    #[inline(always)]
    fn keep(&self, plane: Plane, place: usize, value: f32) {
        if !self.trace.is_empty() {
            self.trace.set(self.canvas.in_plane(plane, place), value);
        }
    }

    #[inline(always)]
    fn write<const N: usize>(&self, block: Block, pixel: u32, pixels: &Pixels<W, N>, nth: usize) {
        let Some(place) = self.canvas.place(block, pixel) else { return };
        let (features, light, pass) = (&self.features, pixels.light[nth], self.features.pass::<S, W>());
        let (start, background) =
            (place * pass.all_channels + pass.first, features.background::<W>(pass, block.image));
        let colors = self.colors.slice(start..start + pass.channels);
        for_each_feature::<W>(|at| {
            if at < pass.channels {
                colors.set(at, fma(light, background[at], pixels.sums[at][nth]));
            }
        });
        if pass.divides_depth {
            let depth = colors.get(pass.colors);
            self.keep(Plane::Depth, place, depth);
            colors.set(pass.colors, depth / (1.0 - light).max(MIN_COVER));
        }
        if pass.first > 0 {
            return;
        }
        self.alphas.set(place, 1.0 - light);
        self.keep(Plane::Light, place, light);
        self.keep(Plane::End, place, f32::from_bits(pixels.last[nth].wrapping_add(1)));
        if S::IS_SURFACE {
            let (sum, median) =
                (|at: usize| pixels.sums[channels_of::<S, W>() + at][nth], pixels.median[nth]);
            let depth_at = |entry: u32| features.last_channel(self.lists.rows.get(entry as usize) as usize);
            self.normals.set(place, [sum(0), sum(1), sum(2)]);
            self.distortions.set(place, 2.0 * pixels.distortion[nth]);
            self.medians.set(place, if median == NO_ENTRY { 0.0 } else { depth_at(median) });
            self.keep(Plane::Depth, place, sum(3));
            self.keep(Plane::Median, place, f32::from_bits(median));
        }
    }

    /// A picked splat, which is marked, unless it misses the window.
    #[inline(always)]
    fn fetch(&self, block: Block, frame: &S::Frame, window: &Window, pick: Pick) -> Option<Splat<W>> {
        let splat = Splat::fetch((&self.shape, frame), &self.features, pick, |form| {
            S::may_reach(form, &window.bounds)
        })?;
        if !self.marks.is_empty() {
            self.marks
                .atomic(self.lists.mark_plane(block).start + pick.entry as usize / 32)
                .or(1 << (pick.entry % 32));
        }
        Some(splat)
    }

    /// A lane's part of a block, with `N` pixels.
    #[inline(always)]
    fn blend<const N: usize>(&self, lane: &impl Lane, queue: &Queue<S, W, false>, block: Block) {
        let (selection, frame) = (self.lists.select(block), self.shape.frame(block.image, block.middle()));
        let rays =
            Rays::<N>::new((&self.shape, &frame), &self.canvas, block, |nth| own_pixel::<N>(lane, nth));
        let (mut pixels, mut window) = (Pixels::<W, N>::new(&rays), Window::new::<S>());
        selection.walk::<false>(lane, self.lists.rows, |pick| {
            if !window.follow::<S, W, N>(lane, &rays, &pixels) {
                return false;
            }
            let (count, mut slot) = (queue.refill(lane, self.fetch(block, &frame, &window, pick)), 0);
            let stride =
                if is_light::<S, W>() { RUN as u32 } else { 1 + (W::FEATURES <= Narrow::FEATURES) as u32 };
            while slot + stride <= count {
                let splats = queue.part(slot, stride);
                let is_any_open = if is_light::<S, W>() {
                    pixels.add_run::<S>(
                        lane,
                        &rays,
                        &[splats.get(0), splats.get(1), splats.get(2), splats.get(3)],
                    )
                } else {
                    unroll::<2>(|nth| {
                        if nth < stride as usize {
                            pixels.add::<S>(&rays, &splats.get(nth as u32));
                        }
                    });
                    lane.ballot(pixels.is_any_open()) != 0
                };
                if !is_any_open {
                    return false;
                }
                slot += stride;
            }
            unroll::<3>(|nth| {
                if nth + 1 < stride as usize && slot + (nth as u32) < count {
                    pixels.add::<S>(&rays, &queue.get(slot + nth as u32));
                }
            });
            true
        });
        each::<N>(|nth| self.write(block, own_pixel::<N>(lane, nth), &pixels, nth));
    }
}

impl<S: Shape, W: Width> GroupKernel for Blend<'_, S, W> {
    const LANES: u32 = LANES;
    const REGISTERS: u32 = if W::FEATURES == Wide::FEATURES { 128 } else { S::REGISTERS[0] };
    const SHARED_BYTES: usize = Queue::<S, W, false>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let queue = Queue::new(lane, &mut shared);
        self.canvas.for_each_block(lane, |block| match lane.wave_width() {
            32 => self.blend::<2>(lane, &queue, block),
            _ => self.blend::<1>(lane, &queue, block),
        });
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        for nth in 0..GROUP_BLOCKS {
            let Some(block) = self.canvas.block(group, nth) else { continue };
            let (mut selection, frame) =
                (self.lists.select(block), self.shape.frame(block.image, block.middle()));
            let rays = Rays::<PIXELS>::new((&self.shape, &frame), &self.canvas, block, |nth| nth as u32);
            let (mut pixels, mut window, mut blended) =
                (Pixels::<W, PIXELS>::new(&rays), Window::new::<S>(), 0);
            let lane = SoloLane { group };
            selection.end =
                if window.follow::<S, W, PIXELS>(&lane, &rays, &pixels) { selection.end } else { 0 };
            selection.walk_serial::<false>(
                self.lists.rows,
                #[inline(always)]
                |pick| {
                    let Some(splat) = self.fetch(block, &frame, &window, pick) else { return true };
                    pixels.add::<S>(&rays, &splat);
                    blended += 1;
                    blended % 8 != 0 || window.follow::<S, W, PIXELS>(&lane, &rays, &pixels)
                },
            );
            for nth in 0..PIXELS {
                self.write(block, nth as u32, &pixels, nth);
            }
        }
    }
}

entry_point!(group blend_ellipses_rgb: Blend<'_, Ellipses<'_>, Rgb>);
entry_point!(group blend_ellipses: Blend<'_, Ellipses<'_>, Narrow>);
entry_point!(group blend_ellipses_wide: Blend<'_, Ellipses<'_>, Wide>);
entry_point!(group blend_surfels: Blend<'_, Surfels<'_>, Surface>);
entry_point!(group blend_surfels_wide: Blend<'_, Surfels<'_>, Wide>);
entry_point!(group blend_ellipsoids_central: Blend<'_, Ellipsoids<'_, Central>, Narrow>);
entry_point!(group blend_ellipsoids: Blend<'_, Ellipsoids<'_, Scattered>, Narrow>);
entry_point!(group blend_ellipsoids_wide: Blend<'_, Ellipsoids<'_, Scattered>, Wide>);
