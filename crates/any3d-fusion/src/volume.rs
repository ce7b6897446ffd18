//! The volume itself.

use any3d_fusion_kernels::camera::Placement;
use any3d_fusion_kernels::directory::Layout;
use any3d_fusion_kernels::read::ReadVoxels;
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::store::Store;
use crate::{KERNELS, MAX_RESOLUTION, MAX_TRUNCATION, Settings};

/// A truncated signed distance field on a device, which is positive in front of surfaces.
#[derive(Debug)]
pub struct TsdfVolume {
    pub(crate) settings: Settings,
    pub(crate) resolution: Option<[usize; 3]>,
    pub(crate) store: Store,
}

/// The values of some voxels. One that no frame has reached has zeros.
#[derive(Debug)]
pub struct Voxels {
    /// The mean signed distances as a share of the truncation, from -1 to 1.
    pub distances: Buffer<f32>,
    /// The number of frames in each mean.
    pub weights: Buffer<f32>,
    /// The mean colours, if the volume keeps any.
    pub colors: Option<Buffer<[f32; 3]>>,
}

impl TsdfVolume {
    /// A box of so many voxels along x, y and z, from the settings' origin on.
    ///
    /// It has the values of a dense grid, free space included, and takes memory only for the space that was seen.
    pub fn uniform(device: &Device, settings: Settings, resolution: [usize; 3]) -> Result<Self> {
        if !resolution.iter().all(|side| (1..=MAX_RESOLUTION).contains(side)) {
            let problem = format!("must be from 1 to {MAX_RESOLUTION} along each axis, not {resolution:?}");
            return Err(Error::argument("resolution", problem));
        }
        Self::new(device, settings.checked()?, Some(resolution))
    }

    /// A volume without bounds, which has voxels only near surfaces.
    pub fn scalable(device: &Device, settings: Settings) -> Result<Self> {
        let voxels = settings.checked()?.truncation / settings.voxel_size;
        if voxels > MAX_TRUNCATION {
            let problem = format!("spans {voxels} voxels, and the limit is {MAX_TRUNCATION}");
            return Err(Error::argument("truncation", problem));
        }
        Self::new(device, settings, None)
    }

    fn new(device: &Device, settings: Settings, resolution: Option<[usize; 3]>) -> Result<Self> {
        let layout = resolution.map_or(Layout::HASHED, |sides| Layout::dense(sides.map(|side| side as u32)));
        Ok(Self { settings, resolution, store: Store::new(device, layout, settings.color.channels())? })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.store.device()
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The voxels along each axis, if it is uniform.
    pub fn resolution(&self) -> Option<[usize; 3]> {
        self.resolution
    }

    /// The number of blocks of 8x8x8 voxels in use.
    pub fn block_count(&self) -> usize {
        self.store.count
    }

    /// The device memory that it holds, room for more blocks included.
    pub fn memory_bytes(&self) -> usize {
        self.store.bytes()
    }

    /// Forgets all frames, and frees their memory.
    pub fn clear(&mut self) -> Result<()> {
        *self = Self::new(self.device(), self.settings, self.resolution)?;
        Ok(())
    }

    /// A copy that changes on its own.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { store: self.store.with_capacity(self.store.count)?, ..*self })
    }

    /// The values of the voxels at these indices. A voxel's centre is `origin + (index + 0.5) * voxel_size`.
    pub fn voxels_at(&self, indices: In<'_, [i32; 3]>) -> Result<Voxels> {
        let (device, count) = (self.device(), indices.len());
        device.check_owns("indices", &indices)?;
        let (mut distances, mut weights) = (device.allocate(count)?, device.allocate(count)?);
        let mut colors = device.allocate(if self.has_colors() { count } else { 0 })?;
        let kernel = ReadVoxels {
            blocks: self.store.blocks(),
            directory: self.store.directory(),
            indices,
            distances: distances.out(),
            weights: weights.out(),
            colors: colors.out(),
        };
        device.map(&KERNELS, count, kernel)?;
        Ok(Voxels { distances, weights, colors: self.has_colors().then_some(colors) })
    }

    pub(crate) fn has_colors(&self) -> bool {
        self.store.channels > 0
    }

    pub(crate) fn placement(&self) -> Placement {
        let Settings { origin, voxel_size, .. } = self.settings;
        Placement {
            first: origin.map(|corner| (corner + 0.5 * voxel_size) as f32).into(),
            voxel_size: voxel_size as f32,
            voxels_per_unit: voxel_size.recip() as f32,
        }
    }
}
