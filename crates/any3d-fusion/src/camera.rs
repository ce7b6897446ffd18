//! A camera as kernels take it.

use any3d_cloud::Transform;
use any3d_device::linear::{Mat3, Vec3};
use any3d_fusion_kernels::camera::{Camera, Lens, MAX_SIDE, REACH, Stance};
use any3d_image::Intrinsics;
use any3d_runtime::{Error, In, Result};

use crate::{Settings, TsdfVolume};

/// Where a camera is: a rigid map from the camera to the world. A `&Transform` converts to it.
#[derive(Clone, Copy, Debug)]
pub enum Pose<'a> {
    /// A pose that the host knows.
    Known(Transform),
    /// A pose that queued work leaves on the device, so that the host need not wait for it.
    OnDevice {
        /// The upper three rows of the 4x4 matrix: 12 numbers, row by row. If they are not rigid, tracking is lost.
        rows: In<'a, f32>,
        /// One word that is not zero if tracking is lost, or no word.
        lost: In<'a, u32>,
    },
}

impl From<&Transform> for Pose<'_> {
    fn from(pose: &Transform) -> Self {
        Self::Known(*pose)
    }
}

impl TsdfVolume {
    fn in_voxels(&self, point: [f64; 3]) -> Vec3 {
        let Settings { origin, voxel_size, .. } = self.settings;
        [0, 1, 2].map(|axis| ((point[axis] - origin[axis]) / voxel_size - 0.5) as f32).into()
    }

    pub(crate) fn camera<'a>(&self, intrinsics: &Intrinsics, pose: Pose<'a>) -> Result<Camera<'a>> {
        let Intrinsics { width, height, fx, fy, cx, cy } = intrinsics.checked()?;
        if width.max(height) > MAX_SIDE {
            let problem = format!("are for {width} x {height} pixels, and the limit is {MAX_SIDE} a side");
            return Err(Error::argument("intrinsics", problem));
        }
        let mut camera = Camera {
            lens: Lens::new([width as u32, height as u32], [fx as f32, fy as f32], [cx as f32, cy as f32]),
            placement: self.placement(),
            known: Stance { rotation: Mat3::ZERO, position: self.in_voxels([0.0; 3]) },
            held: In::EMPTY,
            lost: In::EMPTY,
        };
        match pose {
            Pose::Known(pose) => {
                let [x, y, z] = pose.linear().map(|row| row.map(|value| value as f32).into());
                let stance = Stance {
                    rotation: Mat3::from_rows(x, y, z),
                    position: self.in_voxels(pose.translation()),
                };
                camera.known = stance;
                if !stance.is_rigid() {
                    let problem = format!("must be rigid, but its linear part is {:?}", pose.linear());
                    return Err(Error::argument("pose", problem));
                }
                if !stance.is_in_reach() {
                    let place = pose.translation();
                    let problem = format!("lies at {place:?}, over {REACH} voxels from the volume's origin");
                    return Err(Error::argument("pose", problem));
                }
            }
            Pose::OnDevice { rows, lost } => {
                self.device().check_owns("pose", &rows)?;
                self.device().check_owns("pose", &lost)?;
                if rows.len() != 12 || lost.len() > 1 {
                    let (rows, lost) = (rows.len(), lost.len());
                    let problem = format!("must have 12 numbers and at most 1 flag, not {rows} and {lost}");
                    return Err(Error::argument("pose", problem));
                }
                (camera.held, camera.lost) = (rows, lost);
            }
        }
        Ok(camera)
    }
}
