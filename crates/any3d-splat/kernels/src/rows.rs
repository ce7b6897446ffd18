//! Where the results for each pair of an image and a splat stand.

use any3d_device::{Divisor, In, arguments};

/// The number of splats in a group of the kernels that visit each.
pub const ROW_LANES: u32 = 256;

arguments! {
    /// Dense rows run over all splats of each image in turn. Packed rows leave out the splats that it does not see.
    pub struct Rows<'a> {
        /// The number of images in a batch.
        pub cameras: Divisor,
        /// The number of splats in a batch.
        pub splats: u32,
        /// The number of groups that cover them.
        pub groups: Divisor,
        /// A bit for each lane of each image's groups, set if the splat is seen. If this is empty, all are.
        pub seen: In<'a, u32>,
        /// For each word of those bits, the number set before it. Empty unless rows are packed.
        pub starts: In<'a, u32>,
    }
}

impl Rows<'_> {
    /// The image or batch that a group works for, and its first splat there.
    #[inline(always)]
    pub(crate) fn locate(&self, group: usize) -> (u32, u32) {
        let (outer, inner) = self.groups.div_rem(group as u32);
        (outer, inner * ROW_LANES)
    }

    /// The same for an index of a map kernel, which has one for each lane of those groups.
    #[inline(always)]
    pub(crate) fn locate_lane(&self, index: usize) -> (u32, u32) {
        let (outer, first) = self.locate(index / ROW_LANES as usize);
        (outer, first + index as u32 % ROW_LANES)
    }

    /// The place of a splat in an array that has all splats for each batch, or for each image.
    #[inline(always)]
    pub(crate) fn dense(&self, outer: u32, splat: u32) -> usize {
        (outer * self.splats + splat) as usize
    }

    /// The place of an image's splat among the splats of all batches.
    #[inline(always)]
    pub(crate) fn source(&self, image: u32, splat: u32) -> usize {
        self.dense(self.cameras.div_rem(image).0, splat)
    }

    /// The images of a batch.
    #[inline(always)]
    pub(crate) fn images(&self, batch: u32) -> core::ops::Range<u32> {
        batch * self.cameras.get()..(batch + 1) * self.cameras.get()
    }

    #[inline(always)]
    pub(crate) fn word(&self, image: u32, splat: u32) -> usize {
        (image * self.groups.get() * (ROW_LANES / 32) + splat / 32) as usize
    }

    /// The row of a splat, if the image sees it.
    #[inline(always)]
    pub(crate) fn row(&self, image: u32, splat: u32) -> Option<usize> {
        let (word, bit) = (self.word(image, splat), 1 << (splat % 32));
        let bits = if self.seen.is_empty() { !0 } else { self.seen.get(word) };
        if splat >= self.splats || bits & bit == 0 {
            None
        } else if self.starts.is_empty() {
            Some(self.dense(image, splat))
        } else {
            Some((self.starts.get(word) + (bits & (bit - 1)).count_ones()) as usize)
        }
    }
}
