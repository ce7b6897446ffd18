//! What a camera would see of a volume.

use any3d_cloud::PointCloud;
use any3d_fusion_kernels::ray_cast::{BoundDepths, CastRays};
use any3d_image::{Image, Intrinsics};
use any3d_runtime::{Buffer, Error, Result};

use crate::{KERNELS, Pose, TsdfVolume};

/// What to cast rays for. The default is all depths and colours, in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayCast {
    /// Rays start at this depth.
    pub min_depth: f64,
    /// Rays end at this depth.
    pub max_depth: f64,
    /// Whether to give colours, if the volume keeps any.
    pub colors: bool,
    /// Whether points and normals are in the camera's frame, and not the world's.
    pub in_camera_frame: bool,
}

impl Default for RayCast {
    fn default() -> Self {
        Self { min_depth: 0.0, max_depth: f64::INFINITY, colors: true, in_camera_frame: false }
    }
}

/// The first front of a surface along each pixel's ray.
#[derive(Clone, Debug)]
pub struct SurfaceMaps {
    /// Its depth along the camera's axis, or 0 where the ray meets none.
    pub depth: Image<f32>,
    /// Its x, y and z, or NaN.
    pub points: Image<f32>,
    /// Its unit normal, which points to the free side, or NaN.
    pub normals: Image<f32>,
    /// Its red, green and blue from 0 to 1, or zeros. An intensity fills all three.
    pub colors: Option<Image<f32>>,
}

struct Hits {
    depth: Buffer<f32>,
    points: Buffer<[f32; 3]>,
    normals: Buffer<[f32; 3]>,
    colors: Option<Buffer<[f32; 3]>>,
}

impl TsdfVolume {
    /// Queues a ray for each pixel, and waits for nothing. If tracking is lost, no ray is cast and none hits.
    pub fn ray_cast<'a>(
        &self,
        intrinsics: &Intrinsics,
        pose: impl Into<Pose<'a>>,
        options: RayCast,
    ) -> Result<SurfaceMaps> {
        let Hits { depth, points, normals, colors } = self.hits(intrinsics, pose.into(), options)?;
        let (width, height) = (intrinsics.width, intrinsics.height);
        let image = |vectors: Buffer<[f32; 3]>| Image::new(vectors.cast::<f32>(), width, height, 3);
        Ok(SurfaceMaps {
            depth: Image::new(depth, width, height, 1)?,
            points: image(points)?,
            normals: image(normals)?,
            colors: colors.map(image).transpose()?,
        })
    }

    /// Like [`Self::ray_cast`], as a cloud with a point for each pixel, which is NaN where the ray meets nothing.
    pub fn ray_cast_cloud<'a>(
        &self,
        intrinsics: &Intrinsics,
        pose: impl Into<Pose<'a>>,
        options: RayCast,
    ) -> Result<PointCloud> {
        let Hits { points, normals, colors, .. } = self.hits(intrinsics, pose.into(), options)?;
        PointCloud::new(points)?.with_normals(Some(normals.into()))?.with_colors(colors.map(Into::into))
    }

    fn hits(&self, intrinsics: &Intrinsics, pose: Pose, options: RayCast) -> Result<Hits> {
        let RayCast { min_depth, max_depth, in_camera_frame, .. } = options;
        if !(0.0..max_depth).contains(&min_depth) {
            let problem = format!("must be at least 0 and below `max_depth`, {max_depth}, not {min_depth}");
            return Err(Error::argument("min_depth", problem));
        }
        let (device, camera, blocks) = (self.device(), self.camera(intrinsics, pose)?, self.store.blocks());
        let (pixels, has_colors) =
            (intrinsics.width * intrinsics.height, options.colors && self.has_colors());
        let mut ranges = device.zeros(2 * camera.lens.tiles())?;
        let bound = BoundDepths { camera, blocks, ranges: ranges.out() };
        device.map(&KERNELS, self.store.count * BoundDepths::PARTS, bound)?;

        let (mut depth, mut points) = (device.allocate(pixels)?, device.allocate(pixels)?);
        let mut normals = device.allocate(pixels)?;
        let mut colors = device.allocate(if has_colors { pixels } else { 0 })?;
        let cast = CastRays {
            camera,
            blocks,
            directory: self.store.directory(),
            ranges: ranges.view(),
            truncation: (self.settings.truncation / self.settings.voxel_size) as f32,
            depths: [min_depth as f32, max_depth as f32],
            in_camera_frame,
            depth: depth.out(),
            points: points.out(),
            normals: normals.out(),
            colors: colors.out(),
        };
        device.groups(&KERNELS, cast.groups(), cast)?;
        Ok(Hits { depth, points, normals, colors: has_colors.then_some(colors) })
    }
}
