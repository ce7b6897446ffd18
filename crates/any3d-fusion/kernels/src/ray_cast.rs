//! Ray casting.
//!
//! [`BoundDepths`] projects what lies behind surfaces, which leaves each tile a short range of depths. In
//! [`CastRays`] a lane walks its ray through that range by nearest voxels, leaps over blocks with no surface, and
//! interpolates only where it meets one.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_max, fma, max, min};
use any3d_device::{GroupKernel, In, Lane, MapKernel, Out, SharedMemory, arguments, entry_point};

use crate::blocks::{Blocks, is_inside, place_of, to_vector};
use crate::camera::{Camera, REACH, Stance, TILE};
use crate::cell::{Cell, Finder, floored, to_index};
use crate::directory::Directory;

arguments! {
    /// Takes [`Self::PARTS`] lanes for each block.
    pub struct BoundDepths<'a> {
        /// The camera.
        pub camera: Camera<'a>,
        /// The volume.
        pub blocks: Blocks<'a>,
        /// For each tile, the inverted bits of its least depth and the bits of its greatest. They start as zeros.
        pub ranges: Out<'a, u32>,
    }
}

impl BoundDepths<'_> {
    /// The lanes that share a block's rows of tiles, which are many if it is near.
    pub const PARTS: usize = 4;
}

impl MapKernel for BoundDepths<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let block = (index / Self::PARTS) as u32 + 1;
        let layers = self.blocks.inside_layers(block);
        if layers == 0 {
            return;
        }
        let (stance, true) = self.camera.stance() else { return };
        let [x, y, z, _] = layers.to_le_bytes();
        let low = vec3(x.trailing_zeros() as f32, y.trailing_zeros() as f32, z.trailing_zeros() as f32);
        let high = vec3(7.0, 7.0, 7.0)
            - vec3(x.leading_zeros() as f32, y.leading_zeros() as f32, z.leading_zeros() as f32);
        let centre = ((low + high) * 0.5).plus_scaled(to_vector(place_of(self.blocks.headers, block)), 8.0);
        let half = vec3(1.0, 1.0, 1.0).plus_scaled(high - low, 0.5);
        let lens = self.camera.lens;
        let Some(footprint) = lens.footprint(&stance.projection(), centre, half) else { return };
        let (near, far) = (!footprint.near.abs().to_bits(), footprint.far.to_bits());
        let mut row = footprint.rows.start + (index % Self::PARTS) as u32;
        while row < footprint.rows.end {
            for column in footprint.columns.clone() {
                let at = 2 * (row * lens.tile_columns + column) as usize;
                self.ranges.atomic(at).max(near);
                self.ranges.atomic(at + 1).max(far);
            }
            row += Self::PARTS as u32;
        }
    }
}

entry_point!(map bound_depths: BoundDepths<'_>);

arguments! {
    /// Takes [`Self::groups`].
    pub struct CastRays<'a> {
        /// The camera.
        pub camera: Camera<'a>,
        /// The volume.
        pub blocks: Blocks<'a>,
        /// Its table.
        pub directory: Directory<'a>,
        /// The result of [`BoundDepths`].
        pub ranges: In<'a, u32>,
        /// In voxels.
        pub truncation: f32,
        /// The least and the greatest depth, in the world's unit.
        pub depths: [f32; 2],
        /// Whether points and normals are in the camera's frame.
        pub in_camera_frame: bool,
        /// Each pixel's depth.
        pub depth: Out<'a, f32>,
        /// Its point.
        pub points: Out<'a, [f32; 3]>,
        /// Its normal.
        pub normals: Out<'a, [f32; 3]>,
        /// Its colour, or nothing.
        pub colors: Out<'a, [f32; 3]>,
    }
}

/// The side of a group's square of pixels. Small groups do not wait long for their slowest ray.
const PATCH: u32 = TILE / 2;
/// The longest step near a surface, in voxels.
const MAX_STEP: f32 = 4.0;
/// How many voxels the interpolated surface may lie from where the walk met it.
const SEARCH: u32 = MAX_STEP as u32 + 2;

struct Ray {
    start: Vec3,
    /// A unit vector.
    along: Vec3,
    finder: Finder,
}

impl Ray {
    #[inline(always)]
    fn at(&self, length: f32) -> Vec3 {
        self.start.plus_scaled(self.along, length)
    }
}

struct Hit {
    length: f32,
    gradient: Vec3,
    color: Vec3,
}

/// Where the line through two samples crosses zero.
#[inline(always)]
fn root((a, at_a): (f32, f32), (b, at_b): (f32, f32)) -> f32 {
    fma(b - a, at_a / (at_a - at_b), a)
}

