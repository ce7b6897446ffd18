//! Queues all rounds of an alignment, and reads the result. A level that has settled skips its rest on the device.

use std::array::from_fn;

use any3d_cloud::{Sums, Transform};
use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_register::{Registration, constraint};
use any3d_register_kernels::state::{Pose, State};
use any3d_register_kernels::terms::SUMS;
use any3d_runtime::{Buffer, Result};
use any3d_tracking_kernels::solve::{self, Progress, Solve};
use any3d_tracking_kernels::survey::{SURVEY_SUMS, Survey};
use any3d_tracking_kernels::terms::SumPixels;
use bytemuck::Zeroable;

use crate::alignment::information;
use crate::pyramid::Pyramid;
use crate::{Alignment, KERNELS, Odometry, Prior, Status};

/// A pair's depths may differ by so many more widths of a pixel as a level's pixels are wider than the image's.
const COARSE_REACH: f32 = 8.0;

/// A frame with a lower share of usable pixels has no depth.
const LEAST_DEPTH: f64 = 0.005;

fn rounded(vector: [f64; 3]) -> Vec3 {
    vector.map(|value| value as f32).into()
}

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

fn start(options: &Odometry, initial: &Transform) -> Progress {
    let [x, y, z] = initial.linear().map(rounded);
    let pose =
        Pose { linear: Mat3::from_rows(x, y, z), image: rounded(initial.translation()), ..Pose::zeroed() };
    let solver =
        State { pose, initial: pose.linear, turn: Quat { w: 1.0, v: Vec3::ZERO }, ..State::zeroed() };
    let variance = options.weights.map_or(1.0, |weights| weights.initial_variance as f32);
    Progress { solver, gains: [1.0; 2], variance, settled: 0 }
}

fn prior(Prior { twist, weights }: Prior, initial: &Transform) -> solve::Prior {
    let half_angle = length(&twist[..3]) / 2.0;
    let chord = if half_angle > 0.0 { half_angle.sin() / half_angle } else { 1.0 };
    let motion = from_fn(|at| (twist[at] * if at < 3 { chord } else { 1.0 }) as f32);
    solve::Prior {
        start: rounded(initial.translation()),
        motion,
        weights: weights.map(|weight| weight as f32),
    }
}

/// In the end, depths agree if they differ by at most `tolerance`.
pub(crate) fn align(
    options: &Odometry,
    source: &Pyramid,
    target: &Pyramid,
    initial: &Transform,
    tolerance: f64,
) -> Result<Alignment> {
    let (device, prior) = (&source.device, prior(options.prior, initial));
    let mut progress = device.upload(&[start(options, initial)])?;
    for (level, &iterations) in options.iterations.iter().rev().enumerate().rev() {
        let Some((source, target)) = source.level(level).zip(target.level(level)) else { continue };
        let (pixel, stage) = (source.lens.inverse_focal[0], level as u32 + 1);
        let mut sums = Sums::<SUMS>::new(device, source.surface.len())?;
        for _ in 0..iterations {
            let groups = sums.groups();
            let kernel = SumPixels {
                tiles: sums.tiles(),
                progress: progress.view(),
                stage,
                source,
                target,
                reach: options.max_depth_difference as f32,
                spread: COARSE_REACH * (pixel - pixel / (1 << level) as f32),
                color_share: options.term.color_share() as f32,
                tail: options.weights.map_or(0.0, |weights| weights.nu.recip() as f32),
                noise: (options.noisy_depth.powi(-4) as f32).min(f32::MAX),
            };
            device.groups(&KERNELS, groups, kernel)?;
            let least_step = options.tolerance as f32 * pixel;
            device.groups(
                &KERNELS,
                1,
                Solve { sums: sums.view(), stage, least_step, prior, progress: progress.out() },
            )?;
        }
    }
    finish(options, [source, target], &progress, initial, tolerance)
}

/// Whether a frame has depth enough to be tracked.
pub(crate) fn has_depth(options: &Odometry, frame: &Pyramid) -> Result<bool> {
    let progress = frame.device.upload(&[start(options, &Transform::IDENTITY)])?;
    Ok(finish(options, [frame; 2], &progress, &Transform::IDENTITY, 0.0)?.status != Status::NoDepth)
}

fn finish(
    options: &Odometry,
    frames: [&Pyramid; 2],
    progress: &Buffer<Progress>,
    initial: &Transform,
    tolerance: f64,
) -> Result<Alignment> {
    let [Some(source), Some(target)] = frames.map(|frame| frame.level(0)) else {
        return Ok(Alignment::untried(Status::NoDepth, *initial));
    };
    let (device, pixels) = (progress.device(), source.surface.len());
    let (mut sums, tolerance) = (Sums::<SURVEY_SUMS>::new(device, pixels)?, tolerance as f32);
    let groups = sums.groups();
    device.groups(
        &KERNELS,
        groups,
        Survey { tiles: sums.tiles(), progress: progress.view(), source, target, tolerance },
    )?;
    let (state, [moments @ .., squares, compared, sources, targets]) =
        (progress.download()?[0].solver, sums.totals()?);

    let (pairs, usable, least) = (moments[0], sources.min(targets), LEAST_DEPTH * pixels as f64);
    let (overlap, agreement) = ((pairs / usable.max(1.0)).min(1.0), pairs / compared.max(1.0));
    let takes_steps = options.iterations.iter().any(|&count| count > 0);
    let constraint = constraint(moments, Some(&state.terms.system).filter(|_| takes_steps));
    let status = match () {
        () if sources < least || targets < least && !frames[1].is_model => Status::NoDepth,
        () if targets < least => Status::Lost,
        () if pairs < solve::LEAST_PAIRS.into()
            || overlap < options.min_overlap
            || agreement < options.min_agreement =>
        {
            Status::Lost
        }
        () if constraint < Registration::LEAST_CONSTRAINT => Status::Degenerate,
        () => Status::Tracked,
    };
    let (motion, twist) = motion(&state, initial)?;
    Ok(Alignment {
        status,
        transform: motion * *initial,
        twist,
        information: information(moments),
        overlap,
        agreement,
        rmse: (squares / pairs.max(1.0)).sqrt(),
        constraint,
        iterations: state.steps as usize,
    })
}

/// All steps together. The rotation is made in float64, so that a long chain of them stays one.
fn motion(state: &State, initial: &Transform) -> Result<(Transform, [f64; 6])> {
    if state.steps == 0 {
        return Ok((Transform::IDENTITY, [0.0; 6]));
    }
    let quaternion = state.turn.to_array().map(f64::from);
    let [w, axis @ ..] = &quaternion;
    let (turn, sine) = (Transform::rotation(quaternion)?, length(axis));
    let turned = turn.apply(initial.translation());
    let shift: [f64; 3] = from_fn(|at| f64::from(state.pose.image.to_array()[at]) - turned[at]);
    let scale = if sine > 0.0 { 2.0 * (sine / w).atan() / sine } else { 0.0 };
    Ok((Transform::shift(shift) * turn, from_fn(|at| if at < 3 { axis[at] * scale } else { shift[at - 3] })))
}
