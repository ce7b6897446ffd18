//! Tracking against the model: Newcombe et al., "KinectFusion: real-time dense surface mapping and tracking" (2011).

use any3d_cloud::Transform;
use any3d_fusion::{ColorMode, Integration, RayCast, TsdfVolume};
use any3d_image::{Color, Intrinsics, Rgbd};
use any3d_runtime::{Error, Result};

use crate::odometry::check_rigid;
use crate::pyramid::Pyramid;
use crate::{Alignment, Odometry, Status, rounds};

/// A volume, and a camera that finds its way in it and adds what it sees.
#[derive(Debug)]
pub struct KinectFusion {
    volume: TsdfVolume,
    intrinsics: Intrinsics,
    options: Odometry,
    pose: Transform,
}

impl KinectFusion {
    /// A camera at the world's origin. The volume may hold a model already. See [`Odometry::for_model`].
    pub fn new(volume: TsdfVolume, intrinsics: &Intrinsics, options: Odometry) -> Result<Self> {
        options.check()?;
        if options.term.color_share() > 0.0 && volume.settings().color == ColorMode::None {
            return Err(Error::argument("volume", "keeps no colour, which this term needs"));
        }
        Ok(Self { volume, intrinsics: intrinsics.checked()?, options, pose: Transform::IDENTITY })
    }

    /// The map from the camera to the world at the last frame that was tracked.
    pub fn pose(&self) -> Transform {
        self.pose
    }

    /// Says where the next frame is looked for: at the start, or after tracking was lost.
    pub fn set_pose(&mut self, pose: &Transform) -> Result<()> {
        check_rigid("pose", pose)?;
        self.pose = *pose;
        Ok(())
    }

    /// The camera.
    pub fn intrinsics(&self) -> &Intrinsics {
        &self.intrinsics
    }

    /// How frames are aligned.
    pub fn options(&self) -> &Odometry {
        &self.options
    }

    /// The model.
    pub fn volume(&self) -> &TsdfVolume {
        &self.volume
    }

    /// The model, to be cleared or given frames whose poses are known.
    pub fn volume_mut(&mut self) -> &mut TsdfVolume {
        &mut self.volume
    }

    /// Gives up the model.
    pub fn into_volume(self) -> TsdfVolume {
        self.volume
    }

    /// Aligns a frame with what the camera sees of the model, and changes nothing. The frame's pose is
    /// [`Self::pose`] times the alignment's transform. While the model is empty, any frame with depth fits as it is.
    pub fn locate(&self, frame: &Rgbd) -> Result<Alignment> {
        let (Self { volume, intrinsics, options, pose }, still) = (self, Transform::IDENTITY);
        volume.device().check_owns("frame", &frame.depth().view())?;
        let source = Pyramid::of_frame("frame", frame, intrinsics, options)?;
        if volume.block_count() == 0 {
            let status = if rounds::has_depth(options, &source)? { Status::Tracked } else { Status::NoDepth };
            return Ok(Alignment::untried(status, still));
        }
        let cast = RayCast { colors: options.term.color_share() > 0.0, ..RayCast::default() };
        let maps = volume.ray_cast(intrinsics, pose, cast)?;
        let view = Rgbd::new(maps.depth, maps.colors.as_ref().map(Color::intensity).transpose()?)?;
        let target = Pyramid::of_model(&view, intrinsics, options)?;
        // Further from the surface than the truncation, a depth would start a second one.
        let tolerance = options.max_depth_difference.min(volume.settings().truncation);
        rounds::align(options, &source, &target, &still, tolerance)
    }

    /// [Locates](Self::locate) a frame and, if it is [tracked](Status::Tracked), moves the camera and fuses it.
    /// After any other status, or an error, the pose and the model are as they were.
    pub fn add(&mut self, frame: &Rgbd) -> Result<Alignment> {
        let mut alignment = self.locate(frame)?;
        if alignment.status == Status::Tracked {
            let pose = self.pose * alignment.transform;
            match self.volume.integrate(frame, &self.intrinsics, &pose)? {
                Integration::Fused { .. } => self.pose = pose,
                _ => alignment.status = Status::NoDepth,
            }
        }
        Ok(alignment)
    }
}
