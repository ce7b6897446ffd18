//! Structural similarity, against a direct 11 x 11 sum in `f64` and its finite differences.

use any3d::Device;
use any3d::train::{Images, Layout, Padding, Ssim};
use any3d_suite::{cpu, devices};

use crate::train_updates::{assert_close, uniform};

/// Planar images, their targets and their weights.
struct Case {
    shape: [usize; 4],
    padding: Padding,
    values: [Vec<f32>; 3],
    distance_weight: f32,
}

impl Case {
    fn new(shape: [usize; 4], padding: Padding, is_weighted: bool) -> Self {
        let len = shape.iter().product();
        let (images, errors) = (uniform(1, len, 0.0, 1.0), uniform(2, len, -0.3, 0.3));
        let targets = images.iter().zip(errors).map(|(value, error)| value + error).collect();
        let weights = if is_weighted { uniform(3, len, 0.0, 2.0) } else { vec![1.0; len] };
        Self { shape, padding, values: [images, targets, weights], distance_weight: 0.0 }
    }

    /// The pixels that the window around one reaches, with their weights.
    fn window(&self, at: usize) -> impl Iterator<Item = (usize, f64)> {
        let [_, _, height, width] = self.shape.map(usize::cast_signed);
        let bell = |offset: isize| (-(offset * offset) as f64 / 4.5).exp();
        let (norm, at) = ((-5..=5).map(bell).sum::<f64>(), at.cast_signed());
        (-5..=5)
            .flat_map(|dy| (-5..=5).map(move |dx| (dy, dx)))
            .filter(move |(dy, dx)| {
                (0..height).contains(&(at / width % height + dy)) && (0..width).contains(&(at % width + dx))
            })
            .map(move |(dy, dx)| {
                ((at + dy * width + dx).cast_unsigned(), bell(dy) * bell(dx) / (norm * norm))
            })
    }

    /// One pixel's similarity, with one value of the images nudged.
    fn index(&self, at: usize, nudge: (usize, f64)) -> f64 {
        let [mut x, mut y, mut xx, mut yy, mut xy] = [0.0; 5];
        for (near, weight) in self.window(at) {
            let a = f64::from(self.values[0][near]) + if near == nudge.0 { nudge.1 } else { 0.0 };
            let b = f64::from(self.values[1][near]);
            [x, y, xx, yy, xy] = [
                x + weight * a,
                y + weight * b,
                xx + weight * a * a,
                yy + weight * b * b,
                xy + weight * a * b,
            ];
        }
        let luminance = (2.0 * x * y + 1e-4) / (x * x + y * y + 1e-4);
        luminance * (2.0 * (xy - x * y) + 9e-4) / (xx - x * x + yy - y * y + 9e-4)
    }

    fn is_counted(&self, at: usize) -> bool {
        self.padding == Padding::Same || self.window(at).count() == 121
    }

    fn term(&self, at: usize, nudge: (usize, f64)) -> f64 {
        if self.is_counted(at) { f64::from(self.values[2][at]) * self.index(at, nudge) } else { 0.0 }
    }

    /// Where a planar index lies in a layout.
    fn place(&self, at: usize, layout: Layout) -> usize {
        let (channels, area) = (self.shape[1], self.shape[2] * self.shape[3]);
        match layout {
            Layout::Planar => at,
            Layout::Interleaved => {
                (at / area / channels * area + at % area) * channels + at / area % channels
            }
        }
    }

    /// The mean, and the planar map and gradient, for an upstream gradient of -3.
    fn run(&self, device: &Device, layouts: [Layout; 3]) -> [Vec<f32>; 3] {
        let len = self.values[0].len();
        let buffers = [0, 1, 2].map(|input| {
            let mut stored = vec![0.0; len];
            (0..len).for_each(|at| stored[self.place(at, layouts[input])] = self.values[input][at]);
            device.upload(&stored).unwrap()
        });
        let [images, targets, weights] =
            [0, 1, 2].map(|at| Images::new(buffers[at].view(), self.shape, layouts[at]).unwrap());
        let weights = self.values[2].iter().any(|&weight| weight != 1.0).then_some(weights);
        let ssim =
            Ssim::new(images, targets, self.padding).weights(weights).plus_distance(self.distance_weight);
        let (result, upstream) =
            (ssim.map(true).derivatives(true).run(device).unwrap(), device.upload(&[-3.0]).unwrap());
        let gradients = ssim.backward(device, result.derivatives.unwrap().view(), upstream.view()).unwrap();
        let [map, gradients] = [result.map.unwrap(), gradients].map(|buffer| {
            let stored = buffer.download().unwrap();
            (0..len).map(|at| stored[self.place(at, layouts[0])]).collect()
        });
        [result.mean.download().unwrap(), map, gradients]
    }
}

