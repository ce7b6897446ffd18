//! Colours of any number of channels that look the same from all sides. Each index takes one channel of one splat.

use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point};

use crate::{Columns, ROW_LANES, Rows};

arguments! {
    /// How the colours are stored. Launches take `channels` indices for each lane of the rows' groups.
    pub struct PlainLayout<'a> {
        /// The number of channels.
        pub channels: Divisor,
        /// Whether each image has its own colours, and not each batch.
        pub is_per_image: bool,
        /// Who is seen.
        pub rows: Rows<'a>,
    }
}

impl PlainLayout<'_> {
    /// The image or batch, the splat and the channel of an index.
    #[inline(always)]
    fn locate(&self, index: usize) -> (u32, u32, usize) {
        // Whole groups' worth of indices are divided off first, since a GPU divides large numbers slowly.
        let (blocks, lanes) = (index / ROW_LANES as usize, index as u32 % ROW_LANES);
        let (group, block) = self.channels.div_rem(blocks as u32);
        let ((outer, first), (splat, channel)) =
            (self.rows.locate(group as usize), self.channels.div_rem(block * ROW_LANES + lanes));
        (outer, first + splat, channel as usize)
    }

    #[inline(always)]
    fn place(&self, row: usize, channel: usize) -> usize {
        row * self.channels.get() as usize + channel
    }
}

arguments! {
    /// Gives each row of each image its splat's colour.
    pub struct CopyColors<'a> {
        /// The layout.
        pub layout: PlainLayout<'a>,
        /// The splats' colours.
        pub values: In<'a, f32>,
        /// The rows' colours. Those of splats that are not seen are left as they are.
        pub colors: Out<'a, f32>,
    }
}

impl MapKernel for CopyColors<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (PlainLayout { rows, is_per_image, .. }, (image, splat, channel)) =
            (self.layout, self.layout.locate(index));
        if let Some(row) = rows.row(image, splat) {
            let owner = if is_per_image { rows.dense(image, splat) } else { rows.source(image, splat) };
            self.colors
                .set(self.layout.place(row, channel), self.values.get(self.layout.place(owner, channel)));
        }
    }
}

arguments! {
    /// Sums the rows' gradients for each owner of colours: each image, or each batch.
    pub struct CopyColorsBackward<'a> {
        /// The layout.
        pub layout: PlainLayout<'a>,
        /// The rows' gradients.
        pub by_colors: Columns<'a>,
        /// What each row's gradients are multiplied by, unless this is empty.
        pub factors: In<'a, f32>,
        /// The splats' gradients.
        pub by_values: Out<'a, f32>,
    }
}

impl MapKernel for CopyColorsBackward<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (rows, (outer, splat, channel)) = (self.layout.rows, self.layout.locate(index));
        if splat < rows.splats {
            let images = if self.layout.is_per_image { outer..outer + 1 } else { rows.images(outer) };
            let sum = images.filter_map(|image| rows.row(image, splat)).fold(0.0, |sum, row| {
                sum + self.by_colors.at(row, channel)
                    * if self.factors.is_empty() { 1.0 } else { self.factors.get(row) }
            });
            self.by_values.set(self.layout.place(rows.dense(outer, splat), channel), sum);
        }
    }
}

entry_point!(map copy_colors: CopyColors<'_>);
entry_point!(map copy_colors_backward: CopyColorsBackward<'_>);
