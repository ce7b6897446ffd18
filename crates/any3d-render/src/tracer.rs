//! Takes batches of paths through a scene, a bounce at a time.

use any3d_device::{Element, Random, Vec4};
use any3d_primitives::{Reduction, reduce};
use any3d_ray::{Hit, Ray, Segments, Wanted};
use any3d_render_kernels::batch::{Batch, Carried, Gathered};
use any3d_render_kernels::queues::{Onward, Shadows};
use any3d_render_kernels::scatter::{SEGMENTS, Scatter};
use any3d_render_kernels::shadow::{KeepPromises, Promise};
use any3d_render_kernels::surface::{Described, Ends};
use any3d_runtime::{Buffer, Device, In, Result};

use crate::finds::Finds;
use crate::relay::Relay;
use crate::{Camera, KERNELS, Scene};

/// The most memory that a path takes.
pub(crate) const PATH_BYTES: usize = 320;

/// The host asks whether any path is left once in this many bounces.
const BOUNCES_UNASKED: u32 = 4;

/// How paths are traced.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How often light may scatter besides at the first hit. Zero gives direct light alone.
    pub bounces: u32,
    /// Sets all that is random.
    pub seed: u64,
    /// The most radiance that light adds to a sample after a bounce. A limit darkens, but stops bright specks.
    pub max_indirect: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self::with_bounces(8)
    }
}

impl Settings {
    /// The seed zero, and no limit.
    pub fn with_bounces(bounces: u32) -> Self {
        Self { bounces, seed: 0, max_indirect: f32::INFINITY }
    }
}

/// Rays, with the number in each segment.
struct Packed {
    lens: Buffer<u32>,
    rays: Buffer<Ray>,
}

/// The rays of one bounce.
struct Bounce {
    packed: Packed,
    carried: Buffer<Carried>,
    paths: Buffer<u32>,
}

/// The memory of a batch.
pub(crate) struct Tracer<'a> {
    scene: &'a Scene,
    settings: Settings,
    segment: usize,
    current: Bounce,
    next: Bounce,
    finds: Finds,
    relay: Option<Relay<'a>>,
    shadows: Packed,
    promises: Buffer<Promise>,
    targets: Buffer<Hit>,
    target_instances: Buffer<u32>,
    gathered: Buffer<Gathered>,
}

pub(crate) fn allocate_if<T: Element>(device: &Device, is_needed: bool, len: usize) -> Result<Buffer<T>> {
    device.allocate(if is_needed { len } else { 0 })
}

/// Whether any path is left, on any rank.
fn has_paths(scene: &Scene, segments: Segments) -> Result<bool> {
    let has_own = segments.places > 0 && reduce(scene.device(), segments.lens, Reduction::Max)? > 0;
    scene.part.as_ref().map_or(Ok(has_own), |part| part.ranks.any(has_own))
}

impl<'a> Tracer<'a> {
    /// For batches of up to this many paths.
    pub fn new(scene: &'a Scene, settings: Settings, paths: usize) -> Result<Self> {
        let (device, tables) = (scene.device(), scene.tables_for_lights());
        // Long segments keep waves full after several bounces, and short ones spread a small batch over a large GPU.
        let segment = if paths >= 1 << 20 { 256 } else { 64 };
        let packed =
            || Ok(Packed { lens: device.allocate(paths.div_ceil(segment))?, rays: device.allocate(paths)? });
        let wave = || {
            packed().and_then(|packed| {
                Ok(Bounce { packed, carried: device.allocate(paths)?, paths: device.allocate(paths)? })
            })
        };
        let has_instances = tables.instances.len() > 1;
        Ok(Self {
            scene,
            settings,
            segment,
            current: wave()?,
            next: wave()?,
            finds: Finds::new(scene, paths, scene.part.is_some())?,
            relay: scene.part.as_ref().map(|part| Relay::new(scene, part, paths)).transpose()?,
            shadows: packed()?,
            promises: device.allocate(paths)?,
            targets: allocate_if(device, scene.has_emitters(), paths)?,
            target_instances: allocate_if(device, scene.has_emitters() && has_instances, paths)?,
            gathered: device.allocate(paths)?,
        })
    }

