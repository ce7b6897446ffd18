//! Brings a folder of RGB-D frames to a device, with its camera and poses.

use std::path::Path;

use crate::cloud::Transform;
use crate::formats::{self, Pinhole, Sequence, SequenceFrame};
use crate::image::{DepthEncoding, Intrinsics, Rgbd};
use crate::{Device, Result, image_files};

/// An RGB-D sequence, and how to take its images.
///
/// ```no_run
/// use any3d::fusion::{Settings, TsdfVolume};
/// use any3d::tracking::{KinectFusion, Odometry};
/// use any3d::{Device, Recording};
///
/// let (device, recording) = (Device::open_default()?, Recording::open("office")?);
/// let volume = TsdfVolume::scalable(&device, Settings::new(0.01, 0.04))?;
/// let mut tracker = KinectFusion::new(volume, &recording.intrinsics, Odometry::for_model())?;
/// for files in &recording.sequence.frames {
///     println!("{}", tracker.add(&recording.read(&device, files)?)?.status);
/// }
/// # Ok::<(), any3d::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// Its files.
    pub sequence: Sequence,
    /// Its camera.
    pub intrinsics: Intrinsics,
    /// By default the layout's scale, with no greatest depth.
    pub encoding: DepthEncoding,
}

impl Recording {
    /// Lists a folder in the 7-Scenes, Redwood or TUM layout, and reads its [camera](Sequence::pinhole).
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let sequence = formats::read_sequence(folder)?;
        let Pinhole { focal, centre, .. } = sequence.pinhole()?;
        Self::new(sequence, focal, centre)
    }

    /// With these focal lengths and this pixel on the optical axis.
    pub fn new(sequence: Sequence, [fx, fy]: [f64; 2], [cx, cy]: [f64; 2]) -> Result<Self> {
        let [width, height] = sequence.size.map(|side| side as usize);
        let intrinsics = Intrinsics { width, height, fx, fy, cx, cy }.checked()?;
        Ok(Self { intrinsics, encoding: DepthEncoding::scaled(sequence.layout.depth_scale()), sequence })
    }

    /// Each frame's map from the camera to the world, where it has one.
    pub fn poses(&self) -> Result<Vec<Option<Transform>>> {
        let transform = |[x, y, z]: [[f64; 4]; 3]| Transform::from_matrix([x, y, z, [0.0, 0.0, 0.0, 1.0]]);
        self.sequence.poses()?.into_iter().map(|pose| Ok(pose.map(transform).transpose()?)).collect()
    }

    /// Reads one of the sequence's frames onto a device.
    pub fn read(&self, device: &Device, files: &SequenceFrame) -> Result<Rgbd> {
        let frame = image_files::read_rgbd(device, &files.depth, files.color.as_deref(), self.encoding)?;
        self.intrinsics.checked_for(frame.depth()).map_err(|cause| {
            formats::Error::new(formats::ErrorKind::Invalid, cause.to_string()).in_file(&files.depth)
        })?;
        Ok(frame)
    }
}
