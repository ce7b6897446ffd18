//! Single instructions and modifiers, written in assembly.

use any3d_amd_interpreter::POISON;

use crate::machine::{line, run};
use crate::{CDNA, RDNA, TARGETS, wave_width};

const OLD: u32 = 0xaaaa_bbbb;

/// Runs one wave with its lanes' numbers in v1 and `OLD` in v2, and expects v2 to end as `expected` of the lane.
fn check(targets: &[&str], assembly: &str, expected: impl Fn(u32) -> u32) {
    for target in targets {
        let width = wave_width(target);
        let (mask, exec) = if width == 64 { ("b64", "exec") } else { ("b32", "exec_lo") };
        let text = format!("{assembly}; s_mov_{mask} {exec}, -1").replace(';', "\\0A");
        let body = format!(
            r#"%r = call i32 asm sideeffect "{text}", "=&{{v2}},{{v1}},0,~{{v[4:7]}},~{{s[20:23]}},~{{vcc}}"(i32 %x, i32 {OLD})
            store i32 %r, ptr addrspace(1) %own"#
        );
        let mut data = vec![0_u32; width as usize];
        run(target, &body, line(1, width), &mut data).unwrap_or_else(|fault| panic!("{target}: {fault}"));
        assert_eq!(data, (0..width).map(&expected).collect::<Vec<_>>(), "{assembly} on {target}");
    }
}

#[test]
fn registers_start_as_poison() {
    check(&TARGETS, "v_mov_b32 v2, v7", |_| POISON);
    check(&TARGETS, "v_mov_b32 v2, s23", |_| POISON);
}

#[test]
fn inactive_lanes_keep_their_values_and_compare_false() {
    check(&TARGETS, "s_mov_b32 exec_lo, 6; v_mov_b32 v2, 9", |lane| {
        if matches!(lane, 1 | 2 | 32..) { 9 } else { OLD }
    });
    check(&RDNA, "v_cmpx_gt_u32 3, v1; v_cmp_ne_u32 s20, 1, v1; v_mov_b32 v2, s20", |lane| {
        if lane < 3 { 5 } else { OLD }
    });
    check(
        &CDNA,
        "v_cmpx_lt_u32 vcc, 59, v1; v_mov_b32 v2, vcc_hi",
        |lane| if lane > 59 { 0xf << 28 } else { OLD },
    );
}

#[test]
fn scalar_instructions_set_scc() {
    let cases = [
        ("s_add_u32 s20, -1, 3; s_addc_u32 s20, s20, 10", 13),
        ("s_sub_u32 s20, 1, 2; s_subb_u32 s20, 10, 3", 6),
        ("s_add_i32 s20, 0x7fffffff, 1; s_cselect_b32 s20, 4, 5", 4),
        ("s_add_i32 s20, -1, 1; s_cselect_b32 s20, 4, 5", 5),
        ("s_lshl_b32 s20, 0x80000000, 1; s_cselect_b32 s20, 4, 5", 5),
        ("s_cmp_lt_i32 -1, 0; s_cselect_b32 s20, 4, 5", 4),
        ("s_cmp_lt_u32 -1, 0; s_cselect_b32 s20, 4, 5", 5),
        ("s_mov_b32 s21, 0xf80; s_bfe_i32 s20, s21, 0x80004", -8_i32 as u32),
        ("s_movk_i32 s20, 0xfff0; s_addk_i32 s20, 0xffff", -17_i32 as u32),
        ("s_lshl_b64 s[22:23], 1, 40; s_ff1_i32_b64 s20, s[22:23]", 40),
        ("s_mov_b64 s[22:23], -2; s_bcnt1_i32_b64 s20, s[22:23]", 63),
    ];
    for (assembly, expected) in cases {
        check(&TARGETS, &format!("{assembly}; v_mov_b32 v2, s20"), |_| expected);
    }
    let floats = "s_cvt_f32_u32 s20, 3; s_fmac_f32 s20, s20, 2.0; v_s_sqrt_f32 s20, s20; v_mov_b32 v2, s20";
    check(&["gfx1201"], floats, |_| 3.0_f32.to_bits());
}

