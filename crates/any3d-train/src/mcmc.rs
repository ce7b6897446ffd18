//! The two moves of the MCMC strategy (Kheradmand et al., 2024).

use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_train_kernels::position_noise::AddPositionNoise;
use any3d_train_kernels::relocation::{MAX_COPIES, Relocate};

use crate::KERNELS;
use crate::check::check_view;

/// What each copy of a splat gets.
#[derive(Debug)]
pub struct Relocated {
    /// From 0 to 1.
    pub opacities: Buffer<f32>,
    /// The standard deviations along each splat's axes.
    pub scales: Buffer<[f32; 3]>,
}

/// The opacities and scales at which some `copies` of each splat together look like it.
///
/// Counts are clamped between 1 and `max_copies`, which is at most 1024.
pub fn relocate(
    device: &Device,
    opacities: In<'_, f32>,
    scales: In<'_, [f32; 3]>,
    copies: In<'_, i32>,
    max_copies: u32,
) -> Result<Relocated> {
    let count = opacities.len();
    device.check_owns("opacities", &opacities)?;
    check_view(device, "scales", &scales, scales.len(), count)?;
    check_view(device, "copies", &copies, copies.len(), count)?;
    if !(1..=MAX_COPIES).contains(&max_copies) {
        return Err(Error::argument(
            "max_copies",
            format!("must be from 1 to {MAX_COPIES}, not {max_copies}"),
        ));
    }
    let mut new = Relocated { opacities: device.allocate(count)?, scales: device.allocate(count)? };
    let (new_opacities, new_scales) = (new.opacities.out(), new.scales.out());
    device.map(
        &KERNELS,
        count,
        Relocate { opacities, scales, copies, max_copies, new_opacities, new_scales },
    )?;
    Ok(new)
}

/// The shapes of splats as an optimiser holds them, before their activations.
#[derive(Clone, Copy, Debug)]
pub struct StoredShapes<'a> {
    /// Rotations as w, x, y, z, of any length.
    pub quats: In<'a, [f32; 4]>,
    /// The logarithms of the scales.
    pub log_scales: In<'a, [f32; 3]>,
    /// The logits of the opacities.
    pub opacity_logits: In<'a, f32>,
}

/// Moves each nearly transparent splat by its covariance times its `noise`, times `strength`.
///
/// A sigmoid gate halves the move at an opacity of 0.005, and all but stops it above 0.1. A splat whose move is
/// not finite, as with a zero quaternion, stays where it is.
pub fn add_position_noise(
    device: &Device,
    means: Out<'_, [f32; 3]>,
    shapes: StoredShapes<'_>,
    noise: In<'_, [f32; 3]>,
    strength: f32,
) -> Result<()> {
    let (count, StoredShapes { quats, log_scales, opacity_logits }) = (means.len(), shapes);
    device.check_owns("means", &means)?;
    check_view(device, "quats", &quats, quats.len(), count)?;
    check_view(device, "log_scales", &log_scales, log_scales.len(), count)?;
    check_view(device, "opacity_logits", &opacity_logits, opacity_logits.len(), count)?;
    check_view(device, "noise", &noise, noise.len(), count)?;
    device.map(
        &KERNELS,
        count,
        AddPositionNoise { means, quats, log_scales, opacity_logits, noise, strength },
    )
}
