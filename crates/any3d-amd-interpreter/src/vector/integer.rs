//! Operations on integers and bits.

use super::operation::{Lane, Operation, Value, binary, general, ternary, unary};

fn unsigned_24(value: u32) -> u64 {
    (value & 0xff_ffff).into()
}

fn signed_24(value: i32) -> i64 {
    (value << 8 >> 8).into()
}

/// A search that finds no bit gives -1.
fn found(position: u32) -> u32 {
    if position == 32 { u32::MAX } else { position }
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = joined(high, low).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        byte @ 0..8 => bytes[byte],
        sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

#[inline(always)]
fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | carry & (sum == a))
}

#[inline(always)]
fn subtract_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | borrow & (a == b))
}

fn select<T: Value>() -> Operation {
    general(|a: T, b: T, (), lane: Lane| (if lane.flag { b } else { a }, false)).taking_mask()
}

/// Adds the number of set bits that belong to lower lanes, in the half of a mask that starts at `first`.
fn count_below(first: u32) -> Operation {
    general(move |mask: u32, sum: u32, (), lane: Lane| {
        let below = !u32::MAX.unbounded_shl(lane.number.saturating_sub(first));
        (sum.wrapping_add((mask & below).count_ones()), false)
    })
}

fn ordering<T: Value + Ord>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => binary(T::min),
        "max" => binary(T::max),
        "min3" => ternary(|a: T, b, c| a.min(b).min(c)),
        "max3" => ternary(|a: T, b, c| a.max(b).max(c)),
        "med3" => ternary(|a: T, b, c| a.min(b).max(a.max(b).min(c))),
        "minmax" => ternary(|a: T, b, c| a.min(b).max(c)),
        "maxmin" => ternary(|a: T, b, c| a.max(b).min(c)),
        _ => return None,
    })
}

/// The forms that the `clamp` modifier selects.
pub(super) fn find_saturating(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u32" => binary(u32::saturating_add),
        "sub_u32" => binary(u32::saturating_sub),
        "subrev_u32" => binary(|a, b: u32| b.saturating_sub(a)),
        "add_i32" => binary(i32::saturating_add),
        "sub_i32" => binary(i32::saturating_sub),
        "add_u16" => binary(u16::saturating_add),
        "sub_u16" => binary(u16::saturating_sub),
        "add_i16" => binary(i16::saturating_add),
        "sub_i16" => binary(i16::saturating_sub),
        _ => return None,
    })
}

