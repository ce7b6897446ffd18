//! Space carving by depth maps and silhouettes.

use std::array::from_fn;

use any3d_cloud::Transform;
use any3d_cloud_kernels::coordinates::Affine;
use any3d_image::{Image, Intrinsics};
use any3d_runtime::{Error, Result};
use any3d_voxel_kernels::carve::Carve;

use crate::{KERNELS, VoxelGrid};

/// What carving takes the space for that is beside the image or behind the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    /// Empty.
    Remove,
    /// Perhaps full.
    Keep,
}

impl VoxelGrid {
    /// The voxels with a corner at or behind the surface that a camera saw. `pose` is from the camera to the world.
    ///
    /// Depths are interpolated. One that is zero or not finite says that there is no surface, so its ray is carved.
    pub fn carved_by_depth(
        &self,
        depth: &Image<f32>,
        intrinsics: &Intrinsics,
        pose: &Transform,
        outside: Outside,
    ) -> Result<Self> {
        self.carved(true, depth, intrinsics, pose, outside)
    }

    /// The voxels with a corner where the interpolated mask is positive.
    pub fn carved_by_silhouette(
        &self,
        mask: &Image<f32>,
        intrinsics: &Intrinsics,
        pose: &Transform,
        outside: Outside,
    ) -> Result<Self> {
        self.carved(false, mask, intrinsics, pose, outside)
    }

    fn carved(
        &self,
        is_depth: bool,
        image: &Image<f32>,
        intrinsics: &Intrinsics,
        pose: &Transform,
        outside: Outside,
    ) -> Result<Self> {
        let name = if is_depth { "depth" } else { "mask" };
        self.device().check_owns(name, &image.view())?;
        image.check_channels(name, 1)?;
        let camera = Transform::from_parts(intrinsics.checked_for(image)?.matrix(), [0.0; 3])?;
        let scale =
            from_fn(|row| from_fn(|column| if row == column { self.lattice.voxel_size } else { 0.0 }));
        let to_camera = pose.inverse().map_err(|_| Error::argument("pose", "has no inverse"))?;
        let [u, v, depth, _] =
            (camera * (to_camera * Transform::from_parts(scale, self.lattice.origin)?)).matrix();

        let mut flags = self.device().allocate(self.len())?;
        let kernel = Carve {
            cells: self.cells.view(),
            projection: Affine { rows: [u, v, depth] },
            image: image.view(),
            size: image.size().map(|side| side as u32),
            is_depth,
            keeps_unseen: outside == Outside::Keep,
            flags: flags.out(),
        };
        self.device().map(&KERNELS, self.len(), kernel)?;
        self.keep(&flags)
    }
}
