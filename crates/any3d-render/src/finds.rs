//! Finds where a queue's rays end: on shapes, on isosurfaces or in media, and past what lets them through.

use any3d_device::Random;
use any3d_ray::{Hit, Queue, Ray, Segments, Wanted};
use any3d_render_kernels::scattering::Look;
use any3d_render_kernels::shadow::PassThrough;
use any3d_render_kernels::surface::{Describe, Described, Ends, Point};
use any3d_runtime::{Buffer, In, Result};

use crate::tracer::allocate_if;
use crate::{KERNELS, Scene};

/// Where rays end, and what is there.
pub(crate) struct Finds {
    pub hits: Buffer<Hit>,
    pub instances: Buffer<u32>,
    pub points: Buffer<Point>,
    pub looks: Buffer<Look>,
}

impl Finds {
    /// For queues of up to this many places. With `takes_reports`, there is room for whatever other ranks find.
    pub fn new(scene: &Scene, paths: usize, takes_reports: bool) -> Result<Self> {
        let (device, tables) = (scene.device(), scene.tables());
        Ok(Self {
            hits: device.allocate(paths)?,
            instances: allocate_if(device, tables.instances.len() > 1, paths)?,
            points: allocate_if(device, takes_reports || !tables.surfaces.is_empty(), paths)?,
            looks: allocate_if(device, takes_reports || !tables.steps.is_empty(), paths)?,
        })
    }

    pub fn ends<'a>(&'a self, rays: &'a Buffer<Ray>, segments: Segments<'a>) -> Ends<'a> {
        Ends { segments, rays: rays.view(), hits: self.hits.view(), instances: self.instances.view() }
    }

    pub fn described(&self) -> Described<'_> {
        Described { points: self.points.view(), looks: self.looks.view() }
    }

    fn queue<'a>(&'a mut self, rays: &'a Buffer<Ray>, segments: Segments<'a>) -> Queue<'a> {
        Queue { rays: rays.view(), segments, hits: self.hits.out(), instances: self.instances.out() }
    }

    /// Describes the hits that were found, or else some others.
    pub fn describe(
        &mut self,
        scene: &Scene,
        rays: &Buffer<Ray>,
        segments: Segments,
        others: Option<(In<Hit>, In<u32>)>,
    ) -> Result<()> {
        let (hits, instances) = others.unwrap_or((self.hits.view(), self.instances.view()));
        let kernel = Describe {
            tables: scene.tables(),
            ends: Ends { segments, rays: rays.view(), hits, instances },
            skips_settled: others.is_none(),
            points: self.points.out(),
            looks: self.looks.out(),
        };
        scene.device().map(&KERNELS, segments.places as usize, kernel)
    }

    /// Finds the hits on shapes and isosurfaces, and tells whether it wrote any.
    fn find_surfaces(scene: &Scene, queue: Queue, wanted: Wanted) -> Result<bool> {
        let traverses =
            !scene.tables().records.is_empty() || scene.levels.is_empty() && scene.media.is_empty();
        if traverses {
            scene.traversal.trace(queue, wanted)?;
        }
        for (number, level) in scene.levels.iter().enumerate() {
            level.cross(queue, wanted, !traverses && number == 0)?;
        }
        Ok(traverses || !scene.levels.is_empty())
    }

    /// Traces again from each surface that lets a ray through, until all have settled.
    fn find_opaque(
        &mut self,
        scene: &Scene,
        rays: &mut Buffer<Ray>,
        segments: Segments,
        seed: Random,
    ) -> Result<bool> {
        loop {
            if !Self::find_surfaces(scene, self.queue(rays, segments), Wanted::First)? {
                return Ok(false);
            }
            self.describe(scene, rays, segments, None)?;
            let mut goes_on = scene.device().zeros(1)?;
            let (tables, hits, described) = (scene.tables(), self.hits.view(), self.described());
            let kernel = PassThrough {
                tables,
                segments,
                hits,
                described,
                seed,
                rays: rays.out(),
                goes_on: goes_on.out(),
            };
            scene.device().map(&KERNELS, segments.places as usize, kernel)?;
            if goes_on.download()? == [0] {
                return Ok(true);
            }
        }
    }

    /// Finds where rays end. First hits are described too.
    pub fn find(
        &mut self,
        scene: &Scene,
        rays: &mut Buffer<Ray>,
        segments: Segments,
        wanted: Wanted,
        seed: Random,
    ) -> Result<()> {
        let has_hits = match scene.is_opaque {
            true => Self::find_surfaces(scene, self.queue(rays, segments), wanted)?,
            false => self.find_opaque(scene, rays, segments, seed)?,
        };
        // Each part numbers its media from zero, and no two media may draw the same numbers.
        let seed = scene.part.as_ref().map_or(seed, |part| seed.at(part.ranks.rank() as u32));
        for (number, medium) in scene.media.iter().enumerate() {
            medium.collide(
                self.queue(rays, segments),
                wanted,
                !has_hits && number == 0,
                scene.tables().vectors,
                seed,
            )?;
        }
        if has_hits && scene.is_opaque && wanted == Wanted::First {
            self.describe(scene, rays, segments, None)?;
        }
        Ok(())
    }
}
