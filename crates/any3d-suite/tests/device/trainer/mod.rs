//! The trainer, against its recipe in float64.

mod adam;
mod gradients;
mod groups;
mod growth;
mod loss;
mod mcmc;
mod recipe;
mod refusals;
mod runs;
mod score;
mod setup;
mod start;

use any3d::train::Method;

const METHODS: [Method; 3] = [Method::Gaussians, Method::Surfels, Method::Unscented];

/// On one thread the CPU's float sums have a fixed order, so that runs can be compared bit for bit.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

fn sigmoid(logit: f32) -> f64 {
    1.0 / (1.0 + f64::from(-logit).exp())
}

fn logit(opacity: f32) -> f32 {
    (opacity / (1.0 - opacity)).ln()
}

/// Fails unless the vectors look like independent draws from the standard normal distribution, within five deviations.
#[track_caller]
fn assert_standard_normal(vectors: &[[f64; 3]]) {
    let count = vectors.len() as f64;
    let assert_mean = |name: &str, term: &dyn Fn(&[f64; 3]) -> f64, wanted: f64, variance: f64| {
        let mean = vectors.iter().map(term).sum::<f64>() / count;
        assert!((mean - wanted).abs() < 5.0 * (variance / count).sqrt(), "the {name} is {mean}");
    };
    for axis in 0..3 {
        assert_mean("mean", &|vector| vector[axis], 0.0, 1.0);
        assert_mean("variance", &|vector| vector[axis].powi(2), 1.0, 2.0);
        assert_mean("kurtosis", &|vector| vector[axis].powi(4), 3.0, 96.0);
        assert_mean("covariance", &|vector| vector[axis] * vector[(axis + 1) % 3], 0.0, 1.0);
    }
}
