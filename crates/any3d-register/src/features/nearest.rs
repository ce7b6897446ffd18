//! Nearest neighbours in feature space, and the matches that they give.

use any3d_cloud::{NeighborRows, Selection};
use any3d_register_kernels::features::nearest::{
    BLOCK, Column, Heaps, ListHeaps, PackRows, QUERIES, ScanRows,
};
use any3d_register_kernels::features::pairs::PairNearest;
use any3d_runtime::{Backend, Buffer, Error, In, Result};

use super::Features;
use crate::KERNELS;

/// About the number of groups that keeps the CPU busy, and a GPU.
const CPU_GROUPS: usize = 128;
const GPU_GROUPS: usize = 2048;

/// A span has at least so many rows for each wanted neighbour, or heaps would take more time than distances.
const ROWS_PER_NEIGHBOR: usize = 64;

impl Features {
    /// Each query's `k` nearest rows by Euclidean distance, exactly, from the nearest on.
    ///
    /// The lower index wins a tie. A row that is not finite is no neighbour and has none.
    pub fn nearest(&self, queries: &Self, k: usize) -> Result<NeighborRows> {
        self.check_comparable("queries", queries)?;
        let (device, dimension, len) = (self.device(), self.dimension, queries.len());
        let mut found = NeighborRows::allocate(device, len, k)?;
        let (size, tiles) = (k.min(self.len()).max(1), len.div_ceil(QUERIES));
        let groups = if device.info().backend == Backend::Cpu { CPU_GROUPS } else { GPU_GROUPS };
        let spans = groups.div_ceil(tiles.max(1)).min(self.len() / (size * ROWS_PER_NEIGHBOR)).max(1);

        let (rows, queries, mut keys) =
            (self.packed()?, queries.packed()?, device.allocate(spans * len * size)?);
        let heaps = Heaps { keys: keys.out(), size, queries: len, spans };
        let (rows, queries, blocks) = (rows.view(), queries.view().cast(), self.len().div_ceil(BLOCK));
        device.groups(&KERNELS, tiles * spans, ScanRows { rows, queries, dimension, blocks, heaps })?;
        let (indices, squares) = (found.indices.out(), found.squared_distances.out());
        device.map(
            &KERNELS,
            len,
            ListHeaps { heaps, width: k, indices, squares, counts: found.counts.out() },
        )?;
        Ok(found)
    }

    fn packed(&self) -> Result<Buffer<Column>> {
        let (device, dimension) = (self.device(), self.dimension);
        let mut columns = device.allocate::<Column>(self.len().div_ceil(BLOCK) * dimension)?;
        let packed = columns.out().cast();
        device.map(&KERNELS, packed.len(), PackRows { rows: self.values.view(), dimension, packed })?;
        Ok(columns)
    }

    fn check_comparable(&self, name: &'static str, other: &Self) -> Result<()> {
        if other.dimension != self.dimension {
            let problem =
                format!("has dimension {}, but the other features have {}", other.dimension, self.dimension);
            return Err(Error::argument(name, problem));
        }
        self.device().check_owns(name, &other.values.view())
    }
}

/// Pairs of a source row and its nearest target row, in the order of the source.
///
/// With `mutual`, a pair counts only if the source row is also the nearest to the target row.
pub fn match_features(source: &Features, target: &Features, mutual: bool) -> Result<Buffer<[u32; 2]>> {
    source.check_comparable("target", target)?;
    let device = source.device();
    if source.is_empty() || target.is_empty() {
        return device.allocate(0);
    }
    let forward = target.nearest(source, 1)?.indices;
    let backward = mutual.then(|| source.nearest(target, 1)).transpose()?;
    let (mut pairs, mut flags) = (device.allocate(source.len())?, device.allocate(source.len())?);
    let kernel = PairNearest {
        forward: forward.view(),
        backward: backward.as_ref().map_or(In::EMPTY, |rows| rows.indices.view()),
        pairs: pairs.out(),
        flags: flags.out(),
    };
    device.map(&KERNELS, source.len(), kernel)?;
    Selection::from_mask(&flags)?.gather(&pairs, 1)
}
