//! Counts the entries that rows make in cells or tiles, and writes their keys.

use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::binning::{Boxes, CountCells, EmitEntries, Keys, PlaceGroups, Plan, Room, Tally};

use crate::{KERNELS, check};

/// Rows whose entries are counted.
pub(crate) struct Counted<'a> {
    boxes: Boxes<'a>,
    firsts: Buffer<u32>,
}

impl<'a> Counted<'a> {
    /// Writes the total or the plan, whichever is not empty.
    pub fn queue(
        device: &Device,
        boxes: Boxes<'a>,
        counts: Out<u32>,
        total: Out<Tally>,
        (room, plan): (Room, Out<Plan>),
    ) -> Result<Self> {
        let groups = boxes.groups();
        let scratch = device.reserve(&[size_of::<Tally>() * groups, 4 * groups])?;
        let (mut tallies, mut firsts) = (scratch.allocate(groups)?, scratch.allocate(groups)?);
        device.groups(&KERNELS, groups, CountCells { boxes, tallies: tallies.out(), counts })?;
        device.groups(
            &KERNELS,
            1,
            PlaceGroups { tallies: tallies.view(), firsts: firsts.out(), total, room, plan },
        )?;
        Ok(Self { boxes, firsts })
    }

    /// Waits for the device.
    pub fn new(device: &Device, boxes: Boxes<'a>, counts: Out<u32>) -> Result<(Self, Tally)> {
        let mut total = device.mailbox()?;
        let counted = Self::queue(device, boxes, counts, total.out(), (Room::default(), Out::EMPTY))?;
        let total = total.post()?.wait()?;
        check_entries(total.entries() as usize)?;
        Ok((counted, total))
    }

    /// The key and the row of each of `len` entries, in the order of the rows.
    pub fn emit(
        &self,
        device: &Device,
        len: usize,
        layout: Keys,
        plan: In<Plan>,
    ) -> Result<(Buffer<u64>, Buffer<u32>)> {
        let (mut keys, mut rows) = (device.allocate(len)?, device.allocate(len)?);
        let kernel = EmitEntries {
            boxes: self.boxes,
            layout,
            plan,
            firsts: self.firsts.view(),
            keys: keys.out(),
            rows: rows.out(),
        };
        device.groups(&KERNELS, if self.firsts.is_empty() { 0 } else { kernel.groups() }, kernel)?;
        Ok((keys, rows))
    }
}

pub(crate) fn check_entries(entries: usize) -> Result<()> {
    check::that(entries < 1 << 31, "radii", || {
        "make 2^31 or more intersections of splats and tiles. Use fewer or smaller splats, or fewer images at once".into()
    })
}
