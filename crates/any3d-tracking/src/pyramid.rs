//! A frame, prepared for alignment at each level.

use any3d_device::{Divisor, Vec4};
use any3d_image::{Intrinsics, Rgbd};
use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_tracking_kernels::level::{Lens, Level};
use any3d_tracking_kernels::pyramid::{Describe, Halve, Start};

use crate::{KERNELS, Odometry};

/// There is no level with a shorter side.
const LEAST_SIDE: usize = 4;

/// The depths that count whatever the options say, in metres. Their squares' sums stay finite.
const WIDEST_RANGE: [f64; 2] = [1e-6, 1e6];

struct Layer {
    lens: Lens,
    surface: Buffer<Vec4<f32>>,
    shading: Buffer<Vec4<f32>>,
}

pub(crate) struct Pyramid {
    pub device: Device,
    /// Whether it shows a model, which lacks depth only for a camera that is lost.
    pub is_model: bool,
    /// From the finest.
    layers: Vec<Layer>,
}

fn lens(&Intrinsics { width, height, fx, fy, cx, cy }: &Intrinsics) -> Lens {
    Lens {
        width: Divisor::new(width as u32),
        height: height as u32,
        focal: [fx as f32, fy as f32],
        inverse_focal: [fx.recip() as f32, fy.recip() as f32],
        centre: [cx as f32, cy as f32],
    }
}

impl Pyramid {
    /// For a sensor's frame.
    pub fn of_frame(
        name: &'static str,
        frame: &Rgbd,
        intrinsics: &Intrinsics,
        options: &Odometry,
    ) -> Result<Self> {
        intrinsics.checked_for(frame.depth())?;
        let smoothed = match options.smoothing {
            Some(smoothing) => frame.smoothed(smoothing)?,
            None => frame.clone(),
        };
        Self::new(name, &smoothed, intrinsics, options, options.depth_range)
    }

    /// For a view of a model, which is smooth already and may reach further than the sensor.
    pub fn of_model(view: &Rgbd, intrinsics: &Intrinsics, options: &Odometry) -> Result<Self> {
        Ok(Self { is_model: true, ..Self::new("volume", view, intrinsics, options, WIDEST_RANGE)? })
    }

    fn new(
        name: &'static str,
        frame: &Rgbd,
        intrinsics: &Intrinsics,
        options: &Odometry,
        range: [f64; 2],
    ) -> Result<Self> {
        let (device, depths) = (frame.device().clone(), frame.depth().view());
        let intensity = match (options.term.color_share() > 0.0, frame.color()) {
            (false, _) => None,
            (true, Some(color)) => Some(color.to_intensity()?),
            (true, None) => return Err(Error::argument(name, "has no colour, which this term needs")),
        };
        let intensities = intensity.as_ref().map_or(In::EMPTY, |image| image.view());
        let (range, mut samples) = (
            range.map(|depth| depth.clamp(WIDEST_RANGE[0], WIDEST_RANGE[1]) as f32),
            device.allocate(depths.len())?,
        );
        device.map(&KERNELS, depths.len(), Start { depths, intensities, range, samples: samples.out() })?;

        let cameras = std::iter::successors(Some(*intrinsics), |camera| Some(camera.halved()));
        let cameras = cameras
            .take(options.iterations.len())
            .take_while(|camera| camera.width.min(camera.height) >= LEAST_SIDE);
        let mut layers = Vec::<Layer>::new();
        for camera in cameras {
            let (lens, pixels) = (lens(&camera), camera.width * camera.height);
            if let Some(finer) = layers.last() {
                let mut coarse = device.allocate(pixels)?;
                let kernel =
                    Halve { lens: finer.lens, fine: samples.view(), width: lens.width, coarse: coarse.out() };
                device.map(&KERNELS, pixels, kernel)?;
                samples = coarse;
            }
            let (mut surface, mut shading) =
                (device.allocate(pixels)?, device.allocate(if intensity.is_some() { pixels } else { 0 })?);
            let kernel =
                Describe { lens, samples: samples.view(), surface: surface.out(), shading: shading.out() };
            device.map(&KERNELS, pixels, kernel)?;
            layers.push(Layer { lens, surface, shading });
        }
        Ok(Self { device, is_model: false, layers })
    }

    /// Level 0 is the whole image. A small image lacks the coarse ones.
    pub fn level(&self, level: usize) -> Option<Level<'_>> {
        let Layer { lens, surface, shading } = self.layers.get(level)?;
        Some(Level { lens: *lens, surface: surface.view(), shading: shading.view() })
    }
}
