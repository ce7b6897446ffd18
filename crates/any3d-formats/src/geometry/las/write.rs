//! Puts each attribute in its standard field if that holds it, and in extra bytes if not.

use std::path::Path;

use super::header::{Header, put};
use super::lattice::Lattice;
use super::layout::{Layout, Standard};
use super::{extra_bytes, laz};
use crate::error::quoted;
use crate::geometry::table::{Column, Style, Table, pack, plain_name};
use crate::io::{write_records, write_unsynced};
use crate::{Attribute, Geometry, Result};

/// The bits of the global encoding that still hold without waveforms.
const STANDARD_TIME: u16 = 1;
const WKT: u16 = 1 << 4;
/// CloudCompare's prefix, which here keeps an extra field apart from the standard one of its name.
const PREFIX: &str = "scalar_";

struct Plan<'a> {
    layout: Layout,
    lattice: Lattice,
    standard: Vec<(Standard, &'a Attribute)>,
    /// With the name under which each is written.
    extra: Vec<(String, &'a Attribute)>,
}

impl<'a> Plan<'a> {
    fn of(cloud: &'a Geometry) -> Self {
        let has = |name| cloud.attributes.iter().any(|attribute| is_named(attribute, name));
        // GeoTIFF keys are allowed only with the legacy formats.
        let format = match (cloud.las.as_ref().is_some_and(|las| las.is_legacy), cloud.colors.is_some()) {
            (true, has_colors) => u8::from(has("gps_time")) + 2 * u8::from(has_colors),
            (false, true) if has("nir") => 8,
            (false, has_colors) => 6 + u8::from(has_colors),
        };
        let layout = Layout::of(format).expect("these formats exist");
        let (mut standard, mut extra) = (Vec::<(Standard, _)>::new(), Vec::new());
        for attribute in &cloud.attributes {
            match layout.fields.iter().find(|field| is_named(attribute, field.name)) {
                Some(field)
                    if standard.iter().all(|(taken, _)| taken.name != field.name)
                        && attribute.values.iter().all(|value| field.can_hold(value)) =>
                {
                    standard.push((field.clone(), attribute));
                }
                _ if layout.fields.iter().any(|field| field.name == attribute.name) => {
                    extra.push((format!("{PREFIX}{}", attribute.name), attribute));
                }
                _ => extra.push((attribute.name.clone(), attribute)),
            }
        }
        let lattice = Lattice::choose(&cloud.positions, cloud.las.as_ref().map(|las| las.lattice));
        Self { layout, lattice, standard, extra }
    }

    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.standard.iter().find_map(|(field, attribute)| (field.name == name).then_some(*attribute))
    }
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    let bare = attribute.name.strip_prefix(PREFIX).unwrap_or(&attribute.name);
    attribute.components == 1 && plain_name(bare) == plain_name(name)
}

pub(in crate::geometry) fn losses(cloud: &Geometry) -> Vec<String> {
    const MILLIMETRE: f64 = 1e-3;
    let Plan { lattice, extra, .. } = Plan::of(cloud);
    let moved = extra.iter().filter(|(name, attribute)| *name != attribute.name).map(|(name, attribute)| {
        format!(
            "{} does not fit LAS's field of that name, so it is the extra field `{name}`",
            quoted(&attribute.name)
        )
    });
    let is_coarse = lattice.scale[0] >= MILLIMETRE && !lattice.holds(&cloud.positions);
    let rounded = is_coarse
        .then(|| format!("positions are rounded to {}, so that the farthest fits", lattice.scale[0]));
    moved.chain(rounded).collect()
}

pub(in crate::geometry) fn write(path: &Path, cloud: &Geometry, is_compressed: bool) -> Result<()> {
    let plan = Plan::of(cloud);
    let Plan { layout, lattice, standard, extra } = &plan;
    let normals =
        cloud.normals.iter().map(|normals| Column::floats(["NormalX", "NormalY", "NormalZ"], normals));
    let attributes = extra.iter().map(|(name, attribute)| Column::named(name, attribute, Style::Ply));
    let extra = Table { rows: cloud.len(), columns: normals.chain(attributes).collect() };
    let mut extra_fields = extra.fields();
    let point_bytes = layout.len + pack(&mut extra_fields);

    let mut records = cloud.las.as_ref().map_or(Vec::new(), |las| las.projection.clone());
    if !extra_fields.is_empty() {
        records.push(extra_bytes::record(&extra_fields)?);
    }
    let codec = is_compressed.then(|| laz::Codec::new(layout, point_bytes)).transpose()?;
    records.extend(codec.as_ref().map(laz::Codec::record).transpose()?);

    let kept = cloud.positions.finite_indices();
    let (returns, mut by_return) = (plan.attribute("return_number"), [0; 16]);
    kept.iter()
        .for_each(|&point| by_return[returns.map_or(1, |returns| returns.values.at(point) as usize)] += 1);
    let global_encoding = cloud.las.as_ref().map_or(WKT, |las| las.global_encoding & (STANDARD_TIME | WKT));
    let (format, count, lattice) = (layout.format, kept.len(), *lattice);
    let header = Header { global_encoding, format, is_compressed, point_bytes, count, lattice, records };
    let bounds = cloud.positions.bounds().unwrap_or_default().map(|corner| lattice.nearest(corner));
    let start = header.to_bytes(bounds, std::array::from_fn(|at| by_return[at + 1]));

    // A point of which nothing else is said is the first return of one.
    let mut blank = vec![0; layout.len];
    let is_unsaid = |field: &&Standard| field.name.contains("return") && plan.attribute(field.name).is_none();
    layout.fields.iter().filter(is_unsaid).for_each(|field| field.store(1.0, &mut blank));
    let encode = |index: usize, bytes: &mut Vec<u8>| {
        let (point, at) = (kept[index], bytes.len());
        bytes.extend_from_slice(&blank);
        let record = &mut bytes[at..];
        put(record, 0, lattice.steps(cloud.positions.at(point)).map(i32::to_le_bytes).as_flattened());
        standard.iter().for_each(|(field, attribute)| field.store(attribute.values.at(point), record));
        if let (Some(colors), Some(offset)) = (&cloud.colors, layout.color_offset) {
            let levels = colors[point].map(|level| ((level * 65535.0 + 0.5) as u16).to_le_bytes());
            put(record, offset, levels.as_flattened());
        }
        extra.columns.iter().for_each(|column| bytes.extend_from_slice(column.row(point)));
    };
    write_unsynced(path, |out| {
        out.write_all(&start)?;
        match codec {
            Some(codec) => codec.write(out, start.len(), count, encode),
            None => write_records(out, count, encode),
        }
    })
}
