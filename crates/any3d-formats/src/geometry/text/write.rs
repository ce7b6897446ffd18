//! Writes a line for each point.

use std::path::Path;

use crate::error::bail;
use crate::geometry::table::{Column, Style, Table, plain_name};
use crate::io::write_unsynced;
use crate::{Attribute, Geometry, GeometryFormat, Result};

/// CloudCompare calls it `scalar_Intensity`.
pub(in crate::geometry) fn intensity_of(cloud: &Geometry) -> Option<&Attribute> {
    let is_named = |name: &str| matches!(&*plain_name(name), "intensity" | "scalarintensity");
    cloud.attributes.iter().find(|attribute| attribute.components == 1 && is_named(&attribute.name))
}

pub(in crate::geometry) fn write(path: &Path, cloud: &Geometry, format: GeometryFormat) -> Result<()> {
    let (start, separator) = match format {
        GeometryFormat::Csv => ("", b','),
        GeometryFormat::Tsv => ("", b'\t'),
        // NumPy and CloudCompare skip a comment.
        GeometryFormat::Txt => ("# ", b' '),
        _ => return write_fixed(path, cloud, format),
    };
    let table = Table::of(cloud, Style::Ply)?;
    let names = Vec::from_iter(table.fields().into_iter().map(|field| field.name));
    write_unsynced(path, |out| {
        writeln!(out, "{start}{}", names.join(&char::from(separator).to_string()))?;
        table.write_text(out, separator)
    })
}

/// The formats whose extension says what the columns are.
fn write_fixed(path: &Path, cloud: &Geometry, format: GeometryFormat) -> Result<()> {
    let mut columns = vec![Column::positions(&cloud.positions)];
    match (format, &cloud.normals, &cloud.colors) {
        (GeometryFormat::Xyzn, Some(vectors), _) | (GeometryFormat::Xyzrgb, _, Some(vectors)) => {
            columns.push(Column::floats([""; 3], vectors));
        }
        _ if cloud.is_empty() => {}
        (GeometryFormat::Xyzn, ..) => bail!(Invalid, ".xyzn needs normals, and there are none; write .xyz"),
        (GeometryFormat::Xyzrgb, ..) => {
            bail!(Invalid, ".xyzrgb needs colours, and there are none; write .xyz")
        }
        (GeometryFormat::Pts, _, colors) => {
            columns.extend(intensity_of(cloud).map(|intensity| Column::attribute(intensity, Style::Ply)));
            columns.extend(colors.as_deref().map(Column::color_bytes));
        }
        _ => {}
    }
    write_unsynced(path, |out| {
        if format == GeometryFormat::Pts {
            writeln!(out, "{}", cloud.len())?;
        }
        Table { rows: cloud.len(), columns }.write_text(out, b' ')
    })
}
