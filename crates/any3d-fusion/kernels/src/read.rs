//! Single voxels.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::blocks::{Blocks, VOXELS};
use crate::directory::Directory;

arguments! {
    /// Takes a lane for each index.
    pub struct ReadVoxels<'a> {
        /// The volume.
        pub blocks: Blocks<'a>,
        /// Its table.
        pub directory: Directory<'a>,
        /// The voxels to read.
        pub indices: In<'a, [i32; 3]>,
        /// Their distances, or zeros.
        pub distances: Out<'a, f32>,
        /// Their weights.
        pub weights: Out<'a, f32>,
        /// Their colours, or nothing.
        pub colors: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for ReadVoxels<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [x, y, z] = self.indices.get(index);
        let address = self.blocks.address(self.directory.find([x >> 3, y >> 3, z >> 3]), [x, y, z]);
        let (distance, weight) = (self.blocks.values.get(address), self.blocks.values.get(address + VOXELS));
        self.distances.set(index, if weight > 0.0 { distance } else { 0.0 });
        self.weights.set(index, weight);
        if !self.colors.is_empty() {
            self.colors.set(index, self.blocks.color(address).to_array());
        }
    }
}

entry_point!(map read_voxels: ReadVoxels<'_>);
