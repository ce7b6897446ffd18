//! What each atomic makes of the old value.

use crate::vector::Float;

/// Takes the old value, the data and a second datum, all zero-extended.
pub(super) type Update = fn(u64, u64, u64) -> u64;

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// The update and whether it has 64 bits, from a name such as `max_i32`, `umin` or `add_x2`.
pub(super) fn find(name: &str) -> Option<(Update, bool)> {
    let name = name.replace("_rtn", "").replace("_num", "");
    let (stem, suffix) = name.rsplit_once('_').unwrap_or((&name, ""));
    let wide = suffix == "x2" || suffix.ends_with("64");
    let update: Update = match (stem, suffix) {
        ("add", "f32") => |old, data, _| (single(old) + single(data)).to_bits().into(),
        ("min", "f32") => |old, data, _| single(old).min_number(single(data)).to_bits().into(),
        ("max", "f32") => |old, data, _| single(old).max_number(single(data)).to_bits().into(),
        ("add", "f64") => |old, data, _| (f64::from_bits(old) + f64::from_bits(data)).to_bits(),
        ("min", "f64") => |old, data, _| f64::from_bits(old).min_number(f64::from_bits(data)).to_bits(),
        ("max", "f64") => |old, data, _| f64::from_bits(old).max_number(f64::from_bits(data)).to_bits(),
        _ if suffix.contains('f') => return None,
        ("swap" | "wrxchg" | "storexchg", _) => |_, data, _| data,
        ("cmpswap" | "cmpstore", _) => |old, data, expected| if old == expected { data } else { old },
        // CDNA's LDS takes the two the other way round.
        ("cmpst", _) => |old, expected, data| if old == expected { data } else { old },
        ("add", _) => |old, data, _| old.wrapping_add(data),
        ("sub", _) => |old, data, _| old.wrapping_sub(data),
        ("rsub", _) => |old, data, _| data.wrapping_sub(old),
        ("and", _) => |old, data, _| old & data,
        ("or", _) => |old, data, _| old | data,
        ("xor", _) => |old, data, _| old ^ data,
        ("mskor", _) => |old, mask, data| old & !mask | data,
        ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        ("dec", _) => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        ("umin", _) | ("min", "u32" | "u64") => |old, data, _| old.min(data),
        ("umax", _) | ("max", "u32" | "u64") => |old, data, _| old.max(data),
        ("smin" | "min", _) if wide => |old, data, _| (old as i64).min(data as i64) as u64,
        ("smax" | "max", _) if wide => |old, data, _| (old as i64).max(data as i64) as u64,
        ("smin" | "min", _) => |old, data, _| (old as i32).min(data as i32) as u64,
        ("smax" | "max", _) => |old, data, _| (old as i32).max(data as i32) as u64,
        _ => return None,
    };
    Some((update, wide))
}
