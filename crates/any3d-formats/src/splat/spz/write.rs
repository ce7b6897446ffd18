//! Writes SPZ version 2, which old and new readers take.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::axes::Flip;
use super::{ANTIALIASED, COLOR_SCALE, LOG_SCALES, MAGIC};
use crate::Result;
use crate::error::error;
use crate::io::write_records;
use crate::splat::{SplatCloud, SplatKind, quantise, terms};

const VERSION: u32 = 2;
pub(in crate::splat) const MAX_DEGREE: u32 = 3;
pub(in crate::splat) const USUAL_FRACTION_BITS: u8 = 12;
const MIN_FRACTION_BITS: u8 = 4;

/// How many of a coordinate's 24 bits can go to its fraction without the farthest splat wrapping around.
pub(in crate::splat) fn fraction_bits(cloud: &SplatCloud) -> Result<u8> {
    let coordinates = cloud.drawable_indices().into_iter().flat_map(|splat| cloud.means[splat as usize]);
    let reach = coordinates.map(f32::abs).fold(0.0, f32::max);
    let fits = |&bits: &u8| fixed_point(reach, bits) < 1 << 23;
    (MIN_FRACTION_BITS..=USUAL_FRACTION_BITS).rev().find(fits).ok_or_else(|| {
        let limit = 1 << (23 - MIN_FRACTION_BITS);
        error!(Limit, "a splat has a coordinate of {reach}, and SPZ holds only those below {limit}")
    })
}

fn fixed_point(coordinate: f32, fraction_bits: u8) -> i32 {
    (coordinate * (1 << fraction_bits) as f32).round() as i32
}

pub(in crate::splat) fn write(out: &mut dyn Write, cloud: &SplatCloud) -> io::Result<()> {
    let (kept, degree) = (cloud.drawable_indices(), cloud.degree.min(MAX_DEGREE));
    let fraction_bits = fraction_bits(cloud).map_err(io::Error::other)?;
    let flags = if cloud.kind == SplatKind::Antialiased { ANTIALIASED } else { 0 };
    let count = kept.len() as u32;
    let header =
        [*MAGIC, VERSION.to_le_bytes(), count.to_le_bytes(), [degree as u8, fraction_bits, flags, 0]];

    let flip = Flip::new(Flip::USUAL);
    let mut gzip = GzEncoder::new(out, Compression::default());
    gzip.write_all(header.as_flattened())?;
    let mut array = |encode: &(dyn Fn(usize, &mut Vec<u8>) + Sync)| {
        write_records(&mut gzip, kept.len(), |row, bytes| encode(kept[row] as usize, bytes))
    };
    array(&|splat, bytes| {
        for coordinate in flip.mean(cloud.means[splat]) {
            bytes.extend(&fixed_point(coordinate, fraction_bits).to_le_bytes()[..3]);
        }
    })?;
    array(&|splat, bytes| bytes.push(quantise::opacity_byte(cloud.opacity_logits[splat])))?;
    array(&|splat, bytes| {
        bytes.extend(cloud.harmonics_of(splat)[0].map(|term| quantise::byte(0.5 + COLOR_SCALE * term)));
    })?;
    array(&|splat, bytes| {
        let sixteenths = |scale: f32| ((scale - LOG_SCALES.start()) * 16.0).round() as u8;
        bytes.extend(cloud.stored_log_scales(splat).map(sixteenths));
    })?;
    array(&|splat, bytes| {
        bytes.extend(vector_part(flip.quat(cloud.quats[splat])).map(|part| quantise::byte(0.5 + 0.5 * part)));
    })?;
    array(&|splat, bytes| {
        for (nth, &term) in cloud.harmonics_of(splat)[..terms(degree)].iter().enumerate().skip(1) {
            // Five bits for degree 1 and four for the rest, as Niantic's writer keeps: gzip drops the zeros.
            let step = if nth < terms(1) { 8.0 } else { 16.0 };
            bytes.extend(
                flip.term(nth, term).map(|value| (((value + 1.0) * 128.0 / step).round() * step) as u8),
            );
        }
    })?;
    gzip.finish().map(drop)
}

/// x, y and z of a rotation that gives the same splat. A reader derives w, which goes badly when w is small.
/// Half a turn about one of its own axes leaves a splat as it was, and can bring any part into w's place.
fn vector_part(quat: [f32; 4]) -> [f32; 3] {
    let [w, x, y, z] = quantise::normalized(quat);
    let turned = [[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]];
    let [w, x, y, z] = turned[quantise::largest_part(quat)];
    [x, y, z].map(|part| part * w.signum())
}
