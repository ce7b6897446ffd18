//! LASzip's chunks, coded on all threads. The `laz` crate trusts the sizes that it reads, so they are checked first.

use std::io::{self, Cursor, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{
    LayeredPointRecordCompressor, LayeredPointRecordDecompressor, RecordCompressor, RecordDecompressor,
    SequentialPointRecordCompressor, SequentialPointRecordDecompressor,
};
use laz::{LazItem, LazItemRecordBuilder, LazItemType, LazVlr};
use rayon::prelude::*;

use super::header::{Header, Record, unsigned};
use super::layout::Layout;
use crate::error::{bail, error};
use crate::io::{Input, check_expansion};
use crate::{Error, Result};

/// Each extra byte has coding tables of its own.
const MAX_EXTRA_BYTES: usize = 4096;
/// Several times what a run of equal points reaches.
const MAX_POINTS_PER_BYTE: usize = 1 << 13;
const POINTS_PER_STEP: usize = 1 << 12;
const UNCHUNKED: u64 = 1;

pub(super) struct Codec {
    settings: LazVlr,
    point_bytes: usize,
    is_layered: bool,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Invalid, "the compressed data is damaged: {cause}")
}

fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged("it cannot be decoded")))
}

impl Codec {
    pub fn new(layout: &Layout, point_bytes: usize) -> Result<Self> {
        let extra = point_bytes - layout.len;
        if extra > MAX_EXTRA_BYTES {
            bail!(Limit, "{extra} extra bytes in a compressed point are past the limit of {MAX_EXTRA_BYTES}");
        }
        let items = LazItemRecordBuilder::default_for_point_format_id(layout.format, extra as u16)
            .map_err(damaged)?;
        Ok(Self { settings: LazVlr::from_laz_items(items), point_bytes, is_layered: !layout.is_legacy() })
    }

    pub fn record(&self) -> Result<Record> {
        let mut data = Vec::new();
        self.settings.write_to(&mut data)?;
        Ok(Record { user: LazVlr::USER_ID, id: LazVlr::RECORD_ID, data })
    }

    /// Gives the points in the next `len` bytes to `take`, chunk by chunk.
    pub fn read(
        mut self,
        header: &Header,
        input: &mut Input,
        len: u64,
        mut take: impl FnMut(&[u8]),
    ) -> Result<()> {
        let record = header.record(LazVlr::USER_ID, LazVlr::RECORD_ID);
        let record =
            record.ok_or_else(|| error!(Invalid, "the points are compressed, but no record says how"))?;
        let settings = LazVlr::from_buffer(record).map_err(damaged)?;
        let shape = |item: &LazItem| (item.item_type(), item.size());
        if !settings.items().iter().map(shape).eq(self.settings.items().iter().map(shape)) {
            return Err(damaged(format_args!("its items are not those of point format {}", header.format)));
        }
        self.settings = settings;
        let (start, bytes) = (input.position()?, input.read_up_to(len)?);
        let chunks = match unsigned::<2>(record, 0) {
            UNCHUNKED => vec![(&bytes[..], header.count)],
            _ => self.split(&bytes, start, header.count)?,
        };
        chunks.iter().try_for_each(|&(chunk, count)| self.check_chunk(chunk, count))?;
        check_expansion("the points", header.count.saturating_mul(self.point_bytes) as u64, len)?;
        for batch in chunks.chunks(2 * rayon::current_num_threads()) {
            let points = batch.par_iter().map(|&(chunk, count)| guarded(|| self.decode(chunk, count)));
            points
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(|points| points.map(|points| take(&points)))?;
        }
        Ok(())
    }

