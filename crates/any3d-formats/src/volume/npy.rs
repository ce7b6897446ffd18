//! NumPy's `.npy`: a Python dictionary literal, then the samples.

use std::io::{BufRead, Read};

use super::{Volume, shape};
use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature};
use crate::sample::StoredArray;
use crate::{Result, SampleType};

const MAX_HEADER_BYTES: u32 = 1 << 16;

pub(super) fn read(mut input: Input) -> Result<Volume> {
    Signature::Npy.check(input.fill_buf()?)?;
    let header = read_header(&mut input)?;
    let (sample, big_endian) = parse_descr(value_of(&header, "descr")?)?;
    let c_order = match value_of(&header, "fortran_order")? {
        value if value.starts_with("False") => true,
        value if value.starts_with("True") => false,
        value => bail!(Invalid, "`fortran_order` is neither True nor False: {}", quoted(value)),
    };
    let mut size = parse_shape(value_of(&header, "shape")?)?;
    if c_order {
        size.reverse();
    }

    let array = StoredArray { count: shape::sample_count(size)?, sample, big_endian };
    let mut volume = Volume::new(size, array.read_plain(&mut input)?)?;
    if c_order {
        // World x is array axis 0, which varies slowest. Swapping it in the map spares a transposed copy.
        volume.index_to_world.swap(0, 2);
        volume.slowest_axis_first = true;
    }
    Ok(volume)
}

fn read_header(input: &mut Input) -> Result<String> {
    let mut start = [0; 8];
    input.read_exact(&mut start)?;
    let mut len = [0; 4];
    match start {
        [.., 1, _] => input.read_exact(&mut len[..2])?,
        [.., 2 | 3, _] => input.read_exact(&mut len)?,
        [.., major, minor] => {
            bail!(Unsupported, "version {major}.{minor} of the .npy format is not supported")
        }
    }
    let len = u32::from_le_bytes(len);
    if len > MAX_HEADER_BYTES {
        bail!(Limit, "a header of {len} bytes is past the limit of {MAX_HEADER_BYTES}");
    }
    let mut text = vec![0; len as usize];
    input.read_exact(&mut text)?;
    Ok(String::from_utf8_lossy(&text).replace('"', "'"))
}

/// The header from the start of `key`'s value onwards.
fn value_of<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let value =
        header.split_once(&format!("'{key}'")).and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
    value.map(str::trim).ok_or_else(|| error!(Invalid, "the header has no `{key}`"))
}

/// The sample type, and whether it is big-endian.
fn parse_descr(value: &str) -> Result<(SampleType, bool)> {
    let Some((descr, _)) = value.strip_prefix('\'').and_then(|rest| rest.split_once('\'')) else {
        bail!(Unsupported, "`descr` is a structured type; a volume has one number a sample");
    };
    let sample = match descr.trim_start_matches(['<', '>', '|', '=']) {
        "b1" | "?" => SampleType::Bool,
        "u1" => SampleType::U8,
        "i1" => SampleType::I8,
        "u2" => SampleType::U16,
        "i2" => SampleType::I16,
        "u4" => SampleType::U32,
        "i4" => SampleType::I32,
        "u8" => SampleType::U64,
        "i8" => SampleType::I64,
        "f2" => SampleType::F16,
        "f4" => SampleType::F32,
        "f8" => SampleType::F64,
        _ => bail!(
            Unsupported,
            "`descr` is {}, not a boolean, integer or float of up to 64 bits",
            quoted(descr)
        ),
    };
    Ok((sample, descr.starts_with('>')))
}

/// The lengths of the three array axes that matter.
fn parse_shape(value: &str) -> Result<[usize; 3]> {
    let malformed = || error!(Invalid, "`shape` is not a tuple of sizes: {}", quoted(value));
    let (tuple, _) = value.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or_else(malformed)?;
    let items = tuple.split(',').map(str::trim).filter(|item| !item.is_empty());
    // Python 2 wrote long integers as `64L`.
    let sizes: Result<Vec<usize>, _> = items.map(|item| item.trim_end_matches('L').parse()).collect();
    let sizes = sizes.map_err(|_| malformed())?;
    let Some(axes) = shape::three_axes(&sizes, (0..sizes.len()).collect()) else {
        let shape = quoted(&format!("({tuple})"));
        bail!(Unsupported, "`shape` is {shape}; a volume has three axes, and any others have length 1");
    };
    Ok(axes.map(|axis| sizes[axis]))
}
