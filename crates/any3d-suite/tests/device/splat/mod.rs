//! Gaussian splatting, against a reference in float64.

pub mod case;
mod colors;
mod edges;
mod lenses;
mod lists;
mod methods;
pub mod outcome;
pub mod reference;
mod room;
mod run;

use any3d::splat::Renderer;
use any3d_suite::{cpu, devices};
use case::Case;
use outcome::Outcome;

fn methods() -> [(&'static str, Renderer); 3] {
    [("3DGS", Renderer::default()), ("2DGS", Renderer::surfels()), ("3DGUT", Renderer::unscented())]
}

/// Every device must come near `expected`, and give the CPU's footprints bit for bit.
fn compare(label: &str, case: &Case, expected: &Outcome) {
    let mut on_cpu = None;
    for device in devices() {
        let label = format!("{label} on {device}");
        let found = case.run(&device).unwrap_or_else(|error| panic!("{label}: {error}"));
        found.assert_matches(expected, &label);
        match &on_cpu {
            Some(on_cpu) => found.assert_same_footprints(on_cpu, &label),
            None => on_cpu = Some(found),
        }
    }
}

fn check_against(label: &str, case: &Case, expected: Outcome) -> Outcome {
    assert!(expected.images["alphas"].iter().any(|&alpha| alpha > 0.5), "{label} shows too little");
    compare(label, case, &expected);
    expected
}

/// Compares every device with the reference, and gives that.
fn check(label: &str, case: &Case) -> Outcome {
    check_against(label, case, reference::render(case))
}

/// For the lenses that the reference lacks. The Python tests compare the CPU with one that has them.
fn check_against_cpu(label: &str, case: &Case) {
    check_against(label, case, case.run(&cpu()).unwrap());
}
