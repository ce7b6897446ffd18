//! Lists which rows each pixel blends within a part of its cell's list, for callers that composite by themselves.

use any3d_device::math::{fast_exp2, fma};
use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point};

use super::{Block, Canvas, GROUP_BLOCKS, Lists, MAX_ALPHA, MIN_LIGHT, PIXELS};
use crate::shape::{Ellipses, MIN_EXPONENT, Shape, Surfels};

arguments! {
    /// Takes an index for each pixel of each of blending's groups. It runs twice: to count, and then to write.
    pub struct ListHits<'a, S: Shape> {
        /// The footprints of dense rows.
        pub shape: S,
        /// The images.
        pub canvas: Canvas<'a>,
        /// Each cell's rows.
        pub lists: Lists<'a>,
        /// The part of each list, from its start.
        pub part: [u32; 2],
        /// The light that reaches that part in each pixel.
        pub lights: In<'a, f32>,
        /// The number of rows in an image.
        pub splats: Divisor,
        /// Each pixel's number of hits, or nothing the second time.
        pub counts: Out<'a, u64>,
        /// The sums of those before each pixel, or nothing the first time.
        pub starts: In<'a, u64>,
        /// Each hit's splat.
        pub hit_splats: Out<'a, u64>,
        /// Each hit's pixel among those of all images.
        pub hit_pixels: Out<'a, u64>,
    }
}

impl<S: Shape> MapKernel for ListHits<'_, S> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (blocks, pixel) = (index / PIXELS, (index % PIXELS) as u32);
        let Some(block) = self.canvas.block(blocks / GROUP_BLOCKS as usize, blocks as u32 % GROUP_BLOCKS)
        else {
            return;
        };
        let Some(place) = self.canvas.place(block, pixel) else { return };
        let (selection, frame) = (self.lists.select(block), self.shape.frame(block.image, block.middle()));
        let Some(ray) = self.shape.ray(&frame, Block::offset(pixel)) else { return };
        let [start, end] = self.part.map(|offset| selection.start.saturating_add(offset).min(selection.end));
        let (mut light, mut count) = (self.lights.get(place), 0);
        for entry in start..end {
            let row = self.lists.rows.get(entry as usize);
            let exists = (row as usize) < self.shape.rows();
            let exponent = exists.then(|| S::exponent(&self.shape.form(row as usize, &frame), ray));
            let Some(exponent) = exponent.filter(|&exponent| exponent >= MIN_EXPONENT) else { continue };
            light = fma(-fast_exp2(exponent).min(MAX_ALPHA), light, light);
            if light <= MIN_LIGHT {
                break;
            }
            if !self.starts.is_empty() {
                let hit = (self.starts.get(place) + count) as usize;
                self.hit_splats.set(hit, self.splats.div_rem(row).1 as u64);
                self.hit_pixels.set(hit, place as u64);
            }
            count += 1;
        }
        if !self.counts.is_empty() {
            self.counts.set(place, count);
        }
    }
}

entry_point!(map list_ellipse_hits: ListHits<'_, Ellipses<'_>>);
entry_point!(map list_surfel_hits: ListHits<'_, Surfels<'_>>);
