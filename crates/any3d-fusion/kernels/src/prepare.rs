//! A frame's first step. A group takes a tile: it packs the pixels, notes the farthest, and claims the blocks around
//! their points.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{ceil, fast_max, floor, fma};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point};

use crate::camera::{Camera, Stance, TILE};
use crate::directory::Registry;
use crate::select::{CLAIMS, LOST, PIXELS};

arguments! {
    /// The images of a frame.
    pub struct Frame<'a> {
        /// The depths.
        pub depth: In<'a, f32>,
        /// Three bytes a pixel, or nothing.
        pub rgb: In<'a, u8>,
        /// One number a pixel, or nothing.
        pub intensity: In<'a, f32>,
        /// The greatest valid depth, which is finite.
        pub max_depth: f32,
    }
}

arguments! {
    /// Takes a group for each tile.
    pub struct Prepare<'a> {
        /// The frame.
        pub frame: Frame<'a>,
        /// Its camera.
        pub camera: Camera<'a>,
        /// In voxels.
        pub truncation: f32,
        /// The table, which changes only if it is hashed.
        pub registry: Registry<'a>,
        /// Past so many new blocks, some may go unclaimed.
        pub claim_limit: u32,
        /// The frame's counters.
        pub tally: Out<'a, u32>,
        /// Each pixel's depth in voxels, or 0, with its colour in the upper half.
        pub pixels: Out<'a, u64>,
        /// Each tile's greatest depth.
        pub farthest: Out<'a, f32>,
        /// The pose, for the later steps.
        pub projection: Out<'a, f32>,
    }
}

/// The lowest and the highest place of a box of blocks, in whole numbers.
#[derive(Clone, Copy, PartialEq)]
struct Span(Vec3, Vec3);

/// The first and the last block within a voxel of two coordinates.
#[inline(always)]
fn blocks_between(a: f32, b: f32) -> (f32, f32) {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    (floor(fma(low, 0.125, -0.0625)), floor(fma(high, 0.125, 0.1875)))
}

impl Prepare<'_> {
    #[inline(always)]
    fn begin(&self, stance: &Stance, is_sound: bool) {
        stance.projection().store(self.projection);
        self.tally.set(LOST, !is_sound as u32);
    }

    /// Gives the pixel's depth in voxels, or 0.
    #[inline(always)]
    fn pack(&self, pixel: [u32; 2], is_sound: bool) -> f32 {
        let Some(index) = self.camera.lens.index(pixel) else { return 0.0 };
        let Frame { depth, rgb, intensity, max_depth } = self.frame;
        let depth = depth.get(index);
        let is_valid = is_sound & (depth > 0.0) & (depth <= max_depth);
        let depth = if is_valid { depth * self.camera.placement.voxels_per_unit } else { 0.0 };
        let mut color = 0;
        if !rgb.is_empty() {
            let bytes = rgb.slice(3 * index..3 * index + 3);
            color = u32::from_le_bytes([bytes.get(0), bytes.get(1), bytes.get(2), 0]);
        } else if !intensity.is_empty() {
            color = intensity.get(index).to_bits();
        }
        self.pixels.set(index, depth.to_bits() as u64 | (color as u64) << 32);
        depth
    }

    /// The band around a point is cut into pieces that are no longer than a block.
    #[inline(always)]
    fn pieces(&self) -> u32 {
        if self.registry.layout.is_hashed() { ceil(0.25 * self.truncation) as u32 } else { 0 }
    }

    #[inline(always)]
    fn span(&self, stance: &Stance, pixel: [u32; 2], depth: f32, piece: u32) -> Span {
        let ray = stance.rotation * self.camera.lens.ray(pixel);
        let (point, along) = (stance.position.plus_scaled(ray, depth), ray.normalized());
        let length = 2.0 * self.truncation / self.pieces() as f32;
        let from = point.plus_scaled(along, fma(piece as f32, length, -self.truncation));
        let to = from.plus_scaled(along, length);
        let (x, y, z) =
            (blocks_between(from.x, to.x), blocks_between(from.y, to.y), blocks_between(from.z, to.z));
        Span([x.0, y.0, z.0].into(), [x.1, y.1, z.1].into())
    }

    #[inline(always)]
    fn claim(&self, Span(low, high): Span) {
        // This also leaves out NaN.
        let is_in_reach = low.dot(low) + high.dot(high) < 1e11;
        if !is_in_reach {
            return;
        }
        for z in low.z as i32..high.z as i32 + 1 {
            for y in low.y as i32..high.y as i32 + 1 {
                for x in low.x as i32..high.x as i32 + 1 {
                    self.registry.claim([x, y, z], self.tally.atomic(CLAIMS), self.claim_limit);
                }
            }
        }
    }
}

