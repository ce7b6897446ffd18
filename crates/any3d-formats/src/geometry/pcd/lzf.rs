//! LZF: runs of literal bytes, and copies of what came shortly before.

use crate::Result;
use crate::error::{bail, error};
use crate::io::try_with_capacity;

const MAX_LITERALS: usize = 32;
const MAX_DISTANCE: usize = 1 << 13;
const MIN_COPY: usize = 3;
/// A copy of this length or more has its length in a byte of its own.
const LONG_COPY: usize = 9;
const MAX_COPY: usize = LONG_COPY + 255;
const HASH_BITS: u32 = 14;

pub(super) fn decompress(mut packed: &[u8], len: usize) -> Result<Vec<u8>> {
    if len / (MAX_COPY / 3) > packed.len() {
        bail!(Truncated, "the data is truncated: {} compressed bytes cannot hold {len}", packed.len());
    }
    let damaged = || error!(Invalid, "the compressed data is damaged");
    let mut out = try_with_capacity(len)?;
    while let Some(&control) = packed.split_off_first() {
        let control = usize::from(control);
        if control < MAX_LITERALS {
            out.extend_from_slice(packed.split_off(..=control).ok_or_else(damaged)?);
        } else {
            let mut next = || packed.split_off_first().map(|&byte| usize::from(byte)).ok_or_else(damaged);
            let mut count = (control >> 5) + 2;
            if count == LONG_COPY {
                count += next()?;
            }
            let distance = ((control & 31) << 8) + next()? + 1;
            let (start, end) = (out.len().checked_sub(distance).ok_or_else(damaged)?, out.len() + count);
            // A copy may run into itself.
            while out.len() < end {
                out.extend_from_within(start..out.len().min(start + end - out.len()));
            }
        }
        if out.len() > len {
            return Err(damaged());
        }
    }
    if out.len() == len { Ok(out) } else { Err(damaged()) }
}

/// No copy reaches before `bytes`, so the results for consecutive parts can be joined.
pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() + bytes.len().div_ceil(MAX_LITERALS));
    let mut last_seen = vec![0; 1 << HASH_BITS];
    let (mut at, mut written) = (0, 0);
    while let Some(&[a, b, c]) = bytes[at..].first_chunk() {
        let hash = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS);
        let from = std::mem::replace(&mut last_seen[hash as usize], at);
        if !(1..=MAX_DISTANCE).contains(&(at - from)) || bytes[from..from + MIN_COPY] != [a, b, c] {
            at += 1;
            continue;
        }
        append_literals(&bytes[written..at], &mut out);
        let count = bytes[from..].iter().zip(&bytes[at..]).take(MAX_COPY).take_while(|(a, b)| a == b).count();
        let back = at - from - 1;
        out.push(((count.min(LONG_COPY) - 2) << 5 | back >> 8) as u8);
        out.extend(count.checked_sub(LONG_COPY).map(|more| more as u8));
        out.push(back as u8);
        at += count;
        written = at;
    }
    append_literals(&bytes[written..], &mut out);
    out
}

fn append_literals(bytes: &[u8], out: &mut Vec<u8>) {
    for run in bytes.chunks(MAX_LITERALS) {
        out.push(run.len() as u8 - 1);
        out.extend_from_slice(run);
    }
}
