//! Ray queries on arrays.

use any3d_ray_kernels::arrays::{PackRays, RayArrays, UnpackHits};
use any3d_runtime::{Backend, Buffer, Device, Error, In, Out, Result};

use crate::{Bvh, Forest, KERNELS, Queue, Segments, Traversal, Wanted, World};

/// Rays on a device. Each list has one element for each ray, or one for all.
///
/// A direction may have any length, and distances are in that length. A ray with a NaN or no direction hits nothing.
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a> {
    /// Where they start.
    pub origins: In<'a, [f32; 3]>,
    /// Where they go.
    pub directions: In<'a, [f32; 3]>,
    /// The least distance of a hit, which is zero if it is absent or negative.
    pub min_distances: Option<In<'a, f32>>,
    /// The greatest.
    pub max_distances: Option<In<'a, f32>>,
}

impl<'a> Rays<'a> {
    /// Rays with no end.
    pub fn new(origins: In<'a, [f32; 3]>, directions: In<'a, [f32; 3]>) -> Self {
        Self { origins, directions, min_distances: None, max_distances: None }
    }

    /// Their number, and the kernels' argument.
    fn checked(self, device: &Device) -> Result<(usize, RayArrays<'a>)> {
        let (nears, fars) =
            (self.min_distances.unwrap_or(In::EMPTY), self.max_distances.unwrap_or(In::EMPTY));
        let arrays =
            RayArrays { origins: self.origins.cast(), directions: self.directions.cast(), nears, fars };
        device.check_owns("rays", &arrays)?;
        let lists = [
            ("origins", Some(self.origins.len())),
            ("directions", Some(self.directions.len())),
            ("min_distances", self.min_distances.map(|list| list.len())),
            ("max_distances", self.max_distances.map(|list| list.len())),
        ];
        let mut long = lists.into_iter().filter_map(|(name, len)| Some((name, len.filter(|&len| len != 1)?)));
        let (first, count) = long.next().unwrap_or(("", 1));
        match long.find(|&(_, len)| len != count) {
            Some((name, len)) => {
                Err(Error::argument(name, format!("has {len} elements, but {first} has {count}")))
            }
            None => Ok((count, arrays)),
        }
    }
}

/// The first hit of each ray.
#[derive(Debug)]
#[non_exhaustive]
pub struct Hits {
    /// In lengths of the ray's direction, and infinite for a miss.
    pub distances: Buffer<f32>,
    /// The number of the primitive in its tree, and -1 for a miss.
    pub faces: Buffer<i32>,
    /// The weights of a triangle's second and third corners.
    pub barycentrics: Buffer<[f32; 2]>,
    /// For a [`World`] the number of the instance, and -1 for a miss.
    pub instances: Option<Buffer<i32>>,
}

impl Forest {
    /// Traces batch by batch, and has `results` write each. It names the rays and the results.
    fn query(&self, count: usize, results: UnpackHits, wanted: Wanted) -> Result<()> {
        let device = self.nodes.device();
        // A batch stays in the CPU's cache, and fills a GPU many times.
        let batch = count.min(if device.info().backend == Backend::Cpu { 1 << 16 } else { 1 << 23 });
        let (mut rays, mut hits) = (device.allocate(batch)?, device.allocate(batch)?);
        let mut instances = device.allocate(batch.min(results.instances.len()))?;
        for first in (0..count).step_by(batch.max(1)) {
            let len = batch.min(count - first);
            device.map(&KERNELS, len, PackRays { arrays: results.arrays, first, rays: rays.out() })?;
            let segments = Segments { places: len as u32, size: 64, lens: In::EMPTY };
            self.trace(
                Queue { rays: rays.view(), segments, hits: hits.out(), instances: instances.out() },
                wanted,
            )?;
            device.map(
                &KERNELS,
                len,
                UnpackHits { first, hits: hits.view(), hit_instances: instances.view(), ..results },
            )?;
        }
        Ok(())
    }

    fn no_results<'a>(&'a self, arrays: RayArrays<'a>) -> UnpackHits<'a> {
        UnpackHits {
            arrays,
            first: 0,
            hits: In::EMPTY,
            hit_instances: In::EMPTY,
            records: self.records(),
            distances: Out::EMPTY,
            faces: Out::EMPTY,
            barycentrics: Out::EMPTY,
            instances: Out::EMPTY,
            flags: Out::EMPTY,
        }
    }

    fn intersect(&self, rays: Rays, wants_instances: bool) -> Result<Hits> {
        let device = self.nodes.device();
        let (count, arrays) = rays.checked(device)?;
        let mut hits = Hits {
            distances: device.allocate(count)?,
            faces: device.allocate(count)?,
            barycentrics: device.allocate(count)?,
            instances: wants_instances.then(|| device.allocate(count)).transpose()?,
        };
        let results = UnpackHits {
            distances: hits.distances.out(),
            faces: hits.faces.out(),
            barycentrics: hits.barycentrics.out(),
            instances: hits.instances.as_mut().map_or(Out::EMPTY, Buffer::out),
            ..self.no_results(arrays)
        };
        self.query(count, results, Wanted::First)?;
        Ok(hits)
    }

    fn occluded(&self, rays: Rays) -> Result<Buffer<u8>> {
        let (count, arrays) = rays.checked(self.nodes.device())?;
        let mut flags = self.nodes.device().allocate(count)?;
        self.query(count, UnpackHits { flags: flags.out(), ..self.no_results(arrays) }, Wanted::Any)?;
        Ok(flags)
    }
}

impl Bvh {
    /// The first hit of each ray. Ties go to the lowest face.
    pub fn intersect(&self, rays: Rays<'_>) -> Result<Hits> {
        self.forest.intersect(rays, false)
    }

    /// One for each ray that hits anything, and else zero.
    pub fn occluded(&self, rays: Rays<'_>) -> Result<Buffer<u8>> {
        self.forest.occluded(rays)
    }
}

impl World {
    /// The first hit of each ray. Ties go to the lowest instance, and then to the lowest face.
    pub fn intersect(&self, rays: Rays<'_>) -> Result<Hits> {
        self.forest.intersect(rays, true)
    }

    /// One for each ray that hits anything, and else zero.
    pub fn occluded(&self, rays: Rays<'_>) -> Result<Buffer<u8>> {
        self.forest.occluded(rays)
    }
}
