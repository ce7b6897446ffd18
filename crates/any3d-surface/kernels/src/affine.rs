//! A map between sample indices and the world.

use any3d_device::arguments;

arguments! {
    /// A linear map and a translation.
    pub struct Affine {
        /// For each output coordinate, three factors and a constant.
        pub rows: [[f32; 4]; 3],
    }
}

impl Affine {
    /// Maps a point.
    #[inline(always)]
    pub fn point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let [a, b, c] = self.rows;
        let dot = |row: [f32; 4]| row[0] * x + row[1] * y + row[2] * z + row[3];
        [dot(a), dot(b), dot(c)]
    }

    /// Takes a gradient with respect to the output back to one with respect to the input.
    #[inline(always)]
    pub fn pull_back(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let [a, b, c] = self.rows;
        let dot = |column: usize| a[column] * x + b[column] * y + c[column] * z;
        [dot(0), dot(1), dot(2)]
    }
}
