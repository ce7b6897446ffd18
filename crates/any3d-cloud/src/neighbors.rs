//! Batched neighbour searches.
//!
//! Neighbours come from the nearest on, and the lower index wins a tie. One at exactly the radius is outside it.

use any3d_cloud_kernels::search::limits::FindLimits;
use any3d_cloud_kernels::search::lists::{CountWithin, ListFew, ListMany, ListWithin, TakeSquares};
use any3d_cloud_kernels::search::{FEW, Reach};
use any3d_primitives::{exclusive_scan, sort};
use any3d_runtime::{Buffer, Error, Result};

use crate::selection::{Rows, gather};
use crate::{Index, KERNELS, MAX_POINTS, PointCloud, check};

/// The most neighbours that one radius search can list.
const MAX_PAIRS: u32 = i32::MAX as u32;

/// Which points count as a point's neighbours. It is one of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighborhood {
    count: Option<usize>,
    radius: f64,
}

impl Neighborhood {
    /// The `count` nearest points.
    pub const fn nearest(count: usize) -> Self {
        Self::hybrid(f64::INFINITY, count)
    }

    /// All points nearer than `radius`.
    pub const fn within(radius: f64) -> Self {
        Self { count: None, radius }
    }

    /// The `count` nearest of the points nearer than `radius`.
    pub const fn hybrid(radius: f64, count: usize) -> Self {
        Self { count: Some(count), radius }
    }

    /// Checks the numbers, and gives them as a kernel takes them.
    pub fn reach(&self) -> Result<Reach> {
        let count = match self.count {
            Some(count) => check::at_least_one("k", count)?.min(MAX_POINTS) as u32,
            None => u32::MAX,
        };
        Ok(Reach { count, square: check::squared_radius("radius", self.radius)? })
    }
}

/// The same number of places for each query.
#[derive(Debug)]
#[non_exhaustive]
pub struct NeighborRows {
    /// The number of places in a row.
    pub width: usize,
    /// The neighbours, and -1 in the places that are left.
    pub indices: Buffer<i32>,
    /// Their squared distances, and infinity in the places that are left.
    pub squared_distances: Buffer<f32>,
    /// The number of neighbours of each query.
    pub counts: Buffer<u32>,
}

impl NeighborRows {
    /// Room for the result of a search, with unspecified values.
    #[doc(hidden)]
    pub fn allocate(device: &any3d_runtime::Device, queries: usize, width: usize) -> Result<Self> {
        if check::at_least_one("k", width)? > MAX_POINTS {
            return Err(Error::argument("k", format!("is {width}, and the limit is {MAX_POINTS}")));
        }
        let (indices, squared_distances) =
            (device.allocate(queries * width)?, device.allocate(queries * width)?);
        Ok(Self { width, indices, squared_distances, counts: device.allocate(queries)? })
    }
}

/// All queries' neighbours, one list after the other.
#[derive(Debug)]
#[non_exhaustive]
pub struct NeighborLists {
    /// Where each query's list starts, and then where the last one ends.
    pub starts: Buffer<u32>,
    /// The neighbours.
    pub indices: Buffer<i32>,
    /// Their squared distances.
    pub squared_distances: Buffer<f32>,
}

impl Index {
    /// Each query's `k` nearest points, of those nearer than `radius` if there is one.
    pub fn nearest(&self, queries: &PointCloud, k: usize, radius: Option<f64>) -> Result<NeighborRows> {
        let reach = Neighborhood::hybrid(radius.unwrap_or(f64::INFINITY), k).reach()?;
        if k > MAX_POINTS {
            return Err(Error::argument("k", format!("is {k}, and the limit is {MAX_POINTS}")));
        }
        let (device, len) = (self.cloud().device(), queries.len());
        let (mut indices, mut squares) = (device.allocate(len * k)?, device.allocate(len * k)?);
        let (mut counts, queries) = (device.allocate(len)?, self.queries(queries)?);
        let search = self.search(queries.as_ref());
        let list =
            ListFew { search, reach, indices: indices.out(), squares: squares.out(), counts: counts.out() };
        if k <= FEW {
            device.map(&KERNELS, len, list)?;
        } else {
            let (mut limits, ListFew { squares, counts, .. }) = (device.allocate(len)?, list);
            device.map(&KERNELS, len, FindLimits { search, reach, limits: limits.out(), squares, counts })?;
            device.map(&KERNELS, len, ListMany { list, limits: limits.view() })?;
        }
        Ok(NeighborRows { width: k, indices, squared_distances: squares, counts })
    }

    /// The number of points nearer than `radius` to each query.
    pub fn count_within(&self, queries: &PointCloud, radius: f64) -> Result<Buffer<u32>> {
        let (device, square) = (self.cloud().device(), check::squared_radius("radius", radius)?);
        let (mut counts, queries) = (device.allocate(queries.len())?, self.queries(queries)?);
        let search = self.search(queries.as_ref());
        device.map(&KERNELS, search.queries.len(), CountWithin { search, square, counts: counts.out() })?;
        Ok(counts)
    }

    /// All points nearer than `radius` to each query, up to 2^31 - 1 in all.
    pub fn within(&self, queries: &PointCloud, radius: f64) -> Result<NeighborLists> {
        let (device, square) = (self.cloud().device(), check::squared_radius("radius", radius)?);
        let (len, queries) = (queries.len(), self.queries(queries)?);
        let (search, mut counts) = (self.search(queries.as_ref()), device.zeros(len + 1)?);
        device.map(&KERNELS, len, CountWithin { search, square, counts: counts.out() })?;
        let (starts, total) = exclusive_scan(device, counts.view())?;
        let total = match total.wait()? {
            total @ ..=MAX_PAIRS => total as usize,
            _ => {
                let problem = format!(
                    "of {radius} takes in over {MAX_PAIRS} neighbours: search for fewer points at a time"
                );
                return Err(Error::argument("radius", problem));
            }
        };
        let (mut indices, mut keys) = (device.allocate(total)?, device.allocate(total)?);
        let kernel =
            ListWithin { search, square, starts: starts.view(), indices: indices.out(), keys: keys.out() };
        device.map(&KERNELS, len, kernel)?;

        // By index, and then by query and distance, which keeps ties in that order.
        let bits = |count: usize| usize::BITS - count.leading_zeros();
        let (indices, order) = sort(device, indices.view(), None, 0..bits(self.cloud().len()))?;
        let keys = gather(&keys, 1, Rows::Listed(order.view()))?;
        let (keys, indices) = sort(device, keys.view(), Some(indices.view()), 0..32 + bits(len))?;
        let mut squares = device.allocate(total)?;
        device.map(&KERNELS, total, TakeSquares { keys: keys.view(), squares: squares.out() })?;
        Ok(NeighborLists { starts, indices: indices.cast(), squared_distances: squares })
    }
}
