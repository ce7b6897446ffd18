//! PlayCanvas's compressed PLY: 16 bytes a splat, as shares of the bounds of its chunk of 256.

use std::array::from_fn;
use std::io::{self, Write};

use rayon::prelude::*;

use super::ply::{rest_in_file_order, rest_terms};
use super::quantise::{self, color_of_term, lerp, term_of_color};
use super::{SplatCloud, comments, morton, terms};
use crate::error::bail;
use crate::io::write_records;
use crate::ply::{Element, Header, Ply, Scalar};
use crate::{Result, SampleType};

pub(super) const MAX_DEGREE: u32 = 3;
/// Terms after the constant one lie within this of zero.
pub(super) const MAX_TERM: f32 = 4.0;

const CHUNK: usize = 256;
const MEAN_BOUNDS: [&str; 6] = ["min_x", "min_y", "min_z", "max_x", "max_y", "max_z"];
const SCALE_BOUNDS: [&str; 6] =
    ["min_scale_x", "min_scale_y", "min_scale_z", "max_scale_x", "max_scale_y", "max_scale_z"];
const COLOR_BOUNDS: [&str; 6] = ["min_r", "min_g", "min_b", "max_r", "max_g", "max_b"];
const WORDS: [&str; 4] = ["packed_position", "packed_rotation", "packed_scale", "packed_color"];

/// The widths of three fields of a word, from the highest to the lowest.
type Fields = [u32; 3];
const VECTOR: Fields = [11, 10, 11];
const ROTATION: Fields = [10; 3];
const COLOR: Fields = [8; 3];

/// Three minima, then three maxima.
type Bounds = [f32; 6];

pub(super) fn is_compressed(header: &Header) -> bool {
    header.element("vertex").is_some_and(|vertex| vertex.scalar(WORDS[0]).is_some())
}

pub(super) fn read(mut ply: Ply) -> Result<SplatCloud> {
    let (Some(chunk), Some(vertex)) = (ply.header.element("chunk"), ply.header.element("vertex")) else {
        bail!(Invalid, "the vertices are packed, but the file has no element `chunk`");
    };
    let (count, words) = (vertex.count, vertex.scalars(WORDS)?);
    let (mean_bounds, scale_bounds) = (chunk.scalars(MEAN_BOUNDS)?, chunk.scalars(SCALE_BOUNDS)?);
    let color_bounds = chunk.scalar(COLOR_BOUNDS[0]).map(|_| chunk.scalars(COLOR_BOUNDS)).transpose()?;
    let (degree, rest) = ply.header.element("sh").map_or(Ok((0, Vec::new())), rest_terms)?;
    require(vertex, count, &words, SampleType::U32)?;
    require(chunk, count.div_ceil(CHUNK), &[], SampleType::F32)?;
    if let Some(sh) = ply.header.element("sh").filter(|_| degree > 0) {
        require(sh, count, rest.as_flattened(), SampleType::U8)?;
    }

    let mut cloud = SplatCloud::with_capacity(count, degree)?;
    comments::apply(&ply.header.comments, &mut cloud);
    let (chunks, vertices) = (ply.read("chunk")?, ply.read("vertex")?);
    let harmonics = (degree > 0).then(|| ply.read("sh")).transpose()?;
    for splat in 0..count {
        let [mean, rotation, scale, color] = words.map(|word| vertices.get(splat, word) as u32);
        let bounds = |scalars| chunks.floats(splat / CHUNK, scalars);
        cloud.means.push(within(bounds(mean_bounds), unpack(mean, VECTOR)));
        cloud.quats.push(quantise::from_smallest_three(rotation as usize >> 30, unpack(rotation, ROTATION)));
        cloud.log_scales.push(within(bounds(scale_bounds), unpack(scale, VECTOR)));
        cloud.opacity_logits.push(quantise::opacity_logit(color as u8));
        let shares = unpack(color >> 8, COLOR);
        let color = color_bounds.map_or(shares, |scalars| within(bounds(scalars), shares));
        cloud.harmonics.push(color.map(term_of_color));
        if let Some(rows) = &harmonics {
            let value = |byte: f32| ((byte + 0.5) / 128.0 - 1.0) * MAX_TERM;
            cloud.harmonics.extend(rest.iter().map(|&term| rows.floats(splat, term).map(value)));
        }
    }
    Ok(cloud)
}