impl GroupKernel for Prepare<'_> {
    const LANES: u32 = TILE * TILE;
    const SHARED_BYTES: usize = 8 * Self::LANES as usize / 32;

    #[inline(always)]
    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let ((stance, is_sound), [left, top]) = (self.camera.stance(), self.camera.lens.corner(lane.group()));
        let pixel = [left + lane.index() % TILE, top + lane.index() / TILE];
        let depth = self.pack(pixel, is_sound);

        let (depths, counts) = (shared.take::<f32>(Self::LANES / 32), shared.take::<u32>(Self::LANES / 32));
        let (mut farthest, mut count) =
            (lane.wave_fold_f32(depth, fast_max), lane.ballot(depth > 0.0).count_ones());
        if lane.index_in_wave() == 0 {
            depths.set(lane.wave(), farthest);
            counts.set(lane.wave(), count);
        }
        lane.barrier();
        if lane.index() == 0 {
            for wave in 1..Self::LANES / lane.wave_width() {
                (farthest, count) = (fast_max(farthest, depths.get(wave)), count + counts.get(wave));
            }
            self.farthest.set(lane.group(), farthest);
            self.tally.atomic(PIXELS).add(count);
            if lane.group() == 0 {
                self.begin(&stance, is_sound);
            }
        }
        if depth > 0.0 {
            for piece in 0..self.pieces() {
                self.claim(self.span(&stance, pixel, depth, piece));
            }
        }
    }

    #[inline(always)]
    fn run_serial(&self, tile: usize) {
        let ((stance, is_sound), [left, top]) = (self.camera.stance(), self.camera.lens.corner(tile));
        if tile == 0 {
            self.begin(&stance, is_sound);
        }
        let pixel = |at: usize| [left + at as u32 % TILE, top + at as u32 / TILE];
        let (mut depths, mut farthest, mut count) = ([0.0; Self::LANES as usize], 0.0, 0);
        for (at, depth) in depths.iter_mut().enumerate() {
            *depth = self.pack(pixel(at), is_sound);
            (farthest, count) = (fast_max(farthest, *depth), count + (*depth > 0.0) as u32);
        }
        self.farthest.set(tile, farthest);
        self.tally.atomic(PIXELS).add(count);

        let mut bounds = [[0.0; Self::LANES as usize]; 6];
        for piece in 0..self.pieces() {
            // This loop stands alone so that it runs in vectors.
            for (at, &depth) in depths.iter().enumerate() {
                let Span(low, high) = self.span(&stance, pixel(at), depth, piece);
                [bounds[0][at], bounds[1][at], bounds[2][at]] = low.to_array();
                [bounds[3][at], bounds[4][at], bounds[5][at]] = high.to_array();
            }
            // Most pixels need the blocks of the one before, or of the one above.
            let span = |at: usize| {
                let corner =
                    |first: usize| vec3(bounds[first][at], bounds[first + 1][at], bounds[first + 2][at]);
                Span(corner(0), corner(3))
            };
            for at in (0..depths.len()).filter(|&at| depths[at] > 0.0) {
                let repeats =
                    |back: usize| at >= back && depths[at - back] > 0.0 && span(at - back) == span(at);
                if !repeats(1) && !repeats(TILE as usize) {
                    self.claim(span(at));
                }
            }
        }
    }
}

entry_point!(group claim_blocks: Prepare<'_>);
