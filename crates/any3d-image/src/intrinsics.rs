//! The pinhole camera.

use any3d_cloud::check;
use any3d_runtime::{Element, Error, Result};

use crate::Image;
use crate::image::pixel_count;

/// A pinhole camera that looks along z, with x to the right and y down. Pixel centres lie at whole numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The number of pixels in a row.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The focal length across, in pixels.
    pub fx: f64,
    /// The focal length down.
    pub fy: f64,
    /// The column of the optical axis.
    pub cx: f64,
    /// Its row.
    pub cy: f64,
}

impl Intrinsics {
    /// The nominal camera of PrimeSense's sensors, such as the first Kinect and the Xtion.
    pub const PRIME_SENSE: Self =
        Self { width: 640, height: 480, fx: 525.0, fy: 525.0, cx: 319.5, cy: 239.5 };

    /// The depth camera of the second Kinect.
    pub const KINECT2_DEPTH: Self =
        Self { width: 512, height: 424, fx: 365.456, fy: 365.456, cx: 254.878, cy: 205.395 };

    /// The colour camera of the second Kinect.
    pub const KINECT2_COLOR: Self =
        Self { width: 1920, height: 1080, fx: 1059.9718, fy: 1059.9718, cx: 975.7193, cy: 545.9533 };

    /// The same camera, if its size is within the limit, its focal lengths are positive and all is finite in float32.
    pub fn checked(&self) -> Result<Self> {
        pixel_count("intrinsics", self.width, self.height)?;
        let single = |value: f64| f64::from(value as f32);
        check::positive("fx", single(self.fx))?;
        check::positive("fy", single(self.fy))?;
        check::finite("cx and cy", &[self.cx, self.cy].map(single))?;
        Ok(*self)
    }

    /// The same camera, if it is [sound](Self::checked) and has the size of this image.
    pub fn checked_for<T: Element>(&self, image: &Image<T>) -> Result<Self> {
        let (Self { width, height, .. }, [across, down]) = (*self, image.size());
        if [width, height] != [across, down] {
            let problem =
                format!("are those of {width} x {height} pixels, but the image has {across} x {down}");
            return Err(Error::argument("intrinsics", problem));
        }
        self.checked()
    }

    /// The camera of an image in which each pixel covers two by two of this one's. An odd last row or column is lost.
    pub fn halved(&self) -> Self {
        Self {
            width: self.width / 2,
            height: self.height / 2,
            fx: self.fx / 2.0,
            fy: self.fy / 2.0,
            cx: (self.cx - 0.5) / 2.0,
            cy: (self.cy - 0.5) / 2.0,
        }
    }

    /// The camera matrix, by rows.
    pub fn matrix(&self) -> [[f64; 3]; 3] {
        [[self.fx, 0.0, self.cx], [0.0, self.fy, self.cy], [0.0, 0.0, 1.0]]
    }
}
