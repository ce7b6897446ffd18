//! The first stage: a row for each splat in each image.

mod backward;

use any3d_device::Entry;
use any3d_primitives::exclusive_scan;
use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::project::{Ewa, Pass, Project, Projection, Surfel, Unscented, Views};
pub use backward::{RowGradients, SceneGradients, Wanted};

use crate::scene::Sizes;
use crate::{CameraModel, Cameras, KERNELS, Scene, SigmaPoints, check};

/// How a splat's footprint is found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Method {
    /// 3DGS: through the camera's Jacobian at the mean.
    Ewa,
    /// 2DGS: a flat splat along its first two axes, through a pinhole.
    Surfel,
    /// 3DGUT: seven points through any lens and shutter. The footprint has no gradient.
    Unscented(SigmaPoints),
}

/// The settings of projection.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Projector {
    /// By default 3DGS.
    pub method: Method,
    /// The least and the greatest z of a mean that is seen. By default 0.01 and 1e10.
    pub depths: [f32; 2],
    /// The variance in pixels that is added to each footprint but a surfel's. By default 0.3.
    pub blur: f32,
    /// A splat is seen only if one of its radii is greater. By default zero.
    pub min_radius: f32,
    /// Whether a row's opacity makes up for the blur.
    pub is_antialiased: bool,
    /// Whether splats that an image does not see get no row, and not one of zeros. It costs a wait for the device.
    pub is_packed: bool,
    /// Whether a row's opacity has the splat's own as a factor, as by default. Else it is the compensation alone.
    pub keeps_opacity: bool,
    /// Whether the normals of surfels are in the world's frame, as by default, and not the camera's.
    pub has_world_normals: bool,
}

impl Default for Projector {
    fn default() -> Self {
        Self {
            method: Method::Ewa,
            depths: [0.01, 1e10],
            blur: 0.3,
            min_radius: 0.0,
            is_antialiased: false,
            is_packed: false,
            keeps_opacity: true,
            has_world_normals: true,
        }
    }
}

/// Rows, in the order of their images and then of their splats.
#[derive(Debug)]
#[non_exhaustive]
pub struct Projected {
    /// Half the size of a box around the footprint, in pixels. Zero where the splat is not seen.
    pub radii: Buffer<[i32; 2]>,
    /// The middle of that box.
    pub centres: Buffer<[f32; 2]>,
    /// The mean's z for the camera.
    pub depths: Buffer<f32>,
    /// See [`Projector::keeps_opacity`].
    pub opacities: Buffer<f32>,
    /// The upper triangle of the footprint's inverse covariance, or a surfel's normal on the camera's side.
    pub vectors: Buffer<[f32; 3]>,
    /// For a surfel, the matrix by rows from (u, v, 1) in its plane to homogeneous pixels.
    pub maps: Buffer<[f32; 9]>,
    /// The row's channels, which are unspecified where the splat is not seen.
    pub colors: Buffer<f32>,
    /// A packed row's image.
    pub images: Buffer<u64>,
    /// A packed row's splat in its batch.
    pub splats: Buffer<u64>,
    /// For [`Visibility`].
    pub seen: Buffer<u32>,
    /// For [`Visibility`].
    pub starts: Buffer<u32>,
}

/// All that the backward pass needs of a projection, about two bits for each splat. It must be as that gave it.
#[derive(Clone, Copy, Debug)]
pub struct Visibility<'a> {
    /// Which splats each image sees.
    pub seen: In<'a, u32>,
    /// Where their packed rows are.
    pub starts: In<'a, u32>,
    /// The number of rows.
    pub rows: usize,
}

impl Projected {
    /// What the backward pass needs.
    pub fn visibility(&self) -> Visibility<'_> {
        Visibility { seen: self.seen.view(), starts: self.starts.view(), rows: self.radii.len() }
    }
}

impl Projector {
    fn check(&self, device: &Device, scene: &Scene) -> Result<Sizes> {
        let Scene { splats, colors, cameras, .. } = scene;
        cameras.check(device)?;
        let sizes = splats.check(device, cameras.poses.len())?;
        colors.check(device, sizes)?;
        let is_followed = match self.method {
            Method::Ewa => !cameras.need_exact_lenses(),
            Method::Surfel => !cameras.need_exact_lenses() && cameras.model == CameraModel::Pinhole,
            Method::Unscented(SigmaPoints { alpha, kappa, .. }) => {
                let has_reach = alpha * alpha * (3.0 + kappa) > 0.0;
                check::that(has_reach, "sigma_points", || {
                    "must have alpha other than 0, and kappa above -3".into()
                })?;
                true
            }
        };
        check::that(is_followed, "cameras", || {
            "have a lens or a shutter that needs the unscented projection".into()
        })?;
        let is_oriented = splats.covariances.is_empty() || matches!(self.method, Method::Ewa);
        check::that(is_oriented, "covariances", || {
            "cannot stand in for quaternions and scales but in 3DGS".into()
        })?;
        Ok(sizes)
    }

