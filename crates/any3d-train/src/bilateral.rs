//! Slicing bilateral grids of colour transforms (Wang et al., 2024), and its gradients.

use any3d_device::Divisor;
use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_train_kernels::bilateral::{
    COEFFICIENTS, GridGradients, Grids, PIXELS_PER_GROUP, PixelGradients, Slice, Slicing,
};

use crate::KERNELS;
use crate::check::{check_shape, check_view};

/// Beyond this an `f32` cannot tell a grid's points apart.
const MAX_SIDE: usize = 1 << 24;

/// Where each pixel lies in its image, from 0 to 1 along the columns and the rows. Others count as the border.
#[derive(Clone, Copy, Debug)]
pub enum Positions<'a> {
    /// One position for each pixel.
    Given(In<'a, [f32; 2]>),
    /// The pixels come row by row, and the outermost lie on the border.
    Raster {
        /// The number of columns.
        width: usize,
        /// The number of rows.
        height: usize,
    },
}

/// Transforms each pixel's colour by the affine matrix that a grid holds at its position and its grey value.
///
/// A pixel whose grid does not exist, or whose position is NaN, becomes NaN and passes on no gradient.
#[derive(Clone, Copy, Debug)]
pub struct BilateralSlice<'a> {
    /// By grid, element of the 3 x 4 matrix, level of grey, row and column.
    pub grids: In<'a, f32>,
    /// The levels, rows and columns of each grid.
    pub size: [usize; 3],
    /// The grid of each image, from the end if negative. Without them there is one image for each grid.
    pub indices: Option<In<'a, i64>>,
    /// The RGB pixels of equally large images.
    pub colours: In<'a, [f32; 3]>,
    /// Where they lie.
    pub positions: Positions<'a>,
}

/// The gradients of slicing with respect to each pixel.
#[derive(Debug)]
pub struct PixelGradient {
    /// With respect to its colour.
    pub colours: Buffer<[f32; 3]>,
    /// With respect to its position, if that was asked for.
    pub positions: Option<Buffer<[f32; 2]>>,
}

impl<'a> BilateralSlice<'a> {
    /// The new colours.
    pub fn run(&self, device: &Device) -> Result<Buffer<[f32; 3]>> {
        let slicing = self.slicing(device)?;
        let mut result = device.allocate(self.colours.len())?;
        device.map(&KERNELS, self.colours.len(), Slice { slicing, result: result.out() })?;
        Ok(result)
    }

    /// The gradient with respect to the grids, given that with respect to the new colours.
    ///
    /// Its terms add up in an order that may vary. It is fastest when pixels that follow each other lie close together.
    pub fn grid_gradients(&self, device: &Device, gradients: In<'_, [f32; 3]>) -> Result<Buffer<f32>> {
        let mut result = device.zeros(self.grids.len())?;
        self.add_grid_gradients(device, gradients, result.out())?;
        Ok(result)
    }

    pub(crate) fn add_grid_gradients(
        &self,
        device: &Device,
        gradients: In<'_, [f32; 3]>,
        result: Out<'_, f32>,
    ) -> Result<()> {
        let slicing = self.slicing(device)?;
        check_view(device, "gradients", &gradients, gradients.len(), self.colours.len())?;
        let groups = gradients.len().div_ceil(PIXELS_PER_GROUP);
        device.groups(&KERNELS, groups, GridGradients { slicing, gradients, result })
    }

    /// The gradients with respect to the pixels, given that with respect to the new colours.
    pub fn pixel_gradients(
        &self,
        device: &Device,
        gradients: In<'_, [f32; 3]>,
        to_positions: bool,
    ) -> Result<PixelGradient> {
        let (slicing, count) = (self.slicing(device)?, self.colours.len());
        check_view(device, "gradients", &gradients, gradients.len(), count)?;
        let mut colours = device.allocate(count)?;
        let mut positions = to_positions.then(|| device.allocate(count)).transpose()?;
        let (by_colour, by_position) = (colours.out(), positions.as_mut().map_or(Out::EMPTY, Buffer::out));
        device.map(&KERNELS, count, PixelGradients { slicing, gradients, by_colour, by_position })?;
        Ok(PixelGradient { colours, positions })
    }

    fn checked_grids(&self, device: &Device) -> Result<Grids<'a>> {
        device.check_owns("grids", &self.grids)?;
        if let Some(side) = self.size.iter().find(|side| !(1..=MAX_SIDE).contains(*side)) {
            return Err(Error::argument(
                "grids",
                format!("must have 1 to 2^24 points along each axis, not {side}"),
            ));
        }
        let [levels, height, width] = self.size;
        let count = self.grids.len() / COEFFICIENTS / levels / height / width;
        check_shape("grids", self.grids.len(), &[count, COEFFICIENTS, levels, height, width])?;
        // No grids may have any size, whose volume must not overflow.
        let size = if count == 0 { [1; 3] } else { [width, height, levels].map(|side| side as u32) };
        Ok(Grids { values: self.grids, count: count as u32, size })
    }

    fn slicing(&self, device: &Device) -> Result<Slicing<'a>> {
        let (grids, colours, indices) =
            (self.checked_grids(device)?, self.colours, self.indices.unwrap_or(In::EMPTY));
        device.check_owns("colours", &colours)?;
        device.check_owns("indices", &indices)?;
        check_shape("colours", colours.len(), &[colours.len()])?;
        let images = self.indices.map_or(grids.count as usize, |indices| indices.len());
        if !colours.len().is_multiple_of(images) {
            let problem = format!("has {} pixels, which {images} images cannot share", colours.len());
            return Err(Error::argument("colours", problem));
        }
        let (positions, raster) = match self.positions {
            Positions::Given(positions) => {
                check_view(device, "positions", &positions, positions.len(), colours.len())?;
                (positions, [1, 1])
            }
            Positions::Raster { .. } if colours.is_empty() => (In::EMPTY, [1, 1]),
            Positions::Raster { width, height }
                if colours.len().is_multiple_of(width.saturating_mul(height)) =>
            {
                (In::EMPTY, [width, height])
            }
            Positions::Raster { width, height } => {
                let problem =
                    format!("has {} pixels, which fill no images of {width} x {height}", colours.len());
                return Err(Error::argument("colours", problem));
            }
        };
        let per_image = Divisor::new((colours.len() / images.max(1)).max(1) as u32);
        Ok(Slicing {
            grids,
            indices,
            colours,
            positions,
            per_image,
            raster: raster.map(|side| Divisor::new(side as u32)),
        })
    }
}
