//! The splats that a run starts from.

use any3d_device::Random;
use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_runtime::{Error, Result};

use super::settings::Draws;
use super::spacing::spacings;
use super::views::{Rig, Spread};
use super::{Method, Parameters, Settings, Snapshot, Strategy, View};

/// The constant function of the harmonics.
const CONSTANT_TERM: f32 = 0.282_094_8;

/// The most points that are made up for a capture without any.
const RANDOM_POINTS: usize = 100_000;

/// MCMC's splats start at a tenth of their spacing. In a run with no time to grow they start larger, up to all of it.
const GROWING_STEPS: f32 = 700.0;

/// The scale of a splat whose neighbours lie on it, and the thickness of a surfel, in extents.
const LEAST_SCALE: f32 = 1e-7;

impl Snapshot {
    /// The start of a run: a splat at each point, or if there are none at random places that the views see.
    ///
    /// `colors` has one for each point, or none for grey. Of more points than `max_splats`, an even share is taken.
    pub fn start(
        settings: &Settings,
        views: &[View],
        points: &[[f32; 3]],
        colors: &[[u8; 3]],
    ) -> Result<Self> {
        settings.check()?;
        Rig::check(views, settings.method)?;
        if !colors.is_empty() && colors.len() != points.len() {
            return Err(Error::argument(
                "colors",
                format!("has {} elements, for {} points", colors.len(), points.len()),
            ));
        }
        if !points.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return Err(Error::argument("points", "must be finite"));
        }
        let (random, len) = (settings.random(Draws::Start), points.len().min(settings.max_splats));
        let Spread { extent, .. } = Spread::of(views).or_reaching(points);
        let taken = (0..len).map(|nth| nth * points.len() / len);
        let means = match points {
            [] => scatter(views, extent, RANDOM_POINTS.min(settings.max_splats.div_ceil(4)), random.at(0)),
            _ => taken.clone().map(|point| points[point]).collect(),
        };

        let (opacity, size) = match settings.strategy {
            Strategy::Mcmc => (0.5_f32, (GROWING_STEPS / settings.steps as f32).clamp(0.1, 1.0)),
            Strategy::Default => (0.1, 1.0),
        };
        let log_scales = spacings(&means).into_iter().map(|spacing| {
            let (scale, least) = (size * spacing.unwrap_or(0.1 * extent), LEAST_SCALE * extent);
            [scale, scale, if settings.method == Method::Surfels { 0.0 } else { scale }]
                .map(|scale| scale.max(least).ln())
        });
        let terms = (settings.degree as usize + 1).pow(2);
        let mut harmonics = vec![[0.0; 3]; means.len() * terms];
        for (own, color) in harmonics.chunks_mut(terms).zip(taken.filter_map(|point| colors.get(point))) {
            own[0] = color.map(|channel| (f32::from(channel) / 255.0 - 0.5) / CONSTANT_TERM);
        }
        let splats = Parameters {
            quats: (0..means.len() as u32)
                .map(|nth| [0, 1, 2, 3].map(|part| random.at(1).at(nth).at(part).uniform()))
                .collect(),
            log_scales: log_scales.collect(),
            opacity_logits: vec![(opacity / (1.0 - opacity)).ln(); means.len()],
            means,
            harmonics,
        };
        Ok(Self { extent, splats, ..Self::default() })
    }
}

/// The point nearest to all the cameras' axes, if they close in on one in front of them.
fn focus(views: &[View]) -> Option<Vec3> {
    let (identity, share) = (Mat3::symmetric([1.0, 0.0, 0.0, 1.0, 0.0, 1.0]), 1.0 / views.len() as f32);
    let (matrix, pull) = views.iter().fold((Mat3::ZERO, Vec3::ZERO), |(matrix, pull), view| {
        let across = (identity - view.axes().z.outer(view.axes().z)) * share;
        (matrix + across, pull + across * view.eye())
    });
    let point = matrix.inverse() * pull;
    let facing =
        views.iter().filter(|view| (point - view.eye()).normalized().dot(view.axes().z) > 0.7).count();
    (matrix.x.cross(matrix.y).dot(matrix.z) > 0.02 && 2 * facing > views.len()).then_some(point)
}

/// Points along random pixels' rays: most about as far as what the cameras look at, and the others behind that.
fn scatter(views: &[View], extent: f32, count: usize, random: Random) -> Vec<[f32; 3]> {
    let focus = focus(views);
    let point = |random: Random| {
        let view = &views[random.at(0).below(views.len() as u64) as usize];
        let slope = |axis: usize| {
            (random.at(1 + axis as u32).uniform() * view.size[axis] as f32 - view.centre[axis])
                / view.focal[axis]
        };
        let (near, far) = match focus.map(|focus| (focus - view.eye()).length()) {
            Some(distance) if random.at(3).uniform() < 0.8 => (0.6 * distance, 1.4 * distance),
            Some(distance) => (1.4 * distance, 5.0 * distance),
            None => (0.3 * extent, 10.0 * extent),
        };
        let depth = near * (far / near).powf(random.at(4).uniform());
        (view.eye() + view.axes().transposed_times(vec3(slope(0), slope(1), 1.0)) * depth).to_array()
    };
    (0..count as u32).map(|nth| point(random.at(nth))).collect()
}
