//! Rays that visit the parts of a scene on other ranks, and the news of them that goes home.
//!
//! Lists are packed with a counter, in any order: each entry names its place in its home's queue.

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use any3d_ray_kernels::ray::{Hit, Ray};
use bytemuck::Zeroable;

use crate::scattering::{Look, flag};
use crate::space::xyz;
use crate::surface::{Described, Ends, Point};
use crate::tables::{InstanceRow, MEDIUM, Tables, is_surface};

type Row = Vec4<u32>;

const POINT_ROWS: usize = size_of::<Point>() / size_of::<Row>();
const LOOK_ROWS: usize = size_of::<Look>() / size_of::<Row>();

/// A report is a [`Point`] with its ray's place for a `look`, a [`Look`], and then the three ids and the distance.
pub const REPORT_ROWS: usize = POINT_ROWS + LOOK_ROWS + 1;

/// A whole struct that is only copied would go through scratch memory.
#[inline(always)]
fn copy<const ROWS: usize>(from: In<Row>, first: usize, to: Out<Row>, start: usize) {
    let (from, to) = (from.slice(first..first + ROWS), to.slice(start..start + ROWS));
    for row in 0..ROWS {
        to.set(row, from.get(row));
    }
}

#[inline(always)]
fn copy_point(from: In<Row>, first: usize, to: Out<Row>, start: usize, look: u32) {
    copy::<{ POINT_ROWS - 1 }>(from, first, to, start);
    let Vec4([x, y, z, _]) = from.get(first + POINT_ROWS - 1);
    to.set(start + POINT_ROWS - 1, Vec4([x, y, z, look]));
}

#[inline(always)]
fn home_of(places: In<u32>, index: usize) -> u32 {
    if places.is_empty() { index as u32 } else { places.get(index) }
}

arguments! {
    /// A list of rays for another rank.
    pub struct Leaving<'a> {
        /// Their number, from zero.
        pub len: Out<'a, u32>,
        /// For each.
        pub rays: Out<'a, Ray>,
        /// For each, its place at home.
        pub places: Out<'a, u32>,
    }
}

impl Leaving<'_> {
    #[inline(always)]
    fn add(&self, ray: Ray, place: u32) -> usize {
        let slot = self.len.atomic(0).add(1) as usize;
        self.rays.set(slot, ray);
        self.places.set(slot, place);
        slot
    }
}

arguments! {
    /// Lists the rays that go on to the next rank, each cut off at its nearest hit so far.
    pub struct ForwardRays<'a> {
        /// The rays, with their hits in this part.
        pub ends: Ends<'a>,
        /// Their places at home, unless they are there.
        pub places: In<'a, u32>,
        /// Whether any hit ends a ray.
        pub takes_any: bool,
        /// Whether the next rank is the first. Ties go to the lowest rank, wherever a ray started.
        pub wraps: bool,
        /// The result.
        pub leaving: Leaving<'a>,
    }
}

impl MapKernel for ForwardRays<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if !self.ends.segments.holds(index as u32) {
            return;
        }
        let (ray, hit) = (self.ends.rays.get(index), self.ends.hits.get(index));
        let is_hit = hit.record != Hit::MISS;
        if !(self.takes_any && is_hit) {
            let far = if is_hit { hit.distance.next_down() } else { ray.far };
            let far = if self.wraps && !self.takes_any { far.next_up() } else { far };
            self.leaving.add(Ray { far, ..ray }, home_of(self.places, index));
        }
    }
}

arguments! {
    /// Writes a report of each hit, which needs none of this part's tables to be read.
    pub struct ReportHits<'a> {
        /// This part.
        pub tables: Tables<'a>,
        /// The input.
        pub ends: Ends<'a>,
        /// The input.
        pub described: Described<'a>,
        /// The rays' places at home, unless they are there.
        pub places: In<'a, u32>,
        /// The number of reports, from zero.
        pub len: Out<'a, u32>,
        /// The result: see [`REPORT_ROWS`].
        pub reports: Out<'a, Vec4<u32>>,
    }
}

impl ReportHits<'_> {
    /// A collision scatters as a point would that faces the ray. Its specular colour keeps the albedo channel's.
    #[inline(always)]
    fn report_collision(&self, report: Out<Row>, ray: Ray, hit: Hit, place: u32) {
        let medium = self.tables.media.get((hit.record - MEDIUM) as usize);
        let (color, back) = (xyz(medium.transfer().look_up(self.tables.vectors, hit.u)), -ray.direction);
        let point = Point { position: ray.at(hit.distance), normal: back, shading: back, ..Point::zeroed() };
        let look = Look {
            color: color * medium.albedo,
            flags: flag::MEDIUM,
            emission: Vec3::ZERO.plus_scaled(color, medium.emission),
            specular_color: color,
            roughness: medium.anisotropy,
            ..Look::zeroed()
        };
        report.slice(0..POINT_ROWS).cast().set(0, Point { look: place, ..point });
        report.slice(POINT_ROWS..POINT_ROWS + LOOK_ROWS).cast().set(0, look);
    }
}

