//! The volumes of a frame that are drawn directly.

use std::array::from_fn;

use any3d_device::Vec4;
use any3d_runtime::{Buffer, Device, In, Result};
use any3d_view_kernels::survey::CopyBytes;
use any3d_view_kernels::volume::{ALIGNMENT, MAX_MEDIA, Media, Medium, TABLE};

use crate::object::Content;
use crate::pinhole::View;
use crate::volume::Volume;
use crate::{KERNELS, Knot, Look, Object, Style, check};

/// A ray's step in cells, in fine frames and in coarse ones.
const STEPS: [f32; 2] = [0.8, 1.6];

/// The share of the table's range across a cell at which light shades a volume by half.
const RELIEF: f64 = 0.004;

/// An opacity of one would be infinitely dense.
const MAX_OPACITY: f64 = 1.0 - 1e-6;

/// Knots in rising order, at a value.
fn knot_at(knots: &[Knot], value: f64) -> Knot {
    let after = knots.partition_point(|knot| knot.value < value);
    let (low, high) = (knots[after.saturating_sub(1)], knots[after.min(knots.len() - 1)]);
    let share =
        if low.value < high.value { ((value - low.value) / (high.value - low.value)) as f32 } else { 0.0 };
    let mix = |from: f32, to: f32| from + (to - from) * share;
    Knot::new(value, from_fn(|part| mix(low.color[part], high.color[part])), mix(low.opacity, high.opacity))
}

/// The stored values at the ends of a volume's table, and its entries.
fn table(volume: &Volume, transfer: &[Knot]) -> ([f64; 2], Vec<Vec4<f32>>) {
    let mut knots = transfer.to_vec();
    knots.sort_by(|a, b| a.value.total_cmp(&b.value));
    // The table has room for a step at an outer knot.
    let ([least, most], [first, last]) =
        (volume.histogram.range, [knots[0].value, knots[knots.len() - 1].value]);
    let margin = (last.min(most) - first.max(least)).max(1e-3 * (most - least)) / (TABLE - 3) as f64;
    let [a, b] = [first - margin, last + margin].map(|end| volume.field.stored(end.clamp(least, most)));
    let [low, high] = [a.min(b), a.max(b)];
    let entry = |at: usize| {
        let value = volume.field.real(low + (high - low) * at as f64 / (TABLE - 1) as f64);
        let Knot { color: [red, green, blue], opacity, .. } = knot_at(&knots, value);
        let density = -(-f64::from(opacity).clamp(0.0, MAX_OPACITY)).ln_1p() * 100.0 / volume.diagonal;
        Vec4([red, green, blue, density as f32])
    };
    ([low, high], (0..TABLE).map(entry).collect())
}

/// Arrays in a row, each from a multiple of `alignment` bytes. Kernels cannot follow pointers in memory.
fn join(device: &Device, parts: Vec<In<u8>>, alignment: usize) -> Result<Buffer<u8>> {
    let room = |part: &In<u8>| part.len().next_multiple_of(alignment);
    let (mut joined, mut start) = (device.allocate(parts.iter().map(room).sum())?, 0);
    for from in parts {
        device.map(
            &KERNELS,
            from.len(),
            CopyBytes { from, to: joined.out().slice(start..start + from.len()) },
        )?;
        start += room(&from);
    }
    Ok(joined)
}

fn volume_of(object: &Object) -> &Volume {
    match &object.shared.content {
        Content::Volume(volume) => volume,
        _ => unreachable!("only volumes are media"),
    }
}

pub(crate) struct MediaSet {
    first: Object,
    /// The values and the bricks of all, if there are several.
    joined: Option<[Buffer<u8>; 2]>,
    media: Buffer<Medium>,
    tables: Buffer<Vec4<f32>>,
    next_dense: Buffer<u32>,
    smooths: bool,
}

impl MediaSet {
    /// From volumes whose styles have knots. There is none without any.
    pub fn new(
        device: &Device,
        volumes: &[(Object, Style)],
        view: &View,
        look: &Look,
    ) -> Result<Option<Self>> {
        let Some((first, _)) = volumes.first() else { return Ok(None) };
        check::that(volumes.len() <= MAX_MEDIA, "objects", || {
            format!("has {} volumes to draw directly, and the limit is {MAX_MEDIA}", volumes.len())
        })?;
        let (mut media, mut tables, mut next_dense, mut ends) = (Vec::new(), Vec::new(), Vec::new(), [0; 2]);
        for (object, style) in volumes {
            let volume = volume_of(object);
            let mut placed = volume.placed(&view.relative_to(object.origin), STEPS[look.is_coarse as usize]);
            [placed.grid.first_value, placed.grid.first_brick] = ends.map(|end| end as u32);
            ends = [ends[0] + volume.field.bytes().len().div_ceil(ALIGNMENT), ends[1] + volume.ranges.len()];
            let ([low, high], entries) = table(volume, &style.transfer);
            media.push(Medium {
                placed,
                start: low as f32,
                scale: if low < high { ((TABLE - 1) as f64 / (high - low)) as f32 } else { 0.0 },
                relief: if style.is_lit { (RELIEF * (high - low)) as f32 } else { f32::INFINITY },
                unused: [0.0; 2],
            });
            let mut firsts = [TABLE as u32; TABLE + 1];
            for (at, entry) in entries.iter().enumerate().rev() {
                firsts[at] = if entry.0[3] > 0.0 { at as u32 } else { firsts[at + 1] };
            }
            next_dense.extend(&firsts[..TABLE]);
            tables.extend(entries);
        }
        check::that(ends[0] <= u32::MAX as usize, "objects", || {
            "has over 64 GiB of volumes to draw directly".into()
        })?;
        let all = volumes.iter().map(|(object, _)| volume_of(object));
        let joined = match volumes.len() {
            1 => None,
            _ => Some([
                join(device, all.clone().map(|volume| volume.field.bytes()).collect(), ALIGNMENT)?,
                join(device, all.map(|volume| volume.ranges.view().cast()).collect(), 1)?,
            ]),
        };
        Ok(Some(Self {
            first: first.clone(),
            joined,
            media: device.upload(&media)?,
            tables: device.upload(&tables)?,
            next_dense: device.upload(&next_dense)?,
            smooths: !look.is_coarse,
        }))
    }

    pub fn media(&self) -> Media<'_> {
        let (bytes, ranges) = match &self.joined {
            Some([bytes, ranges]) => (bytes.view(), ranges.view().cast()),
            None => (volume_of(&self.first).field.bytes(), volume_of(&self.first).ranges.view()),
        };
        let (media, tables, next_dense) = (self.media.view(), self.tables.view(), self.next_dense.view());
        Media { media, bytes, ranges, tables, next_dense, smooths: self.smooths }
    }
}
