//! The census transform (Zabih and Woodfill): a bit for each neighbour in a window, set if it is darker.
//!
//! Both images first become grey, with their edges repeated, so that no window needs a test.

use any3d_device::{Divisor, Element, In, MapKernel, Out, arguments, entry_point};

/// How far a window reaches across and down from its centre.
pub const REACH: [u32; 2] = [4, 3];

/// The bits of a pixel's code.
pub const BITS: u32 = (2 * REACH[0] + 1) * (2 * REACH[1] + 1) - 1;

/// A sample of an image.
pub trait Level: Element + Into<f32> {}

impl<T: Element + Into<f32>> Level for T {}

arguments! {
    /// Gives one pixel of the framed grey images: the left one's rows, and then the right one's.
    pub struct Frame<'a, T: Level> {
        /// The left image.
        pub left: In<'a, T>,
        /// The right image.
        pub right: In<'a, T>,
        /// The samples of a pixel.
        pub channels: u32,
        /// The pixels in a row with its frame.
        pub pitch: Divisor,
        /// The rows of an image.
        pub height: u32,
        /// The result.
        pub framed: Out<'a, f32>,
    }
}

impl<T: Level> Frame<'_, T> {
    #[inline(always)]
    fn grey(&self, image: In<'_, T>, pixel: u32) -> f32 {
        let sample = |channel| image.get((pixel * self.channels + channel) as usize).into();
        if self.channels < 3 { sample(0) } else { 0.299 * sample(0) + 0.587 * sample(1) + 0.114 * sample(2) }
    }
}

impl<T: Level> MapKernel for Frame<'_, T> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (row, column) = self.pitch.div_rem(index as u32);
        let width = self.pitch.get() - 2 * REACH[0];
        let pixel = row.saturating_sub(REACH[1]).min(self.height - 1) * width
            + column.saturating_sub(REACH[0]).min(width - 1);
        self.framed.set(index, self.grey(self.left, pixel));
        self.framed.set(self.framed.len() / 2 + index, self.grey(self.right, pixel));
    }
}

arguments! {
    /// Gives one pixel's code: the left image's, and then the right one's.
    pub struct Census<'a> {
        /// From [`Frame`].
        pub framed: In<'a, f32>,
        /// The pixels in a row.
        pub width: Divisor,
        /// The rows of an image.
        pub height: u32,
        /// The result.
        pub codes: Out<'a, u64>,
    }
}

impl MapKernel for Census<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        const ACROSS: usize = 2 * REACH[0] as usize + 1;
        let (row, column) = self.width.div_rem(index as u32);
        let pitch = self.width.get() as usize + ACROSS - 1;
        let top = if row < self.height { row } else { row + 2 * REACH[1] };
        let corner = top as usize * pitch + column as usize;
        let centre = self.framed.get(corner + REACH[1] as usize * pitch + REACH[0] as usize);
        let mut code = 0;
        // The centre is never darker than itself, so its own bit counts for nothing.
        for down in 0..2 * REACH[1] as usize + 1 {
            let start = corner + down * pitch;
            let levels = self.framed.slice(start..start + ACROSS);
            let bits =
                (0..ACROSS).fold(0, |bits, across| bits | u32::from(levels.get(across) < centre) << across);
            code = code << ACROSS | u64::from(bits);
        }
        self.codes.set(index, code);
    }
}

entry_point!(map frame_u8: Frame<'_, u8>);
entry_point!(map frame_u16: Frame<'_, u16>);
entry_point!(map frame_f32: Frame<'_, f32>);
entry_point!(map census: Census<'_>);
