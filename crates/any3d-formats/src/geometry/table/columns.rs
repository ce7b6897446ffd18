//! Lays a [`Geometry`] out as rows, in binary or as text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use super::{Field, pack};
use crate::error::{bail, quoted};
use crate::io::write_records;
use crate::sample::append_decimal;
use crate::{Attribute, AttributeValues, Geometry, Positions, Result, SampleType};

const _: () = assert!(cfg!(target_endian = "little"), "columns are written as they lie in memory");

/// How a family of formats names and stores what a vertex has.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::geometry) enum Style {
    /// PLY and text: one number a field, and a byte for each of red, green and blue.
    Ply,
    /// PCD and ROS: fields of several numbers, and colour packed into one number of this type.
    Pcl(SampleType),
}

/// Neighbouring fields of one type, whose numbers are also neighbours in memory.
pub(crate) struct Column<'a> {
    fields: Vec<Field>,
    sample: SampleType,
    row_bytes: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Column<'a> {
    fn new(mut fields: Vec<Field>, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { sample: fields[0].sample, row_bytes: pack(&mut fields), fields, bytes: bytes.into() }
    }

    fn triples(names: [&str; 3], sample: SampleType, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self::new(names.map(|name| Field::new(name, sample, 1)).into(), bytes)
    }

    pub fn floats(names: [&str; 3], vectors: &'a [[f32; 3]]) -> Self {
        Self::triples(names, SampleType::F32, bytemuck::cast_slice(vectors))
    }

    pub fn positions(positions: &'a Positions) -> Self {
        let bytes: &[u8] = match positions {
            Positions::F32(points) => bytemuck::cast_slice(points),
            Positions::F64(points) => bytemuck::cast_slice(points),
        };
        Self::triples(["x", "y", "z"], positions.sample_type(), bytes)
    }

    pub fn color_bytes(colors: &[[f32; 3]]) -> Self {
        let levels = Vec::from_iter(colors.as_flattened().iter().map(|&level| byte_of(level)));
        Self::triples(["red", "green", "blue"], SampleType::U8, levels)
    }

    fn packed_colors(colors: &[[f32; 3]], alpha: Option<&[u8]>, sample: SampleType) -> Self {
        let words = colors.iter().enumerate().map(|(row, color)| {
            let [red, green, blue] = color.map(byte_of);
            [blue, green, red, alpha.map_or(0, |alpha| alpha[row])]
        });
        let (name, sample) = if alpha.is_some() { ("rgba", SampleType::U32) } else { ("rgb", sample) };
        Self::new(vec![Field::new(name, sample, 1)], Vec::from_iter(words).into_flattened())
    }

    pub(in crate::geometry) fn attribute(attribute: &'a Attribute, style: Style) -> Self {
        Self::named(&attribute.name, attribute, style)
    }

    pub(in crate::geometry) fn named(name: &str, attribute: &'a Attribute, style: Style) -> Self {
        let (name, sample) = (header_word(name), attribute.values.sample_type());
        let fields = match attribute.components {
            count if count == 1 || style != Style::Ply => vec![Field::new(name, sample, count)],
            2 if name == "uv" => ["s", "t"].map(|name| Field::new(name, sample, 1)).into(),
            count => (0..count).map(|part| Field::new(format!("{name}_{part}"), sample, 1)).collect(),
        };
        Self::new(fields, attribute.values.as_bytes())
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.row_bytes..][..self.row_bytes]
    }

    /// The values of each field in turn.
    pub fn split(&self) -> impl Iterator<Item = Vec<u8>> {
        self.fields.iter().map(|field| {
            let mut values = Vec::with_capacity(self.bytes.len() / self.fields.len());
            for row in self.bytes.chunks_exact(self.row_bytes) {
                values.extend_from_slice(&row[field.offset..][..field.size()]);
            }
            values
        })
    }

    /// Appends each number of a row, and `separator` after it.
    pub fn append_text(&self, row: usize, separator: u8, out: &mut Vec<u8>) {
        for value in self.row(row).chunks_exact(self.sample.size()) {
            append_decimal(self.sample, value, out);
            out.push(separator);
        }
    }
}

