//! Adam and MCMC's moves, against their definitions in `f64`.

use any3d::Device;
use any3d::train::{Adam, StoredShapes, adam_step, add_position_noise, relocate};
use any3d_suite::{cpu, devices};

const ADAM: Adam = Adam { learning_rate: 0.05, betas: [0.9, 0.99], epsilon: 1e-3 };

pub fn uniform(seed: u64, len: usize, low: f32, high: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| low + (high - low) * random.f32()).collect()
}

/// The tolerance is a share of the largest wanted magnitude.
#[track_caller]
pub fn assert_close(device: &Device, got: &[f32], wanted: &[f64], tolerance: f64) {
    assert_eq!(got.len(), wanted.len(), "on {device}");
    let limit = tolerance * wanted.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for (at, (&got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert!((f64::from(got) - wanted).abs() <= limit, "value {at} is {got}, not {wanted}, on {device}");
    }
}

#[test]
fn adam_steps_the_selected_rows_and_keeps_the_others() {
    let (rows, row_len) = (70, 9);
    let start = [(1, -1.0), (2, -1.0), (3, 0.0)].map(|(seed, low)| uniform(seed, rows * row_len, low, 1.0));
    let gradients = uniform(4, rows * row_len, -1.0, 1.0);
    let flags: Vec<_> = (0..rows).map(|row| (row % 3) as u8).collect();
    for (device, is_selective) in devices().iter().flat_map(|device| [(device, true), (device, false)]) {
        let mut wanted = start.clone().map(|values| values.into_iter().map(f64::from).collect::<Vec<_>>());
        for at in (0..gradients.len()).filter(|at| !is_selective || flags[at / row_len] != 0) {
            let gradient = f64::from(gradients[at]);
            wanted[1][at] = 0.9 * wanted[1][at] + 0.1 * gradient;
            wanted[2][at] = 0.99 * wanted[2][at] + 0.01 * gradient * gradient;
            wanted[0][at] -= 0.05 * wanted[1][at] / (wanted[2][at].sqrt() + 1e-3);
        }
        let mut got = start.clone();
        let [mut values, mut first, mut second] = got.each_mut().map(|host| device.in_place(host).unwrap());
        let (gradients, flags) = (device.upload(&gradients).unwrap(), device.upload(&flags).unwrap());
        let (moments, selected) = ([first.out(), second.out()], is_selective.then(|| flags.view()));
        adam_step(device, ADAM, values.out(), gradients.view(), moments, selected).unwrap();
        for updated in [values, first, second] {
            updated.finish().unwrap();
        }
        for (got, wanted) in got.iter().zip(&wanted) {
            assert_close(device, got, wanted, 1e-6);
        }
    }
}

#[test]
fn adam_refuses_flags_that_do_not_divide_the_values() {
    let device = cpu();
    let [mut values, gradients, mut first, mut second] = [(); 4].map(|()| device.zeros(10).unwrap());
    for flags in [0, 3] {
        let (flags, moments) = (device.zeros(flags).unwrap(), [first.out(), second.out()]);
        let refusal = adam_step(&device, ADAM, values.out(), gradients.view(), moments, Some(flags.view()));
        assert!(refusal.unwrap_err().to_string().starts_with("`selected` must divide 10 values"));
    }
}

/// The paper's double sum over binomial coefficients.
fn relocated(opacity: f64, copies: i32) -> (f64, f64) {
    let shared = 1.0 - (1.0 - opacity).powf(1.0 / f64::from(copies));
    let mut sum = 0.0;
    for layer in 0..copies {
        let mut binomial = 1.0;
        for k in 0..=layer {
            sum += binomial * (-shared).powi(k) * shared / f64::from(k + 1).sqrt();
            binomial *= f64::from(layer - k) / f64::from(k + 1);
        }
    }
    (shared, opacity / sum)
}

#[test]
fn relocation_follows_the_binomial_sum_even_where_that_cancels() {
    let cases: Vec<_> = [1e-6, 0.005, 0.3, 0.9, 0.999_999]
        .into_iter()
        .flat_map(|opacity| [-4, 1, 2, 3, 17, 51, 400].map(|copies| (opacity, copies)))
        .chain([(1.0, 1), (1.0, 25)])
        .collect();
    let (opacities, copies): (Vec<f32>, Vec<i32>) = cases.iter().copied().chain([(0.0, 5)]).unzip();
    for device in devices() {
        let scales = device.upload(&vec![[1.0, 2.0, 4.0]; copies.len()]).unwrap();
        let (opacities, copies) = (device.upload(&opacities).unwrap(), device.upload(&copies).unwrap());
        let new = relocate(&device, opacities.view(), scales.view(), copies.view(), 51).unwrap();
        let (opacities, scales) = (new.opacities.download().unwrap(), new.scales.download().unwrap());
        for (at, &(opacity, copies)) in cases.iter().enumerate() {
            let (shared, factor) = relocated(opacity.into(), copies.clamp(1, 51));
            assert_close(&device, &[opacities[at]], &[shared], 1e-5);
            assert_close(&device, &scales[at], &[factor, 2.0 * factor, 4.0 * factor], 1e-5);
        }
        // The sum is 0 / 0 for a transparent splat, and this is its limit.
        assert_eq!(opacities[cases.len()], 0.0);
        assert_close(&device, &scales[cases.len()], &[1.0, 2.0, 4.0], 1e-6);
    }
}

/// Rodrigues' formula, for a quaternion of any length.
fn rotate([w, x, y, z]: [f64; 4], vector: [f64; 3]) -> [f64; 3] {
    let cross = |[a, b, c]: [f64; 3]| [y * c - z * b, z * a - x * c, x * b - y * a];
    let (once, twice, norm) = (cross(vector), cross(cross(vector)), w * w + x * x + y * y + z * z);
    [0, 1, 2].map(|axis| vector[axis] + 2.0 * (w * once[axis] + twice[axis]) / norm)
}

#[test]
fn noise_moves_faint_splats_by_their_covariance_and_spares_broken_ones() {
    let count = 200;
    let triples = |seed| uniform(seed, 3 * count, -1.0, 1.0).as_chunks::<3>().0.to_vec();
    let (means, mut log_scales, noise) = (triples(1), triples(2), triples(3));
    let mut quats = uniform(4, 4 * count, -2.0, 2.0).as_chunks::<4>().0.to_vec();
    let logits = uniform(5, count, -8.0, 1.0);
    (quats[0], log_scales[1][0], log_scales[2][1]) = ([0.0; 4], f32::INFINITY, f32::NAN);

    let mut wanted: Vec<_> = means.as_flattened().iter().copied().map(f64::from).collect();
    for splat in 3..count {
        let [w, x, y, z] = quats[splat].map(f64::from);
        let opacity = 1.0 / (1.0 + f64::from(-logits[splat]).exp());
        let gate = 1.0 / (1.0 + (-100.0 * (1.0 - opacity - 0.995)).exp());
        let local = rotate([w, -x, -y, -z], noise[splat].map(f64::from));
        let stretched = [0, 1, 2].map(|axis| local[axis] * f64::from(2.0 * log_scales[splat][axis]).exp());
        for (mean, step) in wanted[3 * splat..].iter_mut().zip(rotate([w, x, y, z], stretched)) {
            *mean += 0.7 * gate * step;
        }
    }
    for device in devices() {
        let [mut means, log_scales, noise] =
            [&means, &log_scales, &noise].map(|it| device.upload(it).unwrap());
        let (quats, logits) = (device.upload(&quats).unwrap(), device.upload(&logits).unwrap());
        let shapes = StoredShapes {
            quats: quats.view(),
            log_scales: log_scales.view(),
            opacity_logits: logits.view(),
        };
        add_position_noise(&device, means.out(), shapes, noise.view(), 0.7).unwrap();
        assert_close(&device, means.download().unwrap().as_flattened(), &wanted, 1e-5);
    }
}
