//! Splats beside other things: the projections of all objects in one list, which a pixel blends up to its opaque depth.

use core::f32::consts::LOG2_E;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_exp2, fast_log2, fma};
use any3d_device::{
    Divisor, GroupKernel, In, Lane, MapKernel, Out, SharedMemory, Vec4, arguments, entry_point,
};

use crate::canvas::Canvas;
use crate::slabs::fast_min;
use crate::veil::Veil;

// These three are splatting's own, so that splats look the same beside other things as alone.
const MIN_EXPONENT: f32 = -7.994_353_3;
const MAX_ALPHA: f32 = 0.999;
pub(crate) const MIN_LIGHT: f32 = 1e-4;

/// The side of a tile in pixels.
pub const TILE: u32 = 16;

/// The number of vectors for a splat.
pub const SPLAT_VECTORS: usize = 3;

/// The number of pixels in a row that the CPU takes as one vector.
const RUN: usize = 8;

arguments! {
    /// Writes one object's projected splats among those of all.
    pub struct JoinSplats<'a> {
        /// Half the size of each one's box, or zeros if it is not seen.
        pub radii: In<'a, [i32; 2]>,
        /// In pixels.
        pub centres: In<'a, [f32; 2]>,
        /// Of the centres.
        pub depths: In<'a, f32>,
        /// The upper triangles of the inverse covariances.
        pub conics: In<'a, [f32; 3]>,
        /// The alpha at the centre.
        pub opacities: In<'a, f32>,
        /// Toward the camera.
        pub colors: In<'a, Vec3>,
        /// The place of the first among all.
        pub first: usize,
        /// For binning.
        pub all_radii: Out<'a, [i32; 2]>,
        /// For binning.
        pub all_centres: Out<'a, [f32; 2]>,
        /// For binning.
        pub all_depths: Out<'a, f32>,
        /// [`SPLAT_VECTORS`] for each.
        pub splats: Out<'a, Vec4<f32>>,
    }
}

impl MapKernel for JoinSplats<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ([wide, high], [x, y], depth) =
            (self.radii.get(index), self.centres.get(index), self.depths.get(index));
        let row = self.first + index;
        self.all_radii.set(row, [wide, high]);
        self.all_centres.set(row, [x, y]);
        self.all_depths.set(row, depth);
        if wide > 0 || high > 0 {
            let ([xx, xy, yy], color) = (self.conics.get(index), self.colors.get(index));
            // Else it would spoil the pixels in which it has no weight.
            let color = if color.is_finite() { color } else { Vec3::ZERO };
            let vectors = self.splats.slice(SPLAT_VECTORS * row..SPLAT_VECTORS * (row + 1));
            vectors.set(0, Vec4([x, y, -0.5 * LOG2_E * xx, -LOG2_E * xy]));
            vectors
                .set(1, Vec4([-0.5 * LOG2_E * yy, fast_log2(self.opacities.get(index)), depth, wide as f32]));
            vectors.set(2, Vec4([color.x, color.y, color.z, high as f32]));
        }
    }
}

/// What [`JoinSplats`] wrote for one.
#[derive(Clone, Copy)]
pub(crate) struct Splat {
    centre: [f32; 2],
    /// The three quadratic terms of the alpha's logarithm to base 2, and its constant.
    terms: [f32; 4],
    radii: [f32; 2],
    pub depth: f32,
    pub color: Vec3,
}

impl Splat {
    /// Zero where it is too faint to count. It has no branch, so that it vectorises.
    #[inline(always)]
    pub fn alpha(&self, x: f32, y: f32) -> f32 {
        let ([xx, xy, yy, constant], x, y) = (self.terms, self.centre[0] - x, self.centre[1] - y);
        let exponent = fma(fma(yy, y, xy * x), y, fma(xx * x, x, constant));
        let clamped = fast_min(fast_exp2(exponent), MAX_ALPHA);
        if exponent >= MIN_EXPONENT { clamped } else { 0.0 }
    }
}

arguments! {
    /// The splats that reach each tile of the picture, nearest first.
    pub struct SplatLists<'a> {
        /// From [`JoinSplats`].
        pub splats: In<'a, Vec4<f32>>,
        /// Each tile's first entry, or none if there are no splats.
        pub starts: In<'a, u32>,
        /// Each entry's splat.
        pub rows: In<'a, u32>,
        /// The number of tiles in a row.
        pub across: Divisor,
    }
}

impl SplatLists<'_> {
    /// The rows of a pixel's tile.
    #[inline(always)]
    pub(crate) fn of(&self, [x, y]: [u32; 2]) -> In<'_, u32> {
        let tile = (y / TILE * self.across.get() + x / TILE) as usize;
        let start = |tile: usize| {
            if tile < self.starts.len() { self.starts.get(tile) as usize } else { self.rows.len() }
        };
        self.rows.slice(start(tile)..start(tile + 1))
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: u32) -> Splat {
        let vectors = self.splats.slice(SPLAT_VECTORS * row as usize..SPLAT_VECTORS * (row as usize + 1));
        let (Vec4([x, y, xx, xy]), Vec4([yy, constant, depth, wide])) = (vectors.get(0), vectors.get(1));
        let Vec4([red, green, blue, high]) = vectors.get(2);
        Splat {
            centre: [x, y],
            terms: [xx, xy, yy, constant],
            radii: [wide, high],
            depth,
            color: vec3(red, green, blue),
        }
    }
}

