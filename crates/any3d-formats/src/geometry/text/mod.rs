//! Clouds as lines of numbers: XYZ, PTS, CSV and their kin.

mod cells;
mod guess;
mod preamble;
mod rows;
mod write;

use preamble::Preamble;
use rows::Rows;
pub(super) use write::{intensity_of, write};

use super::table::{Collector, Field, plain_name};
use super::{Geometry, GeometryFormat};
use crate::error::{error, quoted};
use crate::io::{Input, Text};
use crate::{Result, SampleType};

/// Columns with these words in their name may mix text and numbers.
const LABELS: [&str; 8] = ["name", "id", "label", "code", "description", "note", "notes", "comment"];

pub(super) fn read(mut input: Input, format: GeometryFormat) -> Result<Geometry> {
    let text = Text::of_file(&mut input)?;
    let Some(preamble) = Preamble::read(&text, format)? else { return Ok(Geometry::default()) };
    let rows = Rows::read(&text, &preamble, format)?;
    let Preamble { mut names, position, .. } = preamble;

    let mut kept = Vec::new();
    for (at, column) in rows.columns.iter().enumerate().filter(|(at, _)| !position.contains(at)) {
        let mut words = names[at].split(|c: char| !c.is_alphanumeric());
        match column.first_text {
            Some(cell) if column.has_numbers && !words.any(|word| LABELS.contains(&&*plain_name(word))) => {
                return Err(text.locate(cell, error!(Invalid, "{} is not a number", quoted(cell))));
            }
            None if column.has_numbers => kept.push(at),
            _ => {}
        }
    }
    if names.iter().all(String::is_empty) {
        let extra = Vec::from_iter(kept.iter().copied().filter(|&at| at > position[2]));
        guess::name_columns(&rows, &extra, format, &mut names)?;
    }

    let is_double = position.iter().any(|&at| rows.columns[at].needs_double);
    let coordinate = if is_double { SampleType::F64 } else { SampleType::F32 };
    let mut fields = Vec::new();
    for (at, name) in position.into_iter().zip(["x", "y", "z"]) {
        fields.push(rows.field(at, name.to_owned(), coordinate));
    }
    for at in kept {
        let name = if names[at].is_empty() { format!("column{}", at + 1) } else { names[at].clone() };
        fields.push(rows.field(at, name, rows.columns[at].sample_type()));
    }
    let (count, mut values) = (rows.len(), rows.values);
    drop(text);
    convert_in_place(&mut values, &fields);
    let mut collector = Collector::new(fields, count)?;
    collector.append(bytemuck::cast_slice(&values), 0..count);
    let mut cloud = collector.finish();

    // Colours of only 0 and 1 are pure, not nearly black.
    let levels = cloud.colors.as_deref_mut().unwrap_or_default().as_flattened_mut();
    if format != GeometryFormat::Pts && levels.iter().all(|&level| level == 0.0 || level == 1.0 / 255.0) {
        levels.iter_mut().for_each(|level| *level = level.ceil());
    }
    Ok(cloud)
}

/// Puts each value, in its field's type, at the start of the eight bytes that it had as an `f64`.
fn convert_in_place(values: &mut [f64], fields: &[Field]) {
    for row in values.chunks_exact_mut(fields[0].stride / 8) {
        for field in fields {
            let value = &mut row[field.offset / 8];
            *value = match field.sample {
                SampleType::F64 => *value,
                SampleType::F32 => f64::from_bits((*value as f32).to_bits().into()),
                _ => f64::from_bits((*value as i64).cast_unsigned()),
            };
        }
    }
}
