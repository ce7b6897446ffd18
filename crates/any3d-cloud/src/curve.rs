//! Sorts points along the curve.

use any3d_cloud_kernels::index::curve::{
    BoundCrowds, CROWD, Cells, FIRST_BITS, FURTHER_BITS, FindCrowds, FirstKeys, FurtherKeys, ListEntries,
};
use any3d_cloud_kernels::index::{Entry, LEAF};
use any3d_device::linear::Vec3;
use any3d_primitives::sort;
use any3d_runtime::{Buffer, Device, In, Out, Result};

use crate::KERNELS;
use crate::bounds::queue_bounds;

/// Each further sort divides a crowded cell's side by 2^11, and float32 spans 2^277.
const MAX_FURTHER_SORTS: u16 = 26;

/// Fewer queries than this are not worth sorting.
const FEW_QUERIES: usize = 256;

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
    let len = points.len() + LEAF;
    let mut entries = device.allocate(len)?;
    device.map(&KERNELS, len, ListEntries { points, order, entries: entries.out(), is_crowded })?;
    Ok(entries)
}

/// Sorts the points along the curve. `meanwhile` gets each sort's keys and the number of sorts before it,
/// while the host learns whether that is the last.
pub(crate) fn along_curve<T>(
    device: &Device,
    points: In<Vec3>,
    mut meanwhile: impl FnMut(In<u64>, u16) -> Result<T>,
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
        let (is_crowded, result) = (is_crowded.post()?, meanwhile(keys.view(), sorts)?);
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

impl Queries {
    /// Orders points. The entries keep their coordinates.
    pub fn new(points: &Buffer<[f32; 3]>) -> Result<Self> {
        if points.len() < FEW_QUERIES {
            return Self::in_order(points);
        }
        Self::along_curve(points)
    }

    /// Orders points, however few they are.
    pub fn along_curve(points: &Buffer<[f32; 3]>) -> Result<Self> {
        let (entries, ()) = along_curve(points.device(), points.view().cast(), |_, _| Ok(()))?;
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
