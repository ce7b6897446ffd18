//! Takes a queue's rays round the other ranks, while this one traces theirs.
//!
//! A ray carries only the distance of its nearest hit so far. A rank that finds a nearer one reports it straight home.

use any3d_device::{Element, Random, Vec4};
use any3d_ray::{Hit, Ray, Segments, Wanted};
use any3d_render_kernels::relay::{
    AskEmitters, ForwardRays, FreeRays, Leaving, REPORT_ROWS, ReceiveReports, ReportHits,
};
use any3d_render_kernels::surface::{Described, Ends};
use any3d_render_kernels::tables::CopyWords;
use any3d_runtime::{Buffer, In, Out, Result};

use crate::finds::Finds;
use crate::scene::Part;
use crate::tracer::allocate_if;
use crate::{KERNELS, Scene};

/// The most memory that the relay takes for a path.
pub(crate) const RELAY_BYTES: usize = 500;

/// Rays with their places at home.
struct Travellers {
    rays: Buffer<Ray>,
    places: Buffer<u32>,
}

impl Travellers {
    fn segments(&self, size: u32) -> Segments<'static> {
        Segments { places: self.places.len() as u32, size, lens: In::EMPTY }
    }
}

/// The lists that this rank writes for others.
struct Post<'a> {
    scene: &'a Scene,
    part: &'a Part,
    leaving: Travellers,
    reports: Buffer<Vec4<u32>>,
}

impl Post<'_> {
    /// Sends a list so many ranks on, and gives the one that comes from as far back.
    fn pass<T: Element>(&self, list: In<T>, steps: usize) -> Result<Buffer<T>> {
        let device = self.scene.device();
        let bytes = self.part.ranks.shift(device.download(list.cast())?, steps)?;
        Ok(device.upload(&bytes)?.cast())
    }

    fn pass_leaving(&self, len: usize, steps: usize) -> Result<Travellers> {
        Ok(Travellers {
            rays: self.pass(self.leaving.rays.view().slice(0..len), steps)?,
            places: self.pass(self.leaving.places.view().slice(0..len), steps)?,
        })
    }

    /// Has a kernel list the rays that leave, and gives their number.
    fn list(&mut self, launch: impl FnOnce(Leaving) -> Result<()>) -> Result<usize> {
        let (mut len, Travellers { rays, places }) = (self.scene.device().zeros(1)?, &mut self.leaving);
        launch(Leaving { len: len.out(), rays: rays.out(), places: places.out() })?;
        Ok(len.download()?[0] as usize)
    }

    /// Finds where rays end in this part, lists those that go on, and gives their number.
    fn visit(
        &mut self,
        finds: &mut Finds,
        rays: &mut Buffer<Ray>,
        (segments, places): (Segments, In<u32>),
        wanted: Wanted,
        seed: Random,
    ) -> Result<usize> {
        let (scene, device, count) = (self.scene, self.scene.device(), segments.places as usize);
        // Passing through surfaces moves the rays' starts, which the next part needs as they were.
        let mut copy = allocate_if::<Ray>(device, !scene.is_opaque, count)?;
        let from = rays.view().slice(0..copy.len()).cast();
        device.map(&KERNELS, from.len(), CopyWords { from, to: copy.out().cast() })?;
        finds.find(scene, rays, segments, wanted, seed)?;
        let ends = finds.ends(if scene.is_opaque { rays } else { &copy }, segments);
        let (takes_any, wraps) =
            (wanted == Wanted::Any, self.part.ranks.rank() + 1 == self.part.ranks.count());
        self.list(|leaving| {
            device.map(&KERNELS, count, ForwardRays { ends, places, takes_any, wraps, leaving })
        })
    }

    /// Writes the reports of some hits, and gives their number of rows.
    fn report(&mut self, ends: Ends, described: Described, places: In<u32>) -> Result<usize> {
        let (device, tables) = (self.scene.device(), self.scene.tables());
        let mut len = device.zeros(1)?;
        let kernel =
            ReportHits { tables, ends, described, places, len: len.out(), reports: self.reports.out() };
        device.map(&KERNELS, ends.segments.places as usize, kernel)?;
        Ok(len.download()?[0] as usize * REPORT_ROWS)
    }

    /// Sends the reports to their home, so many ranks back, and takes those of this rank's rays. Targets have no `ids`,
    /// and leave the hits as they are.
    fn deliver(&self, rows: usize, back: usize, home: &mut Finds, ids: Option<Out<Vec4<u32>>>) -> Result<()> {
        let own = self.reports.view().slice(0..rows);
        let passed = (back > 0).then(|| self.pass(own, self.part.ranks.count() - back)).transpose()?;
        let reports = passed.as_ref().map_or(own, Buffer::view);
        let (points, looks) = (home.points.out(), home.looks.out());
        let (hits, ids) = ids.map_or((Out::EMPTY, Out::EMPTY), |ids| (home.hits.out(), ids));
        let kernel = ReceiveReports { reports, points, looks, hits, ids };
        self.scene.device().map(&KERNELS, reports.len() / REPORT_ROWS, kernel)
    }
}