#[test]
fn ssim_and_its_gradient_follow_the_definition_with_the_same_bits_in_every_layout() {
    use Layout::{Interleaved, Planar};
    let cases = [
        Case::new([1, 3, 19, 61], Padding::Valid, false),
        Case::new([2, 2, 9, 57], Padding::Same, true),
        Case::new([2, 3, 11, 11], Padding::Valid, true),
        Case::new([1, 1, 1, 2], Padding::Same, false),
    ];
    for case in cases {
        let pixels = 0..case.values[0].len();
        let terms = pixels.clone().filter(|&at| case.is_counted(at)).count() as f64;
        let mean = pixels.clone().map(|at| case.term(at, (0, 0.0))).sum::<f64>() / terms;
        let map: Vec<_> = pixels.clone().map(|at| case.index(at, (0, 0.0))).collect();
        let rise = |at, near| case.term(near, (at, 1e-6)) - case.term(near, (at, -1e-6));
        let slope = |at| case.window(at).map(|(near, _)| rise(at, near)).sum::<f64>() / 2e-6;
        let gradients: Vec<_> = pixels.step_by(7).map(|at| -3.0 * slope(at) / terms).collect();

        let cpu = cpu();
        let wanted = case.run(&cpu, [Planar; 3]);
        assert_close(&cpu, &wanted[0], &[mean], 1e-5);
        assert_close(&cpu, &wanted[1], &map, 1e-5);
        assert_close(&cpu, &wanted[2].iter().copied().step_by(7).collect::<Vec<_>>(), &gradients, 1e-4);
        for device in devices() {
            for layouts in [[Planar, Interleaved, Interleaved], [Interleaved, Planar, Interleaved]] {
                assert!(case.run(&device, layouts) == wanted, "{:?} as {layouts:?} on {device}", case.shape);
            }
        }
    }
}

#[test]
fn the_distance_is_a_mean_over_all_pixels_whatever_the_padding_and_the_weights() {
    let (cpu, layouts) = (cpu(), [Layout::Interleaved; 3]);
    for mut case in
        [Case::new([1, 3, 13, 35], Padding::Valid, false), Case::new([2, 1, 4, 9], Padding::Same, true)]
    {
        // Equal values pull neither way.
        case.values[1][7] = case.values[0][7];
        let [mean, map, gradients] = case.run(&cpu, layouts);
        let errors = case.values[0].iter().zip(&case.values[1]).map(|(a, b)| f64::from(a - b));
        let weight = -4.0 / map.len() as f64;
        let mean = f64::from(mean[0]) + weight * errors.clone().map(f64::abs).sum::<f64>();
        let signs = errors.map(|error| if error == 0.0 { 0.0 } else { error.signum() });
        let gradients: Vec<_> =
            signs.zip(gradients).map(|(sign, by)| f64::from(by) - 3.0 * weight * sign).collect();
        case.distance_weight = -4.0;
        for device in devices() {
            let found = case.run(&device, layouts);
            assert_close(&device, &found[0], &[mean], 1e-5);
            assert!(found[1] == map, "on {device}");
            assert_close(&device, &found[2], &gradients, 1e-5);
        }
    }
}

#[test]
fn ssim_of_no_images_is_nan_with_an_empty_gradient() {
    for device in devices() {
        let [mean, map, gradients] =
            Case::new([0, 3, 4, 4], Padding::Valid, false).run(&device, [Layout::Planar; 3]);
        assert!(mean[0].is_nan() && map.is_empty() && gradients.is_empty(), "on {device}");
    }
}

#[test]
fn ssim_refuses_wrong_sizes() {
    let device = cpu();
    let values = device.zeros(200).unwrap();
    let images = |shape| Images::new(values.view(), shape, Layout::Planar);
    assert!(images([1, 3, 10, 20]).unwrap_err().to_string().contains("has 200 values"));
    let (wide, tall) = (images([1, 1, 10, 20]).unwrap(), images([1, 1, 20, 10]).unwrap());
    let refusal = |ssim: Ssim| ssim.run(&device).unwrap_err().to_string();
    assert!(refusal(Ssim::new(wide, tall, Padding::Same)).starts_with("`targets` must have the shape"));
    assert!(refusal(Ssim::new(wide, wide, Padding::Valid)).contains("at least 11 x 11 pixels, not 20 x 10"));
}
