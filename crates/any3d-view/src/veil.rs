//! All that light passes through in a frame.

use any3d_device::Vec4;
use any3d_runtime::{Buffer, Device, Result};
use any3d_view_kernels::canvas::Canvas;
use any3d_view_kernels::splats::BlendSplats;
use any3d_view_kernels::veil::{self, MarchMedia};

use crate::frame::spread;
use crate::media::MediaSet;
use crate::pinhole::View;
use crate::splats::{self, Binned};
use crate::{KERNELS, Look, Object, Style};

pub(crate) struct Veil {
    splats: Option<Binned>,
    media: Option<MediaSet>,
    /// Each pixel's colour and depth, or none.
    pub colors: Buffer<Vec4<f32>>,
    pub alphas: Buffer<f32>,
}

impl Veil {
    /// Does all that the samples of a frame share.
    pub fn new(
        device: &Device,
        (splats, volumes): (&[Object], &[(Object, Style)]),
        has_opaque: bool,
        view: &View,
        look: &Look,
    ) -> Result<Self> {
        if let ([only], [], false) = (splats, volumes, has_opaque) {
            let images = splats::alone(only, view)?;
            return Ok(Self {
                splats: None,
                media: None,
                colors: images.colors.cast(),
                alphas: images.alphas,
            });
        }
        let (media, splats) =
            (MediaSet::new(device, volumes, view, look)?, Binned::new(device, splats, view)?);
        let len = if splats.is_some() || media.is_some() { view.pixels() } else { 0 };
        Ok(Self { splats, media, colors: device.allocate(len)?, alphas: device.allocate(len)? })
    }

    pub fn has_media(&self) -> bool {
        self.media.is_some()
    }

    /// Draws a frame's `nth` sample, up to the canvas's depths.
    pub fn draw(&mut self, device: &Device, view: &View, canvas: Canvas, nth: u32) -> Result<()> {
        let lists = Binned::lists(self.splats.as_ref());
        let veil = veil::Veil { colors: self.colors.out(), alphas: self.alphas.out() };
        let Some(media) = self.media.as_ref().map(|set| set.media(nth)) else {
            return device.groups(
                &KERNELS,
                lists.starts.len(),
                BlendSplats { height: view.size[1], canvas, lists, veil },
            );
        };
        let (lens, window, turn) = (view.lens(), view.whole(), spread(nth, 0.618_033_989) as f32);
        device.map(&KERNELS, window.indices(), MarchMedia { lens, window, canvas, lists, media, turn, veil })
    }
}
