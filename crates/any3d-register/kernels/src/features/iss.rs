//! Keypoints by intrinsic shape signatures.

use core::ops::ControlFlow;

use any3d_cloud_kernels::normals::Moments;
use any3d_cloud_kernels::search::limits::Around;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

/// A least variance under this share of the largest is rounding error on a plane.
const FLAT: f32 = 2e-6;

arguments! {
    /// Finds the least variance of each neighbourhood, or zero if it has no distinct axes.
    pub struct Saliency<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The fewest points that one must have.
        pub enough: u32,
        /// The bound on the ratio of the second variance to the largest.
        pub gamma_21: f32,
        /// The bound on the ratio of the least to the second.
        pub gamma_32: f32,
        /// The result, by position.
        pub saliencies: Out<'a, f32>,
    }
}

impl MapKernel for Saliency<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (own, mut moments) = (self.around.entry(position).point(), Moments::default());
        self.around.for_each(
            position,
            #[inline(always)]
            |_, entry, _| moments.add(entry.point() - own),
        );
        let mut saliency = 0.0;
        if moments.count() >= self.enough.max(1) as f32 {
            let [least, second, largest] = moments.axes().values;
            if second < self.gamma_21 * largest && least < self.gamma_32 * second && least > FLAT * largest {
                saliency = least;
            }
        }
        self.saliencies.set(position, saliency);
    }
}

arguments! {
    /// Marks the salient points that have no more salient neighbour.
    pub struct MarkPeaks<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The fewest points that one must have.
        pub enough: u32,
        /// The result of [`Saliency`].
        pub saliencies: In<'a, f32>,
        /// The result, by index.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkPeaks<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let ((query, index), own) = (self.around.search.query(position), self.saliencies.get(position));
        let (mut is_peak, mut count) = (own > 0.0, 0);
        if is_peak {
            query.below(
                self.around.limit(position),
                #[inline(always)]
                |other, _, _| {
                    (is_peak, count) = (self.saliencies.get(other as usize) <= own, count + 1);
                    if is_peak { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
        }
        self.flags.set(index, (is_peak && count >= self.enough) as u8);
    }
}

entry_point!(map saliency: Saliency<'_>);
entry_point!(map mark_peaks: MarkPeaks<'_>);
