//! Builds the neighbour index.

use any3d_cloud_kernels::index::build::{FindCrowds, FitLeaves, FitLevels, LEVELS, ListEntries};
use any3d_cloud_kernels::index::curve::{
    BoundCrowds, CROWD, Cells, FIRST_BITS, FURTHER_BITS, FirstKeys, FurtherKeys,
};
use any3d_cloud_kernels::index::{Entry, LEAF, Tree};
use any3d_cloud_kernels::search::Search;
use any3d_device::linear::Vec3;
use any3d_primitives::sort;
use any3d_runtime::{Buffer, Device, In, Out, Result};

use crate::bounds::queue_bounds;
use crate::{KERNELS, PointCloud};

/// Each further sort divides a crowded cell's side by 2^11, and float32 spans 2^277.
const MAX_FURTHER_SORTS: usize = 26;

/// Fewer queries than this are not worth sorting.
const FEW_QUERIES: usize = 256;

/// A cloud, ready for exact neighbour searches. It takes at most 32 bytes a point.
#[derive(Debug)]
pub struct Index {
    cloud: PointCloud,
    entries: Buffer<Entry>,
    corners: Buffer<Entry>,
}

/// Points to look up in an index, in an order that keeps near ones together.
#[derive(Debug)]
pub struct Queries {
    entries: Buffer<Entry>,
    len: usize,
}

fn list_entries(
    device: &Device,
    points: In<Vec3>,
    order: In<u32>,
    is_crowded: Out<u32>,
) -> Result<Buffer<Entry>> {
    let len = points.len().max(1).next_multiple_of(LEAF);
    let mut entries = device.allocate(len)?;
    device.map(&KERNELS, len, ListEntries { points, order, entries: entries.out(), is_crowded })?;
    Ok(entries)
}

/// Sorts the points along the curve. `meanwhile` queues work on an order, while the host learns if that is final.
fn along_curve<T>(
    device: &Device,
    points: In<Vec3>,
    meanwhile: impl Fn(In<Entry>) -> Result<T>,
) -> Result<(Buffer<Entry>, T)> {
    let (len, bounds) = (points.len(), queue_bounds(device, points)?);
    let mut unsorted = device.allocate(len)?;
    device.map(&KERNELS, len, FirstKeys { points, bounds: bounds.view(), keys: unsorted.out() })?;
    let (mut keys, mut order) = sort(device, unsorted.view(), None, 0..FIRST_BITS)?;
    let mut sorts = 0;
    loop {
        let mut is_crowded = device.mailbox()?;
        let entries = list_entries(device, points, order.view(), is_crowded.out())?;
        let cells = Cells { entries: entries.view(), keys: keys.view() };
        device.map(&KERNELS, len / FindCrowds::STRIDE, FindCrowds { cells, is_crowded: is_crowded.out() })?;
        let (is_crowded, result) = (is_crowded.post()?, meanwhile(entries.view())?);
        if is_crowded.wait()? == 0 || sorts == MAX_FURTHER_SORTS {
            return Ok((entries, result));
        }
        let mut bounds = device.zeros(6 * len.div_ceil(CROWD))?;
        device.map(&KERNELS, len, BoundCrowds { cells, bounds: bounds.out() })?;
        device.map(&KERNELS, len, FurtherKeys { cells, bounds: bounds.view(), keys: unsorted.out() })?;
        (keys, order) = sort(device, unsorted.view(), Some(order.view()), 0..FURTHER_BITS + len.ilog2() + 1)?;
        sorts += 1;
    }
}

fn fit_boxes(device: &Device, entries: In<Entry>) -> Result<Buffer<Entry>> {
    let first_leaf = (entries.len() / LEAF).next_power_of_two();
    let mut corners = device.allocate(4 * first_leaf)?;
    device.map(&KERNELS, first_leaf, FitLeaves { entries, corners: corners.out(), first_leaf })?;
    let mut done = first_leaf;
    while done > 1 {
        device.map(&KERNELS, (done >> LEVELS).max(1), FitLevels { corners: corners.out(), done })?;
        done >>= LEVELS;
    }
    Ok(corners)
}

impl Queries {
    /// Orders points. The entries keep their coordinates.
    pub fn new(points: &Buffer<[f32; 3]>) -> Result<Self> {
        if points.len() < FEW_QUERIES {
            return Self::in_order(points);
        }
        let (entries, ()) = along_curve(points.device(), points.view().cast(), |_| Ok(()))?;
        Ok(Self { entries, len: points.len() })
    }

    /// Leaves the points in their order.
    pub fn in_order(points: &Buffer<[f32; 3]>) -> Result<Self> {
        let entries = list_entries(points.device(), points.view().cast(), In::EMPTY, Out::EMPTY)?;
        Ok(Self { entries, len: points.len() })
    }

    /// The points with their indices, in the new order.
    pub fn view(&self) -> In<'_, Entry> {
        self.entries.view().slice(0..self.len)
    }
}

impl Index {
    /// Indexes a cloud's finite points.
    pub fn new(cloud: &PointCloud) -> Result<Self> {
        let device = cloud.device();
        let (entries, corners) = along_curve(device, cloud.view(), |entries| fit_boxes(device, entries))?;
        Ok(Self { cloud: cloud.clone(), entries, corners })
    }

    /// The cloud.
    pub fn cloud(&self) -> &PointCloud {
        &self.cloud
    }

    /// The index as a kernel takes it, in the coordinates of the cloud's offsets.
    pub fn tree(&self) -> Tree<'_> {
        Tree {
            entries: self.entries.view(),
            corners: self.corners.view(),
            first_leaf: self.corners.len() as u32 / 4,
        }
    }

    /// A kernel's argument for looking up these queries, or else the cloud's own points.
    pub fn search<'a>(&'a self, queries: Option<&'a Queries>) -> Search<'a> {
        let own = self.entries.view().slice(0..self.cloud.len());
        Search { tree: self.tree(), queries: queries.map_or(own, Queries::view), are_own: queries.is_none() }
    }

    /// Readies another cloud's points for [`Self::search`]. The indexed points need nothing.
    pub fn queries(&self, queries: &PointCloud) -> Result<Option<Queries>> {
        self.cloud.device().check_owns("queries", &queries.view())?;
        let offsets = queries.offsets_from(self.cloud.origin())?;
        if std::sync::Arc::ptr_eq(&offsets, self.cloud.offsets()) {
            Ok(None)
        } else {
            Queries::new(&offsets).map(Some)
        }
    }
}