fn with_carry(name: &str) -> Option<Operation> {
    let operation = match name {
        "add_co_u32" => general(|a, b, (), _| add_with_carry(a, b, false)),
        "sub_co_u32" => general(|a, b, (), _| subtract_with_borrow(a, b, false)),
        "subrev_co_u32" => general(|a, b, (), _| subtract_with_borrow(b, a, false)),
        "addc_co_u32" | "add_co_ci_u32" => {
            general(|a, b, (), lane| add_with_carry(a, b, lane.flag)).taking_mask()
        }
        "subb_co_u32" | "sub_co_ci_u32" => {
            general(|a, b, (), lane| subtract_with_borrow(a, b, lane.flag)).taking_mask()
        }
        "subbrev_co_u32" | "subrev_co_ci_u32" => {
            general(|a, b, (), lane| subtract_with_borrow(b, a, lane.flag)).taking_mask()
        }
        "mad_u64_u32" | "mad_co_u64_u32" => general(|a: u32, b: u32, c: u64, _| {
            let sum = u64::from(a).wrapping_mul(b.into()).wrapping_add(c);
            (sum, sum < c)
        }),
        "mad_i64_i32" | "mad_co_i64_i32" => general(|a: i32, b: i32, c: i64, _| {
            let sum = i128::from(a) * i128::from(b) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        _ => return None,
    };
    Some(operation.giving_mask())
}

fn on_bits(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b16" => unary(|a: u16| a),
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => unary(|a: u32| a),
        "mov_b64" => unary(|a: u64| a),
        "cndmask_b16" => select::<u16>(),
        "cndmask_b32" => select::<u32>(),
        "not_b16" => unary(|a: u16| !a),
        "and_b16" => binary(|a: u16, b: u16| a & b),
        "or_b16" => binary(|a: u16, b: u16| a | b),
        "xor_b16" => binary(|a: u16, b: u16| a ^ b),
        "not_b32" => unary(|a: u32| !a),
        "and_b32" => binary(|a: u32, b: u32| a & b),
        "or_b32" => binary(|a: u32, b: u32| a | b),
        "xor_b32" => binary(|a: u32, b: u32| a ^ b),
        "xnor_b32" => binary(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => ternary(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => ternary(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => ternary(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => ternary(|a: u32, b, c: u32| a.wrapping_shl(b) | c),
        "lshlrev_b16" => binary(|count: u16, a: u16| a.wrapping_shl(count.into())),
        "lshrrev_b16" => binary(|count: u16, a: u16| a.wrapping_shr(count.into())),
        "ashrrev_i16" => binary(|count: u16, a: i16| a.wrapping_shr(count.into())),
        "lshlrev_b32" => binary(|count, a: u32| a.wrapping_shl(count)),
        "lshrrev_b32" => binary(|count, a: u32| a.wrapping_shr(count)),
        "ashrrev_i32" => binary(|count, a: i32| a.wrapping_shr(count)),
        "lshlrev_b64" => binary(|count, a: u64| a.wrapping_shl(count)),
        "lshrrev_b64" => binary(|count, a: u64| a.wrapping_shr(count)),
        "ashrrev_i64" => binary(|count, a: i64| a.wrapping_shr(count)),
        "bfe_u32" => ternary(|a: u32, first, len| a.wrapping_shr(first) & !u32::MAX.wrapping_shl(len)),
        "bfe_i32" => ternary(|a: i32, first, len: u32| {
            let unused = 32 - len % 32;
            a.wrapping_shr(first).unbounded_shl(unused).wrapping_shr(unused)
        }),
        "bfi_b32" => ternary(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        "bfm_b32" => binary(|len, first| (!u32::MAX.wrapping_shl(len)).wrapping_shl(first)),
        "bfrev_b32" => unary(u32::reverse_bits),
        "alignbit_b32" => ternary(|a, b, count: u32| (joined(a, b) >> (count % 32)) as u32),
        "alignbyte_b32" => ternary(|a, b, count: u32| (joined(a, b) >> (count % 4 * 8)) as u32),
        "perm_b32" => ternary(permute_bytes),
        "pack_b32_f16" => binary(|a: u16, b: u16| u32::from(a) | u32::from(b) << 16),
        "bcnt_u32_b32" => binary(|a: u32, sum| a.count_ones().wrapping_add(sum)),
        "mbcnt_lo_u32_b32" => count_below(0),
        "mbcnt_hi_u32_b32" => count_below(32),
        "ffbl_b32" | "ctz_i32_b32" => unary(|a: u32| found(a.trailing_zeros())),
        "ffbh_u32" | "clz_i32_u32" => unary(|a: u32| found(a.leading_zeros())),
        "ffbh_i32" | "cls_i32" => unary(|a: i32| found((a ^ a >> 31).leading_zeros())),
        _ => return None,
    })
}

fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u16" | "add_i16" => binary(u16::wrapping_add),
        "sub_u16" | "sub_i16" => binary(u16::wrapping_sub),
        "subrev_u16" => binary(|a, b: u16| b.wrapping_sub(a)),
        "mul_lo_u16" => binary(u16::wrapping_mul),
        "mad_u16" | "mad_i16" => ternary(|a: u16, b, c| a.wrapping_mul(b).wrapping_add(c)),
        "mad_legacy_u16" | "mad_legacy_i16" => {
            ternary(|a: u16, b, c| u32::from(a.wrapping_mul(b).wrapping_add(c)))
        }
        "mad_u32_u16" => ternary(|a: u16, b: u16, c| (u32::from(a) * u32::from(b)).wrapping_add(c)),
        "mad_i32_i16" => ternary(|a: i16, b: i16, c| (i32::from(a) * i32::from(b)).wrapping_add(c)),
        "add_u32" | "add_i32" => binary(u32::wrapping_add),
        "sub_u32" | "sub_i32" => binary(u32::wrapping_sub),
        "subrev_u32" => binary(|a, b: u32| b.wrapping_sub(a)),
        "add3_u32" => ternary(|a: u32, b, c| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => ternary(|a: u32, b: u32, c| (a ^ b).wrapping_add(c)),
        "sad_u32" => ternary(|a: u32, b, c| a.abs_diff(b).wrapping_add(c)),
        "add_lshl_u32" => ternary(|a: u32, b, count| a.wrapping_add(b).wrapping_shl(count)),
        "lshl_add_u32" => ternary(|a: u32, count, c| a.wrapping_shl(count).wrapping_add(c)),
        "lshl_add_u64" => ternary(|a: u64, count: u32, c| (a << (count % 8)).wrapping_add(c)),
        "mul_lo_u32" => binary(u32::wrapping_mul),
        "mul_hi_u32" => binary(|a: u32, b: u32| (u64::from(a).wrapping_mul(b.into()) >> 32) as u32),
        "mul_hi_i32" => binary(|a: i32, b: i32| (i64::from(a).wrapping_mul(b.into()) >> 32) as i32),
        "mul_u32_u24" => binary(|a, b| unsigned_24(a).wrapping_mul(unsigned_24(b)) as u32),
        "mul_i32_i24" => binary(|a, b| signed_24(a).wrapping_mul(signed_24(b)) as u32),
        "mul_hi_u32_u24" => binary(|a, b| (unsigned_24(a).wrapping_mul(unsigned_24(b)) >> 32) as u32),
        "mul_hi_i32_i24" => binary(|a, b| (signed_24(a).wrapping_mul(signed_24(b)) >> 32) as u32),
        "mad_u32_u24" => {
            ternary(|a, b, c| (unsigned_24(a).wrapping_mul(unsigned_24(b)) as u32).wrapping_add(c))
        }
        "mad_i32_i24" => ternary(|a, b, c| (signed_24(a).wrapping_mul(signed_24(b)) as u32).wrapping_add(c)),
        _ => {
            return match name.split_once('_')? {
                (stem, "u16") => ordering::<u16>(stem),
                (stem, "i16") => ordering::<i16>(stem),
                (stem, "u32") => ordering::<u32>(stem),
                (stem, "i32") => ordering::<i32>(stem),
                _ => None,
            };
        }
    })
}

pub(super) fn find(name: &str) -> Option<Operation> {
    on_bits(name).or_else(|| with_carry(name)).or_else(|| arithmetic(name))
}
