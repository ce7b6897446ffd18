//! A frame's last step. Groups share out the listed blocks, whose number the host does not know yet, and a lane takes
//! four voxels of a row. Only what the frame changes is loaded.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, sqrt};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point, unroll};

use crate::blocks::{HEADER_WORDS, INSIDE_LAYERS, LINKS, VOXELS, block_values, is_inside, to_vector};
use crate::camera::{Lens, Projection};
use crate::directory::Directory;
use crate::select::READY;

/// Enough groups to fill any GPU.
pub const MAX_GROUPS: usize = 8192;

const QUADS: usize = VOXELS / 4;

arguments! {
    /// Takes a group for each block that there is room for, up to [`MAX_GROUPS`].
    pub struct Integrate<'a> {
        /// The frame's lens.
        pub lens: Lens,
        /// Its pose.
        pub projection: In<'a, f32>,
        /// Its packed pixels.
        pub pixels: In<'a, u64>,
        /// One over the truncation in voxels.
        pub inverse_truncation: f32,
        /// The limit of a weight.
        pub max_weight: f32,
        /// Voxels from here on stay unseen.
        pub end: Vec3,
        /// The blocks before this frame.
        pub count: u32,
        /// The frame's counters.
        pub tally: In<'a, u32>,
        /// The blocks to update.
        pub list: In<'a, Vec4<i32>>,
        /// The table.
        pub directory: Directory<'a>,
        /// The channels of colour.
        pub channels: u32,
        /// The blocks' headers.
        pub headers: Out<'a, u32>,
        /// Their values.
        pub values: Out<'a, Vec4<f32>>,
    }
}

/// What a frame says of four voxels.
#[derive(Default)]
struct Samples {
    is_seen: [bool; 4],
    distances: [f32; 4],
    colors: [u32; 4],
}