impl MapKernel for ReportHits<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if !self.ends.segments.holds(index as u32) || self.ends.hits.get(index).record == Hit::MISS {
            return;
        }
        let (hit, place) = (self.ends.hits.get(index), home_of(self.places, index));
        let start = self.len.atomic(0).add(1) as usize * REPORT_ROWS;
        let report = self.reports.slice(start..start + REPORT_ROWS);
        if is_surface(hit) {
            copy_point(self.described.points.cast(), index * POINT_ROWS, report, 0, place);
            let (looks, number) = match self.described.points.get(index).look {
                Point::OWN_LOOK => (self.described.looks, index),
                surface => (self.tables.looks, surface as usize),
            };
            copy::<LOOK_ROWS>(looks.cast(), number * LOOK_ROWS, report, POINT_ROWS);
        } else {
            self.report_collision(report, self.ends.rays.get(index), hit, place);
        }
        let (primitive, object, instance) = self.ends.ids(&self.tables, index);
        report.set(REPORT_ROWS - 1, Vec4([primitive, object, instance, hit.distance.to_bits()]));
    }
}

arguments! {
    /// Puts each report in its ray's place, as a hit on a surface with a look of its own.
    pub struct ReceiveReports<'a> {
        /// From [`ReportHits`].
        pub reports: In<'a, Vec4<u32>>,
        /// A result.
        pub points: Out<'a, Point>,
        /// A result.
        pub looks: Out<'a, Look>,
        /// A result, unless it is empty.
        pub hits: Out<'a, Hit>,
        /// A result, unless it is empty: those of the primitive, the object and the instance, and one spare.
        pub ids: Out<'a, Vec4<u32>>,
    }
}

impl MapKernel for ReceiveReports<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let report = self.reports.slice(index * REPORT_ROWS..(index + 1) * REPORT_ROWS);
        let (place, last) = (report.get(POINT_ROWS - 1).0[3] as usize, report.get(REPORT_ROWS - 1));
        copy_point(report, 0, self.points.cast(), place * POINT_ROWS, Point::OWN_LOOK);
        copy::<LOOK_ROWS>(report, POINT_ROWS, self.looks.cast(), place * LOOK_ROWS);
        if !self.hits.is_empty() {
            self.hits.set(place, Hit { distance: f32::from_bits(last.0[3]), u: 0.0, v: 0.0, record: 0 });
        }
        if !self.ids.is_empty() {
            self.ids.set(place, last);
        }
    }
}

arguments! {
    /// Marks the shadow rays that have passed every part.
    pub struct FreeRays<'a> {
        /// The input.
        pub places: In<'a, u32>,
        /// The result.
        pub hits: Out<'a, Hit>,
    }
}

impl MapKernel for FreeRays<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.hits.set(self.places.get(index) as usize, Hit::miss(f32::INFINITY));
    }
}

arguments! {
    /// Lists the shadow rays that reach an emitter of one rank, which alone can tell what that emits there.
    pub struct AskEmitters<'a> {
        /// The places of the rays that are free.
        pub places: In<'a, u32>,
        /// The shadow rays, with the points that they aim at among all ranks' emitters.
        pub targets: Ends<'a>,
        /// The instances of all emitters. Each has its number in its own part as its id.
        pub emitters: In<'a, InstanceRow>,
        /// For each emitting primitive, its position in its own part.
        pub positions: In<'a, u32>,
        /// The range of that rank's instances.
        pub held: [u32; 2],
        /// A result.
        pub leaving: Leaving<'a>,
        /// A result, in that rank's terms.
        pub hits: Out<'a, Hit>,
        /// A result, in that rank's terms.
        pub instances: Out<'a, u32>,
    }
}

impl MapKernel for AskEmitters<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let place = self.places.get(index) as usize;
        let (target, instance) = (self.targets.hits.get(place), self.targets.instance(place));
        if is_surface(target) && (self.held[0]..self.held[1]).contains(&(instance as u32)) {
            let slot = self.leaving.add(Ray { near: 0.0, ..self.targets.rays.get(place) }, place as u32);
            self.hits.set(slot, Hit { record: self.positions.get(target.record as usize), ..target });
            self.instances.set(slot, self.emitters.get(instance).id);
        }
    }
}

entry_point!(map forward_rays: ForwardRays<'_>);
entry_point!(map report_hits: ReportHits<'_>);
entry_point!(map receive_reports: ReceiveReports<'_>);
entry_point!(map free_rays: FreeRays<'_>);
entry_point!(map ask_emitters: AskEmitters<'_>);