/// See the module. All ranks make each call together.
pub(crate) struct Relay<'a> {
    post: Post<'a>,
    /// Where other ranks' rays end.
    guests: Finds,
    /// Of the hits of this rank's rays.
    pub ids: Buffer<Vec4<u32>>,
}

impl<'a> Relay<'a> {
    /// For queues of up to this many places on any rank.
    pub fn new(scene: &'a Scene, part: &'a Part, paths: usize) -> Result<Self> {
        let device = scene.device();
        let leaving = Travellers { rays: device.allocate(paths)?, places: device.allocate(paths)? };
        let post = Post { scene, part, leaving, reports: device.allocate(paths * REPORT_ROWS)? };
        Ok(Self { post, guests: Finds::new(scene, paths, false)?, ids: device.allocate(paths)? })
    }

    /// Finds and describes the first hits in the whole scene.
    pub fn find_first(
        &mut self,
        home: &mut Finds,
        rays: &mut Buffer<Ray>,
        segments: Segments,
        seed: Random,
    ) -> Result<()> {
        let (Self { post, guests, ids }, wanted) = (self, Wanted::First);
        let mut len = post.visit(home, rays, (segments, In::EMPTY), wanted, seed)?;
        let rows = post.report(home.ends(rays, segments), home.described(), In::EMPTY)?;
        post.deliver(rows, 0, home, Some(ids.out()))?;
        for hops in 1..post.part.ranks.count() {
            let mut come = post.pass_leaving(len, 1)?;
            let segments = come.segments(segments.size);
            len = post.visit(guests, &mut come.rays, (segments, come.places.view()), wanted, seed)?;
            let rows =
                post.report(guests.ends(&come.rays, segments), guests.described(), come.places.view())?;
            post.deliver(rows, hops, home, Some(ids.out()))?;
        }
        Ok(())
    }

    /// Finds the shadow rays that miss every part, and gives their places. All others count as hits.
    pub fn find_any(
        &mut self,
        home: &mut Finds,
        rays: &mut Buffer<Ray>,
        segments: Segments,
        seed: Random,
    ) -> Result<Buffer<u32>> {
        let (Self { post, guests, .. }, wanted) = (self, Wanted::Any);
        let mut len = post.visit(home, rays, (segments, In::EMPTY), wanted, seed)?;
        for _ in 1..post.part.ranks.count() {
            let mut come = post.pass_leaving(len, 1)?;
            let segments = come.segments(segments.size);
            len = post.visit(guests, &mut come.rays, (segments, come.places.view()), wanted, seed)?;
        }
        let (free, device) = (post.pass(post.leaving.places.view().slice(0..len), 1)?, post.scene.device());
        device.clear(home.hits.out())?;
        device.map(&KERNELS, free.len(), FreeRays { places: free.view(), hits: home.hits.out() })?;
        Ok(free)
    }

    /// Has the points of emitters that free shadow rays aim at described by the ranks that hold them.
    pub fn describe_targets(&mut self, home: &mut Finds, targets: Ends, free: In<u32>) -> Result<()> {
        let Self { post, guests, .. } = self;
        let (scene, part, device) = (post.scene, post.part, post.scene.device());
        let (mut hits, mut instances) = (device.allocate::<Hit>(free.len())?, device.allocate(free.len())?);
        for steps in 0..part.ranks.count() {
            let held = part.instances_of((part.ranks.rank() + steps) % part.ranks.count());
            let (emitters, positions) = (part.instances.view(), part.positions.view());
            let len = post.list(|leaving| {
                let (hits, instances) = (hits.out(), instances.out());
                let kernel = AskEmitters {
                    places: free,
                    targets,
                    emitters,
                    positions,
                    held,
                    leaving,
                    hits,
                    instances,
                };
                device.map(&KERNELS, if held[0] < held[1] { free.len() } else { 0 }, kernel)
            })?;
            let come = post.pass_leaving(len, steps)?;
            let hits = post.pass(hits.view().slice(0..len), steps)?;
            let instances = post.pass(instances.view().slice(0..len), steps)?;
            let (segments, hits, instances) =
                (come.segments(targets.segments.size), hits.view(), instances.view());
            guests.describe(scene, &come.rays, segments, Some((hits, instances)))?;
            let ends = Ends { segments, rays: come.rays.view(), hits, instances };
            let rows = post.report(ends, guests.described(), come.places.view())?;
            post.deliver(rows, steps, home, None)?;
        }
        Ok(())
    }
}