impl Integrate<'_> {
    /// Links a new block and one of those around it, both ways.
    #[inline(always)]
    fn link(&self, Vec4([x, y, z, block]): Vec4<i32>, link: usize) {
        let step = link as i32;
        let other = self.directory.find([x + step % 3 - 1, y + step / 3 % 3 - 1, z + step / 9 - 1]);
        self.headers.set(block as usize * HEADER_WORDS + link, other);
        if (other != 0) & (other <= self.count) {
            self.headers.set(other as usize * HEADER_WORDS + LINKS - 1 - link, block as u32);
        }
    }

    #[inline(always)]
    fn sample(&self, projection: &Projection, first: Vec3) -> Samples {
        let (start, turn) = (projection.apply(first), projection.to_camera);
        let (step, lens) = (vec3(turn.x.x, turn.y.x, turn.z.x), self.lens);
        let is_row_within = (first.y < self.end.y) & (first.z < self.end.z);
        let (mut depths, mut scales, mut columns, mut rows) = ([0.0; 4], [0.0; 4], [0.0; 4], [0.0; 4]);
        // This loop stands alone so that the CPU does it in vectors.
        unroll::<4>(
            #[inline(always)]
            |at| {
                let point = start.plus_scaled(step, at as f32);
                let inverse = 1.0 / point.z;
                let (across, down) = (point.x * inverse, point.y * inverse);
                (columns[at], rows[at]) = (lens.project(0, across), lens.project(1, down));
                // Distances are along the ray.
                scales[at] = sqrt(fma(across, across, fma(down, down, 1.0))) * self.inverse_truncation;
                depths[at] = point.z;
            },
        );
        let mut samples = Samples::default();
        unroll::<4>(
            #[inline(always)]
            |at| {
                let (column, row) = (columns[at], rows[at]);
                let shows = (column >= 0.0)
                    & (column < lens.width as f32)
                    & (row >= 0.0)
                    & (row < lens.height as f32);
                let index = (row as i32 as u32).wrapping_mul(lens.width).wrapping_add(column as i32 as u32);
                let pixel = self.pixels.get((index as usize).min(self.pixels.len() - 1));
                let depth = f32::from_bits(pixel as u32);
                let distance = (depth - depths[at]) * scales[at];
                let is_within = is_row_within & (first.x + (at as f32) < self.end.x);
                samples.is_seen[at] =
                    shows & is_within & (depths[at] > 0.0) & (depth > 0.0) & (distance > -1.0);
                samples.distances[at] = if distance < 1.0 { distance } else { 1.0 };
                samples.colors[at] = (pixel >> 32) as u32;
            },
        );
        samples
    }

    /// Updates four voxels, and gives their part of the block's inside layers.
    #[inline(always)]
    fn fuse(&self, projection: &Projection, Vec4([x, y, z, block]): Vec4<i32>, quad: usize) -> u32 {
        let voxel = [quad as i32 % 2 * 4, quad as i32 / 2 % 8, quad as i32 / 16];
        let first = to_vector([8 * x + voxel[0], 8 * y + voxel[1], 8 * z + voxel[2]]);
        let Samples { is_seen, distances, colors } = self.sample(projection, first);
        let is_new = block as u32 > self.count;
        if !(is_new | is_seen[0] | is_seen[1] | is_seen[2] | is_seen[3]) {
            return 0;
        }
        let start = block as usize * (block_values(self.channels) / 4) + quad;
        let (mut means, mut weights) = ([f32::NAN; 4], [0.0; 4]);
        if !is_new {
            (means, weights) = (self.values.get(start).0, self.values.get(start + QUADS).0);
        }
        let (mut shares, mut inside) = ([0.0; 4], 0);
        unroll::<4>(
            #[inline(always)]
            |at| {
                let weight = weights[at] + 1.0;
                shares[at] = 1.0 / weight;
                let old = if weights[at] > 0.0 { means[at] } else { 0.0 };
                let mean = fma(distances[at] - old, shares[at], old);
                let weight = if weight < self.max_weight { weight } else { self.max_weight };
                means[at] = if is_seen[at] { mean } else { means[at] };
                weights[at] = if is_seen[at] { weight } else { weights[at] };
                inside |= (is_inside(means[at]) as u32) << at;
            },
        );
        self.values.set(start, Vec4(means));
        self.values.set(start + QUADS, Vec4(weights));

        for channel in 0..self.channels {
            let index = start + (2 + channel as usize) * QUADS;
            let mut means = if is_new { [0.0; 4] } else { self.values.get(index).0 };
            unroll::<4>(
                #[inline(always)]
                |at| {
                    let byte = (colors[at] >> (8 * channel) & 255) as f32 * (1.0 / 255.0);
                    let color = if self.channels == 1 { f32::from_bits(colors[at]) } else { byte };
                    let mean = fma(color - means[at], shares[at], means[at]);
                    means[at] = if is_seen[at] { mean } else { means[at] };
                },
            );
            self.values.set(index, Vec4(means));
        }
        if inside == 0 { 0 } else { inside << voxel[0] | 1 << (8 + voxel[1]) | 1 << (16 + voxel[2]) }
    }

    #[inline(always)]
    fn mark(&self, block: i32, layers: u32) {
        let word = self.headers.atomic(block as usize * HEADER_WORDS + INSIDE_LAYERS);
        if layers != 0 && layers & !word.load() != 0 {
            word.or(layers);
        }
    }
}

impl GroupKernel for Integrate<'_> {
    const LANES: u32 = QUADS as u32;
    const SHARED_BYTES: usize = 0;

    #[inline(always)]
    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (projection, quad) = (Projection::load(self.projection), lane.index() as usize);
        let (mut at, end) = (lane.group(), self.tally.get(READY) as usize);
        while at < end {
            let entry = self.list.get(at);
            if (entry.0[3] as u32 > self.count) & (quad < LINKS) {
                self.link(entry, quad);
            }
            self.mark(entry.0[3], self.fuse(&projection, entry, quad));
            at += MAX_GROUPS;
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let projection = Projection::load(self.projection);
        for at in (group..self.tally.get(READY) as usize).step_by(MAX_GROUPS) {
            let (entry, mut layers) = (self.list.get(at), 0);
            if entry.0[3] as u32 > self.count {
                (0..LINKS).for_each(|link| self.link(entry, link));
            }
            for quad in 0..QUADS {
                layers |= self.fuse(&projection, entry, quad);
            }
            self.mark(entry.0[3], layers);
        }
    }
}

entry_point!(group integrate: Integrate<'_>);
