//! The loss of one step in gsplat's recipe for 30,000 steps, and its gradients, in float64.

use std::array::from_fn;

use any3d::splat::{CameraModel, Depth, Renderer};
use any3d::train::{Lens, Method, Parameters, Strategy, View};

use super::loss::{Pair, graded, mean, normal_error, total_variation};
use super::setup::{GRID_POINTS, Setup};
use super::sigmoid;
use crate::splat::case::Case;
use crate::splat::outcome::Outcome;
use crate::splat::reference::linear::{apply, constants, dot};
use crate::splat::reference::{gradients, render_weighted, tape, variables};

pub struct Expected {
    /// Without the penalties.
    pub loss: f64,
    pub gradients: Parameters,
    pub by_grids: Vec<f64>,
    /// For each splat the size of its pull across the image, where the reference has that.
    pub pulls: Option<Vec<f64>>,
    pub is_seen: Vec<bool>,
}

/// The splats before one view, as the reference takes them.
pub fn case(Setup { settings, snapshot, .. }: &Setup, view: &View, background: [f32; 3]) -> Case {
    let renderer = match settings.method {
        Method::Surfels => Renderer::surfels(),
        Method::Unscented => Renderer::unscented(),
        _ => Renderer::default(),
    };
    let (splats, [fx, fy], [cx, cy]) = (&snapshot.splats, view.focal, view.centre);
    let mut case = Case {
        means: splats.means.clone(),
        quats: splats.quats.clone(),
        scales: splats.log_scales.iter().map(|logs| logs.map(f32::exp)).collect(),
        opacities: splats.opacity_logits.iter().map(|&logit| sigmoid(logit) as f32).collect(),
        colors: splats.harmonics.as_flattened().to_vec(),
        color_width: (settings.degree as usize + 1).pow(2),
        degree: Some(settings.degree.min(snapshot.step / 1000)),
        backgrounds: background.to_vec(),
        size: view.size,
        poses: vec![from_fn(|at| view.pose.get(at / 4).unwrap_or(&[0.0, 0.0, 0.0, 1.0])[at % 4])],
        intrinsics: vec![[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]],
        ..Case::new(renderer, 0, 1).with_depth(Depth::Expected)
    };
    match view.lens {
        Lens::Distorted { radial, tangential, prism } => {
            (case.radial, case.tangential, case.prism) = (radial.to_vec(), vec![tangential], vec![prism]);
        }
        Lens::Fisheye { radial } => (case.model, case.radial) = (CameraModel::Fisheye, radial.to_vec()),
        _ => {}
    }
    case
}

/// The next step, which learns from the `nth` shot on this background.
pub fn step(setup: &Setup, nth: usize, background: [f32; 3]) -> Expected {
    let (Setup { settings, snapshot, .. }, shot) = (setup, &setup.shots[nth]);
    let case = case(setup, &shot.view, background);
    let images = render_weighted(&case, &Default::default()).images;

    tape::rewind(0);
    let [pixels, normals, distortions] =
        ["colors", "normals", "distortions"].map(|name| variables(&images[name]));
    let (mut colors, depths): (Vec<_>, Vec<_>) =
        pixels.chunks(4).map(|it| ([it[0], it[1], it[2]], it[3])).unzip();
    let grids = variables(&snapshot.grids[0]);
    if let Some(grid) = grids.chunks(12 * GRID_POINTS).nth(nth) {
        colors = (0..colors.len()).map(|pixel| graded(grid, case.size, pixel, colors[pixel])).collect();
        total_variation(&grids).pull(10.0);
    }
    let loss = Pair::new(shot, background, colors).loss();
    loss.pull(1.0);
    if settings.method == Method::Surfels && snapshot.step >= 3000 {
        mean(distortions.iter().copied()).pull(0.01 / f64::from(snapshot.extent));
    }
    if settings.method == Method::Surfels && snapshot.step >= 7000 {
        normal_error(&shot.view, &depths, &images["alphas"], normals.as_chunks().0).pull(0.05);
    }
    tape::propagate(0);
    let by_grids = gradients(grids);
    let weights = [pixels, vec![], normals, distortions, vec![]].map(|image| narrowed(gradients(image)));

    let outcome = render_weighted(&case, &weights);
    Expected {
        loss: loss.value,
        gradients: stored_gradients(setup, &case, &outcome),
        by_grids,
        pulls: pulls(&case, &shot.view, &outcome),
        is_seen: outcome.radii.iter().step_by(2).map(|&radius| radius > 0.0).collect(),
    }
}

fn narrowed(values: impl IntoIterator<Item = f64>) -> Vec<f32> {
    values.into_iter().map(|value| value as f32).collect()
}

/// Adds MCMC's penalties, and goes back through the activations.
fn stored_gradients(setup: &Setup, case: &Case, outcome: &Outcome) -> Parameters {
    let by = |name: &str| narrowed(outcome.values[name].iter().copied());
    let penalty =
        if setup.settings.strategy == Strategy::Mcmc { 0.01 / setup.splat_count() as f32 } else { 0.0 };
    let by_log_scale = |(at, by): (usize, &f32)| {
        let counts = f32::from(!case.is_surface() || at % 3 < 2);
        (by + counts * penalty / 3.0 / setup.snapshot.extent) * case.scales[at / 3][at % 3]
    };
    let by_logit = |(by, opacity): (&f32, &f32)| (by + penalty) * opacity * (1.0 - opacity);
    let mut gradients = Parameters::default();
    gradients.means = by("by means").as_chunks().0.to_vec();
    gradients.quats = by("by quats").as_chunks().0.to_vec();
    gradients.log_scales =
        Vec::from_iter(by("by scales").iter().enumerate().map(by_log_scale)).as_chunks().0.to_vec();
    gradients.opacity_logits = by("by opacities").iter().zip(&case.opacities).map(by_logit).collect();
    gradients.harmonics = by("by colors").as_chunks().0.to_vec();
    gradients
}

/// In halves of the image.
fn pulls(case: &Case, view: &View, outcome: &Outcome) -> Option<Vec<f64>> {
    let shifts = if case.renderer.follows_rays {
        // From degree 1 the means' gradients have a share from the colours, which is no pull.
        (case.degree == Some(0)).then_some(())?;
        let pose = from_fn(|row| constants(case.poses[0].as_chunks().0[row]));
        let across = |(&by, &mean): (&[f64; 3], &[f32; 3])| {
            let point = apply(pose, constants(mean));
            [0, 1].map(|axis| {
                let [x, y, z, _] = pose[axis];
                (dot([x, y, z], constants(by)) * dot(point, point).sqrt()).value / f64::from(view.focal[axis])
            })
        };
        outcome.values["by means"].as_chunks().0.iter().zip(&case.means).flat_map(across).collect()
    } else {
        outcome.values[if case.is_surface() { "by shifts" } else { "by centres" }].clone()
    };
    let [width, height] = case.size.map(f64::from);
    Some(shifts.chunks(2).map(|shift| (shift[0] * width).hypot(shift[1] * height) / 2.0).collect())
}
