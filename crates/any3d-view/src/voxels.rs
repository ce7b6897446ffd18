//! Voxel grids.

use std::array::from_fn;
use std::sync::Arc;

use any3d_runtime::{Buffer, Result};
use any3d_view_kernels::lens::Lens;
use any3d_view_kernels::voxels::{Blocks, DrawVoxels, EnterVoxels, LEVEL_BITS};

use crate::frame::Pass;
use crate::object::Content;
use crate::pinhole::single;
use crate::survey::{Outline, VERTEX_SAMPLE, bounding_bits, sample};
use crate::{KERNELS, Object, check};

/// The most cells along an axis. Floats would not tell more apart.
const MAX_EXTENT: i64 = 1 << 22;
const MAX_VOXELS: usize = 1 << 28;

pub(crate) struct Voxels {
    pub cells: Arc<Buffer<[i32; 3]>>,
    pub colors: Option<Arc<Buffer<[f32; 3]>>>,
    side: f64,
    low: [i32; 3],
    extent: [i32; 3],
    top: u32,
    slot_bits: u32,
    slots: Buffer<u32>,
}

impl Object {
    /// Cubes in the cells of a lattice, whose cell (0, 0, 0) has its lowest corner at `origin`. Of voxels in one cell
    /// the first counts. There may be 2^28, within 2^22 cells along each axis.
    pub fn voxels(
        cells: impl Into<Arc<Buffer<[i32; 3]>>>,
        colors: Option<Arc<Buffer<[f32; 3]>>>,
        origin: [f64; 3],
        voxel_size: f64,
    ) -> Result<Self> {
        check::finite("origin", &origin)?;
        Ok(Self::lattice(cells.into(), colors, voxel_size)?.moved(origin))
    }

    fn lattice(
        cells: Arc<Buffer<[i32; 3]>>,
        colors: Option<Arc<Buffer<[f32; 3]>>>,
        side: f64,
    ) -> Result<Self> {
        let (device, len) = (cells.device().clone(), cells.len());
        check::that((1e-20..=1e20).contains(&side), "voxel_size", || {
            format!("must be from 1e-20 to 1e20, not {side:e}")
        })?;
        check::that(len <= MAX_VOXELS, "cells", || format!("has {len} elements, and the limit is 2^28"))?;
        check::one_each(&device, "colors", colors.as_deref(), (len, "cells"))?;
        let bits = bounding_bits(&device, cells.view().cast(), false)?;
        let [low, high] = bits.unwrap_or_default().map(|corner| corner.map(u32::cast_signed));
        let extent: [i64; 3] = from_fn(|axis| i64::from(high[axis]) - i64::from(low[axis]) + 1);
        let widest = extent.into_iter().fold(1, i64::max);
        check::that(widest <= MAX_EXTENT, "cells", || {
            format!("spans {widest} cells along an axis, and the limit is 2^22")
        })?;

        let top = (widest - 1).max(1).ilog2() / LEVEL_BITS;
        let slot_bits = (2 * len.max(1)).next_power_of_two().ilog2();
        let mut slots = device.zeros((top as usize + 1) << slot_bits)?;
        for level in 0..=top {
            let blocks = Blocks { cells: cells.view(), low, slot_bits };
            device.map(&KERNELS, len, EnterVoxels { blocks, level, slots: slots.out() })?;
        }
        let middle = |cell: [i32; 3]| from_fn(|axis| (f64::from(cell[axis] - low[axis]) + 0.5) * side);
        let outline = Outline {
            bounds: bits.map(|_| [[0.0; 3], extent.map(|cells| cells as f64 * side)]),
            sample: sample(&device, cells.view(), VERTEX_SAMPLE)?.into_iter().map(middle).collect(),
        };
        let extent = extent.map(|cells| cells as i32);
        let voxels = Voxels { cells, colors, side, low, extent, top, slot_bits, slots };
        Ok(Self::new(&device, Content::Voxels(voxels), outline)?.moved(low.map(|low| f64::from(low) * side)))
    }
}

impl Pass<'_> {
    pub fn voxels(&self, voxels: &Voxels) -> Result<()> {
        let Some(window) = self.window(0.0) else { return Ok(()) };
        let Voxels { side, low, extent, top, slot_bits, .. } = *voxels;
        let eye = single(self.view.from_camera.translation().map(|part| part / side));
        let kernel = DrawVoxels {
            lens: Lens { eye, ..self.view.lens() },
            window,
            blocks: Blocks { cells: voxels.cells.view(), low, slot_bits },
            slots: voxels.slots.view(),
            top,
            extent,
            side: side as f32,
            paint: self.paint(),
            canvas: self.canvas,
        };
        self.device.map(&KERNELS, window.indices(), kernel)
    }
}
