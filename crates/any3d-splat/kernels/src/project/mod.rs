//! From splats in the world to their footprints in each image, and back for gradients.

mod backward;
mod ewa;
mod forward;
mod gaussian;
mod surfel;
mod unscented;

use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_device::math::{ceil, fma, ln, sqrt};
use any3d_device::{Argument, In, arguments};
pub use backward::ProjectBackward;
pub use ewa::Ewa;
pub use forward::{Pass, Project};
pub use gaussian::{Gaussian, Gaussians};
pub use surfel::Surfel;
pub use unscented::{SigmaPoints, Unscented};

use crate::MIN_ALPHA;
use crate::lens::Intrinsics;
use crate::pose::{Pose, PoseGradient};

/// A footprint ends at this many standard deviations.
const MAX_EXTENT: f32 = 3.33;

arguments! {
    /// The cameras, and the settings that every projection has.
    pub struct Views<'a> {
        /// From the world to each image's camera.
        pub poses: In<'a, [f32; 16]>,
        /// Each image's 3x3 matrix.
        pub intrinsics: In<'a, [f32; 9]>,
        /// The width and the height.
        pub size: [f32; 2],
        /// The least and the greatest depth.
        pub depths: [f32; 2],
        /// The variance that is added in the image.
        pub blur: f32,
        /// A splat is dropped unless one of its radii is greater.
        pub min_radius: f32,
        /// Whether the opacity makes up for the blur.
        pub is_antialiased: bool,
        /// Whether rows get the splat's opacity as a factor of theirs. If not, it only bounds the footprint.
        pub keeps_opacity: bool,
    }
}

/// A splat in one image, or the gradient of that.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// Half the size of a box around it, in pixels.
    pub radii: [f32; 2],
    /// The middle of that box.
    pub centre: [f32; 2],
    /// The mean's z for the camera.
    pub depth: f32,
    /// The factor of the opacity.
    pub compensation: f32,
    /// The upper triangle of the inverse covariance in the first row, or a surfel's map to pixels.
    pub shape: Mat3,
    /// A surfel's.
    pub normal: Vec3,
}

/// What one image adds to the gradients.
#[derive(Clone, Copy, Default)]
pub struct Pull {
    /// The mean's.
    pub mean: Vec3,
    /// The quaternion's.
    pub quat: Quat,
    /// The scales'.
    pub scale: Vec3,
    /// Symmetric.
    covariance: Mat3,
    pose: PoseGradient,
    /// The footprint's own, which the opacity's gradient needs.
    pub compensation: f32,
}

/// A way to find footprints.
pub trait Projection: Argument {
    /// Whether footprints have a map and a normal, and no conic.
    const IS_SURFEL: bool = false;
    /// What the forward kernel needs.
    const REGISTERS: u32 = 48;

    /// A splat's footprint, if the image sees it.
    fn project(&self, views: &Views, image: u32, splat: &impl Gaussian) -> Option<Footprint>;
}

/// A projection whose footprints have gradients.
pub trait Differentiable: Projection {
    /// The gradients from a footprint that exists.
    fn pull(&self, views: &Views, image: u32, splat: &impl Gaussian, by: &Footprint) -> Pull;

    /// Carries a pull on to the quaternion and the scales, if it stopped at the covariance.
    #[inline(always)]
    fn finish(_: &impl Gaussian, pull: Pull) -> Pull {
        pull
    }
}

impl Views<'_> {
    /// An image's map from the world.
    #[inline(always)]
    pub fn pose(&self, image: u32) -> Pose {
        Pose::new(self.poses.get(image as usize))
    }

    /// Its focal lengths and its principal point.
    #[inline(always)]
    pub fn intrinsics(&self, image: u32) -> Intrinsics {
        Intrinsics::new(self.intrinsics.get(image as usize))
    }

    /// The blurred covariance's inverse, and the factor that would keep the splat's integral as it was.
    #[inline(always)]
    fn blurred(&self, [xx, xy, yy]: [f32; 3]) -> Option<(Vec3, f32)> {
        let (wide_xx, wide_yy) = (xx + self.blur, yy + self.blur);
        let determinant = fma(wide_xx, wide_yy, -xy * xy);
        let inverse = 1.0 / determinant;
        let compensation = sqrt((fma(xx, yy, -xy * xy) * inverse).max(0.0));
        (determinant.is_normal() && determinant > 0.0)
            .then_some((Vec3::from([wide_yy, -xy, wide_xx]) * inverse, compensation))
    }

    /// The radii of a Gaussian with this covariance before the blur, whose opacity is dimmed by a factor.
    #[inline(always)]
    fn radii(&self, splat: &impl Gaussian, [xx, _, yy]: [f32; 3], dimming: f32) -> Option<[f32; 2]> {
        let mut extent = MAX_EXTENT;
        if let Some(opacity) = splat.opacity() {
            let opacity = opacity * dimming;
            (MIN_ALPHA..f32::INFINITY).contains(&opacity).then_some(())?;
            extent = extent.min(sqrt(2.0 * ln(opacity / MIN_ALPHA)));
        }
        Some([ceil(extent * sqrt(xx + self.blur)), ceil(extent * sqrt(yy + self.blur))])
    }

    /// The footprint, if it is finite, large enough and reaches the image.
    #[inline(always)]
    fn admit(&self, footprint: Footprint) -> Option<Footprint> {
        let Footprint { radii, centre, shape, .. } = footprint;
        let reaches = |axis: usize| {
            (radii[axis] > 0.0)
                & (centre[axis] + radii[axis] > 0.0)
                & (centre[axis] - radii[axis] < self.size[axis])
        };
        let is_finite = (shape.x + shape.y + shape.z).is_finite() & (radii[0] + radii[1]).is_finite();
        (is_finite & (radii[0].max(radii[1]) > self.min_radius) & reaches(0) & reaches(1))
            .then_some(footprint)
    }
}