    /// Each chunk, and how many of the `count` points it has. `bytes` lie at `start` in the file.
    fn split<'a>(&self, bytes: &'a [u8], start: u64, count: usize) -> Result<Vec<(&'a [u8], usize)>> {
        let truncated =
            || error!(Truncated, "the file is truncated: it has no table of its compressed chunks");
        // A writer that cannot seek puts the table's place at the very end.
        let place = [bytes.first_chunk(), bytes.last_chunk()].into_iter().flatten().find_map(|&place| {
            u64::try_from(i64::from_le_bytes(place)).ok()?.checked_sub(start).filter(|&place| place >= 8)
        });
        let halves = place.and_then(|place| bytes.split_at_checked(place as usize));
        let (data, table) = halves.filter(|(_, table)| table.len() >= 8).ok_or_else(truncated)?;
        if unsigned::<4>(table, 4) as usize > data.len() / 4 {
            return Err(damaged("it lists more chunks than it has room for"));
        }
        let is_variable = self.settings.uses_variable_size_chunks();
        let table = guarded(|| Ok(ChunkTable::read(&mut Cursor::new(table), is_variable)?))?;
        let (mut data, mut left, mut chunks) = (&data[8..], count, Vec::new());
        for entry in &table {
            let chunk =
                data.split_off(..entry.byte_count as usize).ok_or_else(|| damaged("a chunk is too long"))?;
            let points =
                left.min(
                    if is_variable { entry.point_count } else { self.settings.chunk_size().into() } as usize
                );
            chunks.extend((points > 0).then_some((chunk, points)));
            left -= points;
        }
        if left > 0 {
            bail!(
                Truncated,
                "the header calls for {count} points, but the chunks hold at most {}",
                count - left
            );
        }
        Ok(chunks)
    }

    /// A layered chunk opens with a plain point, its count, and the size of each layer.
    fn check_chunk(&self, chunk: &[u8], count: usize) -> Result<()> {
        let mut most = chunk.len().saturating_mul(MAX_POINTS_PER_BYTE);
        if self.is_layered {
            let layers = self.settings.items().iter().map(|item| match item.item_type() {
                LazItemType::Point14 => 9,
                LazItemType::RGBNIR14 => 2,
                LazItemType::Byte14(bytes) => bytes.into(),
                _ => 1,
            });
            let sizes = self.point_bytes + 4..self.point_bytes + 4 + 4 * layers.sum::<usize>();
            let total =
                |sizes: Range<usize>| sizes.step_by(4).map(|at| unsigned::<4>(chunk, at)).sum::<u64>();
            if chunk.len().checked_sub(sizes.end).is_none_or(|room| total(sizes) > room as u64) {
                return Err(damaged("a chunk is shorter than its layers"));
            }
            most = most.min(unsigned::<4>(chunk, self.point_bytes) as usize);
        }
        if count > most {
            bail!(Truncated, "the header calls for {count} points of a chunk that holds at most {most}");
        }
        Ok(())
    }

    /// The result grows as it is decoded, so a false count costs nothing.
    fn decode(&self, chunk: &[u8], count: usize) -> Result<Vec<u8>> {
        let mut decoder: Box<dyn RecordDecompressor<_>> = match self.is_layered {
            true => Box::new(LayeredPointRecordDecompressor::new(Cursor::new(chunk))),
            false => Box::new(SequentialPointRecordDecompressor::new(Cursor::new(chunk))),
        };
        decoder.set_fields_from(self.settings.items()).map_err(damaged)?;
        let mut points = Vec::new();
        for done in (0..count).step_by(POINTS_PER_STEP) {
            let (start, more) = (points.len(), POINTS_PER_STEP.min(count - done) * self.point_bytes);
            points
                .try_reserve(more)
                .map_err(|_| error!(OutOfMemory, "there is not enough memory for the points"))?;
            points.resize(start + more, 0);
            decoder
                .decompress_many(&mut points[start..])
                .map_err(|_| damaged("a chunk ends before its points do"))?;
        }
        Ok(points)
    }

    /// Writes what `encode` appends for each index below `count`. It will lie at `start` in the file.
    pub fn write(
        &self,
        out: &mut dyn Write,
        start: usize,
        count: usize,
        encode: impl Fn(usize, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let size = self.settings.chunk_size() as usize;
        let chunks = (0..count.div_ceil(size)).into_par_iter().map(|chunk| {
            let mut points = Vec::new();
            (chunk * size..count.min((chunk + 1) * size)).for_each(|index| encode(index, &mut points));
            self.encode(&points)
        });
        let chunks: Vec<Vec<u8>> = chunks.collect::<io::Result<_>>()?;
        let mut table = ChunkTable::default();
        out.write_all(&((start + 8 + chunks.iter().map(Vec::len).sum::<usize>()) as u64).to_le_bytes())?;
        for chunk in chunks {
            out.write_all(&chunk)?;
            table.push(ChunkTableEntry { point_count: size as u64, byte_count: chunk.len() as u64 });
        }
        table.write_to(out, &self.settings)
    }

    fn encode(&self, points: &[u8]) -> io::Result<Vec<u8>> {
        let mut encoder: Box<dyn RecordCompressor<_>> = match self.is_layered {
            true => Box::new(LayeredPointRecordCompressor::new(Vec::new())),
            false => Box::new(SequentialPointRecordCompressor::new(Vec::new())),
        };
        encoder.set_fields_from(self.settings.items()).map_err(io::Error::other)?;
        encoder.compress_many(points)?;
        encoder.done()?;
        Ok(encoder.box_into_inner())
    }
}
