//! The PLY layout of the original 3DGS code, which keeps every parameter as it is.

use std::io::{self, Write};

use super::{SplatCloud, SplatKind, comments, degree_with_rest, flat, terms};
use crate::Result;
use crate::error::bail;
use crate::io::write_records;
use crate::ply::{Element, Header, Ply, Scalar};

const MEAN: [&str; 3] = ["x", "y", "z"];
const CONSTANT: [&str; 3] = ["f_dc_0", "f_dc_1", "f_dc_2"];
const SCALE: [&str; 3] = ["scale_0", "scale_1", "scale_2"];
const QUAT: [&str; 4] = ["rot_0", "rot_1", "rot_2", "rot_3"];

pub(super) fn read(mut ply: Ply) -> Result<SplatCloud> {
    let vertex = splat_element(&ply.header)?;
    let (mean, quat) = (vertex.scalars(MEAN)?, vertex.scalars(QUAT)?);
    let [width, height, opacity] = vertex.scalars([SCALE[0], SCALE[1], "opacity"])?;
    let thickness = vertex.scalar(SCALE[2]);
    let (degree, mut harmonics) = rest_terms(vertex)?;
    harmonics.insert(0, vertex.scalars(CONSTANT)?);

    let mut cloud = SplatCloud::with_capacity(vertex.count, degree)?;
    comments::apply(&ply.header.comments, &mut cloud);
    if thickness.is_none() {
        cloud.kind = SplatKind::Surfels;
    }
    ply.read_blocks("vertex", |rows| {
        cloud.means.extend(rows.columns(mean));
        cloud.quats.extend(rows.columns(quat));
        cloud.opacity_logits.extend(rows.columns([opacity]).flatten());
        match thickness {
            Some(thickness) => cloud.log_scales.extend(rows.columns([width, height, thickness])),
            None => cloud.log_scales.extend(rows.columns([width, height]).map(flat)),
        }
        for row in 0..rows.len() {
            cloud.harmonics.extend(harmonics.iter().map(|&term| rows.floats(row, term)));
        }
        Ok(())
    })?;
    Ok(cloud)
}

fn splat_element(header: &Header) -> Result<&Element> {
    let has_shape = |vertex: &&Element| [SCALE[0], QUAT[0]].iter().any(|name| vertex.scalar(name).is_some());
    let Some(vertex) = header.element("vertex").filter(has_shape) else {
        let has_faces = header.element("face").is_some_and(|faces| faces.count > 0);
        let content = if has_faces { "a mesh" } else { "plain points" };
        bail!(
            Mislabelled,
            "the file holds no splats but {content}: its vertices have no scales or rotations"
        );
    };
    Ok(vertex)
}

/// The degree, and the properties of each term after the constant one. Files list all red parts first.
pub(super) fn rest_terms(element: &Element) -> Result<(u32, Vec<[Scalar; 3]>)> {
    let degree =
        degree_with_rest(element.property_names().filter(|name| name.starts_with("f_rest_")).count())?;
    let rest = terms(degree) - 1;
    let names = |term| [0, 1, 2].map(|channel| format!("f_rest_{}", channel * rest + term));
    Ok((degree, (0..rest).map(|term| element.scalars(names(term))).collect::<Result<_>>()?))
}

/// The numbers of `harmonics` after the constant term, in the order of the `f_rest` properties.
pub(super) fn rest_in_file_order(harmonics: &[[f32; 3]]) -> impl Iterator<Item = f32> {
    (0..3).flat_map(move |channel| harmonics[1..].iter().map(move |term| term[channel]))
}

pub(super) fn write(out: &mut dyn Write, cloud: &SplatCloud) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    comments::write(out, cloud)?;
    writeln!(out, "element vertex {}", cloud.len())?;
    // The normals mean nothing, but some readers count on the original's layout.
    for name in [MEAN, ["nx", "ny", "nz"], CONSTANT].as_flattened() {
        writeln!(out, "property float {name}")?;
    }
    for index in 0..3 * (terms(cloud.degree) - 1) {
        writeln!(out, "property float f_rest_{index}")?;
    }
    for name in ["opacity"].iter().chain(&SCALE).chain(&QUAT) {
        writeln!(out, "property float {name}")?;
    }
    writeln!(out, "end_header")?;

    write_records(out, cloud.len(), |splat, bytes| {
        let mut push = |value: f32| bytes.extend(value.to_le_bytes());
        let harmonics = cloud.harmonics_of(splat);
        [cloud.means[splat], [0.0; 3], harmonics[0]].into_iter().flatten().for_each(&mut push);
        rest_in_file_order(harmonics).for_each(&mut push);
        push(cloud.opacity_logits[splat]);
        cloud.stored_log_scales(splat).into_iter().chain(cloud.quats[splat]).for_each(push);
    })
}
