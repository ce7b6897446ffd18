//! Reads the volume once, into one bit a sample.
//!
//! A lane takes 32 bytes with two vector loads, whatever the type and the length of a row.

use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use super::Field;
use crate::samples::{Stored, with_values};

/// The bytes of the volume that one index covers.
pub const CHUNK_BYTES: usize = 32;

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
    #[inline(always)]
    fn chunk<T: Stored>(&self, values: In<T>, index: usize) {
        let count = CHUNK_BYTES / size_of::<T>();
        let mut bits = 0;
        match values.try_cast::<[Vec4<u32>; 2]>() {
            Some(chunks) if index < chunks.len() => {
                let chunk = chunks.get(index);
                let samples: &[T] = bytemuck::cast_slice(&chunk);
                for (bit, sample) in samples.iter().enumerate() {
                    bits |= (self.field.is_inside(sample.value()) as u32) << bit;
                }
            }
            // The end of the volume, or all of a view that starts at an odd address.
            _ => {
                for bit in 0..count.min(values.len().saturating_sub(index * count)) {
                    bits |= (self.field.is_inside(values.get(index * count + bit).value()) as u32) << bit;
                }
            }
        }
        match count {
            8 => self.bits.set(index, bits as u8),
            16 => self.bits.cast().set(index, bits as u16),
            _ => self.bits.cast().set(index, bits),
        }
    }
}

impl MapKernel for Classify<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        with_values!(self.field.samples, |values| self.chunk(values, index));
    }
}

entry_point!(map classify: Classify<'_>);