/// Pixels in a row, on their way from front to back.
#[derive(Clone, Copy)]
struct Run<const N: usize> {
    /// The depth at which each ends, which is zero once it has.
    far: [f32; N],
    light: [f32; N],
    /// Red, green, blue and depth.
    sums: [[f32; N]; 4],
}

impl<const N: usize> Run<N> {
    #[inline(always)]
    fn add(&mut self, splat: &Splat, [x, y]: [u32; 2]) {
        for nth in 0..N {
            let (alpha, light) =
                (splat.alpha(x as f32 + (nth as f32 + 0.5), y as f32 + 0.5), self.light[nth]);
            let is_open = (splat.depth < self.far[nth]) & (fma(-alpha, light, light) > MIN_LIGHT);
            let weight = if is_open { alpha * light } else { 0.0 };
            let [red, green, blue, depth] = &mut self.sums;
            (red[nth], green[nth]) =
                (fma(weight, splat.color.x, red[nth]), fma(weight, splat.color.y, green[nth]));
            (blue[nth], depth[nth]) =
                (fma(weight, splat.color.z, blue[nth]), fma(weight, splat.depth, depth[nth]));
            (self.light[nth], self.far[nth]) = (light - weight, if is_open { self.far[nth] } else { 0.0 });
        }
    }

    #[inline(always)]
    fn is_open(&self) -> bool {
        self.far.iter().fold(false, |any, &far| any | (far > 0.0))
    }
}

arguments! {
    /// The veil where there are no volumes. A group takes a tile.
    pub struct BlendSplats<'a> {
        /// The picture's height.
        pub height: u32,
        /// It is only read.
        pub canvas: Canvas<'a>,
        /// The splats.
        pub lists: SplatLists<'a>,
        /// The result.
        pub veil: Veil<'a>,
    }
}

impl BlendSplats<'_> {
    #[inline(always)]
    fn pixel(&self, tile: usize, right: u32, down: u32) -> [u32; 2] {
        let (y, x) = self.lists.across.div_rem(tile as u32);
        [x * TILE + right, y * TILE + down]
    }

    #[inline(always)]
    fn start<const N: usize>(&self, [x, y]: [u32; 2]) -> Run<N> {
        let mut run = Run { far: [0.0; N], light: [1.0; N], sums: [[0.0; N]; 4] };
        for nth in 0..N {
            if x + (nth as u32) < self.canvas.width && y < self.height {
                run.far[nth] = self.canvas.depth([x + nth as u32, y]);
            }
        }
        run
    }

    #[inline(always)]
    fn finish<const N: usize>(
        &self,
        Run { light, sums: [red, green, blue, depth], .. }: &Run<N>,
        [x, y]: [u32; 2],
    ) {
        for nth in 0..N {
            if x + (nth as u32) < self.canvas.width && y < self.height {
                let place = self.canvas.place([x + nth as u32, y]);
                self.veil.put(place, vec3(red[nth], green[nth], blue[nth]), depth[nth], light[nth]);
            }
        }
    }
}

impl GroupKernel for BlendSplats<'_> {
    const LANES: u32 = TILE * TILE;
    const SHARED_BYTES: usize = 0;

    /// A wave has a compact block of pixels, and its lanes all load the same splat.
    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (half, own) = (lane.index() / (Self::LANES / 2), lane.index() % (Self::LANES / 2));
        let pixel = self.pixel(lane.group(), half * TILE / 2 + own % (TILE / 2), own / (TILE / 2));
        let (mut run, rows, mut entry) = (self.start::<1>(pixel), self.lists.of(pixel), 0);
        while entry < rows.len() && run.is_open() {
            run.add(&self.lists.get(rows.get(entry)), pixel);
            entry += 1;
        }
        self.finish(&run, pixel);
    }

    /// A splat goes only to the runs that its box touches.
    #[inline(always)]
    fn run_serial(&self, tile: usize) {
        const ACROSS: usize = TILE as usize / RUN;
        let corner = self.pixel(tile, 0, 0);
        let first = |run: usize| [corner[0] + (run % ACROSS * RUN) as u32, corner[1] + (run / ACROSS) as u32];
        let mut runs: [Run<RUN>; ACROSS * TILE as usize] = core::array::from_fn(|run| self.start(first(run)));
        let rows = self.lists.of(corner);
        for entry in 0..rows.len() {
            if entry % 64 == 0 && !runs.iter().any(Run::is_open) {
                break;
            }
            let splat = self.lists.get(rows.get(entry));
            let end = |axis: usize, more: f32| {
                ((splat.centre[axis] - corner[axis] as f32 + more) as u32).min(TILE) as usize
            };
            let columns = end(0, -splat.radii[0]) / RUN..end(0, splat.radii[0] + 1.0).div_ceil(RUN);
            for row in end(1, -splat.radii[1])..end(1, splat.radii[1] + 1.0) {
                for run in columns.clone().map(|column| row * ACROSS + column) {
                    if runs[run].is_open() {
                        runs[run].add(&splat, first(run));
                    }
                }
            }
        }
        for (nth, run) in runs.iter().enumerate() {
            self.finish(run, first(nth));
        }
    }
}

entry_point!(map join_splats: JoinSplats<'_>);
entry_point!(group blend_splats: BlendSplats<'_>);
