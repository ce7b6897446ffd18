//! Finds an SPZ file's arrays: in one gzip stream or plain up to version 3, and in one zstd frame each after.

use std::io::{BufRead, Read};

use ruzstd::decoding::StreamingDecoder;

use super::MAGIC;
use crate::error::{bail, error};
use crate::io::{Gunzip, Input, MAX_DEFLATE_RATIO, Signature, try_with_capacity};
use crate::splat::{SplatCloud, terms};
use crate::{Error, Result};

const HEADER_BYTES: u64 = 16;
const ZSTD_HEADER_BYTES: u64 = 32;
const HAS_EXTENSIONS: u8 = 2;
const COORDINATE_SYSTEM_EXTENSION: u32 = 0xADBE_0003;
/// So much may come from a file of any size.
const SMALL_DATA_BYTES: u64 = 16 << 20;

pub(super) struct Header {
    pub version: u32,
    pub count: usize,
    pub degree: u32,
    pub fraction_bits: u8,
    pub flags: u8,
    /// The number of a coordinate system, from 1, if an extension names one.
    pub system: Option<u32>,
    frames: usize,
}

/// Means, opacities, colours, scales, rotations and further harmonics, each of the header's length.
pub(super) type Arrays = [Vec<u8>; 6];

pub(super) fn open(mut input: Input) -> Result<(Header, Arrays)> {
    if Signature::of(input.fill_buf()?) == Some(Signature::Gzip) {
        let mut stream = Gunzip::new(input)?;
        let header = Header::read(&mut stream)?;
        if header.version > 3 {
            bail!(Invalid, "SPZ version {} does not belong in a gzip stream", header.version);
        }
        stream.require(header.data_bytes())?;
        let arrays = header.read_arrays(|len| read_array(&mut stream, len))?;
        return stream.finish().map(|()| (header, arrays));
    }
    Signature::Spz.check(input.fill_buf()?)?;
    let mut header = Header::read(&mut input)?;
    let arrays = if header.version > 3 {
        read_frames(&mut input, &mut header)?
    } else {
        input.require(header.data_bytes())?;
        header.read_arrays(|len| read_array(&mut input, len))?
    };
    Ok((header, arrays))
}

impl Header {
    fn read(source: &mut dyn Read) -> Result<Self> {
        let mut words = [[0; 4]; HEADER_BYTES as usize / 4];
        source.read_exact(words.as_flattened_mut())?;
        let [magic, version, count, [degree, fraction_bits, flags, frames]] = words;
        let (version, degree) = (u32::from_le_bytes(version), u32::from(degree));
        if &magic != MAGIC {
            bail!(Mislabelled, "the content is not an SPZ file, as the name says");
        }
        if !(1..=4).contains(&version) {
            bail!(Unsupported, "this is SPZ version {version}, and versions 1 to 4 are read");
        }
        if degree > SplatCloud::MAX_DEGREE {
            bail!(Unsupported, "the degree is {degree}, and the limit is {}", SplatCloud::MAX_DEGREE);
        }
        if version > 1 && fraction_bits > 24 {
            bail!(Invalid, "a position of 24 bits cannot have {fraction_bits} for its fraction");
        }
        let count = u32::from_le_bytes(count) as usize;
        Ok(Self { version, count, degree, fraction_bits, flags, system: None, frames: frames.into() })
    }

    fn array_bytes(&self) -> [u64; 6] {
        let (mean, rotation) = (if self.version == 1 { 6 } else { 9 }, if self.version < 3 { 3 } else { 4 });
        [mean, 1, 3, 3, rotation, 3 * (terms(self.degree) as u64 - 1)].map(|bytes| bytes * self.count as u64)
    }

    fn data_bytes(&self) -> u64 {
        self.array_bytes().iter().sum()
    }

    /// Asks `read` for each array that is not empty.
    fn read_arrays(&self, mut read: impl FnMut(u64) -> Result<Vec<u8>>) -> Result<Arrays> {
        let mut arrays = Arrays::default();
        for (array, len) in arrays.iter_mut().zip(self.array_bytes()).filter(|&(_, len)| len > 0) {
            *array = read(len)?;
        }
        Ok(arrays)
    }
}

fn read_array(source: &mut dyn Read, len: u64) -> Result<Vec<u8>> {
    let mut bytes = try_with_capacity(len as usize)?;
    if (source.take(len).read_to_end(&mut bytes)? as u64) < len {
        bail!(Truncated, "the data is truncated: an array has {} of {len} bytes", bytes.len());
    }
    Ok(bytes)
}

fn read_frames(input: &mut Input, header: &mut Header) -> Result<Arrays> {
    if header.data_bytes() > input.len().saturating_mul(MAX_DEFLATE_RATIO).max(SMALL_DATA_BYTES) {
        bail!(Limit, "{} splats in {} bytes are past the limit of compression", header.count, input.len());
    }
    let table_start = u64::from(u32::from_le_bytes(next(input)?));
    if table_start < ZSTD_HEADER_BYTES {
        bail!(Invalid, "the table of arrays starts inside the header");
    }
    if header.flags & HAS_EXTENSIONS != 0 {
        header.system = read_system(input, table_start)?;
    }
    input.seek(table_start)?;
    let mut entry = || Ok([u64::from_le_bytes(next(input)?), u64::from_le_bytes(next(input)?)]);
    let table = (0..header.frames).map(|_| entry()).collect::<Result<Vec<_>>>()?;
    let mut table = table.into_iter();
    header.read_arrays(|len| {
        let Some([stored, _]) = table.next().filter(|&[_, listed]| listed == len) else {
            bail!(Invalid, "the table of arrays does not match the header's {} splats", header.count);
        };
        input.require(stored)?;
        decompress(&read_array(input, stored)?, len)
    })
}

fn decompress(frame: &[u8], len: u64) -> Result<Vec<u8>> {
    let corrupt = |cause: &dyn std::fmt::Display| error!(Invalid, "a zstd frame is corrupt ({cause})");
    let mut stream = StreamingDecoder::new(frame).map_err(|cause| corrupt(&cause))?;
    let bytes = read_array(&mut stream, len).map_err(|cause: Error| match cause.kind() {
        crate::ErrorKind::OutOfMemory => cause,
        _ => corrupt(&cause),
    })?;
    if stream.read(&mut [0]).map_err(|cause| corrupt(&cause))? > 0 {
        return Err(corrupt(&"it is longer than its array"));
    }
    let stated = stream.decoder.get_checksum_from_data();
    if stated.is_some() && stated != stream.decoder.get_calculated_checksum() {
        return Err(corrupt(&"its checksum is wrong"));
    }
    Ok(bytes)
}

fn read_system(input: &mut Input, end: u64) -> Result<Option<u32>> {
    input.seek(ZSTD_HEADER_BYTES)?;
    input.require(end - ZSTD_HEADER_BYTES)?;
    let bytes = read_array(input, end - ZSTD_HEADER_BYTES)?;
    let mut records = &bytes[..];
    while let (Ok(kind), Ok(len)) = (next(&mut records), next(&mut records)) {
        if u32::from_le_bytes(kind) == COORDINATE_SYSTEM_EXTENSION {
            return Ok(Some(u32::from_le_bytes(next(&mut records)?)));
        }
        records = records.get(u32::from_le_bytes(len) as usize..).unwrap_or_default();
    }
    Ok(None)
}

fn next<const N: usize>(source: &mut dyn Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
