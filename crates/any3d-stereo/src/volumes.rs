//! From two images to the volume of their costs, and from that to the paths' volumes.

use any3d_device::Divisor;
use any3d_image::Image;
use any3d_runtime::{Backend, Buffer, Device, Result};
use any3d_stereo_kernels::aggregate::{Aggregate, LANES, SERIAL_PATHS};
use any3d_stereo_kernels::census::{Census, Frame, Level, REACH};
use any3d_stereo_kernels::cost::Costs;
use any3d_stereo_kernels::volume::{Block, Shape};

use crate::KERNELS;

/// A sample of an image that can be matched: `u8`, `u16` or `f32`.
pub trait Sample: sealed::Framed {}

mod sealed {
    use super::*;

    pub trait Framed: Level {
        fn frame(device: &Device, count: usize, kernel: Frame<'_, Self>) -> Result<()>;
    }
}

macro_rules! samples {
    ($($sample:ty),*) => {$(
        impl Sample for $sample {}

        impl sealed::Framed for $sample {
            fn frame(device: &Device, count: usize, kernel: Frame<'_, Self>) -> Result<()> {
                device.map(&KERNELS, count, kernel)
            }
        }
    )*};
}

samples!(u8, u16, f32);

/// Both images in grey, with their edges repeated.
pub(crate) fn framed<T: Sample>(left: &Image<T>, right: &Image<T>) -> Result<Buffer<f32>> {
    let (pitch, height) = (left.width() as u32 + 2 * REACH[0], left.height() as u32);
    let count = (pitch * (height + 2 * REACH[1])) as usize;
    let mut framed = left.device().allocate(2 * count)?;
    let kernel = Frame {
        left: left.view(),
        right: right.view(),
        channels: left.channels() as u32,
        pitch: Divisor::new(pitch),
        height,
        framed: framed.out(),
    };
    T::frame(left.device(), count, kernel)?;
    Ok(framed)
}

/// The cost of each pixel at each disparity.
pub(crate) fn costs(framed: Buffer<f32>, shape: Shape) -> Result<Buffer<Block>> {
    let (device, pixels, width) = (framed.device(), shape.pixels() as usize, Divisor::new(shape.width));
    let (mut codes, mut costs) = (device.allocate(2 * pixels)?, device.allocate(shape.all_blocks())?);
    let census = Census { framed: framed.view(), width, height: shape.height, codes: codes.out() };
    device.map(&KERNELS, 2 * pixels, census)?;
    let kernel = Costs { shape, width, codes: codes.view(), costs: costs.out() };
    device.map(&KERNELS, pixels << shape.team_bits, kernel)?;
    Ok(costs)
}

/// What each direction's paths add to the costs.
pub(crate) fn additions(
    costs: &Buffer<Block>,
    shape: Shape,
    directions: usize,
    [step, jump]: [u32; 2],
) -> Result<Buffer<Block>> {
    let device = costs.device();
    let mut additions = device.allocate(directions * costs.len())?;
    let group_paths =
        if device.info().backend == Backend::Cpu { SERIAL_PATHS } else { LANES >> shape.team_bits };
    let kernel =
        Aggregate { shape, group_paths, step, jump, costs: costs.view(), additions: additions.out() };
    device.groups(&KERNELS, kernel.groups(directions), kernel)?;
    Ok(additions)
}
