//! Fields on regular grids.

use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_device::linear::Vec3;
use any3d_render_kernels::field::coarse::Grid;
use any3d_render_kernels::field::regular::{self, FindRanges};
use any3d_runtime::{Error, In, Result};

use super::ranges::MOST_CELLS;
use super::{Field, Kind, Stored};
use crate::{Array, KERNELS, check};

/// The number of cells along the side of a coarse one, unless that makes too many.
const SIDE: u32 = 8;
const MAX_SIDE: usize = 1 << 20;

/// The samples of a grid, with x running fastest. Integers keep their values.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Samples {
    U8(Array<u8>),
    U16(Array<u16>),
    F32(Array<f32>),
}

#[derive(Debug)]
pub(crate) struct Regular {
    samples: Samples,
    size: [u32; 3],
    is_nearest: bool,
}

impl Regular {
    pub fn view(&self) -> regular::Regular<'_> {
        let (size, is_nearest) = (self.size, self.is_nearest);
        let none =
            regular::Regular { floats: In::EMPTY, shorts: In::EMPTY, bytes: In::EMPTY, size, is_nearest };
        match &self.samples {
            Samples::U8(bytes) => regular::Regular { bytes: bytes.view(), ..none },
            Samples::U16(shorts) => regular::Regular { shorts: shorts.view(), ..none },
            Samples::F32(floats) => regular::Regular { floats: floats.view(), ..none },
        }
    }
}

impl Field {
    /// A grid whose samples lie at their indices, until it is [`transformed`](Self::transformed).
    ///
    /// It is trilinear between them, or else takes the nearest. A NaN leaves a hole.
    pub fn regular(samples: Samples, size: [usize; 3], is_nearest: bool) -> Result<Self> {
        Self::slab(samples, size, is_nearest, [false; 2])
    }

    /// The same, as a slab along z of a larger grid. Slabs join with no seam if they share the layer where they meet.
    ///
    /// `margins` says whether the first and the last layer lie outside the slab, and only serve an isosurface's normals.
    pub fn slab(samples: Samples, size: [usize; 3], is_nearest: bool, margins: [bool; 2]) -> Result<Self> {
        let [below, above] = margins.map(u32::from);
        if size.iter().any(|side| !(2..=MAX_SIDE).contains(side)) {
            return Err(Error::argument("size", format!("must have sides of 2 to {MAX_SIDE}, not {size:?}")));
        }
        if size[2] < (2 + below + above) as usize {
            return Err(Error::argument("size", "must have two layers besides the margins"));
        }
        let (device, len) = match &samples {
            Samples::U8(samples) => (samples.device().clone(), samples.view().len()),
            Samples::U16(samples) => (samples.device().clone(), samples.view().len()),
            Samples::F32(samples) => (samples.device().clone(), samples.view().len()),
        };
        check::len("samples", len, check::product(&size), "that size")?;
        let regular = Regular { samples, size: size.map(|side| side as u32), is_nearest };
        let cells = [regular.size[0] - 1, regular.size[1] - 1, regular.size[2] - 1 - below - above];
        let side = cells.iter().fold(SIDE, |side, cells| side.max(cells.div_ceil(MOST_CELLS)));
        let (sides, size) =
            (Vec3::from(cells.map(|cells| cells as f32)), cells.map(|cells| cells.div_ceil(side)));
        let mut ranges = device.allocate(size.iter().product::<u32>() as usize)?;
        let count = ranges.len();
        device.map(
            &KERNELS,
            count,
            FindRanges {
                field: regular.view(),
                side,
                first_layer: below,
                size: [size[0], size[1]],
                ranges: ranges.out(),
            },
        )?;
        let low = Vec3::from([0.0, 0.0, below as f32]);
        let grid = Grid { low, high: low + sides, cell: [side as f32; 3].into(), size };
        let stored = Stored { kind: Kind::Regular(regular), grid, ranges, detail: 1.0 };
        Ok(Self { stored: Arc::new(stored), transform: Transform::IDENTITY })
    }
}
