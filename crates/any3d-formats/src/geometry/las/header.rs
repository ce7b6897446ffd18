//! The public header block, and the variable-length records around the points.

use std::array;
use std::io::{BufRead, Read};

use super::lattice::Lattice;
use crate::Result;
use crate::error::bail;
use crate::io::{Input, Signature};
use crate::sample::first;

/// The header's size up to version 1.2, and in 1.4.
const SHORT_BYTES: usize = 227;
const FULL_BYTES: usize = 375;
const RECORD_HEADER_BYTES: usize = 54;
const EXTENDED_HEADER_BYTES: usize = 60;
const COMPRESSED: u8 = 0x80;

pub(super) const PROJECTION: &str = "LASF_Projection";
pub(super) const SPECIFICATION: &str = "LASF_Spec";
pub(super) const MAX_RECORD_BYTES: usize = u16::MAX as usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Record {
    pub user: &'static str,
    pub id: u16,
    pub data: Vec<u8>,
}

pub(super) struct Header {
    pub global_encoding: u16,
    pub format: u8,
    pub is_compressed: bool,
    pub point_bytes: usize,
    pub count: usize,
    pub lattice: Lattice,
    /// Those about the projection, extra bytes and compression.
    pub records: Vec<Record>,
}

impl Header {
    /// Leaves `input` at the points, and also returns how many bytes they may take.
    pub fn read(input: &mut Input) -> Result<(Self, u64)> {
        Signature::Las.check(input.fill_buf()?)?;
        let mut bytes = [0; FULL_BYTES];
        input.read_exact(&mut bytes[..SHORT_BYTES])?;
        let (major, minor, size) = (bytes[24], bytes[25], unsigned::<2>(&bytes, 94));
        if major != 1 || minor > 4 {
            bail!(Unsupported, "LAS {major}.{minor} is not read; versions 1.0 to 1.4 are");
        }
        let (start, least) = (unsigned::<4>(&bytes, 96), if minor == 4 { FULL_BYTES } else { SHORT_BYTES });
        if size < least as u64 || start < size {
            bail!(
                Invalid,
                "a header of {size} bytes with points from byte {start} is not one of LAS 1.{minor}"
            );
        }
        input.read_exact(&mut bytes[SHORT_BYTES..least])?;
        let reals = |at: usize| array::from_fn(|axis| f64::from_le_bytes(first(&bytes[at + 8 * axis..])));
        let lattice = Lattice { scale: reals(131), offset: reals(155) };
        if !lattice.scale.iter().all(|scale| scale.is_normal())
            || !lattice.offset.iter().all(|at| at.is_finite())
        {
            bail!(
                Invalid,
                "the scale {:?} and offset {:?} give no coordinates",
                lattice.scale,
                lattice.offset
            );
        }

        let (mut records, mut end) = (Vec::new(), input.len());
        input.seek(size)?;
        for _ in 0..unsigned::<4>(&bytes, 100) {
            // Some writers count records that they do not write.
            if input.position()? + RECORD_HEADER_BYTES as u64 > start {
                break;
            }
            records.extend(read_record::<RECORD_HEADER_BYTES, 2>(input)?);
        }
        if let (at, count @ 1..) = (unsigned::<8>(&bytes, 235), unsigned::<4>(&bytes, 243))
            && at >= start
        {
            input.seek(at)?;
            end = at;
            for _ in 0..count {
                records.extend(read_record::<EXTENDED_HEADER_BYTES, 8>(input)?);
            }
        }
        input.seek(start)?;
        let header = Self {
            global_encoding: if minor < 2 { 0 } else { unsigned::<2>(&bytes, 6) as u16 },
            format: bytes[104] & 0x3f,
            is_compressed: bytes[104] & COMPRESSED != 0,
            point_bytes: unsigned::<2>(&bytes, 105) as usize,
            count: unsigned::<8>(&bytes, 247).max(unsigned::<4>(&bytes, 107)) as usize,
            lattice,
            records,
        };
        Ok((header, end - start))
    }

    pub fn record(&self, user: &str, id: u16) -> Option<&[u8]> {
        self.records
            .iter()
            .find(|record| (record.user, record.id) == (user, id))
            .map(|record| &record.data[..])
    }

    /// All that comes before the points, in version 1.4. No date is written, so that equal clouds give equal files.
    pub fn to_bytes(&self, [low, high]: [[f64; 3]; 2], by_return: [u64; 15]) -> Vec<u8> {
        let mut bytes = vec![0; FULL_BYTES];
        for Record { user, id, data } in &self.records {
            let mut start = [0; RECORD_HEADER_BYTES];
            put(&mut start, 2, user.as_bytes());
            put(&mut start, 18, [*id, data.len() as u16].map(u16::to_le_bytes).as_flattened());
            bytes.extend(start.iter().chain(data));
        }
        let sizes = [bytes.len() as u32, self.records.len() as u32];
        put(&mut bytes, 0, b"LASF");
        put(&mut bytes, 6, &self.global_encoding.to_le_bytes());
        put(&mut bytes, 24, b"\x01\x04OTHER");
        put(&mut bytes, 58, b"any3d");
        put(&mut bytes, 94, &(FULL_BYTES as u16).to_le_bytes());
        put(&mut bytes, 96, sizes.map(u32::to_le_bytes).as_flattened());
        bytes[104] = self.format | if self.is_compressed { COMPRESSED } else { 0 };
        put(&mut bytes, 105, &(self.point_bytes as u16).to_le_bytes());
        if let (..6, Ok(count)) = (self.format, u32::try_from(self.count)) {
            put(&mut bytes, 107, &count.to_le_bytes());
            put(&mut bytes, 111, by_return.map(|count| (count as u32).to_le_bytes())[..5].as_flattened());
        }
        let extremes = [high[0], low[0], high[1], low[1], high[2], low[2]];
        let reals = [&self.lattice.scale[..], &self.lattice.offset, &extremes].concat();
        put(&mut bytes, 131, bytemuck::cast_slice(&reals));
        put(&mut bytes, 247, &(self.count as u64).to_le_bytes());
        put(&mut bytes, 255, by_return.map(u64::to_le_bytes).as_flattened());
        bytes
    }
}

/// `None` for one that is of no use here.
fn read_record<const HEADER: usize, const LENGTH: usize>(input: &mut Input) -> Result<Option<Record>> {
    let mut start = [0; HEADER];
    input.read_exact(&mut start)?;
    let (name, id, len) =
        (text(&start[2..18]), unsigned::<2>(&start, 18) as u16, unsigned::<LENGTH>(&start, 20));
    input.require(len)?;
    let user = [PROJECTION, SPECIFICATION, laz::LazVlr::USER_ID].into_iter().find(|&user| user == name);
    let Some(user) = user.filter(|_| len <= MAX_RECORD_BYTES as u64) else {
        return input.skip(len).map(|()| None);
    };
    let mut data = vec![0; len as usize];
    input.read_exact(&mut data)?;
    Ok(Some(Record { user, id, data }))
}

/// The little-endian number of `N` bytes at `at`.
pub(super) fn unsigned<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    bytes[at..at + N].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// A string padded with zeros.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}

pub(super) fn put(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..][..value.len()].copy_from_slice(value);
}
