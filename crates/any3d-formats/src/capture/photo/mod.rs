//! From a view's files to pixels, and the camera that fits them.

mod fit;
mod mask;
mod shrink;
mod undistort;

use std::array::from_fn;

use super::{Camera, Lens, View};
use crate::error::bail;
use crate::{Result, read_image};

/// A view's pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Photo {
    /// The camera of these pixels, which also gives their size.
    pub camera: Camera,
    /// RGBA by rows. Colours are not multiplied by alpha, which is 255 if the file has none.
    pub pixels: Vec<[u8; 4]>,
    /// False for each pixel that must not count. [`View::load`] gives `None` if they all count.
    pub mask: Option<Vec<bool>>,
}

impl Photo {
    /// A photo in which every pixel counts.
    pub fn new(camera: Camera, pixels: Vec<[u8; 4]>) -> Self {
        Self { camera, pixels, mask: None }
    }
}

impl View {
    /// Reads the photo and its mask, on the calling thread.
    ///
    /// `downscale`, at least 1, divides the size of the photo's file. With `undistort` the result is a
    /// pinhole's. Without it, [`Lens::Distorted`] and [`Lens::Fisheye`] are kept too.
    pub fn load(&self, downscale: f64, undistort: bool) -> Result<Photo> {
        if !(downscale >= 1.0 && downscale.is_finite()) {
            bail!(Invalid, "the downscale factor is {downscale}, but it must be a number of at least 1");
        }
        let in_photo = |error: crate::Error| error.in_file(&self.photo);
        self.camera.validate().map_err(in_photo)?;
        let image = read_image(&self.photo)?;
        let orientation = image.exif_orientation;
        let (pixels, size) = fit::pixels(image, orientation, self.camera.size).map_err(in_photo)?;

        let wanted = size.map(|side| ((f64::from(side) / downscale).round() as u32).max(1));
        let is_resampled = match self.camera.lens {
            Lens::Pinhole => false,
            Lens::Distorted { .. } | Lens::Fisheye { .. } => undistort,
            _ => true,
        };
        // Undistorting at twice the final size hides the blur of interpolation, at a bounded cost.
        let working = if is_resampled { from_fn(|i| size[i].min(2 * wanted[i])) } else { wanted };
        let mut photo = shrink::photo(Photo::new(self.camera.resized(size), pixels), working);
        if let Some(path) = &self.mask {
            photo.mask = Some(mask::resized(&mask::read(path, orientation, size)?, working));
        }
        if is_resampled {
            photo = shrink::photo(undistort::photo(&photo), wanted);
        }
        photo.mask.take_if(|mask| !mask.contains(&false));
        Ok(photo)
    }
}

/// Keeps the colour of an area that is wholly transparent, and shows nowhere else.
const LEAST_ALPHA: f32 = 1e-6;

/// A weighted mean of pixels, in which each colour also counts by its alpha.
#[derive(Clone, Copy, Default)]
struct Blend([f32; 4]);

impl Blend {
    #[inline]
    fn add_pixel(&mut self, [r, g, b, a]: [u8; 4], weight: f32) {
        self.add(Self([r, g, b, 1].map(f32::from)), weight * f32::from(a).max(LEAST_ALPHA));
    }

    #[inline]
    fn add(&mut self, other: Self, weight: f32) {
        self.0 = from_fn(|i| self.0[i] + other.0[i] * weight);
    }

    #[inline]
    fn mean(self, total_weight: f32) -> [u8; 4] {
        let alpha = self.0[3];
        let divisors = [alpha, alpha, alpha, total_weight];
        from_fn(|i| (self.0[i] / divisors[i] + 0.5) as u8)
    }
}
