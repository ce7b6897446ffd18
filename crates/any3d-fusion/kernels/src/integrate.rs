//! A frame's last step. Groups share out the listed blocks, whose number the host does not know yet, and a lane takes
//! four voxels of a row. Only what the frame changes is loaded. The CPU takes a layer of 64 voxels at a time.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{floor, fma, sqrt};
use any3d_device::{GroupKernel, In, Lane, ON_CPU, Out, SharedMemory, Vec4, arguments, entry_point, unroll};

use crate::blocks::{
    HEADER_WORDS, INSIDE_LAYERS, LINKS, VOXELS, block_values, is_inside, to_integer, to_vector,
};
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

/// What a frame says of a run of voxels.
struct Samples<const N: usize> {
    /// Above -1 if the frame reaches the voxel.
    distances: [f32; N],
    colors: [u32; N],
}

/// A loop that a GPU unrolls, and that the CPU does in vectors.
#[inline(always)]
fn each<const N: usize>(mut body: impl FnMut(usize)) {
    if ON_CPU && N > 4 {
        for at in 0..N {
            body(at);
        }
    } else {
        unroll::<4>(body);
    }
}

#[inline(always)]
fn load<const N: usize>(values: Out<Vec4<f32>>, start: usize) -> [f32; N] {
    let (quads, mut run) = (values.slice(start..start + N / 4), [0.0; N]);
    for quad in 0..N / 4 {
        Vec4([run[4 * quad], run[4 * quad + 1], run[4 * quad + 2], run[4 * quad + 3]]) = quads.get(quad);
    }
    run
}

#[inline(always)]
fn store<const N: usize>(values: Out<Vec4<f32>>, start: usize, run: &[f32; N]) {
    let quads = values.slice(start..start + N / 4);
    for quad in 0..N / 4 {
        quads.set(quad, Vec4([run[4 * quad], run[4 * quad + 1], run[4 * quad + 2], run[4 * quad + 3]]));
    }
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
    fn sample<const N: usize>(&self, projection: &Projection, first: Vec3) -> Samples<N> {
        let (lens, end) = (self.lens, self.end);
        let (mut depths, mut scales, mut indices) = ([0.0; N], [0.0; N], [0; N]);
        each::<N>(
            #[inline(always)]
            |at| {
                let voxel = first + vec3((at as i32 & 7) as f32, (at as i32 >> 3) as f32, 0.0);
                let point = projection.apply(voxel);
                let inverse = 1.0 / point.z;
                let (across, down) = (point.x * inverse, point.y * inverse);
                let (column, row) = (floor(lens.project(0, across)), floor(lens.project(1, down)));
                let is_within = (voxel.x < end.x) & (voxel.y < end.y) & (voxel.z < end.z);
                let is_ahead = (point.z > 0.0) & (column >= 0.0) & (row >= 0.0);
                let shows = is_within & is_ahead & (column < lens.width as f32) & (row < lens.height as f32);
                let index = to_integer(row).wrapping_mul(lens.width as i32).wrapping_add(to_integer(column));
                indices[at] = if shows { index as u32 } else { 0 };
                depths[at] = if shows { point.z } else { f32::NAN };
                // Distances are along the ray.
                scales[at] = sqrt(fma(across, across, fma(down, down, 1.0))) * self.inverse_truncation;
            },
        );
        let (mut distances, mut colors) = ([0.0; N], [0; N]);
        each::<N>(
            #[inline(always)]
            |at| {
                let pixel = self.pixels.get(indices[at] as usize);
                (distances[at], colors[at]) = (f32::from_bits(pixel as u32), (pixel >> 32) as u32);
            },
        );
        each::<N>(
            #[inline(always)]
            |at| {
                let distance = (distances[at] - depths[at]) * scales[at];
                let distance = if distance > 1.0 { 1.0 } else { distance };
                distances[at] = if distances[at] > 0.0 { distance } else { -1.0 };
            },
        );
        Samples { distances, colors }
    }

    /// Updates 4 or 64 voxels from a quad on, and gives their part of the block's inside layers.
    #[inline(always)]
    fn fuse<const N: usize>(
        &self,
        projection: &Projection,
        Vec4([x, y, z, block]): Vec4<i32>,
        quad: usize,
    ) -> u32 {
        let voxel = [quad as i32 % 2 * 4, quad as i32 / 2 % 8, quad as i32 / 16];
        let first = to_vector([8 * x + voxel[0], 8 * y + voxel[1], 8 * z + voxel[2]]);
        let Samples { distances, colors } = self.sample::<N>(projection, first);
        let is_new = block as u32 > self.count;
        let mut changes = is_new;
        each::<N>(
            #[inline(always)]
            |at| changes |= distances[at] > -1.0,
        );
        if !changes {
            return 0;
        }
        let start = block as usize * (block_values(self.channels) / 4) + quad;
        // A new block starts as block 0.
        let source = if is_new { quad } else { start };
        let (mut means, mut weights) =
            (load::<N>(self.values, source), load::<N>(self.values, source + QUADS));
        let (mut shares, mut layers) = ([0.0; N], 0);
        each::<N>(
            #[inline(always)]
            |at| {
                let (is_seen, weight) = (distances[at] > -1.0, weights[at] + 1.0);
                shares[at] = 1.0 / weight;
                let old = if weights[at] > 0.0 { means[at] } else { 0.0 };
                let mean = fma(distances[at] - old, shares[at], old);
                let weight = if weight < self.max_weight { weight } else { self.max_weight };
                means[at] = if is_seen { mean } else { means[at] };
                weights[at] = if is_seen { weight } else { weights[at] };
                let (x, y) = (voxel[0] + (at as i32 & 7), voxel[1] + (at as i32 >> 3));
                layers |= if is_inside(means[at]) { 1 << x | 1 << (8 + y) | 1 << (16 + voxel[2]) } else { 0 };
            },
        );
        store(self.values, start, &means);
        store(self.values, start + QUADS, &weights);

        for channel in 0..self.channels {
            let plane = (2 + channel as usize) * QUADS;
            let mut means = load::<N>(self.values, source + plane);
            each::<N>(
                #[inline(always)]
                |at| {
                    let byte = (colors[at] >> (8 * channel) & 255) as f32 * (1.0 / 255.0);
                    let color = if self.channels == 1 { f32::from_bits(colors[at]) } else { byte };
                    let mean = fma(color - means[at], shares[at], means[at]);
                    means[at] = if distances[at] > -1.0 { mean } else { means[at] };
                },
            );
            store(self.values, start + plane, &means);
        }
        layers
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
            self.mark(entry.0[3], self.fuse::<4>(&projection, entry, quad));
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
            for layer in 0..8 {
                layers |= self.fuse::<64>(&projection, entry, 16 * layer);
            }
            self.mark(entry.0[3], layers);
        }
    }
}

entry_point!(group integrate: Integrate<'_>);
