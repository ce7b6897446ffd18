//! The unscented transform of 3DGUT (Wu et al., 2025): seven points of a Gaussian through the exact camera.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::{fma, sqrt};
use any3d_device::{arguments, rolled};

use super::{Footprint, Gaussian, Projection, Views};
use crate::lens::{Lenses, Shutter};

arguments! {
    /// Where the seven points lie, how they are weighted, and which splats they let through.
    #[derive(Debug)]
    pub struct SigmaPoints {
        /// The points' distance from the mean grows with this.
        pub alpha: f32,
        /// Extra weight of the mean in the covariance.
        pub beta: f32,
        /// Added to the three dimensions in the points' distance.
        pub kappa: f32,
        /// How far outside the image a point may fall, in image sizes.
        pub margin: f32,
        /// Whether all points must fall within that, and not just one.
        pub needs_all: bool,
    }
}

impl Default for SigmaPoints {
    fn default() -> Self {
        Self { alpha: 0.1, beta: 2.0, kappa: 0.0, margin: 0.1, needs_all: true }
    }
}

arguments! {
    /// The projection of 3DGUT. Only the opacity gets a gradient through it.
    pub struct Unscented<'a> {
        /// The cameras.
        pub lenses: Lenses<'a>,
        /// The points.
        pub points: SigmaPoints,
    }
}

impl Projection for Unscented<'_> {
    const REGISTERS: u32 = 80;

    #[inline(always)]
    fn project(&self, views: &Views, image: u32, splat: &impl Gaussian) -> Option<Footprint> {
        let (camera, mean) = (self.lenses.camera(image), splat.mean());
        let first = camera.pose(0.0);
        let depth =
            if self.lenses.shutter == Shutter::Global { first } else { camera.pose(0.5) }.apply(mean).z;
        (views.depths[0]..=views.depths[1]).contains(&depth).then_some(())?;
        let (SigmaPoints { alpha, beta, kappa, margin, needs_all }, (quat, scale)) =
            (self.points, splat.orientation());
        let reach = alpha * alpha * (3.0 + kappa);
        let mut axes = quat.rotation().scale_columns(scale * sqrt(reach)).transposed();
        (axes.x + axes.y + axes.z).is_finite().then_some(())?;

        // Sums of offsets from the mean's pixel avoid the mean's large negative weight.
        let (mut middle, mut sum, mut squares, mut is_any_seen) = ([0.0; 2], [0.0; 2], [0.0; 3], false);
        for turn in rolled(7) {
            let point = if turn == 0 { mean } else { mean + axes.x };
            let (pixel, is_seen) = self.lenses.observe((&camera, &first), point, margin);
            (is_seen || !needs_all).then_some(())?;
            middle = if turn == 0 { pixel } else { middle };
            let (x, y) = (pixel[0] - middle[0], pixel[1] - middle[1]);
            sum = [sum[0] + x, sum[1] + y];
            squares = [fma(x, x, squares[0]), fma(x, y, squares[1]), fma(y, y, squares[2])];
            (axes, is_any_seen) = (Mat3::from_rows(axes.y, axes.z, -axes.x), is_any_seen | is_seen);
        }
        is_any_seen.then_some(())?;
        let (weight, extra) = (0.5 / reach, beta - alpha * alpha);
        let (x, y) = (weight * sum[0], weight * sum[1]);
        let moment = |square: f32, product: f32| fma(weight, square, extra * product);
        let flat = [moment(squares[0], x * x), moment(squares[1], x * y), moment(squares[2], y * y)];
        let (conic, compensation) = views.blurred(flat)?;
        views.admit(Footprint {
            radii: views.radii(splat, flat, compensation)?,
            centre: [middle[0] + x, middle[1] + y],
            depth,
            compensation: if views.is_antialiased { compensation } else { 1.0 },
            shape: Mat3 { x: conic, ..Mat3::ZERO },
            normal: Vec3::ZERO,
        })
    }
}
