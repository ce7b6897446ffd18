//! Bands of a frame's rows, which devices or ranks render apart.

use std::ops::Range;
use std::sync::Arc;

use any3d_render_kernels::batch::STRIP;
use any3d_render_kernels::tables::CopyWords;
use any3d_runtime::{Buffer, Error, In, Out, Result};

use super::{Frame, batch_capacity};
use crate::relay::RELAY_BYTES;
use crate::tracer::PATH_BYTES;
use crate::{Camera, KERNELS, Ranks, Scene, Settings};

impl Frame {
    /// The number of its strips. A band is made of whole ones, so that its pixels' numbers and places have one range.
    pub(crate) fn strips(&self) -> usize {
        self.size[1].div_ceil(STRIP as usize)
    }

    pub(crate) fn pixels_of(&self, strips: Range<usize>) -> Range<usize> {
        let at = |strip: usize| (strip * STRIP as usize).min(self.size[1]) * self.size[0];
        at(strips.start)..at(strips.end)
    }

    /// The words of each channel that it could have.
    fn layers(&self) -> [Option<In<'_, u32>>; 7] {
        let [primitives, objects, instances] = self.ids.each_ref().map(|ids| ids.as_ref().map(Buffer::view));
        let [normals, albedos] = [&self.normals, &self.albedos].map(|own| Some(own.as_ref()?.view().cast()));
        let depths = self.depths.as_ref().map(|own| own.view().cast());
        [Some(self.means.view().cast()), normals, albedos, depths, primitives, objects, instances]
    }

    fn layers_mut(&mut self) -> [Option<Out<'_, u32>>; 7] {
        let [primitives, objects, instances] = self.ids.each_mut().map(|ids| ids.as_mut().map(Buffer::out));
        let [normals, albedos] =
            [&mut self.normals, &mut self.albedos].map(|own| Some(own.as_mut()?.out().cast()));
        let depths = self.depths.as_mut().map(|own| own.out().cast());
        [Some(self.means.out().cast()), normals, albedos, depths, primitives, objects, instances]
    }

    /// Some pixels of each of its channels.
    pub(crate) fn read(&self, pixels: &Range<usize>) -> Result<Vec<Vec<u32>>> {
        let read = |layer: In<u32>| {
            let width = layer.len() / self.means.len();
            self.means.device().download(layer.slice(pixels.start * width..pixels.end * width))
        };
        self.layers().into_iter().flatten().map(read).collect()
    }

    /// Takes what a frame like it has [read](Self::read).
    pub(crate) fn write(&mut self, pixels: &Range<usize>, layers: &[Vec<u32>]) -> Result<()> {
        let (device, all) = (self.means.device().clone(), self.means.len());
        self.layers_mut().into_iter().flatten().zip(layers).try_for_each(|(layer, words)| {
            let (from, width) = (device.input(words)?, layer.len() / all);
            let to = layer.slice(pixels.start * width..pixels.end * width);
            device.map(&KERNELS, words.len(), CopyWords { from: from.view(), to })
        })
    }

    /// Checks that all ranks will take the same steps, and gives the number of paths that all have room for.
    fn agree(&self, ranks: &Arc<dyn Ranks>, settings: Settings, samples: u32) -> Result<usize> {
        let channels = self.layers().iter().fold(0, |bits, layer| bits << 1 | u32::from(layer.is_some()));
        let ([width, height], bounces) = (self.size.map(|side| side as u32), settings.bounces);
        let names = ["size", "size", "channels", "samples", "samples", "bounces"];
        let capacity = batch_capacity(self.means.device(), PATH_BYTES + RELAY_BYTES) as u32;
        let plans = ranks.gather(&[width, height, channels, self.samples, samples, bounces, capacity])?;
        for (at, name) in names.into_iter().enumerate() {
            if let Some(rank) = plans.iter().position(|plan| plan[at] != plans[0][at]) {
                return Err(Error::argument(name, format!("is not the same on rank 0 and rank {rank}")));
            }
        }
        Ok(plans.iter().fold(capacity, |least, plan| least.min(plan[names.len()])) as usize)
    }

    /// Traces the paths of this rank's band, and takes the other bands from their ranks.
    pub(super) fn render_part(
        &mut self,
        ranks: &Arc<dyn Ranks>,
        scene: &Scene,
        camera: &Camera,
        settings: Settings,
        samples: u32,
    ) -> Result<()> {
        let _watch = ranks.watch();
        ranks.agree(self.check(scene, camera, settings, samples))?;
        let capacity = self.agree(ranks, settings, samples)?;
        let cut = |rank: usize| (self.strips() * rank).div_ceil(ranks.count());
        let bands = Vec::from_iter((0..ranks.count()).map(|rank| self.pixels_of(cut(rank)..cut(rank + 1))));
        let (own, widest) = (&bands[ranks.rank()], bands.iter().map(Range::len).fold(0, usize::max));
        let mut work = || {
            self.add_samples(scene, camera, settings, samples, (own.clone(), widest), capacity)?;
            let mut of_ranks = vec![Vec::new(); ranks.count()];
            for layer in self.read(own)? {
                of_ranks.iter_mut().zip(ranks.gather(&layer)?).for_each(|(layers, words)| layers.push(words));
            }
            let mut others = bands.iter().zip(&of_ranks).filter(|(band, _)| *band != own);
            others.try_for_each(|(band, layers)| self.write(band, layers))
        };
        work().inspect_err(|error| ranks.abandon(&error.to_string()))
    }
}
