//! The splat that a projection takes, which a kernel may load in parts or hold in registers.

use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_device::{In, arguments};

/// One splat.
pub trait Gaussian {
    /// Its centre.
    fn mean(&self) -> Vec3;

    /// Its rotation, of any length, and its standard deviations.
    fn orientation(&self) -> (Quat, Vec3);

    /// Its covariance, if it has that in place of an orientation.
    fn covariance(&self) -> Option<Mat3>;

    /// The alpha at its centre. Without any it is one, and does not bound the footprint.
    fn opacity(&self) -> Option<f32>;
}

arguments! {
    /// The splats of each batch in turn.
    pub struct Gaussians<'a> {
        /// Their centres.
        pub means: In<'a, [f32; 3]>,
        /// w, x, y and z, of any length.
        pub quats: In<'a, [f32; 4]>,
        /// Standard deviations.
        pub scales: In<'a, [f32; 3]>,
        /// Upper triangles, in place of the two above if this is not empty.
        pub covariances: In<'a, [f32; 6]>,
        /// These may be empty.
        pub opacities: In<'a, f32>,
    }
}

/// The splat at an index.
impl Gaussian for (&Gaussians<'_>, usize) {
    #[inline(always)]
    fn mean(&self) -> Vec3 {
        self.0.means.get(self.1).into()
    }

    #[inline(always)]
    fn orientation(&self) -> (Quat, Vec3) {
        (self.0.quats.get(self.1).into(), self.0.scales.get(self.1).into())
    }

    #[inline(always)]
    fn covariance(&self) -> Option<Mat3> {
        if self.0.covariances.is_empty() {
            None
        } else {
            Some(Mat3::symmetric(self.0.covariances.get(self.1)))
        }
    }

    #[inline(always)]
    fn opacity(&self) -> Option<f32> {
        if self.0.opacities.is_empty() { None } else { Some(self.0.opacities.get(self.1)) }
    }
}
