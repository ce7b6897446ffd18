//! NanoVDB files: segments that each list their grids and then hold them, or else bare grids.

mod blosc;
mod bytes;
pub(super) mod grid;

use std::io::BufRead;

use bytes::{text, u32_at, u64_at};
use flate2::{Decompress, FlushDecompress, Status};
use grid::Encoding;

use super::SparseGrid;
use crate::Result;
use crate::error::{bail, quoted};
use crate::io::{Input, MAX_DEFLATE_RATIO, MAX_LZ4_RATIO, Signature, try_with_capacity};
use crate::vtk::missing;

const SEGMENT_HEADER_BYTES: u64 = 16;
const LISTING_BYTES: u64 = 176;
const MAX_GRID_BYTES: u64 = 1 << 34;
const MAX_GRIDS: usize = 1 << 16;
const INFLATE_STEP_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Codec {
    None,
    Zip,
    Blosc,
}

struct Entry {
    name: String,
    grid_type: u32,
    codec: Codec,
    start: u64,
    stored_len: u64,
    len: u64,
}

pub(super) fn read(mut input: Input, name: Option<&str>) -> Result<SparseGrid> {
    Signature::NanoVdb.check(input.fill_buf()?)?;
    let mut entries = Vec::new();
    while input.remaining()? > 0 {
        list_next(&mut input, &mut entries)?;
        if entries.len() > MAX_GRIDS {
            bail!(Limit, "there are more grids than the limit of {MAX_GRIDS}");
        }
    }
    let is_wanted =
        |entry: &&Entry| name.map_or(Encoding::of(entry.grid_type).is_some(), |name| name == entry.name);
    let Some(entry) = entries.iter().find(is_wanted) else {
        let missing = missing(name, entries.iter().map(|entry| entry.name.as_str()));
        bail!(Unsupported, "there is no grid of {}{missing}", grid::TYPE_NAMES);
    };
    let grid = load(&mut input, entry).and_then(|bytes| grid::read(&bytes));
    Ok(SparseGrid { name: entry.name.clone(), ..grid.map_err(|error| error.at(quoted(&entry.name)))? })
}

fn take(input: &mut Input, len: u64) -> Result<Vec<u8>> {
    input.require(len)?;
    input.read_up_to(len)
}

/// Passes one segment or bare grid.
fn list_next(input: &mut Input, entries: &mut Vec<Entry>) -> Result<()> {
    let start = input.position()?;
    let header = take(input, SEGMENT_HEADER_BYTES + 4)?;
    let (version, counts) = (u32_at(&header, 8)?, u32_at(&header, 12)?);
    let codec = [Codec::None, Codec::Zip, Codec::Blosc].get(counts as usize >> 16).copied();
    let is_current = |version| grid::major(version) == grid::MAJOR_VERSION;
    let is_bare = match &header[..8] {
        // Both once had this mark. A grid has its checksum where a segment has its version.
        b"NanoVDB0" => {
            is_current(u32_at(&header, grid::VERSION_AT)?) && !(is_current(version) && codec.is_some())
        }
        b"NanoVDB1" => true,
        b"NanoVDB2" => false,
        _ => bail!(Invalid, "byte {start} does not start a segment or a grid"),
    };
    let first = entries.len();
    if is_bare {
        input.seek(start)?;
        let header = take(input, grid::HEADER_BYTES as u64)?;
        input.seek(start)?;
        let len = u64_at(&header, grid::SIZE_AT)?.max(header.len() as u64);
        let (name, grid_type) = (text(&header[grid::NAME]), u32_at(&header, grid::TYPE_AT)?);
        entries.push(Entry { name, grid_type, codec: Codec::None, start, stored_len: len, len });
    } else {
        grid::check_version(version)?;
        let Some(codec) = codec else {
            bail!(Unsupported, "the codec is {}, not zip or Blosc", counts >> 16)
        };
        input.seek(start + SEGMENT_HEADER_BYTES)?;
        for _ in 0..counts & 0xffff {
            let listing = take(input, LISTING_BYTES)?;
            let name = text(&take(input, u32_at(&listing, 136)?.into())?);
            let (len, stored_len, grid_type) =
                (u64_at(&listing, 0)?, u64_at(&listing, 8)?, u32_at(&listing, 32)?);
            entries.push(Entry { name, grid_type, codec, start, stored_len, len });
        }
    }
    for entry in &mut entries[first..] {
        entry.start = input.position()?;
        input.require(entry.stored_len)?;
        input.skip(entry.stored_len)?;
    }
    Ok(())
}

fn load(input: &mut Input, entry: &Entry) -> Result<Vec<u8>> {
    let Entry { codec, stored_len, len, .. } = *entry;
    if len.max(stored_len) > MAX_GRID_BYTES {
        bail!(Limit, "the grid has {} bytes, and the limit is {MAX_GRID_BYTES}", len.max(stored_len));
    }
    let ratio = match codec {
        Codec::None => 1,
        Codec::Zip => MAX_DEFLATE_RATIO,
        Codec::Blosc => MAX_LZ4_RATIO,
    };
    if len > stored_len * ratio {
        bail!(Invalid, "the grid is stored in {stored_len} bytes, which cannot hold {len}");
    }
    input.seek(entry.start)?;
    let stored = take(input, stored_len)?;
    if matches!(codec, Codec::None) {
        return Ok(stored);
    }
    let (mut rest, mut grid) = (&stored[..], try_with_capacity(len as usize)?);
    while grid.len() < len as usize {
        let chunk = bytes::part(rest, 8, u64_at(rest, 0)? as usize)?;
        rest = &rest[8 + chunk.len()..];
        if matches!(codec, Codec::Blosc) {
            blosc::unpack(chunk, &mut grid, len as usize)?;
        } else {
            inflate(chunk, &mut grid, len as usize)?;
        }
    }
    Ok(grid)
}

fn inflate(chunk: &[u8], grid: &mut Vec<u8>, len: usize) -> Result<()> {
    let mut zlib = Decompress::new(true);
    loop {
        let before = (zlib.total_in() as usize, zlib.total_out() as usize);
        // In steps, so that a false length touches no memory.
        grid.resize(len.min(before.1 + INFLATE_STEP_BYTES), 0);
        let status = zlib.decompress(&chunk[before.0..], &mut grid[before.1..], FlushDecompress::None);
        let after = (zlib.total_in() as usize, zlib.total_out() as usize);
        match status {
            Ok(Status::StreamEnd) if after.1 == len => return Ok(()),
            Ok(Status::Ok) if after != before => {}
            _ => bail!(Invalid, "the compressed grid is corrupt"),
        }
    }
}