    /// What a kernel needs to project splats into these cameras.
    #[doc(hidden)]
    pub fn views<'a>(&self, cameras: &Cameras<'a>) -> Views<'a> {
        Views {
            poses: cameras.poses,
            intrinsics: cameras.intrinsics,
            size: cameras.size.map(|side| side as f32),
            depths: self.depths,
            blur: self.blur,
            min_radius: self.min_radius,
            is_antialiased: self.is_antialiased,
            keeps_opacity: self.keeps_opacity,
        }
    }

    /// Finds each splat's footprint and colour in each image of its batch. There may be 2^31 - 256 such pairs.
    pub fn project(&self, device: &Device, scene: &Scene) -> Result<Projected> {
        let sizes = self.check(device, scene)?;
        match self.method {
            Method::Ewa => self.run(device, scene, sizes, Ewa { model: scene.cameras.model }),
            Method::Surfel => {
                self.run(device, scene, sizes, Surfel { has_world_normals: self.has_world_normals })
            }
            Method::Unscented(points) => {
                let prepared = scene.cameras.prepare(device)?;
                self.run(device, scene, sizes, Unscented { lenses: scene.cameras.lenses(&prepared), points })
            }
        }
    }

    fn run<P: Projection>(
        &self,
        device: &Device,
        scene: &Scene,
        sizes: Sizes,
        projection: P,
    ) -> Result<Projected>
    where
        for<'a> Project<'a, P>: Entry,
    {
        let (mut seen, groups) = (device.allocate(sizes.words())?, sizes.images() * sizes.groups);
        let blank = Project {
            projection,
            gaussians: scene.splats.gaussians(),
            views: self.views(&scene.cameras),
            rows: sizes.rows(In::EMPTY, In::EMPTY),
            pass: Pass::Dense,
            seen: Out::EMPTY,
            counts: Out::EMPTY,
            radii: Out::EMPTY,
            centres: Out::EMPTY,
            depths: Out::EMPTY,
            opacities: Out::EMPTY,
            vectors: Out::EMPTY,
            maps: Out::EMPTY,
            images: Out::EMPTY,
            splats: Out::EMPTY,
        };
        let (starts, len) = if self.is_packed {
            let mut counts = device.allocate(sizes.words())?;
            device.groups(
                &KERNELS,
                groups,
                Project { pass: Pass::Survey, seen: seen.out(), counts: counts.out(), ..blank },
            )?;
            let (starts, total) = exclusive_scan(device, counts.view())?;
            (starts, total.wait()? as usize)
        } else {
            (device.allocate(0)?, sizes.images() * sizes.splats)
        };

        let if_needed = |is_needed: bool| if is_needed { len } else { 0 };
        let mut rows = Projected {
            radii: device.allocate(len)?,
            centres: device.allocate(len)?,
            depths: device.allocate(len)?,
            opacities: device.allocate(len)?,
            vectors: device.allocate(len)?,
            maps: device.allocate(if_needed(P::IS_SURFEL))?,
            colors: device.allocate(0)?,
            images: device.allocate(if_needed(self.is_packed))?,
            splats: device.allocate(if_needed(self.is_packed))?,
            seen,
            starts,
        };
        let kernel = Project {
            radii: rows.radii.out(),
            centres: rows.centres.out(),
            depths: rows.depths.out(),
            opacities: rows.opacities.out(),
            vectors: rows.vectors.out(),
            maps: rows.maps.out(),
            images: rows.images.out(),
            splats: rows.splats.out(),
            ..blank
        };
        let kernel = match self.is_packed {
            true => Project {
                pass: Pass::Packed,
                rows: sizes.rows(rows.seen.view(), rows.starts.view()),
                ..kernel
            },
            false => Project { seen: rows.seen.out(), ..kernel },
        };
        device.groups(&KERNELS, groups, kernel)?;
        rows.colors =
            scene.color_rows(device, sizes, sizes.rows(rows.seen.view(), rows.starts.view()), len)?;
        Ok(rows)
    }
}