#[test]
fn both_halves_of_a_dual_instruction_read_first() {
    let swap = "v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2; v_xor_b32 v4, v1, v2; v_mov_b32 v1, v2; v_mov_b32 v2, v4";
    check(&RDNA, swap, |lane| lane ^ OLD);
}

#[test]
fn parts_of_registers_are_selected() {
    check(&["gfx1100"], "v_add_nc_u16 v2.h, v2.l, v1.l", |lane| (0xbbbb + lane) << 16 | 0xbbbb);
    check(&["gfx1100"], "v_mov_b16 v2.l, v2.h", |_| 0xaaaa_aaaa);
    check(&CDNA, "v_add_u16 v2, v2, v1", |lane| 0xbbbb + lane);
    check(&CDNA, "v_mad_u16 v2, v2, 1, v1 op_sel:[1,0,0,0]", |lane| 0xaaaa_aaaa + lane);
    let sdwa =
        |rest| format!("v_add_u32_sdwa v2, sext(v2), v1 dst_sel:BYTE_1 dst_unused:{rest} src0_sel:BYTE_3");
    check(&CDNA, &sdwa("UNUSED_PAD"), |lane| (0xaa + lane) << 8);
    check(&CDNA, &sdwa("UNUSED_SEXT"), |lane| (0xffff_ffaa + lane) << 8);
    check(&CDNA, &sdwa("UNUSED_PRESERVE"), |lane| 0xaaaa_00bb | (0xaa + lane) << 8);
}

#[test]
fn float_modifiers_apply() {
    let check = |targets: &[&str], assembly, expected: fn(f32) -> f32| {
        check(targets, &format!("v_cvt_f32_u32 v4, v1; {assembly}"), |lane| expected(lane as f32).to_bits());
    };
    check(&TARGETS, "v_sub_f32 v5, 4.0, v4; v_add_f32 v2, -|v5|, 2.0 clamp", |x| {
        (2.0 - (4.0 - x).abs()).clamp(0.0, 1.0)
    });
    check(
        &TARGETS,
        "v_mov_b32 v5, 0x40003c00; v_fma_mix_f32 v2, v5, v4, -v5 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
        |x| 2.0 * x - 1.0,
    );
    let packed =
        "v_mov_b32 v5, 4.0; v_pk_add_f32 v[4:5], v[4:5], v[4:5] op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]
        v_mul_f32 v2, v4, v5";
    check(&CDNA, packed, |x| (4.0 + x) * (x - 4.0));
    check(&CDNA, "v_pk_mov_b32 v[6:7], v[4:5], v[4:5] op_sel:[1,0]; v_mov_b32 v2, v7", |x| x);
}

#[test]
fn dpp_reads_other_lanes() {
    let mov = |control: &str| format!("v_mov_b32_dpp v2, v1 {control}");
    check(&TARGETS, &mov("quad_perm:[1,0,3,2]"), |lane| lane ^ 1);
    check(&TARGETS, &mov("row_shr:3"), |lane| if lane % 16 < 3 { OLD } else { lane - 3 });
    check(&TARGETS, &mov("row_shl:2 bound_ctrl:1"), |lane| if lane % 16 > 13 { 0 } else { lane + 2 });
    check(&TARGETS, &mov("row_ror:1"), |lane| if lane % 16 == 0 { lane + 15 } else { lane - 1 });
    check(&TARGETS, &mov("row_mirror row_mask:2 bank_mask:1"), |lane| {
        if (16..20).contains(&lane) { 47 - lane } else { OLD }
    });
    check(&CDNA, &mov("row_bcast:15 row_mask:0xa"), |lane| [OLD, 15, OLD, 47][lane as usize / 16]);
    check(&CDNA, &mov("row_bcast:31 row_mask:0xc"), |lane| if lane < 32 { OLD } else { 31 });
    check(&CDNA, "v_mov_b32 v2, v1; v_add_u32_dpp v2, v2, v2 wave_shr:1", |lane| {
        (2 * lane).saturating_sub(1)
    });
    check(&RDNA, &mov("dpp8:[7,6,5,4,3,2,1,0]"), |lane| lane ^ 7);
    check(&RDNA, &format!("s_mov_b32 exec_lo, 1; {}", mov("row_xmask:1")), |_| OLD);
    check(&RDNA, &format!("s_mov_b32 exec_lo, 1; {}", mov("row_xmask:1 fi:1")), |lane| {
        if lane == 0 { 1 } else { OLD }
    });
}

