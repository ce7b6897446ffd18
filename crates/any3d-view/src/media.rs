//! The volumes of a frame that are drawn directly.

use std::array::from_fn;

use any3d_device::Vec4;
use any3d_runtime::{Buffer, Bytes, Device, Result};
use any3d_view_kernels::survey::CopyBytes;
use any3d_view_kernels::volume::{ALIGNMENT, MAX_MEDIA, Media, Medium, Scale, TABLE};

use crate::frame::spread;
use crate::object::Content;
use crate::pinhole::{View, single};
use crate::volume::Volume;
use crate::{KERNELS, Knot, Look, Object, Style, check};

/// A ray's step in cells, in fine frames and in coarse ones.
const STEPS: [f32; 2] = [0.8, 1.6];

/// The share of the table's range across a cell at which light shades a volume by half.
const RELIEF: f64 = 0.004;

/// The side in cells of the box over which gradients are smoothed.
const NUDGE: f64 = 1.5;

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

/// The values of volumes in one array, since kernels cannot follow pointers in memory.
fn join(device: &Device, volumes: &[(Object, Style)], media: &[Medium], len: usize) -> Result<Buffer<u8>> {
    let mut joined = device.allocate(len)?;
    for ((object, _), medium) in volumes.iter().zip(media) {
        let (from, start) = (object.bytes(), medium.placed.grid.first_value as usize * ALIGNMENT);
        device.map(
            &KERNELS,
            from.len(),
            CopyBytes { from, to: joined.out().slice(start..start + from.len()) },
        )?;
    }
    Ok(joined)
}

/// For each entry, the first from there on that is not clear.
fn next_dense(entries: &[Vec4<f32>]) -> Vec<u32> {
    let mut firsts = vec![TABLE as u32; TABLE + 1];
    for (at, entry) in entries.iter().enumerate().rev() {
        firsts[at] = if entry.0[3] > 0.0 { at as u32 } else { firsts[at + 1] };
    }
    firsts
}

fn volume_of(object: &Object) -> &Volume {
    match &object.shared.content {
        Content::Volume(volume) => volume,
        _ => unreachable!("only volumes are media"),
    }
}

pub(crate) struct MediaSet {
    first: Object,
    /// The values of all, if there are several.
    joined: Option<Buffer<u8>>,
    media: Buffer<Medium>,
    tables: Buffer<Vec4<f32>>,
    clearances: Buffer<u8>,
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
        let total =
            |size: fn(&Object) -> usize| volumes.iter().map(|(object, _)| size(object)).sum::<usize>();
        let bytes = total(|object| object.bytes().len().next_multiple_of(ALIGNMENT));
        check::that(volumes.len() <= MAX_MEDIA && bytes / ALIGNMENT <= u32::MAX as usize, "objects", || {
            format!(
                "has {} volumes of {} to draw directly, and the limits are {MAX_MEDIA} and 64 GiB",
                volumes.len(),
                Bytes(bytes)
            )
        })?;
        let mut clearances = device.allocate(total(|object| volume_of(object).ranges.len()))?;
        let (mut media, mut tables, mut first_value, mut first_brick) = (Vec::new(), Vec::new(), 0, 0);
        for (object, style) in volumes {
            let volume = volume_of(object);
            let ([low, high], entries) = table(volume, &style.transfer);
            let per_unit = if low < high { (TABLE - 1) as f64 / (high - low) } else { 0.0 };
            let (scale, bricks) =
                (Scale { start: low as f32, entries: per_unit as f32 }, volume.ranges.len());
            let own_clearances = clearances.out().slice(first_brick..first_brick + bricks);
            volume.clear_bricks(scale, device.upload(&next_dense(&entries))?.view(), own_clearances)?;

            let mut placed = volume.placed(&view.relative_to(object.origin), STEPS[look.is_coarse as usize]);
            (placed.grid.first_value, placed.grid.first_brick) = (first_value as u32, first_brick as u32);
            let relief = if style.is_lit { (RELIEF * (high - low)) as f32 } else { f32::INFINITY };
            media.push(Medium { placed, scale, relief, unused: 0 });
            tables.extend(entries);
            first_value += object.bytes().len().div_ceil(ALIGNMENT);
            first_brick += bricks;
        }
        let joined = (volumes.len() > 1).then(|| join(device, volumes, &media, bytes)).transpose()?;
        let (media, tables) = (device.upload(&media)?, device.upload(&tables)?);
        Ok(Some(Self { first: first.clone(), joined, media, tables, clearances }))
    }

    /// The kernels' form, for a frame's `nth` sample.
    pub fn media(&self, nth: u32) -> Media<'_> {
        Media {
            media: self.media.view(),
            bytes: self.joined.as_ref().map_or(self.first.bytes(), Buffer::view),
            clearances: self.clearances.view(),
            tables: self.tables.view(),
            nudge: single(
                [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|step| NUDGE * (spread(nth, step) - 0.5)),
            ),
        }
    }
}
