//! Each word of the device vocabulary, against the standard library.

use any3d::f16;
use any3d_suite::{KERNELS, devices};
use any3d_suite_kernels::{Arithmetic, Atomics, Elementary, Exchange, LANES, Relay};
use fastrand::Rng;

fn random_words(count: usize) -> Vec<u32> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| rng.u32(1..)).collect()
}

#[test]
fn lanes_exchange_values_through_waves_and_shared_memory() {
    let lanes = LANES as usize;
    let values = random_words(5 * lanes);
    for device in devices() {
        let (input, mut output) = (device.upload(&values).unwrap(), device.allocate(values.len()).unwrap());
        device.groups(&KERNELS, 5, Exchange { values: input.view(), results: output.out() }).unwrap();
        for (index, result) in output.download().unwrap().into_iter().enumerate() {
            let width = result[0] as usize;
            let (wave, group) =
                (&values[index / width * width..][..width], &values[index / lanes * lanes..][..lanes]);
            let odd = wave.iter().rev().fold(0, |mask, value| mask << 1 | u64::from(value % 2));
            let sum = wave.iter().fold(0_u32, |sum, &value| sum.wrapping_add(value));
            let (named, mirror) = (wave[values[index] as usize % width], group[lanes - 1 - index % lanes]);
            let expected = [odd as u32, (odd >> 32) as u32, named, sum, mirror, *group.iter().max().unwrap()];
            assert_eq!(result[1..], expected, "lane {index} on {device}");
        }
    }
}

#[test]
fn a_group_can_wait_for_a_lower_ticket() {
    for device in devices() {
        let [mut tickets, mut ready, mut sums] = [1, 200, 200].map(|len| device.zeros(len).unwrap());
        device
            .groups(&KERNELS, 200, Relay { tickets: tickets.out(), ready: ready.out(), sums: sums.out() })
            .unwrap();
        assert_eq!(
            sums.download().unwrap(),
            (0..200).map(|n| n * (n + 1) / 2).collect::<Vec<_>>(),
            "{device}"
        );
    }
}

#[test]
fn atomics_lose_no_update() {
    let values = random_words(20_001);
    let sum: u64 = values.iter().map(|&value| u64::from(value)).sum();
    for device in devices() {
        let (input, mut words) =
            (device.upload(&values).unwrap(), device.upload(&[0, !0, 0, 0, 0, 0]).unwrap());
        let (mut wide, mut float) = (device.zeros(1).unwrap(), device.zeros(1).unwrap());
        let kernel = Atomics {
            values: input.view(),
            words: words.out(),
            wide_sum: wide.out(),
            float_sum: float.out(),
        };
        device.map(&KERNELS, values.len(), kernel).unwrap();
        let words = words.download().unwrap();
        let (least, most) = (*values.iter().min().unwrap(), *values.iter().max().unwrap());
        assert_eq!(words[..4], [sum as u32, least, most, u32::MAX >> 1], "{device}");
        assert!(values.contains(&words[4]) && words[5] == 1, "{device}");
        assert_eq!(wide.download().unwrap(), [sum], "{device}");
        assert_eq!(
            float.download().unwrap(),
            [values.iter().map(|value| value % 16).sum::<u32>() as f32],
            "{device}"
        );
    }
}

#[test]
fn arithmetic_is_ieee_with_denormals_and_no_fusing() {
    let special =
        [0.0, -0.0, 1.0, -1.5, 1e-40, -3e-39, 1e-20, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut operands: Vec<_> =
        special.iter().flat_map(|&a| special.iter().flat_map(move |&b| special.map(|c| [a, b, c]))).collect();
    let mut rng = Rng::with_seed(2);
    operands.resize_with(1 << 15, || [(); 3].map(|()| f32::from_bits(rng.u32(..))));
    operands.resize_with(1 << 16, || [(); 3].map(|()| 40.0 * rng.f32() - 20.0));

    for device in devices() {
        let (input, mut output) =
            (device.upload(&operands).unwrap(), device.allocate(operands.len()).unwrap());
        device
            .map(&KERNELS, operands.len(), Arithmetic { operands: input.view(), results: output.out() })
            .unwrap();
        for (index, (&[a, b, c], result)) in operands.iter().zip(output.download().unwrap()).enumerate() {
            let (min, max) = if a == b { (a, a) } else { (a.min(b), a.max(b)) };
            let half = f16::from_bits(index as u16).to_f32();
            let exact = [a * b + c, a.mul_add(b, c), a / b, a.sqrt(), a.floor(), min, max, half];
            for (operation, (got, wanted)) in result.iter().zip(exact).enumerate() {
                let is_same = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
                assert!(
                    is_same,
                    "operation {operation} on {a:e}, {b:e}, {c:e} gives {got:e}, not {wanted:e}, on {device}"
                );
            }
            let is_near = |got: f32, wanted: f64| (f64::from(got) / wanted - 1.0).abs() < 1e-6;
            assert!(
                c.is_nan() || c.abs() > 120.0 || is_near(result[8], f64::from(c).exp2()),
                "2^{c} on {device}"
            );
            assert!(
                !a.is_normal() || a < 0.0 || is_near(result[9], f64::from(a).powf(-0.5)),
                "{a}^-0.5 on {device}"
            );
        }
    }
}

#[test]
fn elementary_functions_are_accurate_and_the_same_everywhere() {
    let mut rng = Rng::with_seed(3);
    let mut operands = vec![[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 2.0], [1e-40, 1.0], [-200.0, 1.0]];
    operands
        .resize_with(1 << 13, || [(); 2].map(|()| (2.0 * rng.f32() - 1.0) * (13.0 * rng.f32() - 6.0).exp()));
    let mut first = None;
    for device in devices() {
        let (input, mut output) =
            (device.upload(&operands).unwrap(), device.allocate(operands.len()).unwrap());
        let kernel = Elementary { operands: input.view(), results: output.out() };
        device.map(&KERNELS, operands.len(), kernel).unwrap();
        let results = output.download().unwrap();
        for (index, (operands, result)) in operands.iter().zip(&results).enumerate() {
            let [x, y] = operands.map(f64::from);
            let wanted = [x.exp(), x.ln(), y.atan2(x), x.sin(), x.cos(), x.log2(), x.recip()];
            let floors = [1e-38, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0];
            for function in 0..if operands[0].is_normal() { 7 } else { 5 } {
                let (got, wanted) = (result[function], wanted[function]);
                let bound = if function < 5 { 3e-7 } else { 1e-6 } * wanted.abs().max(floors[function]);
                let is_near = (f64::from(got) - wanted).abs() <= bound || got == wanted as f32;
                assert!(
                    is_near || got.is_nan() && wanted.is_nan(),
                    "function {function} of {x}: {got} on {device}"
                );
                let elsewhere = first.get_or_insert_with(|| results.clone())[index][function];
                assert!(function >= 5 || got == elsewhere || got.is_nan(), "function {function} on {device}");
            }
        }
    }
}
