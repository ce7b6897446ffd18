//! A binary VTK array: a byte count and the bytes, or a table of block sizes and the compressed blocks.

use std::io::{self, BufRead, Cursor, Read};
use std::vec;

use flate2::{Decompress, FlushDecompress, Status};

use crate::Result;
use crate::error::{bail, quoted};
use crate::io::xml::Element;
use crate::io::{MAX_DEFLATE_RATIO, MAX_LZ4_RATIO, try_with_capacity};
use crate::sample::{Decoded, StoredArray};

/// A block is held whole beside the volume. VTK writes 32 KiB by default.
const MAX_BLOCK_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy)]
enum Compressor {
    Zlib,
    Lz4,
}

/// The settings that all binary arrays of a file share.
pub(super) struct Framing {
    big_endian: bool,
    count_bytes: usize,
    compressor: Option<Compressor>,
}

impl Framing {
    pub fn new(root: &Element, big_endian: bool) -> Result<Self> {
        let count_bytes = match root.get("header_type") {
            None | Some("UInt32") => 4,
            Some("UInt64") => 8,
            Some(_) => return Err(root.is_not("header_type", "UInt32 or UInt64")),
        };
        let compressor = match root.get("compressor") {
            None | Some("") => None,
            Some("vtkZLibDataCompressor") => Some(Compressor::Zlib),
            Some("vtkLZ4DataCompressor") => Some(Compressor::Lz4),
            Some(other) => {
                bail!(Unsupported, "{}: `compressor` is {}, not zlib or LZ4", root.place(), quoted(other))
            }
        };
        Ok(Self { big_endian, count_bytes, compressor })
    }

    /// `source` holds at most `available` bytes.
    pub fn read<T: Decoded>(&self, source: &mut dyn Read, available: u64, array: StoredArray) -> Result<T> {
        let needed = array.byte_len();
        let Some(compressor) = self.compressor else {
            check_len(self.read_count(source)?.into(), needed)?;
            check_backed(needed, available)?;
            return T::from_binary(array, source);
        };

        let (blocks, block_len, last_len) =
            (self.read_count(source)?, self.read_count(source)?, self.read_count(source)?);
        let last_len = if last_len == 0 { block_len } else { last_len };
        let total =
            blocks.checked_sub(1).map_or(0, |n| u128::from(n) * u128::from(block_len) + u128::from(last_len));
        check_len(total, needed)?;
        check_backed(blocks.saturating_mul(self.count_bytes as u64), available)?;
        let mut sizes = try_with_capacity(blocks as usize)?;
        let mut packed_total = 0;
        for block in 0..blocks {
            let packed = self.read_count(source)?;
            let unpacked = if block + 1 == blocks { last_len } else { block_len };
            if packed.max(unpacked) > MAX_BLOCK_BYTES {
                bail!(Limit, "compressed block {block} is larger than the limit of {MAX_BLOCK_BYTES} bytes");
            }
            if unpacked > packed * compressor.max_ratio() {
                bail!(Invalid, "compressed block {block} has {packed} bytes, which cannot hold {unpacked}");
            }
            packed_total += packed;
            check_backed(packed_total, available)?;
            sizes.push((packed as u32, unpacked as u32));
        }
        let (sizes, zlib) = (sizes.into_iter(), Decompress::new(true));
        T::from_binary(
            array,
            &mut Blocks { source, compressor, sizes, zlib, packed: vec![], block: Cursor::default() },
        )
    }

    fn read_count(&self, source: &mut dyn Read) -> Result<u64> {
        let mut bytes = [0; 8];
        source.read_exact(&mut bytes[..self.count_bytes])?;
        if self.big_endian {
            bytes[..self.count_bytes].reverse();
        }
        Ok(u64::from_le_bytes(bytes))
    }
}

impl Compressor {
    fn max_ratio(self) -> u64 {
        match self {
            Self::Zlib => MAX_DEFLATE_RATIO,
            Self::Lz4 => MAX_LZ4_RATIO,
        }
    }
}

fn check_len(stated: u128, needed: u64) -> Result<()> {
    if stated != needed.into() {
        bail!(Invalid, "the array has {stated} bytes, but the extent calls for {needed}");
    }
    Ok(())
}

fn check_backed(bytes: u64, available: u64) -> Result<()> {
    if bytes > available {
        bail!(Truncated, "the data is truncated: it needs {bytes} bytes, but at most {available} are left");
    }
    Ok(())
}

/// Decompresses one block at a time.
struct Blocks<'a> {
    source: &'a mut dyn Read,
    compressor: Compressor,
    /// The compressed and the full size of each block still to come.
    sizes: vec::IntoIter<(u32, u32)>,
    zlib: Decompress,
    packed: Vec<u8>,
    block: Cursor<Vec<u8>>,
}

impl Blocks<'_> {
    fn unpack(&mut self, packed_len: usize, len: usize) -> Result<()> {
        self.block.set_position(0);
        let block = self.block.get_mut();
        try_resize(block, len)?;
        try_resize(&mut self.packed, packed_len)?;
        self.source.read_exact(&mut self.packed)?;
        let intact = match self.compressor {
            Compressor::Zlib => {
                self.zlib.reset(true);
                let status = self.zlib.decompress(&self.packed, block, FlushDecompress::Finish);
                matches!(status, Ok(Status::StreamEnd)) && self.zlib.total_out() == len as u64
            }
            Compressor::Lz4 => lz4_flex::decompress_into(&self.packed, block).is_ok_and(|count| count == len),
        };
        if !intact {
            bail!(Invalid, "a compressed block is corrupt");
        }
        Ok(())
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() {
            let Some((packed_len, len)) = self.sizes.next() else { break };
            self.unpack(packed_len as usize, len as usize).map_err(io::Error::other)?;
        }
        self.block.read(buffer)
    }
}

/// Makes `buffer` `len` bytes long, with any content.
fn try_resize(buffer: &mut Vec<u8>, len: usize) -> Result<()> {
    if buffer.capacity() < len {
        *buffer = try_with_capacity(len)?;
    }
    buffer.resize(len, 0);
    Ok(())
}
