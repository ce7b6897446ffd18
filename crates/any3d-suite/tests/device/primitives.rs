//! Scan, reduction and compaction, against plain loops.

use any3d::primitives::{Reduction, compact, exclusive_scan, reduce};
use any3d_device::Vec4;
use any3d_suite::devices;
use fastrand::Rng;

/// Around a wave, a tile of each primitive, and the size at which a scan's span takes two tiles.
const LENGTHS: [usize; 11] = [0, 1, 31, 65, 1023, 1024, 1025, 4096, 4097, 50_001, (1 << 20) + 3];

fn random<T>(len: usize, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

fn running_sums(values: impl Iterator<Item = u64>) -> Vec<u64> {
    [0].into_iter()
        .chain(values.scan(0, |sum, value| Some(*sum + value).inspect(|next| *sum = *next)))
        .collect()
}

#[test]
fn scans_match_a_running_sum_and_saturate() {
    for device in devices() {
        for len in LENGTHS {
            // The longest input passes 2^32.
            let values = random(len, |rng| rng.u32(..10_000));
            let expected = running_sums(values.iter().map(|&value| value.into()));
            let (offsets, total) = exclusive_scan(&device, device.upload(&values).unwrap().view()).unwrap();
            let got = offsets.download().unwrap().into_iter().chain([total.wait().unwrap()]);
            assert!(got.eq(expected.iter().map(|&sum| sum.min(u32::MAX.into()) as u32)), "{len} on {device}");
        }
    }
}

#[test]
fn wide_and_fourfold_scans_match_running_sums() {
    for device in devices() {
        for len in [0, 1025, 9001] {
            let wide = random(len, |rng| rng.u64(..1 << 45));
            let (offsets, total) = exclusive_scan(&device, device.upload(&wide).unwrap().view()).unwrap();
            let got = [offsets.download().unwrap(), vec![total.wait().unwrap()]].concat();
            assert_eq!(got, running_sums(wide.into_iter()), "{len} on {device}");

            let fourfold = random(len, |rng| Vec4([1, 10, 100, 1000].map(|most| rng.u32(..=most))));
            let (offsets, total) = exclusive_scan(&device, device.upload(&fourfold).unwrap().view()).unwrap();
            let got = [offsets.download().unwrap(), vec![total.wait().unwrap()]].concat();
            for part in 0..4 {
                let expected = running_sums(fourfold.iter().map(|counts| counts.0[part].into()));
                assert!(got.iter().map(|sums| u64::from(sums.0[part])).eq(expected), "{len} on {device}");
            }
        }
    }
}

#[test]
fn integer_reductions_match_iterators() {
    for device in devices() {
        for len in LENGTHS {
            let values = random(len, |rng| rng.u32(5..10_000));
            let input = device.upload(&values).unwrap();
            let got = [Reduction::Sum, Reduction::Min, Reduction::Max]
                .map(|how| reduce(&device, input.view(), how).unwrap());
            let fold = |start, combine: fn(u32, u32) -> u32| values.iter().copied().fold(start, combine);
            assert_eq!(
                got,
                [fold(0, u32::saturating_add), fold(!0, u32::min), fold(0, u32::max)],
                "{len} on {device}"
            );
        }
    }
}

#[test]
fn float_sums_are_accurate_and_the_same_everywhere() {
    for len in LENGTHS {
        let values = random(len, |rng| rng.f32() * 1e3);
        let sum = |device: &any3d::Device| {
            reduce(device, device.upload(&values).unwrap().view(), Reduction::Sum).unwrap()
        };
        let sums: Vec<_> = devices().iter().map(sum).collect();
        let exact: f64 = values.iter().map(|&value| f64::from(value)).sum();
        assert!((f64::from(sums[0]) - exact).abs() <= 1e-6 * exact, "{len}: {sums:?} against {exact}");
        assert!(sums.iter().all(|sum| sum.to_bits() == sums[0].to_bits()), "{len}: {sums:?}");
    }
}

#[test]
fn float_extremes_pass_over_nan() {
    let values = random(10_000, |rng| if rng.bool() { f32::NAN } else { rng.f32() - 0.5 });
    for device in devices() {
        let input = device.upload(&values).unwrap();
        let got = [Reduction::Min, Reduction::Max].map(|how| reduce(&device, input.view(), how).unwrap());
        assert_eq!(
            got,
            [f32::min, f32::max].map(|pick| values.iter().copied().reduce(pick).unwrap()),
            "{device}"
        );
    }
}

#[test]
fn compaction_lists_the_set_flags_in_order() {
    for device in devices() {
        for (len, percent) in
            LENGTHS.into_iter().zip([50, 100, 0, 30].into_iter().cycle()).chain([(9000, 100)])
        {
            let flags = random(len, |rng| if rng.u8(..100) < percent { rng.u8(1..) } else { 0 });
            let indices =
                compact(&device, device.upload(&flags).unwrap().view()).unwrap().download().unwrap();
            assert!(
                indices.into_iter().eq((0..len as u32).filter(|&index| flags[index as usize] != 0)),
                "{len} on {device}"
            );
        }
    }
}