    /// Shows the first hits to `see`, with any ids that ranks have reported, and gives what each path has gathered.
    pub fn trace(
        &mut self,
        camera: &Camera,
        batch: Batch,
        pixels: usize,
        see: impl Fn(Ends, Described, In<Vec4<u32>>) -> Result<()>,
    ) -> Result<In<'_, Gathered>> {
        let (scene, device, places) = (self.scene, self.scene.device(), pixels as u32 * batch.samples);
        let all = Segments { places, size: self.segment as u32, lens: In::EMPTY };
        device.map(&KERNELS, places as usize, camera.start(batch, self.current.packed.rays.out())?)?;
        for bounce in 0..=self.settings.bounces {
            let Packed { lens, rays } = &mut self.current.packed;
            let segments = if bounce == 0 {
                all
            } else {
                Segments { lens: lens.view().slice(0..all.count() as usize), ..all }
            };
            if bounce > 0 && bounce % BOUNCES_UNASKED == 0 && !has_paths(scene, segments)? {
                break;
            }
            let seed = batch.seed.at(!bounce);
            match &mut self.relay {
                Some(relay) => relay.find_first(&mut self.finds, rays, segments, seed.at(0))?,
                None => self.finds.find(scene, rays, segments, Wanted::First, seed.at(0))?,
            }
            if bounce == 0 {
                let ids = self.relay.as_ref().map_or(In::EMPTY, |relay| relay.ids.view());
                see(self.finds.ends(rays, segments), self.finds.described(), ids)?;
            }
            self.scatter(batch, bounce, all)?;
            self.cast_shadows(bounce, all, seed.at(1))?;
            std::mem::swap(&mut self.current, &mut self.next);
        }
        Ok(self.gathered.view())
    }

    fn scatter(&mut self, batch: Batch, bounce: u32, all: Segments) -> Result<()> {
        let (Bounce { packed, carried, paths }, next) = (&self.current, &mut self.next);
        let kernel = Scatter {
            tables: self.scene.tables_for_lights(),
            lights: self.scene.lights(),
            batch,
            bounce,
            is_last: bounce == self.settings.bounces,
            limit: if bounce > 1 { self.settings.max_indirect } else { f32::INFINITY },
            ends: self.finds.ends(
                &packed.rays,
                if bounce == 0 { all } else { Segments { lens: packed.lens.view(), ..all } },
            ),
            described: self.finds.described(),
            carried: carried.view(),
            paths: paths.view(),
            gathered: self.gathered.out(),
            shadows: Shadows {
                lens: self.shadows.lens.out(),
                rays: self.shadows.rays.out(),
                promises: self.promises.out(),
                targets: self.targets.out(),
                instances: self.target_instances.out(),
            },
            onward: Onward {
                lens: next.packed.lens.out(),
                rays: next.packed.rays.out(),
                carried: next.carried.out(),
                paths: next.paths.out(),
            },
        };
        self.scene.device().groups(&KERNELS, all.count().div_ceil(SEGMENTS) as usize, kernel)
    }

    fn cast_shadows(&mut self, bounce: u32, all: Segments, seed: Random) -> Result<()> {
        let (scene, Packed { lens, rays }) = (self.scene, &mut self.shadows);
        if scene.lights().rows.is_empty() && bounce < self.settings.bounces {
            return Ok(());
        }
        let segments = Segments { lens: lens.view(), ..all };
        let (hits, instances) = (self.targets.view(), self.target_instances.view());
        if let Some(relay) = &mut self.relay {
            let free = relay.find_any(&mut self.finds, rays, segments, seed)?;
            if scene.has_emitters() {
                let targets = Ends { segments, rays: rays.view(), hits, instances };
                relay.describe_targets(&mut self.finds, targets, free.view())?;
            }
        } else {
            self.finds.find(scene, rays, segments, Wanted::Any, seed)?;
            if scene.has_emitters() {
                self.finds.describe(scene, rays, segments, Some((hits, instances)))?;
            }
        }
        let kernel = KeepPromises {
            tables: scene.tables(),
            segments,
            rays: rays.view(),
            hits: self.finds.hits.view(),
            promises: self.promises.view(),
            targets: self.targets.view(),
            described: self.finds.described(),
            limit: if bounce > 0 { self.settings.max_indirect } else { f32::INFINITY },
            gathered: self.gathered.out(),
        };
        scene.device().map(&KERNELS, all.places as usize, kernel)
    }
}
