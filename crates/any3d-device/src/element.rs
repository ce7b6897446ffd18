//! What a buffer may hold.

use bytemuck::{Pod, Zeroable};

/// Plain data that a buffer can hold: no padding, no pointers, any bit pattern.
pub trait Element: Pod + Send + Sync {}

impl<T: Pod + Send + Sync> Element for T {}

/// Four 32-bit values that a GPU loads or stores with one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Vec4<T>(pub [T; 4]);

macro_rules! plain_vectors {
    ($($scalar:ty),*) => {$(
        // SAFETY: zero is a value of the scalar.
        unsafe impl Zeroable for Vec4<$scalar> {}
        // SAFETY: four 4-byte scalars fill the 16 bytes, so there is no padding.
        unsafe impl Pod for Vec4<$scalar> {}
    )*};
}

plain_vectors!(u32, i32, f32);
