//! Space carving: projects the corners of each voxel into an image.

use any3d_cloud_kernels::coordinates::Affine;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, rolled};

use crate::vector::Wide;

arguments! {
    /// Marks the voxels with a corner that the image does not show to be empty.
    pub struct Carve<'a> {
        /// The voxels.
        pub cells: In<'a, [i32; 3]>,
        /// From a cell's corner to its column and row times its depth, and its depth.
        pub projection: Affine,
        /// Depths, or a mask.
        pub image: In<'a, f32>,
        /// Its width and height.
        pub size: [u32; 2],
        /// Whether it holds depths.
        pub is_depth: bool,
        /// Whether a corner out of view keeps its voxel.
        pub keeps_unseen: bool,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl Carve<'_> {
    #[inline(always)]
    fn keeps(&self, corner: Wide) -> bool {
        let ([u, v, depth], [width, height]) = (self.projection.apply(corner.to_array()), self.size);
        let (u, v) = (u / depth, v / depth);
        if !((depth > 0.0) & (u >= 0.0) & (v >= 0.0) & (u <= width as f64 - 1.0) & (v <= height as f64 - 1.0))
        {
            return self.keeps_unseen;
        }
        let (left, top) = (u as u32, v as u32);
        let (right, bottom) = ((left + 1).min(width - 1), (top + 1).min(height - 1));
        let at = |column: u32, row: u32| {
            let value = self.image.get((row * width + column) as usize);
            f64::from(if value.is_finite() { value } else { 0.0 })
        };
        let blend = |a: f64, b: f64, share: f64| a * (1.0 - share) + b * share;
        let along = |row: u32| blend(at(left, row), at(right, row), u - left as f64);
        let value = blend(along(top), along(bottom), v - top as f64);
        (value > 0.0) & (!self.is_depth | (depth >= value))
    }
}

impl MapKernel for Carve<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [x, y, z] = self.cells.get(index);
        let mut is_kept = false;
        for corner in rolled(8) {
            let at = |value: i32, bit: u32| (value + (corner >> bit & 1) as i32) as f64;
            is_kept = is_kept || self.keeps(Wide(at(x, 0), at(y, 1), at(z, 2)));
        }
        self.flags.set(index, is_kept as u8);
    }
}

entry_point!(map carve: Carve<'_>);
