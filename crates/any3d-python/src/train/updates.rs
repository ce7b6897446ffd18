//! Adam and MCMC's moves.

use any3d::runtime::Input;
use any3d::train::{self, Adam, StoredShapes};
use pyo3::prelude::*;

use super::{Capsule, floats};
use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

/// Steps the parameter and its moments in place.
#[pyfunction]
pub fn adam(
    queue: &Queue,
    param: Capsule,
    gradient: Capsule,
    first: Capsule,
    second: Capsule,
    valid: Option<Capsule>,
    settings: (f32, f32, f32, f32),
) -> Result<()> {
    let (learning_rate, beta1, beta2, epsilon) = settings;
    let (py, param) = (param.py(), Tensor::borrow("param", param)?);
    let gradient = Tensor::borrow("param_grad", gradient)?;
    let (first, second) = (Tensor::borrow("exp_avg", first)?, Tensor::borrow("exp_avg_sq", second)?);
    let valid = valid.map(|valid| Tensor::borrow("valid", valid)).transpose()?;
    first.check_shape(&param.shape)?;
    second.check_shape(&param.shape)?;
    if let Some(valid) = &valid {
        valid.check_shape(&[param.shape.first().copied().unwrap_or(1)])?;
    }
    let all: Vec<_> = [&param, &gradient, &first, &second].into_iter().chain(&valid).collect();
    queue.run(py, || {
        let gradient = floats(queue, &gradient, &param.shape)?;
        let valid = valid.as_ref().map(|valid| valid.on(queue, DataType::BOOL)).transpose()?;
        let [values, first, second] =
            [&param, &first, &second].map(|it| it.in_place(queue, DataType::F32, &all));
        let (mut values, mut first, mut second) = (values?, first?, second?);
        let adam = Adam { learning_rate, betas: [beta1, beta2], epsilon };
        let (moments, selected) = ([first.out(), second.out()], valid.as_ref().map(Input::view));
        train::adam_step(&queue.device, adam, values.out(), gradient.view(), moments, selected)?;
        [values, first, second].into_iter().try_for_each(|updated| Ok(updated.finish()?))
    })
}

/// The opacities and the scales of the copies.
#[pyfunction]
pub fn relocate(
    queue: &Queue,
    opacities: Capsule,
    scales: Capsule,
    ratios: Capsule,
    max_copies: u32,
) -> Result<(Array, Array)> {
    let (py, opacities) = (opacities.py(), Tensor::borrow("opacities", opacities)?);
    let (scales, ratios) = (Tensor::borrow("scales", scales)?, Tensor::borrow("ratios", ratios)?);
    let [count] = opacities.shape[..] else { return Err(opacities.wrong_shape("(N)").into()) };
    ratios.check_shape(&[count])?;
    queue.run(py, || {
        let (opacities, scales) = (opacities.on(queue, DataType::F32)?, floats(queue, &scales, &[count, 3])?);
        let copies = ratios.on(queue, DataType::I32)?;
        let new = train::relocate(&queue.device, opacities.view(), scales.view(), copies.view(), max_copies)?;
        Ok((
            queue.give(new.opacities, vec![count], DataType::F32)?,
            queue.give(new.scales, vec![count, 3], DataType::F32)?,
        ))
    })
}

/// Moves the means in place.
#[pyfunction]
pub fn add_position_noise(
    queue: &Queue,
    means: Capsule,
    quats: Capsule,
    log_scales: Capsule,
    logits: Capsule,
    noise: Capsule,
    strength: f32,
) -> Result<()> {
    let (py, means, quats) = (means.py(), Tensor::borrow("means", means)?, Tensor::borrow("quats", quats)?);
    let (log_scales, noise) = (Tensor::borrow("log_scales", log_scales)?, Tensor::borrow("noise", noise)?);
    let logits = Tensor::borrow("opacity_logits", logits)?;
    let [count, 3] = means.shape[..] else { return Err(means.wrong_shape("(N, 3)").into()) };
    if logits.shape != [count, 1] {
        logits.check_shape(&[count])?;
    }
    queue.run(py, || {
        let mut means = means.in_place(queue, DataType::F32, &[&quats, &log_scales, &logits, &noise])?;
        let (quats, log_scales) =
            (floats(queue, &quats, &[count, 4])?, floats(queue, &log_scales, &[count, 3])?);
        let (logits, noise) = (logits.on(queue, DataType::F32)?, floats(queue, &noise, &[count, 3])?);
        let shapes = StoredShapes {
            quats: quats.view(),
            log_scales: log_scales.view(),
            opacity_logits: logits.view(),
        };
        train::add_position_noise(&queue.device, means.out(), shapes, noise.view(), strength)?;
        Ok(means.finish()?)
    })
}
