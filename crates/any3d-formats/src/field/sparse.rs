//! Sparse grids.

use crate::Result;

/// Bricks and tiles, which do not overlap, on a background. A sample lies at its index.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SparseGrid {
    /// Such as `density`.
    pub name: String,
    /// What the values mean.
    pub class: SparseClass,
    /// The rows of the affine map from an index (i, j, k, 1) to the world. It is finite and invertible.
    pub index_to_world: [[f64; 4]; 3],
    /// The value outside all bricks and tiles.
    pub background: f32,
    /// The samples that are stored singly, whether active or not.
    pub bricks: Vec<SparseBrick>,
    /// The cubes that differ from the background, whether active or not.
    pub tiles: Vec<SparseTile>,
}

/// What the values of a [`SparseGrid`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SparseClass {
    /// Signed distances near a surface, negative inside.
    LevelSet,
    /// Densities.
    Fog,
    /// Something else, or the file does not say.
    Other,
}

/// 8³ samples.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseBrick {
    /// The index of the first, in multiples of 8.
    pub origin: [i32; 3],
    /// The samples, with x running fastest.
    pub values: [f32; 512],
}

/// A cube of equal samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseTile {
    /// The index of the first, in multiples of the side.
    pub origin: [i32; 3],
    /// 8, 128 or 4096.
    pub side: u32,
    /// The sample.
    pub value: f32,
}

impl SparseGrid {
    /// Reads one NanoVDB grid as it lies in memory, without a file's header. More bytes may follow it.
    pub fn from_nanovdb(bytes: &[u8]) -> Result<Self> {
        super::nanovdb::grid::read(bytes)
    }
}
