//! Takes files out of a zip archive.

use std::io::Read;

use flate2::Crc;
use flate2::bufread::DeflateDecoder;

use super::{Input, MAX_DEFLATE_RATIO, Signature, try_with_capacity};
use crate::Result;
use crate::error::{bail, error};

const END_BYTES: usize = 22;
const ENTRY_BYTES: usize = 46;
const LOCAL_HEADER_BYTES: usize = 30;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

pub(crate) struct Zip {
    input: Input,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    is_encrypted: bool,
    method: u16,
    checksum: u32,
    stored_len: u32,
    len: u32,
    start: u32,
}

impl Zip {
    pub fn open(mut input: Input) -> Result<Self> {
        Signature::Zip.check(std::io::BufRead::fill_buf(&mut input)?)?;
        // The record that ends the archive is followed by a comment of up to 65535 bytes.
        input.seek(input.len().saturating_sub((END_BYTES + 65535) as u64))?;
        let mut tail = Vec::new();
        input.read_to_end(&mut tail)?;
        let Some(end) = tail.windows(END_BYTES).rfind(|record| record.starts_with(b"PK\x05\x06")) else {
            bail!(Truncated, "the file is truncated: the zip archive has no directory");
        };
        input.seek(not_zip64(u32_at(end, 16))?)?;
        let entries = (0..u16_at(end, 10)).map(|_| Entry::read(&mut input)).collect::<Result<_>>()?;
        Ok(Self { input, entries })
    }

    pub fn stored_bytes(&self) -> u64 {
        self.input.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    /// The content of a file, which may have up to `limit` bytes.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let entry = self.entries.iter().find(|entry| entry.name == name);
        let entry = entry.ok_or_else(|| error!(Invalid, "the zip archive has no such file"))?;
        let (len, stored_len) = (not_zip64(entry.len)?, not_zip64(entry.stored_len)?);
        if entry.is_encrypted || ![STORED, DEFLATED].contains(&entry.method) {
            bail!(Unsupported, "the file is encrypted, or compressed with a method other than deflate");
        }
        if len > limit {
            bail!(Limit, "the file has {len} bytes, and the limit is {limit}");
        }
        if len > stored_len * MAX_DEFLATE_RATIO {
            bail!(Invalid, "the file is stored in {stored_len} bytes, which cannot hold {len}");
        }
        let mut header = [0; LOCAL_HEADER_BYTES];
        self.input.seek(not_zip64(entry.start)?)?;
        self.input.read_exact(&mut header)?;
        self.input.skip(u64::from(u16_at(&header, 26)) + u64::from(u16_at(&header, 28)))?;
        self.input.require(stored_len)?;

        let (stored, mut bytes) = ((&mut self.input).take(stored_len), try_with_capacity(len as usize)?);
        let is_read = match entry.method {
            STORED => stored.take(len).read_to_end(&mut bytes).map(|_| true)?,
            _ => DeflateDecoder::new(stored).take(len).read_to_end(&mut bytes).is_ok(),
        };
        let mut checksum = Crc::new();
        checksum.update(&bytes);
        if !is_read || checksum.sum() != entry.checksum {
            bail!(Invalid, "the file is corrupt: its checksum is wrong");
        }
        Ok(bytes)
    }
}

impl Entry {
    fn read(input: &mut Input) -> Result<Self> {
        let mut record = [0; ENTRY_BYTES];
        input.read_exact(&mut record)?;
        if !record.starts_with(b"PK\x01\x02") {
            bail!(Invalid, "the zip archive's directory is corrupt");
        }
        let mut name = vec![0; u16_at(&record, 28).into()];
        input.read_exact(&mut name)?;
        input.skip(u64::from(u16_at(&record, 30)) + u64::from(u16_at(&record, 32)))?;
        Ok(Self {
            name: String::from_utf8_lossy(&name).into_owned(),
            is_encrypted: record[8] & 1 != 0,
            method: u16_at(&record, 10),
            checksum: u32_at(&record, 16),
            stored_len: u32_at(&record, 20),
            len: u32_at(&record, 24),
            start: u32_at(&record, 42),
        })
    }
}

fn not_zip64(field: u32) -> Result<u64> {
    if field == u32::MAX {
        bail!(Unsupported, "Zip64 archives are not read: unpack this one, and name the folder");
    }
    Ok(field.into())
}

fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from(u16_at(bytes, at)) | u32::from(u16_at(bytes, at + 2)) << 16
}
