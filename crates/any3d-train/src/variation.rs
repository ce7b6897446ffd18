//! The smoothness penalty of bilateral grids.

use any3d_device::Divisor;
use any3d_runtime::{Buffer, Device, In, Result};
use any3d_train_kernels::bilateral::{Differences, VALUES_PER_GROUP, VariationGradients, VariationSums};

use crate::KERNELS;
use crate::check::{check_shape, check_view};
use crate::total::total;

/// One value: the mean squared difference of neighbours along each of three axes, summed over the axes.
///
/// `grids` holds any number of volumes of `size`, which has the slowest axis first. An axis of one point adds nothing.
pub fn total_variation(device: &Device, grids: In<'_, f32>, size: [usize; 3]) -> Result<Buffer<f32>> {
    let differences = differences(device, grids, size)?;
    let mut sums = device.allocate(grids.len().div_ceil(VALUES_PER_GROUP))?;
    device.groups(&KERNELS, sums.len(), VariationSums { differences, sums: sums.out() })?;
    total(device, sums.view(), 1.0)
}

/// The gradient with respect to the grids, given one value: that with respect to their [`total_variation`].
pub fn total_variation_gradients(
    device: &Device,
    grids: In<'_, f32>,
    size: [usize; 3],
    upstream: In<'_, f32>,
) -> Result<Buffer<f32>> {
    let differences = differences(device, grids, size)?;
    check_view(device, "upstream", &upstream, upstream.len(), 1)?;
    let mut gradients = device.allocate(grids.len())?;
    device.map(
        &KERNELS,
        grids.len(),
        VariationGradients { differences, upstream, gradients: gradients.out() },
    )?;
    Ok(gradients)
}

fn differences<'a>(device: &Device, values: In<'a, f32>, size: [usize; 3]) -> Result<Differences<'a>> {
    device.check_owns("grids", &values)?;
    let [levels, height, width] = if values.is_empty() { [1; 3] } else { size };
    let count = values.len() / levels.max(1) / height.max(1) / width.max(1);
    check_shape("grids", values.len(), &[count, levels, height, width])?;
    let sides = [width, height, levels];
    let weights =
        sides.map(|side| if side > 1 { 1.0 / (values.len() / side * (side - 1)) as f32 } else { 0.0 });
    Ok(Differences { values, size: sides.map(|side| Divisor::new(side as u32)), weights })
}