fn require(element: &Element, count: usize, scalars: &[Scalar], sample: SampleType) -> Result<()> {
    if element.count != count {
        bail!(Invalid, "the element `{}` has {} rows, but needs {count}", element.name, element.count);
    }
    if let Some(other) = scalars.iter().find(|scalar| scalar.sample != sample) {
        bail!(Invalid, "the element `{}` holds {}, but must hold {sample}", element.name, other.sample);
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, cloud: &SplatCloud) -> io::Result<()> {
    let mut order = cloud.drawable_indices();
    morton::sort(&mut order, &cloud.means, CHUNK);
    let terms = terms(cloud.degree.min(MAX_DEGREE));
    write_header(out, cloud, order.len(), 3 * (terms - 1))?;

    let vectors = |splat: u32| {
        let splat = splat as usize;
        // A scale of zero would stretch its chunk's bounds without end.
        let scales = cloud.stored_log_scales(splat).map(|scale| scale.max(-20.0));
        [cloud.means[splat], scales, cloud.harmonics_of(splat)[0].map(color_of_term)]
    };
    let chunks: Vec<[Bounds; 3]> = order
        .par_chunks(CHUNK)
        .map(|chunk| from_fn(|nth| bounds_of(chunk.iter().map(|&splat| vectors(splat)[nth]))))
        .collect();
    write_records(out, chunks.len(), |chunk, bytes| {
        bytes.extend(chunks[chunk].as_flattened().iter().flat_map(|bound| bound.to_le_bytes()));
    })?;
    write_records(out, order.len(), |row, bytes| {
        let (splat, vectors) = (order[row] as usize, vectors(order[row]));
        let [mean, scale, color] = from_fn(|nth| shares(chunks[row / CHUNK][nth], vectors[nth]));
        let (largest, others) = quantise::smallest_three(cloud.quats[splat]);
        let words = [
            pack(mean, VECTOR),
            (largest as u32) << 30 | pack(others, ROTATION),
            pack(scale, VECTOR),
            pack(color, COLOR) << 8 | u32::from(quantise::opacity_byte(cloud.opacity_logits[splat])),
        ];
        bytes.extend(words.map(u32::to_le_bytes).as_flattened());
    })?;
    write_records(out, order.len(), |row, bytes| {
        let rest = rest_in_file_order(&cloud.harmonics_of(order[row] as usize)[..terms]);
        bytes.extend(rest.map(|value| ((value / MAX_TERM + 1.0) * 128.0) as u8));
    })
}

fn write_header(out: &mut dyn Write, cloud: &SplatCloud, count: usize, rest: usize) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    comments::write(out, cloud)?;
    writeln!(out, "element chunk {}", count.div_ceil(CHUNK))?;
    for name in [MEAN_BOUNDS, SCALE_BOUNDS, COLOR_BOUNDS].as_flattened() {
        writeln!(out, "property float {name}")?;
    }
    writeln!(out, "element vertex {count}")?;
    WORDS.iter().try_for_each(|name| writeln!(out, "property uint {name}"))?;
    if rest > 0 {
        writeln!(out, "element sh {count}")?;
        (0..rest).try_for_each(|index| writeln!(out, "property uchar f_rest_{index}"))?;
    }
    writeln!(out, "end_header")
}

fn bounds_of(vectors: impl Iterator<Item = [f32; 3]>) -> Bounds {
    let none = from_fn(|at| if at < 3 { f32::INFINITY } else { f32::NEG_INFINITY });
    vectors.fold(none, |bounds, vector| {
        from_fn(|at| if at < 3 { bounds[at].min(vector[at]) } else { bounds[at].max(vector[at - 3]) })
    })
}

fn within(bounds: Bounds, shares: [f32; 3]) -> [f32; 3] {
    from_fn(|axis| lerp(bounds[axis], bounds[axis + 3], shares[axis]))
}

fn shares(bounds: Bounds, vector: [f32; 3]) -> [f32; 3] {
    from_fn(|axis| {
        let [low, high, value] = [bounds[axis], bounds[axis + 3], vector[axis]].map(f64::from);
        if high > low { ((value - low) / (high - low)) as f32 } else { 0.0 }
    })
}

fn pack(shares: [f32; 3], fields: Fields) -> u32 {
    shares.into_iter().zip(fields).fold(0, |word, (share, bits)| {
        let most = (1 << bits) - 1;
        word << bits | ((share * most as f32).round() as u32).min(most)
    })
}

fn unpack(word: u32, [high, middle, low]: Fields) -> [f32; 3] {
    [(middle + low, high), (low, middle), (0, low)].map(|(shift, bits)| {
        let most = (1 << bits) - 1;
        (word >> shift & most) as f32 / most as f32
    })
}
