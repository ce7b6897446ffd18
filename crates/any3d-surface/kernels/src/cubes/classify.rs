//! Reads the volume once, into one bit a sample.
//!
//! A lane takes 32 bytes with two vector loads, whatever the type and the length of a row.

use core::ops::Range;

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point, math};

use super::Field;
use crate::samples::{Stored, with_values};

/// The bytes of the volume that one lane takes.
const CHUNK_BYTES: usize = 32;
const LANES: usize = 256;

arguments! {
    /// Sets the bit of each sample that is inside. Bits past the last sample are clear.
    pub struct Classify<'a> {
        /// The input.
        pub field: Field<'a>,
        /// The bits, in the order of the samples.
        pub bits: Out<'a, u8>,
    }
}

impl Classify<'_> {
    /// The number of groups to launch.
    pub fn groups(&self) -> usize {
        (8 * self.bits.len() * self.field.samples.kind.bytes()).div_ceil(CHUNK_BYTES * LANES)
    }

    #[inline(always)]
    fn bits_of<T: Stored>(&self, chunk: [Vec4<u32>; 2]) -> u32 {
        let (samples, mut bits): (&[T], _) = (bytemuck::cast_slice(&chunk), 0);
        for quarter in 0..samples.len() / 4 {
            let value = |part: usize| self.field.oriented(samples[4 * quarter + part].value());
            let four = [value(0), value(1), value(2), value(3)];
            bits |= math::bits_at_least(four, self.field.oriented(self.field.level)) << (4 * quarter);
        }
        bits
    }

    #[inline(always)]
    fn store<T: Stored>(&self, index: usize, bits: u32) {
        match CHUNK_BYTES / size_of::<T>() {
            8 => self.bits.set(index, bits as u8),
            16 => self.bits.cast().set(index, bits as u16),
            _ => self.bits.cast().set(index, bits),
        }
    }

    /// Does these of a group's chunks.
    #[inline(always)]
    fn chunks<T: Stored>(&self, values: In<T>, group: usize, lanes: Range<usize>) {
        let (first, count) = (group * LANES, CHUNK_BYTES / size_of::<T>());
        match values.try_cast() {
            Some(chunks) if first + LANES <= chunks.len() => {
                for index in first + lanes.start..first + lanes.end {
                    self.store::<T>(index, self.bits_of::<T>(chunks.get(index)));
                }
            }
            // The end of the volume, or all of a view that starts at an odd address.
            _ => {
                for index in first + lanes.start..(first + lanes.end).min(8 * self.bits.len() / count) {
                    let mut bits = 0;
                    for bit in 0..count.min(values.len().saturating_sub(index * count)) {
                        bits |= (self.field.is_inside(values.get(index * count + bit).value()) as u32) << bit;
                    }
                    self.store::<T>(index, bits);
                }
            }
        }
    }
}

impl GroupKernel for Classify<'_> {
    const LANES: u32 = LANES as u32;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let own = lane.index() as usize;
        with_values!(self.field.samples, |values| self.chunks(values, lane.group(), own..own + 1));
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        with_values!(self.field.samples, |values| self.chunks(values, group, 0..LANES));
    }
}

entry_point!(group classify: Classify<'_>);
