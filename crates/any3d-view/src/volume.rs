//! Scalar volumes, and their surfaces.

use any3d_cloud::Transform;
use any3d_primitives::{Reduction, reduce};
use any3d_runtime::{Buffer, Error, In, Out, Result};
use any3d_view_kernels::volume::{
    DrawIsosurface, FindRanges, Grid, MarkBricks, Placed, Scale, SpreadClearances, stored,
};

use crate::frame::Pass;
use crate::object::Content;
use crate::pinhole::{View, affine, matrix, single};
use crate::survey::{Outline, sorted};
use crate::transfer::Transfer;
use crate::vector::{corners, length};
use crate::{Field, KERNELS, Knot, Object, Style};

/// Small bricks fit closely, but each frame goes through all of them.
const MAX_BRICKS: usize = 1 << 17;
const MIN_BRICK_BITS: u32 = 2;
const BINS: usize = 256;

/// A ray's step to a surface in cells, in fine frames and in coarse ones.
const SURFACE_STEPS: [f32; 2] = [0.5, 1.0];
const SURFACE_COLOR: [f32; 3] = [0.93, 0.87, 0.76];

/// How a volume's finite values are spread.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// The least and the greatest real value, or zeros if there is none.
    pub range: [f64; 2],
    /// The numbers in 256 equal parts of that range, among a sample of up to 131,072.
    pub counts: Vec<u32>,
}

impl Histogram {
    fn new(range @ [low, high]: [f64; 2], sample: &[f64]) -> Self {
        let mut counts = vec![0; BINS];
        for value in sample {
            counts[(((value - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        Self { range, counts }
    }
}

pub(crate) struct Volume {
    pub field: Field,
    grid: Grid,
    pub ranges: Buffer<[f32; 2]>,
    /// From the object's frame, whose origin is the first sample.
    to_indices: Transform,
    pub diagonal: f64,
    pub histogram: Histogram,
    pub style: Style,
}

/// The style for a sample of real values in rising order.
fn fitted_style(sample: &[f64], [low, high]: [f64; 2], has_floats: bool) -> Style {
    let transfer = Transfer::fit(sample, None);
    let ([clear, dense], (colors, depths)) = (transfer.ends, transfer.tables(sample, None));
    let knot = |share: f64| {
        let entry = (share * (depths.len() - 1) as f64).round() as usize;
        // A hundredth of the diagonal, in sides. Nothing scatters here, so a denser medium looks alike.
        let opacity = 1.0 - (-0.04 * depths[entry]).exp();
        Knot::new(clear + (dense - clear) * share, colors[entry], opacity as f32)
    };
    let is_distance = has_floats && low < 0.0 && high > 0.0 && high - low < 500.0;
    Style {
        color: SURFACE_COLOR,
        level: if is_distance { 0.0 } else { transfer.split },
        transfer: [0.0, 1.0 / 6.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(knot).into(),
        ..Style::default()
    }
}

impl Object {
    /// A scalar volume. Its level and its transfer function are part of its style, and cost nothing to change.
    pub fn volume(field: Field) -> Result<Self> {
        field.check()?;
        let (device, placed) = (field.values.device().clone(), affine(field.index_to_world)?);
        let from_indices = Transform::from_parts(placed.linear(), [0.0; 3])?;
        let is_in_range =
            |map: &Transform| map.linear().as_flattened().iter().all(|entry| entry.abs() < 1e15);
        let to_indices =
            (from_indices.inverse().ok().filter(|back| is_in_range(back) && is_in_range(&placed)))
                .ok_or_else(|| Error::argument("index_to_world", "must have spacings from 1e-15 to 1e15"))?;
        let (size, stored) = (field.size.map(|side| side as u32), field.values.stored());
        let mut grid = Grid { size, stored, brick_bits: MIN_BRICK_BITS, first_value: 0, first_brick: 0 };
        let count = |grid: &Grid| (0..3).map(|axis| grid.bricks(axis) as usize).product();
        while count(&grid) > MAX_BRICKS {
            grid.brick_bits += 1;
        }

        let bricks = count(&grid);
        let mut ranges = device.allocate(bricks)?;
        device.map(&KERNELS, bricks, FindRanges { grid, bytes: field.bytes(), ranges: ranges.out() })?;
        let end = |reduction| {
            reduce::<f32>(&device, ranges.view().cast(), reduction).map(|end| field.real(end.into()))
        };
        let range = match sorted([end(Reduction::Min)?, end(Reduction::Max)?].into_iter())[..] {
            [low, high] => [low, high],
            _ => [0.0; 2],
        };
        let sample = sorted(field.values.sample()?.into_iter().map(|value| field.real(value)));

        let cells = [[-0.5; 3], size.map(|side| f64::from(side) - 0.5)];
        let outline =
            corners(cells).into_iter().filter(|_| bricks > 0).map(|corner| from_indices.apply(corner));
        let across = from_indices.apply(size.map(f64::from));
        let volume = Volume {
            grid,
            ranges,
            to_indices,
            diagonal: length(across),
            histogram: Histogram::new(range, &sample),
            style: fitted_style(&sample, range, stored >= stored::F16),
            field,
        };
        Ok(Self::new(&device, Content::Volume(volume.into()), Outline::around(outline.collect()))?
            .moved(placed.translation()))
    }
}

impl Volume {
    /// Writes how far each brick is from one with something to show. See [`MarkBricks`].
    pub fn clear_bricks(&self, scale: Scale, next_dense: In<u32>, clearances: Out<u8>) -> Result<()> {
        let (device, grid, len) = (self.ranges.device(), self.grid, self.ranges.len());
        let (mut before, mut after) = (device.allocate(len)?, device.allocate(len)?);
        device.map(
            &KERNELS,
            len,
            MarkBricks { ranges: self.ranges.view(), scale, next_dense, clearances: before.out() },
        )?;
        device.map(
            &KERNELS,
            len,
            SpreadClearances { grid, axis: 0, before: before.view(), after: after.out() },
        )?;
        device.map(
            &KERNELS,
            len,
            SpreadClearances { grid, axis: 1, before: after.view(), after: before.out() },
        )?;
        device.map(
            &KERNELS,
            len,
            SpreadClearances { grid, axis: 2, before: before.view(), after: clearances },
        )
    }

    /// The kernels' form, for a view in the object's frame and a step in cells.
    pub fn placed(&self, view: &View, step: f32) -> Placed {
        let to_indices = self.to_indices * view.from_camera;
        Placed {
            grid: self.grid,
            to_indices: matrix(&to_indices),
            eye: single(to_indices.translation()),
            step,
        }
    }
}

impl Pass<'_> {
    pub fn isosurface(&self, volume: &Volume) -> Result<()> {
        let Some(window) = self.window(0.0) else { return Ok(()) };
        let level = volume.field.stored(self.style.level) as f32;
        let mut clearances = self.device.allocate(volume.ranges.len())?;
        volume.clear_bricks(Scale { start: level, entries: 0.0 }, In::EMPTY, clearances.out())?;
        let kernel = DrawIsosurface {
            lens: self.view.lens(),
            window,
            placed: volume.placed(&self.view, SURFACE_STEPS[self.look.is_coarse as usize]),
            bytes: volume.field.bytes(),
            clearances: clearances.view(),
            level,
            paint: self.paint(),
            canvas: self.canvas,
        };
        self.device.map(&KERNELS, window.indices(), kernel)
    }
}
