//! Encodes records on all threads and writes them in order.

use std::io::{self, Write};

use rayon::prelude::*;

const RECORDS_PER_BUFFER: usize = 1 << 13;
const BUFFERS: usize = 16;

/// Writes what `encode` appends for each index below `count`, holding a few megabytes at a time.
pub(crate) fn write_records(
    out: &mut dyn Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let mut buffers = vec![Vec::new(); BUFFERS.min(count.div_ceil(RECORDS_PER_BUFFER))];
    for batch in (0..count).step_by(BUFFERS * RECORDS_PER_BUFFER) {
        buffers.par_iter_mut().enumerate().for_each(|(slot, buffer)| {
            // Neighbouring vectors share a cache line, so each is filled from the stack.
            let mut bytes = std::mem::take(buffer);
            bytes.clear();
            let start = batch + slot * RECORDS_PER_BUFFER;
            (start..count.min(start + RECORDS_PER_BUFFER)).for_each(|index| encode(index, &mut bytes));
            *buffer = bytes;
        });
        buffers.iter().try_for_each(|buffer| out.write_all(buffer))?;
    }
    Ok(())
}
