//! What a format cannot keep of a geometry, beyond its usual rounding.

use super::table::header_word;
use super::{
    Attribute, Geometry, GeometryEncoding, GeometryFormat, GeometryWriteOptions, glb, las, obj, text,
};
use crate::error::quoted;
use crate::{AttributeValues, LasMetadata};

use GeometryFormat::*;

impl GeometryFormat {
    /// A sentence for each thing that [`write_geometry_with`](super::write_geometry_with) would lose, other than
    /// the rounding of colours to bytes. There are none for a geometry that is not valid.
    pub fn losses(self, geometry: &Geometry, options: &GeometryWriteOptions) -> Vec<String> {
        if geometry.validate().is_err() {
            return Vec::new();
        }
        let mut losses = self.dropped_parts(geometry);
        losses.extend(self.attribute_losses(geometry));
        let Geometry { positions, colors, faces, lines, .. } = geometry;

        let is_cloud = faces.is_empty() && lines.is_empty();
        if (matches!(self, Las | Laz) || self == Glb && is_cloud)
            && let dropped @ 1.. = positions.count_not_finite()
        {
            losses
                .push(format!("{dropped} of {} points are left out, as they are not finite", geometry.len()));
        }
        let rounding = match self {
            Stl if options.encoding != Some(GeometryEncoding::Ascii) => {
                glb::visible_rounding(positions, [0.0; 3])
            }
            Glb => glb::visible_rounding(positions, glb::origin(positions)),
            _ => None,
        };
        losses.extend(
            rounding.map(|error| format!("single precision moves positions by up to {}", error as f32)),
        );
        let is_outside = |color: &&[f32; 3]| !color.iter().all(|level| (-0.002..=1.002).contains(level));
        if !matches!(self, Stl | Xyz | Xyzn | Xyzrgb | Obj)
            && let clamped @ 1.. = colors.iter().flatten().filter(is_outside).count()
        {
            losses.push(format!(
                "{clamped} of {} colours are clamped to the range from 0 to 1",
                geometry.len()
            ));
        }
        if matches!(self, Las | Laz) {
            losses.extend(las::losses(geometry));
        }
        losses
    }

    fn dropped_parts(self, geometry: &Geometry) -> Vec<String> {
        let has_system = geometry.las.as_ref().is_some_and(LasMetadata::has_coordinate_system);
        let parts = [
            ("the faces are", !geometry.faces.is_empty(), matches!(self, Ply | Obj | Stl | Glb)),
            ("the lines are", !geometry.lines.is_empty(), matches!(self, Ply | Obj | Glb)),
            ("the normals are", geometry.normals.is_some(), !matches!(self, Stl | Xyz | Xyzrgb | Pts)),
            ("the colours are", geometry.colors.is_some(), !matches!(self, Stl | Xyz | Xyzn)),
            ("the width and height of the organised cloud are", geometry.grid.is_some(), self == Pcd),
            ("the coordinate system is", has_system, matches!(self, Las | Laz)),
            ("vertices that belong to no face are", self == Stl && has_loose_vertices(geometry), false),
        ];
        let dropped = parts.into_iter().filter(|&(_, is_there, is_kept)| is_there && !is_kept);
        dropped.map(|(what, ..)| format!("{what} not kept")).collect()
    }

    fn attribute_losses(self, geometry: &Geometry) -> Vec<String> {
        let only = match self {
            Obj => obj::uv_of(geometry),
            Pts => text::intensity_of(geometry),
            Stl | Glb | Xyz | Xyzn | Xyzrgb => None,
            Ply | Pcd | Txt | Csv | Tsv | Las | Laz => {
                return geometry.attributes.iter().flat_map(|attribute| self.changes_to(attribute)).collect();
            }
        };
        let dropped = geometry
            .attributes
            .iter()
            .filter(|&attribute| !only.is_some_and(|only| std::ptr::eq(only, attribute)));
        let names = Vec::from_iter(dropped.map(|attribute| quoted(&attribute.name)));
        Vec::from_iter(
            (!names.is_empty()).then(|| format!("these attributes are not kept: {}", names.join(", "))),
        )
    }

    fn changes_to(self, Attribute { name, values, .. }: &Attribute) -> impl Iterator<Item = String> {
        const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
        let is_rounded = self == Ply
            && match values {
                AttributeValues::U64(values) => values.iter().any(|&value| value > EXACT),
                AttributeValues::I64(values) => values.iter().any(|value| value.unsigned_abs() > EXACT),
                _ => false,
            };
        let word = header_word(name);
        let renamed =
            (word != *name).then(|| format!("the attribute {} is named {}", quoted(name), quoted(&word)));
        let rounded =
            is_rounded.then(|| format!("the 64-bit integers of {} are rounded to doubles", quoted(name)));
        renamed.into_iter().chain(rounded)
    }
}

fn has_loose_vertices(mesh: &Geometry) -> bool {
    let mut is_loose = vec![true; mesh.len()];
    mesh.faces.as_flattened().iter().for_each(|&vertex| is_loose[vertex as usize] = false);
    is_loose.contains(&true)
}
