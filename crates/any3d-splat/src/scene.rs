//! What is rendered.

use any3d_runtime::{Device, In, Result};
use any3d_splat_kernels::project::Gaussians;
use any3d_splat_kernels::{ROW_LANES, Rows};

use crate::{Cameras, Colors, check};

/// Gaussians. One with a parameter that is not finite, or with a quaternion of zeros, is seen by no camera.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Splats<'a> {
    /// The number of scenes of equal size that the arrays hold in turn. Each takes an equal share of the cameras.
    pub batches: usize,
    /// The centres.
    pub means: In<'a, [f32; 3]>,
    /// Rotations as w, x, y and z, of any length.
    pub quats: In<'a, [f32; 4]>,
    /// Standard deviations along the rotated axes.
    pub scales: In<'a, [f32; 3]>,
    /// Upper triangles by rows, in place of the two above. Only 3DGS takes them.
    pub covariances: In<'a, [f32; 6]>,
    /// The alpha at each centre. Without any, each is one.
    pub opacities: In<'a, f32>,
}

impl<'a> Splats<'a> {
    /// One batch of splats.
    pub fn new(
        means: In<'a, [f32; 3]>,
        quats: In<'a, [f32; 4]>,
        scales: In<'a, [f32; 3]>,
        opacities: In<'a, f32>,
    ) -> Self {
        Self { batches: 1, means, quats, scales, covariances: In::EMPTY, opacities }
    }

    pub(crate) fn gaussians(&self) -> Gaussians<'a> {
        let Self { means, quats, scales, covariances, opacities, .. } = *self;
        Gaussians { means, quats, scales, covariances, opacities }
    }

    /// Checks the arrays, and gives the sizes that they have with so many images.
    pub(crate) fn check(&self, device: &Device, images: usize) -> Result<Sizes> {
        let (len, batches) = (self.means.len(), self.batches);
        let oriented = if self.covariances.is_empty() { len } else { 0 };
        check::exactly(device, "means", self.means, len)?;
        check::exactly(device, "quats", self.quats, oriented)?;
        check::exactly(device, "scales", self.scales, oriented)?;
        check::optional(device, "covariances", self.covariances, len)?;
        check::optional(device, "opacities", self.opacities, len)?;
        check::that(len.is_multiple_of(batches) && images.is_multiple_of(batches), "batches", || {
            format!("is {batches}, which does not divide {len} splats and {images} cameras")
        })?;
        Sizes::new(batches, images / batches.max(1), len / batches.max(1))
    }
}

/// Splats, their colours, and the cameras that see them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scene<'a> {
    /// The splats.
    pub splats: Splats<'a>,
    /// Their colours.
    pub colors: Colors<'a>,
    /// The cameras of each batch in turn.
    pub cameras: Cameras<'a>,
    /// A colour for each image. Without any, they are black.
    pub backgrounds: In<'a, f32>,
}

impl<'a> Scene<'a> {
    /// A scene on black.
    pub fn new(splats: Splats<'a>, colors: Colors<'a>, cameras: Cameras<'a>) -> Self {
        Self { splats, colors, cameras, backgrounds: In::EMPTY }
    }
}

/// The counts of a scene, within the kernels' limits.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub batches: usize,
    /// In each batch.
    pub cameras: usize,
    pub splats: usize,
    /// The groups that cover a batch's splats.
    pub groups: usize,
}

impl Sizes {
    pub fn new(batches: usize, cameras: usize, splats: usize) -> Result<Self> {
        let groups = splats.div_ceil(ROW_LANES as usize);
        check::product(
            "means",
            "pairs of a splat and an image",
            &[batches, cameras.max(1), groups.max(1), ROW_LANES as usize],
        )?;
        Ok(Self { batches, cameras, splats, groups })
    }

    pub fn images(&self) -> usize {
        self.batches * self.cameras
    }

    /// The size of [`Rows::seen`].
    pub fn words(&self) -> usize {
        self.images() * self.groups * (ROW_LANES / 32) as usize
    }

    pub fn rows<'a>(&self, seen: In<'a, u32>, starts: In<'a, u32>) -> Rows<'a> {
        let (cameras, groups) = (check::divisor(self.cameras), check::divisor(self.groups));
        Rows { cameras, splats: self.splats as u32, groups, seen, starts }
    }
}