pub(crate) struct Table<'a> {
    pub rows: usize,
    pub columns: Vec<Column<'a>>,
}

impl<'a> Table<'a> {
    /// All that the vertices of a valid geometry have.
    pub(in crate::geometry) fn of(geometry: &'a Geometry, style: Style) -> Result<Self> {
        let mut columns = vec![Column::positions(&geometry.positions)];
        let names =
            if style == Style::Ply { ["nx", "ny", "nz"] } else { ["normal_x", "normal_y", "normal_z"] };
        columns.extend(geometry.normals.as_ref().map(|normals| Column::floats(names, normals)));
        let mut attributes = Vec::from_iter(&geometry.attributes);
        match (&geometry.colors, style) {
            (None, _) => {}
            (Some(colors), Style::Ply) => columns.push(Column::color_bytes(colors)),
            (Some(colors), Style::Pcl(sample)) => {
                let alpha = attributes.iter().position(|attribute| {
                    matches!(
                        (&*attribute.name, attribute.components, &attribute.values),
                        ("alpha", 1, AttributeValues::U8(_))
                    )
                });
                let alpha = alpha.map(|at| attributes.remove(at).values.as_bytes());
                columns.push(Column::packed_colors(colors, alpha, sample));
            }
        }
        columns.extend(attributes.into_iter().map(|attribute| Column::attribute(attribute, style)));
        let table = Self { rows: geometry.len(), columns };
        let mut taken = HashSet::new();
        if let Some(field) = table.fields().into_iter().find(|field| !taken.insert(field.name.clone())) {
            bail!(Invalid, "two fields would have the name {}; rename an attribute", quoted(&field.name));
        }
        Ok(table)
    }

    /// For formats that have no 64-bit integers, turns them into `f64`.
    pub fn without_long_integers(mut self) -> Self {
        for column in &mut self.columns {
            if let sample @ (SampleType::U64 | SampleType::I64) = column.sample {
                for value in column.bytes.to_mut().as_chunks_mut().0 {
                    *value = crate::sample::number(sample, value).to_le_bytes();
                }
                column.sample = SampleType::F64;
                column.fields.iter_mut().for_each(|field| field.sample = SampleType::F64);
            }
        }
        self
    }

    /// The fields, placed as [`write_binary`](Self::write_binary) places them.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::from_iter(self.columns.iter().flat_map(|column| column.fields.iter().cloned()));
        pack(&mut fields);
        fields
    }

    pub fn write_binary(&self, out: &mut dyn Write, big_endian: bool) -> io::Result<()> {
        if let ([column], false) = (&self.columns[..], big_endian) {
            return out.write_all(&column.bytes);
        }
        write_records(out, self.rows, |row, bytes| {
            for column in &self.columns {
                let start = bytes.len();
                bytes.extend_from_slice(column.row(row));
                if big_endian {
                    bytes[start..].chunks_exact_mut(column.sample.size()).for_each(<[u8]>::reverse);
                }
            }
        })
    }

    pub fn write_text(&self, out: &mut dyn Write, separator: u8) -> io::Result<()> {
        write_records(out, self.rows, |row, bytes| {
            self.columns.iter().for_each(|column| column.append_text(row, separator, bytes));
            bytes.pop();
            bytes.push(b'\n');
        })
    }
}

fn byte_of(level: f32) -> u8 {
    (level * 255.0 + 0.5) as u8
}

/// A name as one word that every header can hold, and that no spreadsheet takes for a formula.
pub(in crate::geometry) fn header_word(name: &str) -> String {
    let is_kept = |at: usize, c: char| c.is_alphanumeric() || at > 0 && "-.()[]/%".contains(c);
    let word: String = name.char_indices().map(|(at, c)| if is_kept(at, c) { c } else { '_' }).collect();
    // PCD calls its padding `_`.
    if word.len() < 2 && !word.starts_with(char::is_alphanumeric) { "unnamed".to_owned() } else { word }
}