impl CastRays<'_> {
    /// The groups of a launch.
    pub fn groups(&self) -> usize {
        4 * self.camera.lens.tiles()
    }

    #[inline(always)]
    fn cell(&self, ray: &mut Ray, length: f32) -> Cell {
        Cell::around(ray.at(length), &self.blocks, &self.directory, &mut ray.finder)
    }

    /// Walks to the first voxel that is inside and follows one that is not, or past `end`.
    #[inline(always)]
    fn walk(&self, ray: &mut Ray, mut length: f32, end: f32, mut was_inside: bool) -> f32 {
        let along = ray.along;
        let inverse = vec3(1.0 / along.x.abs(), 1.0 / along.y.abs(), 1.0 / along.z.abs());
        while length <= end {
            let point = ray.at(length) + vec3(0.5, 0.5, 0.5);
            let voxel = to_index(floored(point));
            let block = ray.finder.block(&self.directory, voxel);
            let (layers, distance) =
                (self.blocks.inside_layers(block), self.blocks.values.get(self.blocks.address(block, voxel)));
            if is_inside(distance) & !was_inside {
                break;
            }
            was_inside = is_inside(distance);
            length += if layers == 0 {
                let within = point.plus_scaled(floored(point * 0.125), -8.0);
                let left = |within: f32, along: f32| if along > 0.0 { 8.0 - within } else { within };
                let exits = vec3(left(within.x, along.x), left(within.y, along.y), left(within.z, along.z))
                    .times(inverse);
                max(min(exits.x, min(exits.y, exits.z)) + 0.05, 0.5)
            } else {
                // Distances are along the rays of other views, and so overstate.
                min(max(0.5 * self.truncation * distance, 1.0), MAX_STEP)
            };
        }
        length
    }

    /// The front of the interpolated surface near where the walk stopped.
    #[inline(always)]
    fn refine(&self, ray: &mut Ray, length: f32) -> Option<Hit> {
        let mut last = (length, self.cell(ray, length).distance(&self.blocks).0);
        let (is_before, mut next) = (last.1 > 0.0, last);
        for _ in 0..SEARCH {
            let length = next.0 + if is_before { 1.0 } else { -1.0 };
            (last, next) = (next, (length, self.cell(ray, length).distance(&self.blocks).0));
            if ((next.1 > 0.0) != is_before) | (next.1.is_nan() & !last.1.is_nan()) {
                break;
            }
        }
        let (mut outer, mut inner) = if is_before { (last, next) } else { (next, last) };
        // Around a surface that was seen at a slant, less than a step may be known.
        while (outer.1.is_nan() != inner.1.is_nan()) & (inner.0 - outer.0 > 0.2) {
            let length = 0.5 * (outer.0 + inner.0);
            let middle = (length, self.cell(ray, length).distance(&self.blocks).0);
            let is_outer = (middle.1 > 0.0) | (middle.1.is_nan() & outer.1.is_nan());
            (outer, inner) = if is_outer { (middle, inner) } else { (outer, middle) };
        }
        if !((outer.1 > 0.0) & is_inside(inner.1)) {
            return None;
        }
        let guess = root(outer, inner);
        let cell = self.cell(ray, guess);
        let (distance, gradient) = cell.distance(&self.blocks);
        let length = root((guess, distance), if is_inside(distance) { outer } else { inner });
        let color = if self.colors.is_empty() { Vec3::ZERO } else { cell.color(&self.blocks) };
        (gradient.dot(gradient) > 1e-30).then_some(Hit { length, gradient, color })
    }

    #[inline(always)]
    fn cast(&self, stance: &Stance, group: usize, [left, top]: [u32; 2], at: u32) {
        let (Camera { lens, placement, .. }, patch) = (self.camera, group as u32 % 4);
        let pixel = [left + patch % 2 * PATCH + at % PATCH, top + patch / 2 * PATCH + at / PATCH];
        let Some(index) = lens.index(pixel) else { return };
        let in_camera = lens.ray(pixel);
        let direction = stance.rotation * in_camera;
        let stretch = direction.length();
        let mut ray = Ray { start: stance.position, along: direction * (1.0 / stretch), finder: Finder::NEW };

        let (near, far) = (!self.ranges.get(group / 4 * 2), self.ranges.get(group / 4 * 2 + 1));
        let scale = placement.voxels_per_unit * stretch;
        let (least, most) = (self.depths[0] * scale, self.depths[1] * scale);
        let mut length = fast_max(f32::from_bits(near) * stretch, least);
        // The last limit keeps a step from vanishing in the sum.
        let end = min(min(f32::from_bits(far) * stretch, most + MAX_STEP), 3.0 * REACH as f32);

        let nowhere = vec3(f32::NAN, f32::NAN, f32::NAN);
        let (mut depth, mut point, mut normal, mut color) = (0.0, nowhere, nowhere, Vec3::ZERO);
        let (mut is_open, mut was_inside) = ((far != 0) & ray.along.is_finite(), false);
        while is_open {
            length = self.walk(&mut ray, length, end, was_inside);
            (is_open, was_inside) = (length <= end, true);
            if is_open
                && let Some(hit) = self.refine(&mut ray, length)
                && (hit.length > least) & (hit.length <= most)
            {
                (depth, color, is_open) = (hit.length / scale, hit.color, false);
                (point, normal) = match self.in_camera_frame {
                    true => (in_camera * depth, stance.rotation.transposed_times(hit.gradient)),
                    false => (placement.to_world(ray.at(hit.length)), hit.gradient),
                };
                normal = normal.normalized();
            }
        }
        self.depth.set(index, depth);
        self.points.set(index, point.to_array());
        self.normals.set(index, normal.to_array());
        if !self.colors.is_empty() {
            self.colors.set(index, color.to_array());
        }
    }
}

impl GroupKernel for CastRays<'_> {
    const LANES: u32 = PATCH * PATCH;
    const SHARED_BYTES: usize = 0;

    #[inline(always)]
    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let group = lane.group();
        self.cast(&self.camera.stance().0, group, self.camera.lens.corner(group / 4), lane.index());
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (stance, corner) = (self.camera.stance().0, self.camera.lens.corner(group / 4));
        for at in 0..Self::LANES {
            self.cast(&stance, group, corner, at);
        }
    }
}

entry_point!(group cast_rays: CastRays<'_>);
