//! What both kinds of volume are made with.

use any3d_cloud::check;
use any3d_runtime::{Error, Result};

/// The most blocks of 8x8x8 voxels that a volume can have.
pub const MAX_BLOCKS: usize = 1 << 25;

/// The most voxels along an axis of a uniform volume.
pub const MAX_RESOLUTION: usize = 4096;

/// The longest truncation of a scalable volume, in voxels.
pub const MAX_TRUNCATION: f64 = 64.0;

/// The colour that a voxel keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorMode {
    /// None, whatever the frames have.
    #[default]
    None,
    /// Red, green and blue, from frames that have them.
    Rgb,
    /// An intensity, from frames that have one.
    Gray,
}

impl ColorMode {
    pub(crate) fn channels(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Rgb => 3,
            Self::Gray => 1,
        }
    }
}

/// The voxels of a volume, and how frames change them. Lengths are in the unit of the depths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The side of a voxel.
    pub voxel_size: f64,
    /// How far before and behind a surface distances are kept. Three to five voxels suit most sensors.
    pub truncation: f64,
    /// The colour that a voxel keeps.
    pub color: ColorMode,
    /// The lowest corner of the voxel 0, 0, 0, which is that of a uniform volume.
    pub origin: [f64; 3],
    /// Greater depths count as none.
    pub max_depth: f64,
    /// The most frames that a voxel's mean counts. A low limit lets the model follow a scene that changes.
    pub max_weight: f64,
    /// A frame that would take the volume past so many blocks is refused.
    pub max_blocks: usize,
}

impl Settings {
    /// No colour, the origin at zero, and no limits.
    pub fn new(voxel_size: f64, truncation: f64) -> Self {
        Self {
            voxel_size,
            truncation,
            color: ColorMode::None,
            origin: [0.0; 3],
            max_depth: f64::INFINITY,
            max_weight: f64::INFINITY,
            max_blocks: MAX_BLOCKS,
        }
    }

    /// The same with this colour.
    pub fn color(self, color: ColorMode) -> Self {
        Self { color, ..self }
    }

    /// The same with this origin.
    pub fn origin(self, origin: [f64; 3]) -> Self {
        Self { origin, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        for (name, length) in [("voxel_size", self.voxel_size), ("truncation", self.truncation)] {
            if !(1e-12..=1e12).contains(&check::positive(name, length)?) {
                return Err(Error::argument(name, format!("must be from 1e-12 to 1e12, not {length}")));
            }
        }
        check::finite("origin", &self.origin)?;
        if self.max_depth.is_nan() || self.max_depth <= 0.0 {
            return Err(Error::argument("max_depth", format!("must be positive, not {}", self.max_depth)));
        }
        if self.max_weight.is_nan() || self.max_weight < 1.0 {
            let problem = format!("must be at least 1, not {}", self.max_weight);
            return Err(Error::argument("max_weight", problem));
        }
        if !(1..=MAX_BLOCKS).contains(&self.max_blocks) {
            let problem = format!("must be from 1 to {MAX_BLOCKS}, not {}", self.max_blocks);
            return Err(Error::argument("max_blocks", problem));
        }
        Ok(self)
    }
}
