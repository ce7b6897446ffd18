//! The Point Cloud Library's PCD.

mod header;
mod lzf;

use std::io::Read;
use std::path::Path;

use header::Header;
use rayon::prelude::*;

use super::digits::narrow_declared;
use super::table::{Collector, Field, Style, Table, check_row_numbers, pack};
use super::{Geometry, GeometryEncoding};
use crate::error::{bail, error, quoted};
use crate::io::{Input, Text, write_unsynced};
use crate::sample::append_parsed;
use crate::{Result, SampleType};

const PADDING: &str = "_";
const BYTES_PER_TASK: usize = 1 << 20;

pub(super) fn read(mut input: Input) -> Result<Geometry> {
    let (Header { fields, points, grid, encoding }, lines) = Header::read(&mut input)?;
    let cloud = match encoding {
        GeometryEncoding::Ascii => read_text(input, fields, points, lines + 1),
        GeometryEncoding::Compressed if points > 0 => read_compressed(input, fields, points),
        _ => read_binary(input, fields, points),
    };
    Ok(Geometry { grid, ..cloud? })
}

fn collector(fields: &[Field], points: usize) -> Result<Collector> {
    Collector::new(fields.iter().filter(|field| field.name != PADDING).cloned().collect(), points)
}

fn read_binary(mut input: Input, mut fields: Vec<Field>, points: usize) -> Result<Geometry> {
    let row_bytes = pack(&mut fields);
    input.require(points.saturating_mul(row_bytes) as u64)?;
    let mut collector = collector(&fields, points)?;
    collector.read(&mut input, points, row_bytes)?;
    Ok(collector.finish())
}

/// Each field's values for all points lie together.
fn read_compressed(mut input: Input, mut fields: Vec<Field>, points: usize) -> Result<Geometry> {
    let mut sizes = [[0; 4]; 2];
    input.read_exact(sizes.as_flattened_mut())?;
    let [packed_len, len] = sizes.map(|size| u32::from_le_bytes(size) as usize);
    input.require(packed_len as u64)?;
    // Some writers name the padding in the header, yet leave it out of the data.
    if points.checked_mul(pack(&mut fields)) != Some(len) {
        fields.retain(|field| field.name != PADDING);
    }
    let wanted = points.saturating_mul(pack(&mut fields));
    if wanted != len {
        bail!(Invalid, "the header calls for {wanted} bytes, but the compressed data holds {len}");
    }
    let bytes = lzf::decompress(&input.read_up_to(packed_len as u64)?, len)?;
    for field in &mut fields {
        (field.offset, field.stride) = (field.offset * points, field.size());
    }
    let mut collector = collector(&fields, points)?;
    collector.append(&bytes, 0..points);
    Ok(collector.finish())
}

fn read_text(mut input: Input, mut fields: Vec<Field>, points: usize, first_line: usize) -> Result<Geometry> {
    let numbers: usize = fields.iter().map(|field| field.count).sum();
    // Each number takes a digit, and all but the last a separator.
    input.require(points.saturating_mul(2 * numbers).saturating_sub(1) as u64)?;
    let is_widened =
        |field: &&mut Field| matches!(&*field.name, "x" | "y" | "z") && field.sample == SampleType::F32;
    let widened = fields.iter_mut().filter(is_widened).map(|field| field.sample = SampleType::F64).count();
    let row_bytes = pack(&mut fields);
    let (mut collector, mut found) = (collector(&fields, points)?, 0);
    let parse = |line: &str, bytes: &mut Vec<u8>| {
        let words = || line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let miscounted =
            || error!(Invalid, "there are {} numbers, but the header calls for {numbers}", words().count());
        let mut left = words().peekable();
        if left.peek().is_none() {
            return Ok(());
        }
        for &Field { sample, count, .. } in &fields {
            for _ in 0..count {
                let word = left.next().ok_or_else(miscounted)?;
                let parsed = append_parsed(word, sample, bytes);
                parsed
                    .ok_or_else(|| error!(Invalid, "{} is not a number of its field's type", quoted(word)))?;
            }
        }
        left.next().map_or(Ok(()), |_| Err(miscounted()))
    };
    Text::of_rest(&mut input, first_line)?.parse_lines(0, parse, |bytes| {
        collector.append(&bytes, 0..bytes.len() / row_bytes);
        found += bytes.len() / row_bytes;
        Ok(())
    })?;
    if found < points {
        bail!(Truncated, "the file is truncated: it has {found} of {points} points");
    } else if found > points {
        bail!(Invalid, "the file has {found} points, but its header calls for {points}");
    }
    let mut cloud = collector.finish();
    if widened == 3 {
        narrow_declared(&mut cloud.positions);
    }
    Ok(cloud)
}

pub(super) fn write(path: &Path, cloud: &Geometry, encoding: GeometryEncoding) -> Result<()> {
    // PCL packs colour into a float, except in text, where it might not survive.
    let color = if encoding == GeometryEncoding::Ascii { SampleType::U32 } else { SampleType::F32 };
    let table = Table::of(cloud, Style::Pcl(color))?;
    let header = Header { fields: table.fields(), points: cloud.len(), grid: cloud.grid, encoding };
    check_row_numbers(&header.fields)?;
    let packed = (encoding == GeometryEncoding::Compressed).then(|| compress(&table)).transpose()?;
    write_unsynced(path, |out| {
        header.write(out)?;
        match packed {
            Some(parts) => parts.iter().try_for_each(|part| out.write_all(part)),
            None if encoding == GeometryEncoding::Ascii => table.write_text(out, b' '),
            None => table.write_binary(out, false),
        }
    })
}

/// The two sizes, then the compressed data in parts.
fn compress(table: &Table) -> Result<Vec<Vec<u8>>> {
    let size = |bytes: usize| {
        let limit =
            |_| error!(Limit, "{bytes} bytes are past compressed PCD's limit of 4 GiB; write binary instead");
        u32::try_from(bytes).map(u32::to_le_bytes).map_err(limit)
    };
    let len = size(table.rows * pack(&mut table.fields()))?;
    let mut parts = vec![Vec::new()];
    for values in table.columns.iter().flat_map(|column| column.split()) {
        parts.par_extend(values.par_chunks(BYTES_PER_TASK).map(lzf::compress));
    }
    parts[0] = [size(parts.iter().map(Vec::len).sum())?, len].concat();
    Ok(parts)
}
