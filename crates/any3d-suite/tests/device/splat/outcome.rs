//! What rendering a case gives, and the criterion: images above 60 dB, and all else within 1e-3 by norm.

use std::collections::BTreeMap;

pub const IMAGES: [&str; 5] = ["colors", "alphas", "normals", "distortions", "medians"];

#[derive(Default)]
pub struct Outcome {
    pub images: BTreeMap<&'static str, Vec<f64>>,
    /// Footprints and gradients. Rows are laid out densely.
    pub values: BTreeMap<&'static str, Vec<f64>>,
    pub radii: Vec<f64>,
    /// The number of pixels that end before their list does, which only the reference counts.
    pub early_pixels: usize,
}

fn norm(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |sum, value| sum + value * value).sqrt()
}

fn distance(found: &[f64], expected: &[f64], label: &str) -> f64 {
    assert_eq!(found.len(), expected.len(), "{label}");
    norm(found.iter().zip(expected).map(|(found, expected)| found - expected))
}

/// The peak is one, or the largest value of an image that exceeds it, such as a depth.
pub fn assert_image(found: &[f64], expected: &[f64], label: &str) {
    let error = distance(found, expected, label) / (expected.len().max(1) as f64).sqrt();
    let decibels = 20.0 * (expected.iter().fold(1.0, |peak, value| value.abs().max(peak)) / error).log10();
    assert!(decibels > 60.0, "{label}: {decibels:.1} dB");
}

pub fn assert_near(found: &[f64], expected: &[f64], label: &str) {
    let (error, size) = (distance(found, expected, label), norm(expected.iter().copied()));
    assert!(error <= 1e-3 * size, "{label}: off by {error:.3e} in {size:.3e}");
}

impl Outcome {
    pub fn assert_matches(&self, expected: &Self, label: &str) {
        // One radius may round the other way.
        assert!(distance(&self.radii, &expected.radii, label) <= 1.0, "radii of {label}");
        for name in IMAGES {
            assert_image(&self.images[name], &expected.images[name], &format!("{name} of {label}"));
        }
        for (name, found) in &self.values {
            assert_near(found, &expected.values[name], &format!("{name} of {label}"));
        }
    }

    pub fn assert_same_footprints(&self, on_cpu: &Self, label: &str) {
        assert!(self.radii == on_cpu.radii, "radii of {label} are not the CPU's");
        for name in ["centres", "depths", "vectors"] {
            let bits =
                |outcome: &Self| outcome.values[name].iter().map(|value| value.to_bits()).collect::<Vec<_>>();
            assert!(bits(self) == bits(on_cpu), "{name} of {label} are not the CPU's");
        }
    }

    /// The number of rows that are seen.
    pub fn seen(&self) -> usize {
        self.radii.iter().filter(|&&radius| radius > 0.0).count() / 2
    }
}
