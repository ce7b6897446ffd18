//! Loads, stores and atomics, each checked against the memory that it may touch.

mod access;
mod address;
mod atomic;
mod decode;
mod global;
mod lds;

pub(crate) use address::{
    APERTURE_BYTES, PRIVATE_APERTURE, SCRATCH_DESCRIPTOR, SCRATCH_WAVE_OFFSET, SHARED_APERTURE,
};
pub(crate) use decode::{decode, decode_scalar_load};
pub(crate) use global::Global;
pub(crate) use lds::Lds;
