//! Draws things that scatter themselves over pixels: points and lines.
//!
//! Atomics have 32 bits, so one pass finds each pixel's nearest depth, and a second the lowest index at that depth.
//! Both read before they write, and most marks are hidden by then. A third pass, over pixels, colours the winners.

use any3d_device::{Argument, MapKernel, Out, arguments, entry_point};

use crate::canvas::{Canvas, Surface, nearness};
use crate::lens::Window;
use crate::lines::Lines;
use crate::points::Points;

/// Some marks.
pub trait Marks: Argument {
    /// Calls `visit` with each pixel of the window that a piece of work covers, a positive depth and the mark's index.
    fn cover(&self, piece: usize, window: &Window, visit: impl Fn([u32; 2], f32, u32));

    /// A mark's depth and surface in a pixel that it covers.
    fn appearance(&self, mark: u32, window: &Window, pixel: [u32; 2]) -> (f32, Surface);
}

arguments! {
    /// The first two passes. It takes an index for each piece of work.
    pub struct Cover<'a, M: Marks> {
        /// What is drawn.
        pub marks: M,
        /// Where.
        pub window: Window,
        /// Its surfaces are unused.
        pub canvas: Canvas<'a>,
        /// Empty in the first pass. In the second, zeros that become the complements of the winners' indices.
        pub winners: Out<'a, u32>,
    }
}

impl<M: Marks> MapKernel for Cover<'_, M> {
    #[inline(always)]
    fn run(&self, piece: usize) {
        self.marks.cover(
            piece,
            &self.window,
            #[inline(always)]
            |pixel, depth, mark| {
                let (place, own) = (self.canvas.place(pixel), nearness(depth));
                if self.winners.is_empty() {
                    let nearest = self.canvas.nearness.atomic(place);
                    if nearest.load() < own {
                        nearest.max(own);
                    }
                } else if self.canvas.nearness.get(place) == own && self.winners.atomic(place).load() < !mark
                {
                    self.winners.atomic(place).max(!mark);
                }
            },
        );
    }
}

arguments! {
    /// The third pass. It takes the window's indices.
    pub struct Fill<'a, M: Marks> {
        /// What is drawn.
        pub marks: M,
        /// Where.
        pub window: Window,
        /// The result.
        pub canvas: Canvas<'a>,
        /// From the second pass. It leaves zeros.
        pub winners: Out<'a, u32>,
    }
}

impl<M: Marks> MapKernel for Fill<'_, M> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let Some(pixel) = self.window.pixel(index) else { return };
        let winner = self.winners.get(self.canvas.place(pixel));
        if winner != 0 {
            let (depth, surface) = self.marks.appearance(!winner, &self.window, pixel);
            self.canvas.put(pixel, depth, surface);
            self.winners.set(self.canvas.place(pixel), 0);
        }
    }
}

/// Whether something at this depth is in front of the camera, and its reciprocal is in range.
#[inline(always)]
pub(crate) fn is_ahead(depth: f32) -> bool {
    (1e-30..1e30).contains(&depth)
}

entry_point!(map cover_points: Cover<'_, Points<'_>>);
entry_point!(map fill_points: Fill<'_, Points<'_>>);
entry_point!(map cover_lines: Cover<'_, Lines<'_>>);
entry_point!(map fill_lines: Fill<'_, Lines<'_>>);
