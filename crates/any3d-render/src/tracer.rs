//! Takes batches of paths through a scene, a bounce at a time.

use any3d_device::{Element, Random};
use any3d_primitives::{Reduction, reduce};
use any3d_ray::{Hit, Ray, Segments, Wanted};
use any3d_render_kernels::batch::{Batch, Carried, Gathered};
use any3d_render_kernels::queues::{Onward, Shadows};
use any3d_render_kernels::scatter::{SEGMENTS, Scatter};
use any3d_render_kernels::shadow::{KeepPromises, Promise};
use any3d_render_kernels::surface::{Described, Ends};
use any3d_runtime::{Buffer, Device, In, Result};

use crate::finds::Finds;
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
    shadows: Packed,
    promises: Buffer<Promise>,
    targets: Buffer<Hit>,
    target_instances: Buffer<u32>,
    gathered: Buffer<Gathered>,
}

fn allocate_if<T: Element>(device: &Device, is_needed: bool, len: usize) -> Result<Buffer<T>> {
    device.allocate(if is_needed { len } else { 0 })
}

impl<'a> Tracer<'a> {
    /// For batches of up to this many paths.
    pub fn new(scene: &'a Scene, settings: Settings, paths: usize) -> Result<Self> {
        let (device, tables) = (scene.device(), scene.tables());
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
        let finds = Finds {
            hits: device.allocate(paths)?,
            instances: allocate_if(device, has_instances, paths)?,
            points: allocate_if(device, !tables.surfaces.is_empty(), paths)?,
            looks: allocate_if(device, !tables.steps.is_empty(), paths)?,
        };
        Ok(Self {
            scene,
            settings,
            segment,
            current: wave()?,
            next: wave()?,
            finds,
            shadows: packed()?,
            promises: device.allocate(paths)?,
            targets: allocate_if(device, scene.has_emitters(), paths)?,
            target_instances: allocate_if(device, scene.has_emitters() && has_instances, paths)?,
            gathered: device.allocate(paths)?,
        })
    }

    /// Shows the first hits to `see`, and gives what each path has gathered.
    pub fn trace(
        &mut self,
        camera: &Camera,
        batch: Batch,
        pixels: usize,
        see: impl Fn(Ends, Described) -> Result<()>,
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
            if bounce > 0
                && bounce % BOUNCES_UNASKED == 0
                && reduce(device, segments.lens, Reduction::Max)? == 0
            {
                break;
            }
            let seed = batch.seed.at(!bounce);
            self.finds.find(scene, rays, segments, Wanted::First, seed.at(0))?;
            if bounce == 0 {
                see(self.finds.ends(rays, segments), self.finds.described())?;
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
            tables: self.scene.tables(),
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
        self.finds.find(scene, rays, segments, Wanted::Any, seed)?;
        if scene.has_emitters() {
            self.finds.describe(
                scene,
                rays,
                segments,
                Some((self.targets.view(), self.target_instances.view())),
            )?;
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
