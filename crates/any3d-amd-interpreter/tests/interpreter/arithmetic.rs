//! LLVM picks the instructions for an operation on each target, and Rust says what must come out.

use fastrand::Rng;
use half::f16;

use crate::TARGETS;
use crate::machine::{line, run};

/// Runs `operation`, which makes `%r` from `%a`, `%b` and `%c` of type `kind`, on the low bits of each triple.
fn evaluate(target: &str, kind: &str, operation: &str, operands: &[[u64; 3]]) -> Vec<u64> {
    let operation = operation.replace('T', kind).replace(';', "\n");
    let body = format!(
        "%first = mul i32 %group, 256
        %index = add i32 %first, %x
        %pa = getelementptr [3 x i64], ptr addrspace(1) %data, i32 %index
        %pb = getelementptr i64, ptr addrspace(1) %pa, i32 1
        %pc = getelementptr i64, ptr addrspace(1) %pa, i32 2
        %a = load {kind}, ptr addrspace(1) %pa
        %b = load {kind}, ptr addrspace(1) %pb
        %c = load {kind}, ptr addrspace(1) %pc
        {operation}
        store i64 0, ptr addrspace(1) %pa
        store {kind} %r, ptr addrspace(1) %pa"
    );
    let mut data = operands.to_vec();
    run(target, &body, line(data.len() as u32 / 256, 256), &mut data)
        .unwrap_or_else(|fault| panic!("{operation} on {target}: {fault}"));
    data.iter().map(|triple| triple[0]).collect()
}

/// All triples of the edge cases, and then random ones.
fn triples(edges: &[u64], count: usize, random: impl Fn(&mut Rng) -> u64) -> Vec<[u64; 3]> {
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let mut all: Vec<_> = pairs.flat_map(|(a, b)| edges.iter().map(move |&c| [a, b, c])).collect();
    let mut rng = Rng::with_seed(7);
    all.resize_with(count, || [(); 3].map(|()| random(&mut rng)));
    all
}

