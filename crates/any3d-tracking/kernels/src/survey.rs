//! Measures how well the final pose fits.

use any3d_cloud_kernels::normals::Moments;
use any3d_cloud_kernels::sum_kernel;
use any3d_cloud_kernels::sums::Tiles;
use any3d_device::{In, arguments};

use crate::level::Level;
use crate::solve::Progress;

/// The [`Moments`] of the target's points that agree with the source's, their squared distances, the number that were
/// compared, and the numbers of usable pixels in the source and in the target.
pub const SURVEY_SUMS: usize = 14;

arguments! {
    /// Adds up the [`SURVEY_SUMS`].
    #[allow(missing_docs)]
    pub struct Survey<'a> {
        pub tiles: Tiles<'a>,
        pub progress: In<'a, Progress>,
        pub source: Level<'a>,
        pub target: Level<'a>,
        /// Depths agree if they differ by at most this.
        pub tolerance: f32,
    }
}

impl Survey<'_> {
    #[inline(always)]
    fn add(&self, index: usize, sums: &mut [f32; SURVEY_SUMS]) {
        sums[13] += if self.target.patch(index).is_some() { 1.0 } else { 0.0 };
        let Some(source) = self.source.patch(index) else { return };
        sums[12] += 1.0;
        let point = self.progress.get(0).solver.pose.apply(source.point());
        let Some(target) = self.target.patch_behind(point, 1.0 / point.z) else { return };
        sums[11] += 1.0;
        if (point.z - target.depth).abs() <= self.tolerance {
            let (mut moments, distance) =
                (Moments(core::array::from_fn(|at| sums[at])), (point - target.point()).dot(target.normal));
            moments.add(target.point());
            any3d_device::unroll::<10>(|at| sums[at] = moments.0[at]);
            sums[10] += distance * distance;
        }
    }
}

sum_kernel!(survey: Survey<'_>, SURVEY_SUMS);
