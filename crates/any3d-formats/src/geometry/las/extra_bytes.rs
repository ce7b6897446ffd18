//! The record that describes what follows the standard fields of each point.

use std::array;
use std::collections::HashSet;

use super::header::{Header, MAX_RECORD_BYTES, Record, SPECIFICATION, put, text};
use crate::error::{bail, quoted};
use crate::geometry::table::Field;
use crate::sample::first;
use crate::{Result, SampleType};

const RECORD_ID: u16 = 4;
const ENTRY_BYTES: usize = 192;
const NAME_BYTES: usize = 32;
const HAS_SCALE: u8 = 1 << 3;
const HAS_OFFSET: u8 = 1 << 4;
/// By their code, counted from 1. The next ten codes are pairs of these, and the ten after that triples.
const TYPES: [SampleType; 10] = {
    use SampleType::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
};

/// The scale and offset of each component.
pub(super) type Scaling = [[f64; 2]; 3];

/// The described fields, which start at `offset` in a point.
pub(super) fn read(header: &Header, mut offset: usize) -> Result<Vec<(Field, Option<Scaling>)>> {
    let mut fields = Vec::new();
    // A program that strips the extra bytes may leave their description.
    let record = header.record(SPECIFICATION, RECORD_ID).filter(|_| offset < header.point_bytes);
    for entry in record.unwrap_or_default().as_chunks::<ENTRY_BYTES>().0 {
        let (code, options, name) = (usize::from(entry[2]), entry[3], text(&entry[4..4 + NAME_BYTES]));
        let field = match code {
            0 => Field::new(name, SampleType::U8, options.into()),
            1..=30 => Field::new(name, TYPES[(code - 1) % 10], code.div_ceil(10)),
            _ => bail!(Invalid, "the extra field {} has the unknown type {code}", quoted(&name)),
        };
        let real =
            |flag: u8, at: usize| (options & flag != 0).then(|| f64::from_le_bytes(first(&entry[at..])));
        let scaling = (code > 0 && options & (HAS_SCALE | HAS_OFFSET) != 0).then(|| {
            array::from_fn(|part| {
                [
                    real(HAS_SCALE, 112 + 8 * part).unwrap_or(1.0),
                    real(HAS_OFFSET, 136 + 8 * part).unwrap_or(0.0),
                ]
            })
        });
        let field = Field { offset, stride: header.point_bytes, ..field };
        offset += field.size();
        if offset > header.point_bytes {
            bail!(
                Invalid,
                "the extra field {} ends past a point's {} bytes",
                quoted(&field.name),
                header.point_bytes
            );
        }
        fields.extend((field.count > 0).then_some((field, scaling)));
    }
    Ok(fields)
}

/// Describes fields of one number each.
pub(super) fn record(fields: &[Field]) -> Result<Record> {
    const MAX_FIELDS: usize = MAX_RECORD_BYTES / ENTRY_BYTES;
    if fields.len() > MAX_FIELDS {
        bail!(Limit, "{} extra numbers for each point are past LAS's limit of {MAX_FIELDS}", fields.len());
    }
    let (mut data, mut taken) = (Vec::new(), HashSet::new());
    for Field { name, sample, .. } in fields {
        if name.len() > NAME_BYTES {
            bail!(Limit, "the name {} is past LAS's limit of {NAME_BYTES} bytes", quoted(name));
        } else if !taken.insert(name) {
            bail!(Invalid, "two fields would have the name {}; rename an attribute", quoted(name));
        }
        let mut entry = [0; ENTRY_BYTES];
        entry[2] = TYPES.iter().take_while(|&known| known != sample).count() as u8 + 1;
        put(&mut entry, 4, name.as_bytes());
        data.extend(entry);
    }
    Ok(Record { user: SPECIFICATION, id: RECORD_ID, data })
}
