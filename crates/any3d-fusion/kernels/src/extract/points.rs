//! The position, normal and colour of each point.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Product;
use crate::blocks::{Blocks, is_inside, place_of, to_vector};
use crate::camera::Placement;

arguments! {
    /// Takes a lane for each point.
    pub struct PlacePoints<'a> {
        /// The volume.
        pub blocks: Blocks<'a>,
        /// What to extract.
        pub product: Product,
        /// The voxels in the world.
        pub placement: Placement,
        /// The points' edges.
        pub edges: In<'a, [u32; 2]>,
        /// Their positions.
        pub points: Out<'a, [f32; 3]>,
        /// Their normals, unless they are voxels.
        pub normals: Out<'a, [f32; 3]>,
        /// Their colours, or nothing.
        pub colors: Out<'a, [f32; 3]>,
    }
}

impl PlacePoints<'_> {
    /// The central difference at a voxel with this distance, or a one-sided one beside an unseen voxel.
    #[inline(always)]
    fn slope(&self, block: u32, [x, y, z]: [i32; 3], distance: f32, [dx, dy, dz]: [i32; 3]) -> f32 {
        let before = self.blocks.values.get(self.blocks.address_near(block, [x - dx, y - dy, z - dz]));
        let after = self.blocks.values.get(self.blocks.address_near(block, [x + dx, y + dy, z + dz]));
        match (before.is_nan(), after.is_nan()) {
            (false, false) => 0.5 * (after - before),
            (false, true) => distance - before,
            (true, false) => after - distance,
            (true, true) => 0.0,
        }
    }

    #[inline(always)]
    fn gradient(&self, block: u32, voxel: [i32; 3], distance: f32) -> Vec3 {
        vec3(
            self.slope(block, voxel, distance, [1, 0, 0]),
            self.slope(block, voxel, distance, [0, 1, 0]),
            self.slope(block, voxel, distance, [0, 0, 1]),
        )
    }
}

impl MapKernel for PlacePoints<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ([block, edge], blocks) = (self.edges.get(index), self.blocks);
        let lower @ [x, y, z] = [edge as i32 >> 2 & 7, edge as i32 >> 5 & 7, edge as i32 >> 8];
        let centre = to_vector(lower).plus_scaled(to_vector(place_of(blocks.headers, block)), 8.0);
        let from_address = blocks.address(block, lower);
        let from = blocks.values.get(from_address);
        if self.product == Product::Voxels {
            let grey = 0.5 * (from + 1.0);
            self.points.set(index, self.placement.to_world(centre).to_array());
            return self.colors.set(index, [grey, grey, grey]);
        }
        let step = [(edge & 3 == 0) as i32, (edge & 3 == 1) as i32, (edge & 3 == 2) as i32];
        let upper = [x + step[0], y + step[1], z + step[2]];
        let to_address = blocks.address_near(block, upper);
        let to = blocks.values.get(to_address);
        let (share, along) = (from / (from - to), to_vector(step));
        self.points.set(index, self.placement.to_world(centre.plus_scaled(along, share)).to_array());

        let (first, second) = (self.gradient(block, lower, from), self.gradient(block, upper, to));
        let gradient = first.plus_scaled(second - first, share);
        // With no gradient to go by, the surface faces along the edge, toward its outside end.
        let outward = along * if is_inside(from) { 1.0 } else { -1.0 };
        let normal = if gradient.dot(gradient) > 1e-30 { gradient.normalized() } else { outward };
        self.normals.set(index, normal.to_array());
        if !self.colors.is_empty() {
            let (first, second) = (blocks.color(from_address), blocks.color(to_address));
            self.colors.set(index, first.plus_scaled(second - first, share).to_array());
        }
    }
}

entry_point!(map place_points: PlacePoints<'_>);
