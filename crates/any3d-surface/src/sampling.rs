//! Trilinear sampling, and its gradients.

use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_surface_kernels::sampling::{Channels, PointGradients, Sample, Sampled, ValueGradients};

use crate::{ChannelLayout, Grid, KERNELS};

/// Interpolates a grid at points in the world, and gives all channels of each point in turn.
///
/// A point beyond the grid takes the value at the border, and one that is not finite gives NaN.
pub fn sample(device: &Device, grid: &Grid<'_>, points: In<'_, [f32; 3]>) -> Result<Buffer<f32>> {
    let grid = channels(device, grid, points)?;
    let mut values = device.allocate(points.len().saturating_mul(grid.count))?;
    device.map(&KERNELS, points.len(), Sample { grid, points, values: values.out() })?;
    Ok(values)
}

/// The gradient with respect to the grid's stored values, given that with respect to the result of [`sample`].
///
/// Its terms add up in an order that may vary.
pub fn sample_value_gradients(
    device: &Device,
    grid: &Grid<'_>,
    points: In<'_, [f32; 3]>,
    gradients: In<'_, f32>,
) -> Result<Buffer<f32>> {
    let sampled = sampled(device, grid, points, gradients)?;
    let mut result = device.zeros(grid.samples.count())?;
    device.map(&KERNELS, points.len(), ValueGradients { sampled, result: result.out() })?;
    Ok(result)
}

/// The gradient with respect to the points, given that with respect to the result of [`sample`].
pub fn sample_point_gradients(
    device: &Device,
    grid: &Grid<'_>,
    points: In<'_, [f32; 3]>,
    gradients: In<'_, f32>,
) -> Result<Buffer<[f32; 3]>> {
    let sampled = sampled(device, grid, points, gradients)?;
    let mut result = device.allocate(points.len())?;
    device.map(&KERNELS, points.len(), PointGradients { sampled, result: result.out() })?;
    Ok(result)
}

fn sampled<'a>(
    device: &Device,
    grid: &Grid<'a>,
    points: In<'a, [f32; 3]>,
    gradients: In<'a, f32>,
) -> Result<Sampled<'a>> {
    let grid = channels(device, grid, points)?;
    device.check_owns("gradients", &gradients)?;
    if Some(gradients.len()) != points.len().checked_mul(grid.count) {
        let problem = format!(
            "has {} elements, for {} points of {} channels",
            gradients.len(),
            points.len(),
            grid.count
        );
        return Err(Error::argument("gradients", problem));
    }
    Ok(Sampled { grid, points, gradients })
}

fn channels<'a>(device: &Device, grid: &Grid<'a>, points: In<'_, [f32; 3]>) -> Result<Channels<'a>> {
    device.check_owns("grid", &grid.samples)?;
    device.check_owns("points", &points)?;
    if let Some(side) = grid.size.iter().find(|side| !points.is_empty() && !(1..=1 << 31).contains(*side)) {
        return Err(Error::argument(
            "grid",
            format!("must have 1 to 2^31 points along each axis, not {side}"),
        ));
    }
    if !points.len().is_multiple_of(grid.batch) {
        return Err(Error::argument(
            "points",
            format!("has {} rows, which {} grids cannot share", points.len(), grid.batch),
        ));
    }
    let grid_stride = grid.samples.count() / grid.batch.max(1);
    let (point_stride, channel_stride) = match grid.layout {
        ChannelLayout::Planar => (1, grid_stride / grid.channels.max(1)),
        ChannelLayout::Interleaved => (grid.channels, 1),
    };
    Ok(Channels {
        samples: grid.samples,
        size: grid.size.map(|side| side as u32),
        count: grid.channels,
        point_stride,
        channel_stride,
        grid_stride,
        points_per_grid: points.len() / grid.batch.max(1),
        to_index: grid.placement.to_index,
        slope: grid.slope as f32,
        intercept: grid.intercept as f32,
    })
}
