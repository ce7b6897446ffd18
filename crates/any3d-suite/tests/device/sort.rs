//! The radix sort, against the standard library's stable sort.

use std::ops::Range;

use any3d::primitives::{sort, sort_first};
use any3d_suite::{cpu, devices};
use fastrand::Rng;

/// The indices of the keys in their sorted order.
fn stable_order(keys: &[impl Copy + Into<u64>], bits: &Range<u32>) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by_key(|&index| (u128::from(keys[index as usize].into()) % (1 << bits.end)) >> bits.start);
    order
}

fn picked<T: Copy>(items: &[T], order: &[u32]) -> Vec<T> {
    order.iter().map(|&index| items[index as usize]).collect()
}

fn check(keys: &[u32], bits: Range<u32>) {
    let order = stable_order(keys, &bits);
    for device in devices() {
        let (sorted, got) = sort(&device, device.upload(keys).unwrap().view(), None, bits.clone()).unwrap();
        let is_right = got.download().unwrap() == order && sorted.download().unwrap() == picked(keys, &order);
        assert!(is_right, "{} keys by the bits {bits:?} on {device}", keys.len());
    }
}

#[test]
fn random_keys_of_any_number() {
    for len in [0, 1, 33, 3071, 3072, 3073, 16_385, 100_003] {
        let mut rng = Rng::with_seed(len);
        check(&(0..len).map(|_| rng.u32(..)).collect::<Vec<_>>(), 0..32);
    }
}

#[test]
fn equal_keys_keep_their_order() {
    let mut rng = Rng::with_seed(1);
    // The largest key is also what fills the last tile.
    check(&[u32::MAX; 9000], 0..32);
    check(&(0..20_000).map(|_| rng.choice([0, 0x100, u32::MAX]).unwrap()).collect::<Vec<_>>(), 0..32);
    check(&(0..20_000).rev().map(|index| index / 7).collect::<Vec<_>>(), 0..12);
}

#[test]
fn other_bits_are_carried_along_and_ignored() {
    let mut rng = Rng::with_seed(2);
    let keys: Vec<_> = (0..9001).map(|_| rng.u32(..)).collect();
    for bits in [0..0, 32..32, 31..32, 3..11, 5..22] {
        check(&keys, bits);
    }
}

#[test]
fn wide_keys_take_their_values_with_them() {
    let mut rng = Rng::with_seed(3);
    let (keys, values): (Vec<_>, Vec<_>) = (0..13_000).map(|_| (rng.u64(..), rng.u32(..))).unzip();
    for (device, bits) in devices().iter().flat_map(|device| [(device, 0..64), (device, 28..41)]) {
        let (input, payload) = (device.upload(&keys).unwrap(), device.upload(&values).unwrap());
        let (sorted, moved) = sort(device, input.view(), Some(payload.view()), bits.clone()).unwrap();
        let order = stable_order(&keys, &bits);
        assert!(sorted.download().unwrap() == picked(&keys, &order), "{bits:?} on {device}");
        assert!(moved.download().unwrap() == picked(&values, &order), "{bits:?} on {device}");
    }
}

#[test]
fn only_as_many_keys_count_as_the_device_says() {
    let mut rng = Rng::with_seed(4);
    let (keys, values): (Vec<_>, Vec<_>) = (0..6200).map(|_| (rng.u64(..), rng.u32(..))).unzip();
    for device in devices() {
        let (input, payload) = (device.upload(&keys).unwrap(), device.upload(&values).unwrap());
        for stated in [0, 1, 3072, 3100, 6200, u32::MAX] {
            let (count, len) = (device.upload(&[stated]).unwrap(), keys.len().min(stated as usize));
            let (sorted, moved) =
                sort_first(&device, count.view(), input.view(), Some(payload.view()), 30..41).unwrap();
            let order = stable_order(&keys[..len], &(30..41));
            assert_eq!([sorted.len(), moved.len()], [keys.len(); 2]);
            assert!(sorted.download().unwrap()[..len] == picked(&keys, &order), "{stated} on {device}");
            assert!(moved.download().unwrap()[..len] == picked(&values, &order), "{stated} on {device}");
        }
    }
}

#[test]
fn wrong_arguments_are_named() {
    let device = cpu();
    let keys = device.zeros::<u32>(4).unwrap();
    let refusal = |values, bits| sort(&device, keys.view(), values, bits).unwrap_err().to_string();
    assert!(refusal(Some(keys.view().slice(0..3)), 0..8).starts_with("`values` has 3 elements"));
    assert!(refusal(None, 0..33).starts_with("`bits` must lie within 0..32"));
}
