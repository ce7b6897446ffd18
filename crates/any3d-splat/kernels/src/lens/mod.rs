//! Camera models: their first-order form for EWA splatting, and their exact form for 3DGUT.

mod camera;
mod distortion;
mod exact;
pub(crate) mod linearised;

use any3d_device::arguments;
pub use camera::{CAMERA_FLOATS, Lenses, PrepareCameras};

arguments! {
    /// How a direction from the camera maps to a pixel.
    pub enum CameraModel {
        /// Perspective, with OpenCV's distortion if there are coefficients.
        Pinhole,
        /// Parallel rays along z.
        Orthographic,
        /// Equidistant, with OpenCV's distortion if there are coefficients.
        Fisheye,
        /// A polynomial between the angle and the distance from the centre. See [`FTheta`].
        FTheta,
    }
}

arguments! {
    /// The order in which a sensor is read, while the camera moves from its pose to its end pose.
    #[allow(missing_docs)]
    pub enum Shutter {
        TopToBottom,
        LeftToRight,
        BottomToTop,
        RightToLeft,
        /// All at once.
        Global,
    }
}

arguments! {
    /// The lens of [`CameraModel::FTheta`]. Polynomials start with their constant term.
    #[derive(Debug, Default)]
    pub struct FTheta {
        /// From pixels off the centre to radians off the axis.
        pub distance_to_angle: [f32; 6],
        /// The other way.
        pub angle_to_distance: [f32; 6],
        /// Whether `distance_to_angle` defines the lens. The other polynomial only starts the search for an inverse.
        pub is_defined_by_distance: bool,
        /// Larger angles are taken for this one.
        pub max_angle: f32,
        /// c, d and e of the matrix `[[c, d], [e, 1]]`, which maps offsets from the centre to pixels.
        pub skew: [f32; 3],
    }
}

/// The focal lengths and the principal point.
#[derive(Clone, Copy)]
pub struct Intrinsics {
    /// In pixels.
    pub focal: [f32; 2],
    /// In pixels.
    pub centre: [f32; 2],
}

impl Intrinsics {
    /// From a 3x3 matrix by rows, whose skew is ignored.
    #[inline(always)]
    pub(crate) fn new(matrix: [f32; 9]) -> Self {
        Self { focal: [matrix[0], matrix[4]], centre: [matrix[2], matrix[5]] }
    }

    #[inline(always)]
    pub(crate) fn pixel(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        use any3d_device::math::fma;
        [fma(x, self.focal[0], self.centre[0]), fma(y, self.focal[1], self.centre[1])]
    }

    #[inline(always)]
    pub(crate) fn normalise(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [(x - self.centre[0]) / self.focal[0], (y - self.centre[1]) / self.focal[1]]
    }
}
