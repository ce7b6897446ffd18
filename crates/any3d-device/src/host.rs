//! The vocabulary on the host: inline Rust, so that loops over it vectorise.

use core::f32::consts::{LN_2, LOG2_E};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::Element;
use crate::math::elementary::{exp_near_zero, ln};

pub(crate) const IS_HOST: bool = true;

#[inline(always)]
pub(crate) fn global<T>(address: u64) -> *mut T {
    core::ptr::with_exposed_provenance_mut(address as usize)
}

#[inline(always)]
pub(crate) unsafe fn load_constant<T: Element>(pointer: *mut T) -> T {
    // SAFETY: the caller passes a valid pointer that nothing writes through.
    unsafe { pointer.read() }
}

/// Runs `$body` for each piece of an element: `$cell` in memory, and `$plain` in the local `$value`.
/// Relaxed atomic pieces cost what plain moves do, and cannot be a data race.
macro_rules! for_each_piece {
    ($pointer:ident, $value:ident, |$cell:ident, $plain:ident| $body:expr) => {
        match align_of::<T>() {
            1 => for_each_piece!(AtomicU8, $pointer, $value, |$cell, $plain| $body),
            2 => for_each_piece!(AtomicU16, $pointer, $value, |$cell, $plain| $body),
            4 => for_each_piece!(AtomicU32, $pointer, $value, |$cell, $plain| $body),
            _ => for_each_piece!(AtomicU64, $pointer, $value, |$cell, $plain| $body),
        }
    };
    ($atomic:ty, $pointer:ident, $value:ident, |$cell:ident, $plain:ident| $body:expr) => {
        for (piece, $plain) in
            bytemuck::cast_slice_mut(core::slice::from_mut(&mut $value)).iter_mut().enumerate()
        {
            // SAFETY: the caller passes a valid pointer, and a piece is as aligned as the element.
            let $cell = unsafe { &*$pointer.cast::<$atomic>().add(piece) };
            $body;
        }
    };
}

#[inline(always)]
pub(crate) unsafe fn load<T: Element>(pointer: *mut T) -> T {
    let mut value = T::zeroed();
    for_each_piece!(pointer, value, |cell, plain| *plain = cell.load(Relaxed));
    value
}

#[inline(always)]
pub(crate) unsafe fn store<T: Element>(pointer: *mut T, mut value: T) {
    for_each_piece!(pointer, value, |cell, plain| cell.store(*plain, Relaxed));
}

macro_rules! atomics {
    ($(fn $name:ident($cell:ident: $type:ty as $atomic:ty $(, $value:ident)*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        pub(crate) unsafe fn $name(pointer: *mut $type $(, $value: $type)*) $(-> $result)? {
            // SAFETY: the caller passes a valid pointer, to memory that is only accessed atomically.
            let $cell = unsafe { <$atomic>::from_ptr(pointer.cast()) };
            $body
        }
    )*};
}

atomics! {
    fn any3d_atomic_add_u32(cell: u32 as AtomicU32, value) -> u32 { cell.fetch_add(value, Relaxed) }
    fn any3d_atomic_min_u32(cell: u32 as AtomicU32, value) -> u32 { cell.fetch_min(value, Relaxed) }
    fn any3d_atomic_max_u32(cell: u32 as AtomicU32, value) -> u32 { cell.fetch_max(value, Relaxed) }
    fn any3d_atomic_or_u32(cell: u32 as AtomicU32, bits) -> u32 { cell.fetch_or(bits, Relaxed) }
    fn any3d_atomic_exchange_u32(cell: u32 as AtomicU32, expected, new) -> u32 {
        cell.compare_exchange(expected, new, Relaxed, Relaxed).unwrap_or_else(|old| old)
    }
    fn any3d_load_u32(cell: u32 as AtomicU32) -> u32 { cell.load(Relaxed) }
    fn any3d_store_u32(cell: u32 as AtomicU32, value) { cell.store(value, Relaxed) }
    fn any3d_load_acquire_u32(cell: u32 as AtomicU32) -> u32 { cell.load(Acquire) }
    fn any3d_store_release_u32(cell: u32 as AtomicU32, value) { cell.store(value, Release) }
    fn any3d_atomic_add_u64(cell: u64 as AtomicU64, value) -> u64 { cell.fetch_add(value, Relaxed) }
    fn any3d_atomic_add_f32(cell: f32 as AtomicU32, value) {
        cell.update(Relaxed, Relaxed, |old| (f32::from_bits(old) + value).to_bits());
    }
}

#[inline(always)]
pub(crate) fn any3d_opaque(value: u32) -> u32 {
    value
}

#[inline(always)]
pub(crate) fn any3d_fma(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

#[inline(always)]
pub(crate) fn any3d_sqrt(x: f32) -> f32 {
    x.sqrt()
}

#[inline(always)]
pub(crate) fn any3d_floor(x: f32) -> f32 {
    x.floor()
}

/// Converts without a branch or a denormal operand, so that it vectorises at full speed.
#[inline(always)]
pub(crate) fn any3d_from_f16(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let rebias = if magnitude >= 0x7c00 { 255 - 31 } else { 127 - 15 };
    let normal = (magnitude << 13) + (rebias << 23);
    let denormal = (magnitude as i32 as f32 / (1 << 24) as f32).to_bits();
    f32::from_bits((bits & 0x8000) << 16 | if magnitude < 0x400 { denormal } else { normal })
}

/// Makes no call and no conversion, so that it vectorises.
#[inline(always)]
pub(crate) fn any3d_fast_exp2(x: f32) -> f32 {
    // Adding this leaves the nearest integer, with the exponent's bias, in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    let x = x.clamp(-127.0, 128.0);
    let rounded = x + ROUNDER;
    exp_near_zero((x - (rounded - ROUNDER)) * LN_2) * f32::from_bits(rounded.to_bits() << 23)
}

#[inline(always)]
pub(crate) fn any3d_fast_log2(x: f32) -> f32 {
    ln(x) * LOG2_E
}

#[inline(always)]
pub(crate) fn any3d_fast_recip(x: f32) -> f32 {
    1.0 / x
}

#[inline(always)]
pub(crate) fn any3d_fast_rsqrt(x: f32) -> f32 {
    x.sqrt().recip()
}
