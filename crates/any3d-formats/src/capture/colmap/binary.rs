//! COLMAP's binary tables: a count, then that many little-endian records.

use std::io::{BufRead, Read};
use std::path::Path;

use super::Shot;
use super::cameras::{CameraModel, Cameras};
use crate::error::bail;
use crate::io::{Input, Signature};
use crate::{Capture, Result};

const MAX_NAME_BYTES: u64 = 4096;

pub(super) fn cameras(path: &Path) -> Result<Cameras> {
    let mut cameras = Cameras::new();
    for_each_record(path, "camera", 40, |table| {
        let (id, model) = (table.u32()?, CameraModel::numbered(table.u32()?)?);
        let size = [table.u64()?, table.u64()?];
        let parameters: Result<Vec<_>> =
            (0..model.parameter_count()).map(|_| Ok(table.f64s::<1>()?[0])).collect();
        model.add(&mut cameras, id, size, &parameters?)
    })?;
    Ok(cameras)
}

pub(super) fn shots(path: &Path) -> Result<Vec<Shot>> {
    let mut shots = Vec::new();
    for_each_record(path, "image", 73, |table| {
        let (_id, pose, camera) = (table.u32()?, table.f64s()?, table.u32()?);
        shots.push(Shot::new(&table.name()?, camera, pose));
        table.skip_list(24)
    })?;
    Ok(shots)
}

pub(super) fn points(path: &Path, capture: &mut Capture) -> Result<()> {
    for_each_record(path, "point", 51, |table| {
        let (_id, point, color, _error) = (table.u64()?, table.f64s()?, table.bytes()?, table.u64()?);
        capture.add_point(point, color);
        table.skip_list(8)
    })
}

fn for_each_record(
    path: &Path,
    noun: &str,
    least_record_bytes: u64,
    mut read: impl FnMut(&mut Table) -> Result<()>,
) -> Result<()> {
    let mut table = Table(Input::open(path)?);
    let head = table.0.fill_buf()?;
    let hint = if head.starts_with(b"# ") {
        "; it looks like text (name it .txt)".into()
    } else {
        Signature::hint(head)
    };
    let count = table.u64()?;
    if count.saturating_mul(least_record_bytes) > table.0.remaining()? {
        // A count that is sane can start with any byte, and so look like something else.
        let hint = if count >> 32 == 0 { "" } else { &hint };
        bail!(Truncated, "the file is truncated or damaged: it is too short for {count} {noun}s{hint}");
    }
    for number in 1..=count {
        read(&mut table).map_err(|error| error.at(format_args!("{noun} {number} of {count}")))?;
    }
    match table.0.remaining()? {
        0 => Ok(()),
        extra => bail!(Invalid, "the file is damaged: {extra} bytes follow its {count} {noun}s"),
    }
}

struct Table(Input);

impl Table {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn u32(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn f64s<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = f64::from_le_bytes(self.bytes()?);
        }
        Ok(values)
    }

    fn name(&mut self) -> Result<String> {
        let mut name = Vec::new();
        self.0.by_ref().take(MAX_NAME_BYTES).read_until(0, &mut name)?;
        if name.pop() != Some(0) {
            bail!(Truncated, "the file is truncated or damaged: the name does not end");
        }
        Ok(String::from_utf8_lossy(&name).into_owned())
    }

    /// Passes a count and that many items.
    fn skip_list(&mut self, item_bytes: u64) -> Result<()> {
        let bytes = self.u64()?.saturating_mul(item_bytes);
        // A seek for each short track would throw the buffer away.
        if bytes <= self.0.fill_buf()?.len() as u64 {
            self.0.consume(bytes as usize);
            return Ok(());
        }
        self.0.require(bytes)?;
        self.0.skip(bytes)
    }
}
