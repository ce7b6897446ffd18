//! The scalar unit's integer operations.

/// Takes two sources and SCC. The bits of a source beyond its type are arbitrary.
pub(super) type Function = fn(u64, u64, &mut bool) -> u64;

/// Sets SCC to the flag, and returns the value.
fn flagged<T: Into<i64>>((value, flag): (T, bool), scc: &mut bool) -> u64 {
    *scc = flag;
    value.into() as u64
}

/// Sets SCC to whether a sum leaves 32 bits.
fn carried(sum: u64, scc: &mut bool) -> u64 {
    *scc = sum >> 32 != 0;
    sum
}

fn low(value: u64) -> u64 {
    value & 0xffff_ffff
}

/// Defines the operations that exist at both widths.
macro_rules! bitwise {
    ($function:ident, $unsigned:ty, $signed:ty) => {
        #[allow(clippy::unnecessary_cast)]
        fn $function(stem: &str, is_signed: bool) -> Option<Function> {
            const BITS: u32 = <$unsigned>::BITS;
            fn nonzero(value: u64, scc: &mut bool) -> u64 {
                *scc = value as $unsigned != 0;
                value
            }
            fn count(value: u64) -> u32 {
                value as u32 % BITS
            }
            /// The field's bits, and how far below the top they end.
            fn field(shifted: $unsigned, control: u64) -> ($unsigned, u32) {
                let unused = BITS.saturating_sub(control as u32 >> 16 & 0x7f);
                (shifted.unbounded_shl(unused), unused.min(BITS - 1))
            }
            /// A search that finds no bit gives -1.
            fn found(position: u32) -> u64 {
                if position == BITS { u64::MAX } else { position.into() }
            }
            Some(match stem {
                "mov" => |a, _, _| a,
                "cmov" | "cselect" => |a, b, scc| if *scc { a } else { b },
                "not" => |a, _, scc| nonzero(!a, scc),
                "and" => |a, b, scc| nonzero(a & b, scc),
                "or" => |a, b, scc| nonzero(a | b, scc),
                "xor" => |a, b, scc| nonzero(a ^ b, scc),
                "nand" => |a, b, scc| nonzero(!(a & b), scc),
                "nor" => |a, b, scc| nonzero(!(a | b), scc),
                "xnor" => |a, b, scc| nonzero(!(a ^ b), scc),
                "andn1" | "and_not0" => |a, b, scc| nonzero(!a & b, scc),
                "orn1" | "or_not0" => |a, b, scc| nonzero(!a | b, scc),
                "andn2" | "and_not1" => |a, b, scc| nonzero(a & !b, scc),
                "orn2" | "or_not1" => |a, b, scc| nonzero(a | !b, scc),
                "lshl" => |a, b, scc| nonzero(a << count(b), scc),
                "lshr" => |a, b, scc| nonzero((a as $unsigned >> count(b)) as u64, scc),
                "ashr" => |a, b, scc| nonzero((a as $signed >> count(b)) as u64, scc),
                "bfm" => |a, b, _| ((1 << count(a)) - 1) << count(b),
                "bfe" if is_signed => |a, b, scc| {
                    let (top, unused) = field((a as $signed >> count(b)) as $unsigned, b);
                    nonzero((top as $signed >> unused) as u64, scc)
                },
                "bfe" => |a, b, scc| {
                    let (top, unused) = field(a as $unsigned >> count(b), b);
                    nonzero((top >> unused) as u64, scc)
                },
                "brev" => |a, _, _| (a as $unsigned).reverse_bits() as u64,
                "bitset0" => |a, old, _| old & !(1 << count(a)),
                "bitset1" => |a, old, _| old | 1 << count(a),
                "bcnt0_i32" => |a, _, scc| nonzero((a as $unsigned).count_zeros().into(), scc),
                "bcnt1_i32" => |a, _, scc| nonzero((a as $unsigned).count_ones().into(), scc),
                "ff0_i32" => |a, _, _| found((a as $unsigned).trailing_ones()),
                "ff1_i32" | "ctz_i32" => |a, _, _| found((a as $unsigned).trailing_zeros()),
                "flbit" | "flbit_i32" | "cls" | "cls_i32" if is_signed => {
                    |a, _, _| found((a as $signed ^ a as $signed >> (BITS - 1)).leading_zeros())
                }
                "flbit_i32" | "clz_i32" => |a, _, _| found((a as $unsigned).leading_zeros()),
                _ => return None,
            })
        }
    };
}
bitwise!(bitwise_32, u32, i32);
bitwise!(bitwise_64, u64, i64);

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "movk_i32" | "sext_i32_i16" => |a, _, _| a as i16 as u64,
        "sext_i32_i8" => |a, _, _| a as i8 as u64,
        "cmovk_i32" => |a, old, scc| if *scc { a as i16 as u64 } else { old },
        "addk_i32" | "addk_co_i32" => {
            |a, old, scc| flagged((old as i32).overflowing_add((a as i16).into()), scc)
        }
        "mulk_i32" => |a, old, _| old.wrapping_mul(a as i16 as u64),
        "add_u32" | "add_co_u32" => |a, b, scc| carried(low(a) + low(b), scc),
        "sub_u32" | "sub_co_u32" => |a, b, scc| carried(low(a).wrapping_sub(low(b)), scc),
        "addc_u32" | "add_co_ci_u32" => |a, b, scc| carried(low(a) + low(b) + u64::from(*scc), scc),
        "subb_u32" | "sub_co_ci_u32" => {
            |a, b, scc| carried(low(a).wrapping_sub(low(b) + u64::from(*scc)), scc)
        }
        "add_i32" | "add_co_i32" => |a, b, scc| flagged((a as i32).overflowing_add(b as i32), scc),
        "sub_i32" | "sub_co_i32" => |a, b, scc| flagged((a as i32).overflowing_sub(b as i32), scc),
        "lshl1_add_u32" => |a, b, scc| carried((low(a) << 1) + low(b), scc),
        "lshl2_add_u32" => |a, b, scc| carried((low(a) << 2) + low(b), scc),
        "lshl3_add_u32" => |a, b, scc| carried((low(a) << 3) + low(b), scc),
        "lshl4_add_u32" => |a, b, scc| carried((low(a) << 4) + low(b), scc),
        "add_nc_u64" => |a, b, _| a.wrapping_add(b),
        "sub_nc_u64" => |a, b, _| a.wrapping_sub(b),
        "mul_i32" | "mul_u64" => |a, b, _| a.wrapping_mul(b),
        "mul_hi_u32" => |a, b, _| (low(a) * low(b)) >> 32,
        "mul_hi_i32" => |a, b, _| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u64,
        "min_i32" => |a, b, scc| flagged(((a as i32).min(b as i32), (a as i32) < b as i32), scc),
        "min_u32" => |a, b, scc| flagged(((a as u32).min(b as u32), low(a) < low(b)), scc),
        "max_i32" => |a, b, scc| flagged(((a as i32).max(b as i32), a as i32 >= b as i32), scc),
        "max_u32" => |a, b, scc| flagged(((a as u32).max(b as u32), low(a) >= low(b)), scc),
        "abs_i32" => |a, _, scc| flagged(((a as i32).wrapping_abs(), low(a) != 0), scc),
        "absdiff_i32" => {
            |a, b, scc| flagged(((a.wrapping_sub(b) as i32).wrapping_abs(), low(a) != low(b)), scc)
        }
        "pack_ll_b32_b16" => |a, b, _| a & 0xffff | b << 16,
        "pack_lh_b32_b16" => |a, b, _| a & 0xffff | b & 0xffff_0000,
        "pack_hl_b32_b16" => |a, b, _| low(a) >> 16 | b << 16,
        "pack_hh_b32_b16" => |a, b, _| low(a) >> 16 | b & 0xffff_0000,
        _ => {
            return match name.rsplit_once('_')? {
                (stem, suffix @ ("b32" | "u32" | "i32")) => bitwise_32(stem, suffix == "i32"),
                (stem, suffix @ ("b64" | "u64" | "i64")) => bitwise_64(stem, suffix == "i64"),
                _ => None,
            };
        }
    })
}
