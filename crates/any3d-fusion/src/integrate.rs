//! Adding a frame to a volume.

use any3d_device::Vec4;
use any3d_fusion_kernels::camera::{Camera, PROJECTION_NUMBERS};
use any3d_fusion_kernels::directory::{Directory, Registry};
use any3d_fusion_kernels::integrate::{Integrate, MAX_GROUPS};
use any3d_fusion_kernels::prepare::{Frame, Prepare};
use any3d_fusion_kernels::select::{Report, Select};
use any3d_image::{Color, Intrinsics, Rgbd};
use any3d_runtime::{Error, In, Result};

use crate::{ColorMode, KERNELS, Pose, TsdfVolume};

/// What became of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a frame may have been left out"]
pub enum Integration {
    /// It is in the volume.
    Fused {
        /// Its pixels with a valid depth.
        pixels: usize,
        /// The blocks in its view. There are none if it looks past a uniform volume.
        blocks: usize,
        /// Those of them that are new.
        new_blocks: usize,
    },
    /// It has no valid depth, and changed nothing.
    NoDepth,
    /// Its [`Pose::OnDevice`] says that tracking is lost, and it changed nothing.
    Lost,
}

impl TsdfVolume {
    /// Adds a frame that was taken from `pose`.
    ///
    /// All of the work is queued at once. The call then waits until the frame's blocks are counted, and returns
    /// while the device updates them. After an error, such as that of a full device, the volume is as it was.
    pub fn integrate<'a>(
        &mut self,
        frame: &Rgbd,
        intrinsics: &Intrinsics,
        pose: impl Into<Pose<'a>>,
    ) -> Result<Integration> {
        let camera = self.camera(intrinsics, pose.into())?;
        let frame = self.frame(frame, intrinsics)?;
        loop {
            let [pixels, blocks, new_blocks, is_lost] = self.queue(frame, camera)?.map(|word| word as usize);
            let needed = self.store.count + new_blocks;
            if needed <= self.store.capacity() {
                self.store.count = needed;
                return Ok(match (is_lost, pixels) {
                    (0, 0) => Integration::NoDepth,
                    (0, _) => Integration::Fused { pixels, blocks, new_blocks },
                    _ => Integration::Lost,
                });
            }
            // No voxel has changed, but the table names blocks that found no room.
            if let Err(error) = self.store.grow(needed, self.settings.max_blocks) {
                self.store.rebuild_table()?;
                return Err(error);
            }
        }
    }

    fn frame<'a>(&self, frame: &'a Rgbd, intrinsics: &Intrinsics) -> Result<Frame<'a>> {
        let depth = frame.depth();
        self.device().check_owns("frame", &depth.view())?;
        intrinsics.checked_for(depth)?;
        let max_depth = (self.settings.max_depth as f32).min(f32::MAX);
        let bare = Frame { depth: depth.view(), rgb: In::EMPTY, intensity: In::EMPTY, max_depth };
        let lacks = |color| Err(Error::argument("frame", format!("has no {color}, which the volume keeps")));
        match (self.settings.color, frame.color()) {
            (ColorMode::None, _) => Ok(bare),
            (ColorMode::Rgb, Some(Color::Rgb(image))) => Ok(Frame { rgb: image.view(), ..bare }),
            (ColorMode::Gray, Some(Color::Intensity(image))) => Ok(Frame { intensity: image.view(), ..bare }),
            (ColorMode::Rgb, _) => lacks("RGB colour"),
            (ColorMode::Gray, _) => lacks("intensity"),
        }
    }

    /// Fuses the frame if its blocks have room, and gives the words of its [`Report`].
    fn queue(&mut self, frame: Frame, camera: Camera) -> Result<[u32; 4]> {
        let (device, lens) = (self.device().clone(), camera.lens);
        let (store, truncation) =
            (&mut self.store, (self.settings.truncation / self.settings.voxel_size) as f32);
        let (layout, count, capacity) = (store.layout, store.count as u32, store.capacity());
        let (mut pixels, mut farthest) =
            (device.allocate(frame.depth.len())?, device.allocate(lens.tiles())?);
        let (mut projection, mut report) =
            (device.allocate(PROJECTION_NUMBERS)?, device.mailbox::<Vec4<u32>>()?);

        let registry = Registry { layout, words: store.table.out() };
        let tally = store.tally.out();
        // A hash table takes claims until it is half full, which is past the room for blocks.
        let claim_limit = if layout.is_hashed() { registry.slots() as u32 / 2 - count } else { u32::MAX };
        let prepare = Prepare {
            frame,
            camera,
            truncation,
            registry,
            claim_limit,
            tally,
            pixels: pixels.out(),
            farthest: farthest.out(),
            projection: projection.out(),
        };
        device.groups(&KERNELS, lens.tiles(), prepare)?;
        let select = Select {
            lens,
            projection: projection.view(),
            farthest: farthest.view(),
            truncation,
            count,
            registry,
            divisors: layout.divisors(),
            tally,
            headers: store.headers.out(),
            list: store.list.out(),
        };
        device.map(&KERNELS, registry.slots(), select)?;
        device.map(
            &KERNELS,
            1,
            Report { room: capacity as u32 - count, most_new: claim_limit, tally, report: report.out() },
        )?;
        let report = report.post()?;

        let integrate = Integrate {
            lens,
            projection: projection.view(),
            pixels: pixels.view(),
            inverse_truncation: truncation.recip(),
            max_weight: self.settings.max_weight as f32,
            end: self.resolution.map_or([f32::INFINITY; 3], |sides| sides.map(|side| side as f32)).into(),
            count,
            tally: store.tally.view(),
            list: store.list.view(),
            directory: Directory { layout, words: store.table.view() },
            channels: store.channels,
            headers: store.headers.out(),
            values: store.values.out().cast(),
        };
        device.groups(&KERNELS, capacity.min(MAX_GROUPS), integrate)?;
        Ok(report.wait()?.0)
    }
}