macro_rules! integer_test {
    ($name:ident, $kind:literal, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $name() {
            type U = $unsigned;
            type S = $signed;
            let cases: &[(&str, fn(U, U, U) -> U)] = &[
                ("%s = sub T %a, %b; %r = add T %s, %c", |a, b, c| a.wrapping_sub(b).wrapping_add(c)),
                ("%m = mul T %a, %b; %r = add T %m, %c", |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
                ("%d = or T %b, 1; %r = udiv T %a, %d", |a, b, _| a / (b | 1)),
                ("%e = or T %b, 2; %d = and T %e, -2; %r = srem T %a, %d", |a, b, _| {
                    (a as S % ((b as S | 2) & -2)) as U
                }),
                ("%n = and T %b, 7; %r = ashr T %a, %n", |a, b, _| (a as S >> (b & 7)) as U),
                ("%r = call T @llvm.fshl(T %a, T %a, T %b)", |a, b, _| a.rotate_left(b as u32)),
                ("%r = call T @llvm.ctlz(T %a, i1 0)", |a, _, _| a.leading_zeros() as U),
                ("%r = call T @llvm.cttz(T %a, i1 0)", |a, _, _| a.trailing_zeros() as U),
                ("%r = call T @llvm.ctpop(T %a)", |a, _, _| a.count_ones() as U),
                ("%r = call T @llvm.bswap(T %a)", |a, _, _| a.swap_bytes()),
                ("%r = call T @llvm.bitreverse(T %a)", |a, _, _| a.reverse_bits()),
                ("%r = call T @llvm.usub.sat(T %a, T %b)", |a, b, _| a.saturating_sub(b)),
                ("%r = call T @llvm.sadd.sat(T %a, T %b)", |a, b, _| (a as S).saturating_add(b as S) as U),
                ("%m = call T @llvm.smin(T %a, T %b); %r = call T @llvm.smax(T %m, T %c)", |a, b, c| {
                    (a as S).min(b as S).max(c as S) as U
                }),
                (
                    "%p = icmp ult T %a, %b; %r = select i1 %p, T %c, T %a",
                    |a, b, c| if a < b { c } else { a },
                ),
                ("%f = sitofp T %a to float; %r = call T @llvm.fptoui.sat(float %f)", |a, _, _| {
                    a as S as f32 as U
                }),
            ];
            let edges = [0, 1, U::MAX, S::MAX as U, S::MIN as U].map(u64::from);
            let operands = triples(&edges, 1024, |rng| (rng.i64(..) >> rng.u32(..64)) as u64);
            for target in TARGETS {
                for (operation, expected) in cases {
                    for (triple, got) in operands.iter().zip(evaluate(target, $kind, operation, &operands)) {
                        let [a, b, c] = triple.map(|bits| bits as U);
                        assert_eq!(got as U, expected(a, b, c), "{operation} of {a}, {b}, {c} on {target}");
                    }
                }
            }
        }
    };
}
integer_test!(integers_of_16_bits, "i16", u16, i16);
integer_test!(integers_of_32_bits, "i32", u32, i32);
integer_test!(integers_of_64_bits, "i64", u64, i64);

macro_rules! float_test {
    ($name:ident, $kind:literal, $float:ty, $bits:ty) => {
        #[test]
        fn $name() {
            type F = $float;
            let cases: &[(&str, fn(F, F, F) -> F)] = &[
                ("%r = fdiv T %a, %b", |a, b, _| a / b),
                ("%r = call T @llvm.sqrt(T %a)", |a, _, _| a.sqrt()),
                ("%r = call T @llvm.fma(T %a, T %b, T %c)", |a, b, c| a.mul_add(b, c)),
                ("%p = call T @llvm.fabs(T %a); %m = fmul T %p, %b; %r = fsub T %c, %m", |a, b, c| {
                    c - a.abs() * b
                }),
                ("%m = fmul T %a, 0.5; %r = fadd T %m, 100.0", |a, _, _| a * 0.5 + 100.0),
                ("%r = call T @llvm.round(T %a)", |a, _, _| a.round()),
                ("%r = call T @llvm.ceil(T %a)", |a, _, _| a.ceil()),
                ("%r = call T @llvm.copysign(T %a, T %b)", |a, b, _| a.copysign(b)),
                (
                    "%p = fcmp ule T %a, %b; %r = select i1 %p, T %c, T %b",
                    |a, b, c| if a > b { b } else { c },
                ),
                ("%i = call i64 @llvm.fptosi.sat(T %a); %r = sitofp i64 %i to T", |a, _, _| a as i64 as F),
                ("%r = call T @llvm.maximumnum(T %a, T %b)", |a, b, _| match (a.is_nan(), b.is_nan()) {
                    (false, false) => std::cmp::max_by(a, b, F::total_cmp),
                    (is_nan, _) => {
                        if is_nan {
                            b
                        } else {
                            a
                        }
                    }
                }),
            ];
            let least = F::from_bits(1);
            let edges =
                [0.0, -0.0, 1.0, -3.0, 2.0, least, 3.0 * least, F::MIN_POSITIVE, F::MAX, F::INFINITY, F::NAN];
            let operands = triples(&edges.map(|edge| edge.to_bits().into()), 1 << 16, |rng| {
                // Short mantissas give ties, and exponents near the ends and the middle give scaled quotients.
                let (digits, top) = (F::MANTISSA_DIGITS - 1, 2 * F::MAX_EXP as u64);
                let around = [0, top / 2, top, rng.u64(..top)][rng.usize(..4)];
                let exponent = (around + top + rng.u64(..48) - 24) % (2 * top);
                exponent << digits | rng.u64(..) << rng.u32(..digits) & ((1 << digits) - 1)
            });
            for target in TARGETS {
                for (operation, expected) in cases {
                    for (triple, got) in operands.iter().zip(evaluate(target, $kind, operation, &operands)) {
                        let [a, b, c, got] =
                            [triple[0], triple[1], triple[2], got].map(|bits| F::from_bits(bits as $bits));
                        let wanted = expected(a, b, c);
                        let is_same = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
                        assert!(
                            is_same,
                            "{operation} of {a:e}, {b:e}, {c:e} on {target}: {got:e}, not {wanted:e}"
                        );
                    }
                }
            }
        }
    };
}
float_test!(single_precision_is_ieee, "float", f32, u32);
float_test!(double_precision_is_ieee, "double", f64, u64);

#[test]
fn packed_halves_are_ieee() {
    let operation =
        "%s = shufflevector T %b, T poison, <2 x i32> <i32 1, i32 0>; %m = fmul T %a, %s; %r = fsub T %m, %c";
    let operands = triples(&[0, 0x8001_3c00, 0x7c00_03ff], 4096, |rng| rng.u64(..));
    let half = |bits: u64, index: u32| f16::from_bits((bits >> (16 * index)) as u16);
    for target in TARGETS {
        for (&[a, b, c], got) in operands.iter().zip(evaluate(target, "<2 x half>", operation, &operands)) {
            for index in 0..2 {
                let (got, wanted) = (half(got, index), half(a, index) * half(b, 1 - index) - half(c, index));
                assert!(got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan(), "{target}");
            }
        }
    }
}

#[test]
fn transcendentals_are_close() {
    type Case = (&'static str, fn(f32) -> f32);
    let cases: [Case; 4] = [("exp", f32::exp), ("log", f32::ln), ("sin", f32::sin), ("cos", f32::cos)];
    let operands = triples(&[], 1024, |rng| (0.01 + 6.0 * rng.f32()).to_bits().into());
    for target in TARGETS {
        for (name, expected) in cases {
            let results = evaluate(target, "float", &format!("%r = call T @llvm.{name}(T %a)"), &operands);
            for (triple, got) in operands.iter().zip(results) {
                let (got, wanted) = (f32::from_bits(got as u32), expected(f32::from_bits(triple[0] as u32)));
                assert!(
                    (got - wanted).abs() < 2e-6 * wanted.abs().max(1.0),
                    "{name} on {target}: {got}, not {wanted}"
                );
            }
        }
    }
}
