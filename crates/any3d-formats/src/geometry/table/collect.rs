//! Gathers blocks of rows into a [`Geometry`].

use std::io::Read;
use std::ops::Range;

use super::Field;
use super::roles::Roles;
use crate::io::try_with_capacity;
use crate::sample::{first, number};
use crate::{Attribute, AttributeValues, Geometry, Positions, Result, SampleType};

/// Small enough to stay in cache between reading and converting.
const BLOCK_BYTES: usize = 1 << 18;

pub(in crate::geometry) struct Collector {
    roles: Roles,
    geometry: Geometry,
}

impl Collector {
    /// Makes room for `capacity` rows, for which the caller has checked that the file is long enough.
    pub fn new(fields: Vec<Field>, capacity: usize) -> Result<Self> {
        let roles = Roles::of(fields)?;
        let is_single = |field: &Field| field.sample == SampleType::F32 || field.sample.size() <= 2;
        let mut geometry = Geometry::new(if roles.position.iter().all(is_single) {
            Positions::F32(try_with_capacity(capacity)?)
        } else {
            Positions::F64(try_with_capacity(capacity)?)
        });
        geometry.normals = roles.normal.as_ref().map(|_| try_with_capacity(capacity)).transpose()?;
        geometry.colors = roles.color.as_ref().map(|_| try_with_capacity(capacity)).transpose()?;
        for (name, parts) in &roles.attributes {
            let components = parts.len() * parts[0].count;
            let values =
                AttributeValues::with_capacity(parts[0].sample, capacity.saturating_mul(components))?;
            geometry.attributes.push(Attribute::new(name, components, values));
        }
        Ok(Self { roles, geometry })
    }

    /// Takes the next `rows` of `input`.
    pub fn read(&mut self, input: &mut impl Read, rows: usize, row_bytes: usize) -> Result<()> {
        let (step, mut block) = (BLOCK_BYTES.div_ceil(row_bytes), Vec::new());
        for done in (0..rows).step_by(step) {
            let count = step.min(rows - done);
            block.resize(count * row_bytes, 0);
            input.read_exact(&mut block)?;
            self.append(&block, 0..count);
        }
        Ok(())
    }

    /// Takes these rows of `bytes`, which holds every field of them.
    pub fn append(&mut self, bytes: &[u8], rows: Range<usize>) {
        let Self { roles, geometry } = self;
        match &mut geometry.positions {
            Positions::F32(points) => append_floats(points, &roles.position, bytes, rows.clone()),
            Positions::F64(points) => {
                points.extend(rows.clone().map(|row| numbers(&roles.position, bytes, row)));
            }
        }
        for (vectors, fields) in
            [(&mut geometry.normals, &roles.normal), (&mut geometry.colors, &roles.color)]
        {
            if let (Some(vectors), Some(fields)) = (vectors, fields) {
                append_floats(vectors, fields, bytes, rows.clone());
            }
        }
        for (Attribute { values, .. }, (_, parts)) in geometry.attributes.iter_mut().zip(&roles.attributes) {
            let sample = parts[0].sample;
            let cells = rows.clone().flat_map(|row| {
                let cells = parts.iter().map(move |part| &part.cell(bytes, row)[..part.size()]);
                cells.flat_map(move |cell| cell.chunks_exact(sample.size()))
            });
            match &parts[..] {
                _ if sample == SampleType::F16 => values.extend(cells.map(|cell| number(sample, cell))),
                [field] if field.count == 1 => {
                    values.extend_from_bytes(rows.clone().map(|row| field.cell(bytes, row)));
                }
                _ => values.extend_from_bytes(cells),
            }
        }
    }

    pub fn finish(mut self) -> Geometry {
        if let (Some(colors), Some(fields)) = (&mut self.geometry.colors, &self.roles.color) {
            let widest = fields.iter().map(|field| field.sample).max_by_key(|sample| sample.size());
            scale_colors(colors, widest.unwrap_or(SampleType::U8));
        }
        self.geometry
    }
}

/// Brings colours that were stored as `sample` to the range from 0 to 1.
///
/// Writers disagree on the range of colours that are not bytes, so the brightest one tells.
pub(in crate::geometry) fn scale_colors(colors: &mut [[f32; 3]], sample: SampleType) {
    let levels = colors.as_flattened_mut();
    let finite = levels.iter().copied().filter(|level| level.is_finite());
    let brightest = if sample.size() == 1 { 0.0 } else { finite.fold(0.0, f32::max) };
    let white = match sample {
        SampleType::F16 | SampleType::F32 | SampleType::F64 if brightest < 2.0 => return,
        _ if brightest > 256.0 => 65535.0,
        _ => 255.0,
    };
    levels.iter_mut().for_each(|level| *level /= white);
}

#[inline]
fn numbers(fields: &[Field; 3], bytes: &[u8], row: usize) -> [f64; 3] {
    [0, 1, 2].map(|part| number(fields[part].sample, fields[part].cell(bytes, row)))
}

fn append_floats(vectors: &mut Vec<[f32; 3]>, fields: &[Field; 3], bytes: &[u8], rows: Range<usize>) {
    let [x, y, z] = fields;
    match fields.each_ref().map(|field| field.sample) {
        [SampleType::F32, SampleType::F32, SampleType::F32] => {
            let float = |field: &Field, row| f32::from_le_bytes(first(field.cell(bytes, row)));
            vectors.extend(rows.map(|row| [float(x, row), float(y, row), float(z, row)]));
        }
        [SampleType::U8, SampleType::U8, SampleType::U8] => {
            let byte = |field: &Field, row| f32::from(field.cell(bytes, row)[0]);
            vectors.extend(rows.map(|row| [byte(x, row), byte(y, row), byte(z, row)]));
        }
        _ => vectors.extend(rows.map(|row| numbers(fields, bytes, row).map(|value| value as f32))),
    }
}
