//! antimatter15's `.splat`: no header, and 32 bytes a splat for its centre, scales, RGBA and rotation.

use std::io::{self, BufRead, Read, Write};

use super::SplatCloud;
use super::quantise::{self, color_of_term, term_of_color};
use crate::Result;
use crate::error::bail;
use crate::io::{Input, Signature, write_records};

const RECORD_BYTES: u64 = 32;

pub(super) fn read(mut input: Input) -> Result<SplatCloud> {
    let (len, head) = (input.len(), input.fill_buf()?);
    // A centre can begin like any short signature, so most of them only explain a failure.
    let hint = Signature::hint(&head[..head.len().min(256)]);
    if [b"ply\n", b"ply\r", b"NGSP", b"PK\x03\x04"].iter().any(|&magic| head.starts_with(magic)) {
        bail!(Mislabelled, "the content is not a .splat file, as the name says{hint}");
    }
    if !len.is_multiple_of(RECORD_BYTES) {
        bail!(Truncated, "the file is truncated: its {len} bytes are no multiple of a splat's 32{hint}");
    }
    let count = (len / RECORD_BYTES) as usize;
    let mut cloud = SplatCloud::with_capacity(count, 0)?;
    for splat in 0..count {
        let mut record = [[0; 4]; 8];
        input.read_exact(record.as_flattened_mut())?;
        let [x, y, z, width, height, depth, [red, green, blue, alpha], quat] = record;
        let scales = [width, height, depth].map(f32::from_le_bytes);
        if scales.iter().any(|&scale| scale < 0.0) {
            bail!(Invalid, "splat {splat} has a negative scale{hint}");
        }
        cloud.means.push([x, y, z].map(f32::from_le_bytes));
        cloud.log_scales.push(scales.map(|scale| scale.clamp(f32::MIN_POSITIVE, f32::INFINITY).ln()));
        cloud.harmonics.push([red, green, blue].map(quantise::unit).map(term_of_color));
        cloud.opacity_logits.push(quantise::opacity_logit(alpha));
        cloud.quats.push(quat.map(|part| f32::from(part) / 128.0 - 1.0));
    }
    Ok(cloud)
}

pub(super) fn write(out: &mut dyn Write, cloud: &SplatCloud) -> io::Result<()> {
    let kept = cloud.drawable_indices();
    write_records(out, kept.len(), |row, bytes| {
        let splat = kept[row] as usize;
        for vector in [cloud.means[splat], cloud.stored_log_scales(splat).map(f32::exp)] {
            bytes.extend(vector.map(f32::to_le_bytes).as_flattened());
        }
        bytes.extend(cloud.harmonics_of(splat)[0].map(color_of_term).map(quantise::byte));
        bytes.push(quantise::opacity_byte(cloud.opacity_logits[splat]));
        bytes.extend(
            quantise::normalized(cloud.quats[splat]).map(|part| (part * 128.0 + 128.0).round() as u8),
        );
    })
}
