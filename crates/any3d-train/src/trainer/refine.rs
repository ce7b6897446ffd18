//! Densification on the device. The host waits only for the new number of splats.

use any3d_primitives::{exclusive_scan, sort};
use any3d_runtime::{Buffer, Result};
use any3d_train_kernels::refine::{CurveKeys, Draw, Gather, Judge, Reshape, Spawn, Weigh};

use super::model::room_for;
use super::settings::Draws;
use super::{Strategy, Trainer};
use crate::KERNELS;

/// The mean pull, in half images, above which a splat multiplies.
const MIN_PULL: f32 = 2e-4;

/// The scales, in extents, above which a splat is split and not copied, and above which it goes.
const SPLIT_SCALE: f32 = 0.01;
const HUGE_SCALE: f32 = 0.1;

/// See [`Reshape`].
struct Offspring {
    sources: Buffer<u32>,
    draws: Buffer<u32>,
}

impl Trainer {
    /// If no splat would be left, all stay as they are.
    pub(super) fn refine(&mut self, step: u32) -> Result<()> {
        let offspring = match self.settings.strategy {
            Strategy::Mcmc => self.draw(step)?,
            Strategy::Default => self.judge(step, MIN_PULL)?,
        };
        offspring.map_or(Ok(()), |offspring| self.rebuild(step, &offspring))
    }

    fn draw(&self, step: u32) -> Result<Option<Offspring>> {
        let (Self { device, model, settings, .. }, len) = (self, self.model.len);
        let mut weights = device.allocate(len)?;
        device.map(
            &KERNELS,
            len,
            Weigh { layout: model.format.layout, values: model.tables[0].view(), weights: weights.out() },
        )?;
        let (starts, total) = exclusive_scan(device, weights.view())?;
        let total @ 1.. = total.wait()? else { return Ok(None) };

        let new_len = (len + (len / 20).max(1)).min(settings.max_splats).max(len);
        let (mut sources, mut draws) = (device.allocate(new_len)?, device.zeros(len)?);
        let random = settings.random(Draws::Parents).at(step);
        let kernel = Draw {
            weights: weights.view(),
            starts: starts.view(),
            total,
            random,
            sources: sources.out(),
            draws: draws.out(),
        };
        device.map(&KERNELS, new_len, kernel)?;
        Ok(Some(Offspring { sources, draws }))
    }

    fn judge(&self, step: u32, min_pull: f32) -> Result<Option<Offspring>> {
        let (Self { device, model, settings, .. }, len, extent) = (self, self.model.len, self.spread.extent);
        let (mut pulls, mut counts, mut firsts) =
            (device.allocate(len)?, device.allocate(len)?, device.allocate(len)?);
        let kernel = Judge {
            layout: model.format.layout,
            tables: model.tables.each_ref().map(Buffer::view),
            min_pull,
            split_scale: SPLIT_SCALE * extent,
            max_scale: if settings.prunes_huge_splats(step) { HUGE_SCALE * extent } else { f32::MAX },
            pulls: pulls.out(),
            counts: counts.out(),
            firsts: firsts.out(),
        };
        device.map(&KERNELS, len, kernel)?;
        let (starts, total) = exclusive_scan(device, counts.view())?;
        let new_len @ 1.. = total.wait()? as usize else { return Ok(None) };

        if let excess @ 1.. = new_len.saturating_sub(settings.max_splats.max(len)) {
            // Only as many of the hardest pulled multiply as there is room for.
            let pulls: Vec<f32> = sort(device, pulls.view(), None, 0..31)?.0.cast().download()?;
            let first_to_multiply = pulls.partition_point(|&pull| pull <= min_pull);
            return self.judge(step, pulls[first_to_multiply + excess - 1]);
        }
        let mut sources = device.allocate(new_len)?;
        device.map(
            &KERNELS,
            len,
            Spawn {
                counts: counts.view(),
                firsts: firsts.view(),
                starts: starts.view(),
                sources: sources.out(),
            },
        )?;
        Ok(Some(Offspring { sources, draws: device.allocate(0)? }))
    }

    fn rebuild(&mut self, step: u32, Offspring { sources, draws }: &Offspring) -> Result<()> {
        let (device, layout, len) = (&self.device.clone(), self.model.format.layout, sources.len());
        let mut keys = device.allocate(len)?;
        let kernel = CurveKeys {
            layout,
            values: self.model.tables[0].view(),
            centre: self.spread.centre.to_array(),
            extent: self.spread.extent,
            sources: sources.view(),
            keys: keys.out(),
        };
        device.map(&KERNELS, len, kernel)?;
        let (_, sources) = sort(device, keys.view(), Some(sources.view()), 0..30)?;

        let grows = len > self.model.room;
        let room = if grows { room_for(len, &self.settings) } else { self.model.room };
        for table in &mut self.model.tables {
            let mut gathered = device.allocate(layout.len(room))?;
            // The last tile is downloaded whole, with the rows that no splat fills.
            device.clear(gathered.out().slice(layout.len(len) - layout.len(1)..layout.len(len)))?;
            device.map(
                &KERNELS,
                len,
                Gather { layout, sources: sources.view(), from: table.view(), to: gathered.out() },
            )?;
            *table = gathered;
            if grows {
                device.release_cached_memory();
            }
        }
        (self.model.len, self.model.room) = (len, room);
        if grows {
            (self.rows, self.sums) = Self::scratch(device, &self.settings, self.spread, room)?;
        }
        let kernel = Reshape {
            layout,
            sources: sources.view(),
            draws: draws.view(),
            random: self.settings.random(Draws::Splits).at(step),
            resets_opacity: self.settings.resets_after(step),
            tables: self.model.tables.each_mut().map(Buffer::out),
        };
        device.map(&KERNELS, len, kernel)
    }
}
