//! The cloud that a frame sees.

use any3d_cloud::{PointCloud, Transform, check};
use any3d_device::Divisor;
use any3d_device::linear::{Mat3, Vec3};
use any3d_image_kernels::project::{BackProject, Lattice, MarkDepths};
use any3d_image_kernels::samples::Samples;
use any3d_primitives::compact;
use any3d_runtime::{In, Result};

use crate::depth::limit;
use crate::{Color, Intrinsics, KERNELS, MAX_PIXELS, Rgbd};

/// How a frame becomes a cloud. By default each pixel with a depth gives a point in the camera's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// From the camera to the world.
    pub pose: Transform,
    /// Takes every so many pixels across and down, from the first.
    pub stride: usize,
    /// Depths from this on count as none.
    pub max_depth: f64,
    /// Whether pixels with no depth give points of NaN, so that the cloud keeps the image's order.
    pub keeps_holes: bool,
    /// Whether to find normals from the neighbouring pixels. They face the camera, or are zero for want of neighbours.
    pub with_normals: bool,
}

impl Default for Projection {
    fn default() -> Self {
        Self {
            pose: Transform::IDENTITY,
            stride: 1,
            max_depth: f64::INFINITY,
            keeps_holes: false,
            with_normals: false,
        }
    }
}

/// The linear part and the translation, as kernels take them.
pub(crate) fn parts(transform: &Transform) -> (Mat3, Vec3) {
    let single = |vector: [f64; 3]| Vec3::from(vector.map(|value| value as f32));
    let [x, y, z] = transform.linear().map(single);
    (Mat3::from_rows(x, y, z), single(transform.translation()))
}

impl Rgbd {
    /// The points that it sees, by rows, with its colours if it has any.
    pub fn to_cloud(&self, intrinsics: &Intrinsics, projection: Projection) -> Result<PointCloud> {
        let (device, Intrinsics { width, height, fx, fy, cx, cy }) =
            (self.device(), intrinsics.checked_for(self.depth())?);
        let stride = check::at_least_one("stride", projection.stride)?.min(MAX_PIXELS);
        let lattice = Lattice {
            depths: self.depth().view(),
            width: width as u32,
            height: height as u32,
            stride: stride as u32,
            columns: Divisor::new(width.div_ceil(stride).max(1) as u32),
            limit: limit("max_depth", projection.max_depth)?,
        };
        let pixels = width.div_ceil(stride) * height.div_ceil(stride);
        let chosen = match projection.keeps_holes {
            true => None,
            false => {
                let mut flags = device.allocate(pixels)?;
                device.map(&KERNELS, pixels, MarkDepths { lattice, flags: flags.out() })?;
                Some(compact(device, flags.view())?)
            }
        };
        let count = chosen.as_ref().map_or(pixels, |chosen| chosen.len());
        let vectors = |is_wanted| device.allocate::<[f32; 3]>(if is_wanted { count } else { 0 });
        let (has_colors, has_normals) = (self.color().is_some(), projection.with_normals);
        let (mut points, mut colors, mut normals) =
            (vectors(true)?, vectors(has_colors)?, vectors(has_normals)?);
        let (turn, eye) = parts(&projection.pose);
        let kernel = BackProject {
            lattice,
            chosen: chosen.as_ref().map_or(In::EMPTY, |chosen| chosen.view()),
            color: match self.color() {
                Some(Color::Rgb(image)) => image.samples(),
                Some(Color::Intensity(image)) => image.samples(),
                None => Samples::EMPTY,
            },
            focal: [fx as f32, fy as f32],
            centre: [cx as f32, cy as f32],
            turn,
            eye,
            points: points.out().cast(),
            colors: colors.out().cast(),
            normals: normals.out().cast(),
        };
        device.map(&KERNELS, count, kernel)?;
        PointCloud::new(points)?
            .with_colors(has_colors.then(|| colors.into()))?
            .with_normals(has_normals.then(|| normals.into()))
    }
}
