//! Structural similarity, and its gradient.

use std::array;

use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_train_kernels::ssim::{Pixels, RADIUS, SsimBackward, SsimForward, Tiling};

use crate::check::check_view;
use crate::total::total;
use crate::{Images, KERNELS};

/// Which pixels the mean takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// All of them, with zeros beyond the border.
    Same,
    /// Those whose window lies within the image.
    Valid,
}

/// Structural similarity (Wang et al., 2004) with an 11 x 11 Gaussian window of deviation 1.5, for each channel.
///
/// Its results are the same on every device, bit for bit, and no call waits for the device.
#[derive(Clone, Copy, Debug)]
pub struct Ssim<'a> {
    images: Images<'a>,
    targets: Images<'a>,
    weights: Option<Images<'a>>,
    padding: Padding,
    constants: [f32; 2],
    distance_weight: f32,
    wants_map: bool,
    wants_derivatives: bool,
}

/// The result of [`Ssim::run`].
#[derive(Debug)]
pub struct Similarity {
    /// One value, which for an empty batch is NaN.
    pub mean: Buffer<f32>,
    /// The unweighted similarity of every pixel, in the layout of the first images.
    pub map: Option<Buffer<f32>>,
    /// What [`Ssim::backward`] needs: three values for each of the images'.
    pub derivatives: Option<Buffer<f32>>,
}

impl<'a> Ssim<'a> {
    /// The usual constants, for values from 0 to 1.
    pub const CONSTANTS: [f32; 2] = [0.01 * 0.01, 0.03 * 0.03];

    /// Compares images with targets of the same shape. Their layouts may differ.
    pub fn new(images: Images<'a>, targets: Images<'a>, padding: Padding) -> Self {
        let constants = Self::CONSTANTS;
        Self {
            images,
            targets,
            weights: None,
            padding,
            constants,
            distance_weight: 0.0,
            wants_map: false,
            wants_derivatives: false,
        }
    }

    /// Sets what keeps the luminance term and the structure term from dividing by zero.
    pub fn constants(self, constants: [f32; 2]) -> Self {
        Self { constants, ..self }
    }

    /// Multiplies each pixel's similarity by a weight, such as a mask. The mean still divides by the number of pixels.
    pub fn weights(self, weights: Option<Images<'a>>) -> Self {
        Self { weights, ..self }
    }

    /// Adds this multiple of the mean absolute difference over all pixels to the mean, in the same two passes.
    pub fn plus_distance(self, distance_weight: f32) -> Self {
        Self { distance_weight, ..self }
    }

    /// Whether to give [`Similarity::map`].
    pub fn map(self, wants_map: bool) -> Self {
        Self { wants_map, ..self }
    }

    /// Whether to give [`Similarity::derivatives`].
    pub fn derivatives(self, wants_derivatives: bool) -> Self {
        Self { wants_derivatives, ..self }
    }

    /// Compares the images.
    pub fn run(&self, device: &Device) -> Result<Similarity> {
        let (tiles, len) = (self.tiles(device)?, self.images.len());
        let mut map = self.wants_map.then(|| device.allocate(len)).transpose()?;
        let mut derivatives = self.wants_derivatives.then(|| device.allocate(3 * len)).transpose()?;
        let mut sums = device.allocate(tiles.map_or(0, |(tiling, _)| tiling.count()))?;
        if let Some((tiling, terms)) = tiles {
            let (images, all) = (self.images.pixels, derivatives.as_mut().map(Buffer::out));
            let kernel = SsimForward {
                tiling,
                images,
                targets: self.targets.pixels,
                weights: self
                    .weights
                    .map_or(Pixels { values: In::EMPTY, ..images }, |weights| weights.pixels),
                constants: self.constants,
                margin: self.margin(),
                distance_weight: self.distance_weight * terms / len as f32,
                sums: sums.out(),
                map: map.as_mut().map_or(Out::EMPTY, Buffer::out),
                derivatives: array::from_fn(|at| {
                    all.map_or(Out::EMPTY, |all| all.slice(at * len..(at + 1) * len))
                }),
            };
            device.groups(&KERNELS, tiling.count(), kernel)?;
        }
        let mean = total(device, sums.view(), tiles.map_or(0.0, |(_, terms)| terms))?;
        Ok(Similarity { mean, map, derivatives })
    }

    /// The gradient with respect to the first images, in their layout.
    ///
    /// `derivatives` come from [`Self::run`], and `upstream` is one value: the gradient with respect to the mean.
    pub fn backward(
        &self,
        device: &Device,
        derivatives: In<'_, f32>,
        upstream: In<'_, f32>,
    ) -> Result<Buffer<f32>> {
        let (tiles, len) = (self.tiles(device)?, self.images.len());
        check_view(device, "derivatives", &derivatives, derivatives.len(), 3 * len)?;
        check_view(device, "upstream", &upstream, upstream.len(), 1)?;
        let mut gradients = device.allocate(len)?;
        if let Some((tiling, terms)) = tiles {
            let kernel = SsimBackward {
                tiling,
                images: self.images.pixels,
                targets: self.targets.pixels,
                derivatives: array::from_fn(|at| derivatives.slice(at * len..(at + 1) * len)),
                distance_weight: self.distance_weight * terms / len as f32,
                upstream,
                terms,
                gradients: gradients.out(),
            };
            device.groups(&KERNELS, tiling.count(), kernel)?;
        }
        Ok(gradients)
    }

    fn margin(&self) -> u32 {
        if self.padding == Padding::Valid { RADIUS } else { 0 }
    }

    /// Checks the input, and gives its tiles and the number of terms in the mean unless it is empty.
    fn tiles(&self, device: &Device) -> Result<Option<(Tiling, f32)>> {
        let shape = self.images.shape;
        for (name, images) in
            [("images", Some(self.images)), ("targets", Some(self.targets)), ("weights", self.weights)]
        {
            let Some(images) = images else { continue };
            device.check_owns(name, &images.pixels)?;
            if images.shape != shape {
                return Err(Error::argument(
                    name,
                    format!("must have the shape {shape:?}, not {:?}", images.shape),
                ));
            }
        }
        if self.images.len() == 0 {
            return Ok(None);
        }
        let ([images, channels, height, width], border) = (shape.map(|side| side as u32), 2 * self.margin());
        if height.min(width) <= border {
            let problem =
                format!("is valid, which needs images of at least 11 x 11 pixels, not {width} x {height}");
            return Err(Error::argument("padding", problem));
        }
        let terms = images * channels * (height - border) * (width - border);
        Ok(Some((Tiling::new([images, channels, height, width]), terms as f32)))
    }
}
