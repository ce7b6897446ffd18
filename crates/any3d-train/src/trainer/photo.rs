//! A photo on a device.

use std::sync::Arc;

use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_train_kernels::step::{ClearMasked, ComposeTargets, MASKED};

use super::View;
use crate::KERNELS;

/// A photo on a device, in four bytes a pixel. Clones share it.
#[derive(Clone, Debug)]
pub struct Photo {
    pub(super) words: Arc<Buffer<u32>>,
    pub(super) has_alpha: bool,
    has_mask: bool,
}

impl Photo {
    /// Takes red, green, blue and straight alpha by rows. A pixel for which `mask` is false does not count.
    pub fn upload(device: &Device, pixels: &[[u8; 4]], mask: Option<&[bool]>) -> Result<Self> {
        if let Some(mask) = mask.filter(|mask| mask.len() != pixels.len()) {
            return Err(Error::argument(
                "mask",
                format!("has {} pixels, and the photo {}", mask.len(), pixels.len()),
            ));
        }
        let mut words: Vec<_> =
            pixels.iter().map(|&pixel| if pixel[3] == 0 { 0 } else { u32::from_le_bytes(pixel) }).collect();
        for (word, &counts) in words.iter_mut().zip(mask.unwrap_or_default()) {
            *word = if counts { *word } else { MASKED };
        }
        let has_alpha = words.iter().fold(false, |any, &word| any | (word != MASKED) & (word >> 24 != 0xff));
        Ok(Self { words: Arc::new(device.upload(&words)?), has_alpha, has_mask: mask.is_some() })
    }

    pub(super) fn check(&self, device: &Device, view: &View) -> Result<()> {
        device.check_owns("photo", &self.words.view())?;
        let (len, [width, height]) = (self.words.len(), view.size);
        if len != view.pixels() {
            return Err(Error::argument(
                "photo",
                format!("has {len} pixels, but its view has {width} x {height}"),
            ));
        }
        Ok(())
    }

    /// What a rendering on this background should look like.
    pub(super) fn targets(
        &self,
        device: &Device,
        background: [f32; 3],
        rendering: In<[f32; 3]>,
    ) -> Result<Buffer<[f32; 3]>> {
        let (photo, mut targets) = (self.words.view(), device.allocate(self.words.len())?);
        device.map(
            &KERNELS,
            photo.len(),
            ComposeTargets { photo, background, rendering, targets: targets.out() },
        )?;
        Ok(targets)
    }

    /// Makes the gradients zero where the photo does not count.
    pub(super) fn clear_masked(&self, device: &Device, by_colors: Out<[f32; 3]>) -> Result<()> {
        let len = if self.has_mask { self.words.len() } else { 0 };
        device.map(&KERNELS, len, ClearMasked { photo: self.words.view(), by_colors })
    }
}
