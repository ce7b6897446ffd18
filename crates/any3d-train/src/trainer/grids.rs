//! The bilateral grids of all views, as they are learned.

use any3d_device::Divisor;
use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_train_kernels::bilateral::{COEFFICIENTS, CentreGrids, identity};

use super::settings::{BETAS, bias_corrections};
use super::{Settings, View};
use crate::{Adam, BilateralSlice, KERNELS, Positions, adam_step, total_variation_gradients};

/// Levels of grey, rows and columns.
const SIZE: [usize; 3] = [8, 16, 16];
const POINTS: usize = SIZE[0] * SIZE[1] * SIZE[2];
const FLOATS: usize = COEFFICIENTS * POINTS;

const RATE: f32 = 2e-3;
const VARIATION_WEIGHT: f32 = 10.0;

/// The rate rises over this many steps, so that the splats learn the colours first.
const WARM_UP: u32 = 1000;

const CENTRING_INTERVAL: u32 = 10;

pub(super) struct Grids {
    /// The values, and their two moments.
    pub arrays: [Buffer<f32>; 3],
    variation_weight: Buffer<f32>,
}

impl Grids {
    /// Without any saved values, grids that change nothing.
    pub fn upload(device: &Device, views: usize, saved: &[Vec<f32>; 3]) -> Result<Self> {
        let len = views * FLOATS;
        let arrays = if saved[0].is_empty() {
            let identities: Vec<_> = (0..len).map(|at| identity(at / POINTS % COEFFICIENTS)).collect();
            [device.upload(&identities)?, device.zeros(len)?, device.zeros(len)?]
        } else if saved.iter().all(|array| array.len() == len) {
            [device.upload(&saved[0])?, device.upload(&saved[1])?, device.upload(&saved[2])?]
        } else {
            return Err(Error::argument("grids", format!("must be those of {views} views")));
        };
        Ok(Self { arrays, variation_weight: device.upload(&[VARIATION_WEIGHT])? })
    }

    pub fn slice<'a>(&'a self, (nth, view): (usize, &View), colours: In<'a, [f32; 3]>) -> BilateralSlice<'a> {
        let positions = Positions::Raster { width: view.size[0] as usize, height: view.size[1] as usize };
        let grids = self.arrays[0].view().slice(nth * FLOATS..(nth + 1) * FLOATS);
        BilateralSlice { grids, size: SIZE, indices: None, colours, positions }
    }

    /// The gradients of all grids, and those of the colours that one of them changed.
    pub fn backward(
        &self,
        device: &Device,
        view: (usize, &View),
        colours: In<[f32; 3]>,
        by_result: In<[f32; 3]>,
    ) -> Result<(Buffer<f32>, Buffer<[f32; 3]>)> {
        let slice = self.slice(view, colours);
        let mut by_grids =
            total_variation_gradients(device, self.arrays[0].view(), SIZE, self.variation_weight.view())?;
        slice.add_grid_gradients(
            device,
            by_result,
            by_grids.out().slice(view.0 * FLOATS..(view.0 + 1) * FLOATS),
        )?;
        Ok((by_grids, slice.pixel_gradients(device, by_result, false)?.colours))
    }

    pub fn update(
        &mut self,
        device: &Device,
        (settings, step): (&Settings, u32),
        by_grids: In<f32>,
        is_running: In<u8>,
    ) -> Result<()> {
        let ((factor, epsilon), warmth) =
            (bias_corrections(step), 0.01 + 0.99 * step.min(WARM_UP) as f32 / WARM_UP as f32);
        let adam =
            Adam { learning_rate: RATE * warmth * settings.decay(step) * factor, betas: BETAS, epsilon };
        let [values, first, second] = &mut self.arrays;
        adam_step(device, adam, values.out(), by_grids, [first.out(), second.out()], Some(is_running))?;
        let kernel = CentreGrids { grids: values.out(), points: Divisor::new(POINTS as u32), is_running };
        device.map(
            &KERNELS,
            if step % CENTRING_INTERVAL == CENTRING_INTERVAL - 1 { FLOATS } else { 0 },
            kernel,
        )
    }
}