#[test]
fn lanes_exchange_values() {
    let pull = "v_lshlrev_b32 v4, 2, v1; s_mov_b32 exec_lo, 0xfffffffb; ds_bpermute_b32 v2, v4, v1 offset:4";
    for target in TARGETS {
        check(&[target], pull, |lane| match lane {
            1 => 0,
            2 => OLD,
            _ => (lane + 1) % wave_width(target),
        });
    }
    check(&TARGETS, "v_xor_b32 v4, 5, v1; v_lshlrev_b32 v4, 2, v4; ds_permute_b32 v2, v4, v1", |lane| {
        lane ^ 5
    });
    check(&TARGETS, "ds_swizzle_b32 v2, v1 offset:swizzle(SWAP,16)", |lane| lane ^ 16);
    check(&TARGETS, "v_readlane_b32 s20, v1, 21; v_writelane_b32 v2, s20, 3", |lane| {
        if lane == 3 { 21 } else { OLD }
    });
    check(&TARGETS, "v_mbcnt_lo_u32_b32 v2, -1, 0; v_mbcnt_hi_u32_b32 v2, -1, v2", |lane| lane);
    let reverse = "s_mov_b32 s20, 0x89abcdef; s_mov_b32 s21, 0x01234567; v_permlanex16_b32 v2, v1, s20, s21";
    check(&RDNA, reverse, |lane| 31 - lane);
}

#[test]
fn each_float_predicate_holds_for_its_outcomes() {
    // Whether it holds for less, equal, greater and unordered.
    let predicates = [
        ("lt", b"1000"),
        ("eq", b"0100"),
        ("le", b"1100"),
        ("gt", b"0010"),
        ("lg", b"1010"),
        ("ge", b"0110"),
        ("o", b"1110"),
    ];
    // The first four lanes compare 0, 1, 2 and NaN with 1.
    let operands = "v_cvt_f32_u32 v4, v1; s_mov_b32 s20, -1; v_writelane_b32 v4, s20, 3";
    for target in TARGETS {
        let mask = if wave_width(target) == 64 { "vcc" } else { "vcc_lo" };
        for (name, outcomes) in predicates {
            let opposite = if name == "o" { "u".to_owned() } else { format!("n{name}") };
            for (name, wanted) in [(name, b'1'), (&opposite, b'0')] {
                let assembly =
                    format!("{operands}; v_cmp_{name}_f32 {mask}, v4, 1.0; v_cndmask_b32 v2, 0, 1, {mask}");
                check(&[target], &assembly, |lane| {
                    u32::from(outcomes[if lane < 4 { lane as usize } else { 2 }] == wanted)
                });
            }
        }
    }
}

#[test]
fn registers_and_halves_swap() {
    check(&TARGETS, "v_mov_b32 v4, v1; v_swap_b32 v2, v4; v_xor_b32 v2, v2, v4", |lane| lane ^ OLD);
    check(&["gfx1100"], "v_swap_b16 v2.l, v2.h", |_| OLD.rotate_left(16));
}

#[test]
fn a_call_returns() {
    // The branch skips the function, which starts four bytes after the address that is read.
    let call = "s_getpc_b64 s[20:21]; s_branch 2; v_not_b32 v2, v2; s_setpc_b64 s[22:23]
        s_add_u32 s20, s20, 4; s_addc_u32 s21, s21, 0; s_swappc_b64 s[22:23], s[20:21]; v_xor_b32 v2, v1, v2";
    check(&TARGETS, call, |lane| !OLD ^ lane);
}
