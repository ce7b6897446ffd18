//! Brings a photo and a rendering into the form in which they are compared, with a pixel at each index.

use any3d_device::math::fma;
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

/// The pixel that does not count: white with no alpha. Other pixels with no alpha are stored black.
pub const MASKED: u32 = 0x00ff_ffff;

arguments! {
    /// Puts a photo over a background. Where it is [`MASKED`], the target is the rendering itself.
    pub struct ComposeTargets<'a> {
        /// Red, green, blue and straight alpha, from the lowest byte.
        pub photo: In<'a, u32>,
        /// Red, green and blue.
        pub background: [f32; 3],
        /// What the targets will be compared with.
        pub rendering: In<'a, [f32; 3]>,
        /// The output.
        pub targets: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for ComposeTargets<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let word = self.photo.get(pixel);
        let byte = |nth: usize| (word >> (8 * nth) & 0xff) as f32 * (1.0 / 255.0);
        let channel = |nth: usize| fma(byte(3), byte(nth) - self.background[nth], self.background[nth]);
        self.targets.set(
            pixel,
            if word == MASKED { self.rendering.get(pixel) } else { [channel(0), channel(1), channel(2)] },
        );
    }
}

arguments! {
    /// Drops the gradients that [`MASKED`] pixels have through the SSIM of their neighbours.
    ///
    /// Their targets follow them, so nothing would ever balance that pull.
    pub struct ClearMasked<'a> {
        /// As for [`ComposeTargets`].
        pub photo: In<'a, u32>,
        /// The gradients of the colours.
        pub by_colors: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for ClearMasked<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        if self.photo.get(pixel) == MASKED {
            self.by_colors.set(pixel, [0.0; 3]);
        }
    }
}

arguments! {
    /// Copies the colours out of pixels that end in a depth.
    pub struct DropDepths<'a> {
        /// The input.
        pub pixels: In<'a, Vec4<f32>>,
        /// The output.
        pub colors: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for DropDepths<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let [red, green, blue, _] = self.pixels.get(pixel).0;
        self.colors.set(pixel, [red, green, blue]);
    }
}

entry_point!(map compose_targets: ComposeTargets<'_>);
entry_point!(map clear_masked: ClearMasked<'_>);
entry_point!(map drop_depths: DropDepths<'_>);
