//! Reads the stored integers as a table, then gives them their meaning.

use super::extra_bytes::{self, Scaling};
use super::header::{Header, PROJECTION};
use super::layout::{Layout, Standard};
use super::{LasMetadata, laz};
use crate::error::{bail, error};
use crate::geometry::table::{Collector, Field};
use crate::io::Input;
use crate::{Attribute, AttributeValues, Geometry, Positions, Result, SampleType};

/// The other standard fields are left out if they are zero throughout.
const ALWAYS_KEPT: [&str; 2] = ["intensity", "classification"];

pub(in crate::geometry) fn read(mut input: Input) -> Result<Geometry> {
    let (header, len) = Header::read(&mut input)?;
    let Header { format, point_bytes, count, lattice, .. } = header;
    let layout =
        Layout::of(format).ok_or_else(|| error!(Unsupported, "point format {format} is not 0 to 10"))?;
    if point_bytes < layout.len {
        bail!(Invalid, "a point of format {format} takes {} bytes, not {point_bytes}", layout.len);
    }
    let place =
        |name: &str, sample, offset| Field { offset, stride: point_bytes, ..Field::new(name, sample, 1) };
    let mut fields =
        Vec::from_iter((0..3).map(|axis| place(["x", "y", "z"][axis], SampleType::I32, 4 * axis)));
    if let Some(offset) = layout.color_offset {
        fields.extend(
            (0..3).map(|part| place(["red", "green", "blue"][part], SampleType::U16, offset + 2 * part)),
        );
    }
    fields.extend(layout.fields.iter().map(|field| place(field.name, field.sample, field.offset)));
    let extras = extra_bytes::read(&header, layout.len)?;
    // Scaled integers are no normals or colours until they are scaled, so their names must not be recognised.
    let scaled_name = |field: &Field| format!("scaled {} {}", field.offset, field.name);
    fields.extend(extras.iter().map(|(field, scaling)| match scaling {
        Some(_) => Field { name: scaled_name(field) + ".", ..field.clone() },
        None => field.clone(),
    }));

    let mut collector;
    if header.is_compressed && count > 0 {
        // The file's size does not bound the count, so only so much is set aside.
        collector = Collector::new(fields, count.min(len as usize))?;
        let take = |points: &[u8]| collector.append(points, 0..points.len() / point_bytes);
        laz::Codec::new(&layout, point_bytes)?.read(&header, &mut input, len, take)?;
    } else {
        input.require(count.saturating_mul(point_bytes) as u64)?;
        collector = Collector::new(fields, count)?;
        collector.read(&mut input, count, point_bytes)?;
    }

    let mut cloud = collector.finish();
    if let Positions::F64(points) = &mut cloud.positions {
        points.iter_mut().for_each(|point| *point = lattice.point(*point));
    }
    for (field, scaling) in extras.iter().filter_map(|(field, scaling)| Some((field, (*scaling)?))) {
        let is_taken = cloud.attribute(&field.name).is_some();
        let stored = scaled_name(field) + ".";
        for attribute in cloud.attributes.iter_mut().filter(|attribute| attribute.name == stored) {
            apply_scaling(attribute, scaling);
            attribute.name = if is_taken { scaled_name(field) } else { field.name.clone() };
        }
    }
    let mut standard = layout.fields.iter();
    cloud.attributes.retain_mut(|attribute| standard.next().is_none_or(|field| decode(field, attribute)));
    let projection = header.records.into_iter().filter(|record| record.user == PROJECTION).collect();
    let (is_legacy, global_encoding) = (layout.is_legacy(), header.global_encoding);
    cloud.las = Some(LasMetadata { is_legacy, global_encoding, lattice, projection });
    Ok(cloud)
}

/// Returns whether the attribute is worth keeping.
fn decode(field: &Standard, Attribute { values, .. }: &mut Attribute) -> bool {
    if let (Some(bits), AttributeValues::U8(bytes)) = (&field.bits, &mut *values) {
        let mask = (1 << bits.len()) - 1;
        bytes.iter_mut().for_each(|byte| *byte = *byte >> bits.start & mask);
    }
    let is_kept = ALWAYS_KEPT.contains(&field.name) || values.as_bytes().iter().any(|&byte| byte != 0);
    if let Some(unit) = field.unit.filter(|_| is_kept) {
        *values = AttributeValues::F32(values.iter().map(|value| (value * unit) as f32).collect());
    }
    is_kept
}

fn apply_scaling(Attribute { components, values, .. }: &mut Attribute, scaling: Scaling) {
    let scaled = values.iter().zip(scaling[..*components].iter().cycle());
    *values = AttributeValues::F64(scaled.map(|(value, [scale, offset])| value * scale + offset).collect());
}
