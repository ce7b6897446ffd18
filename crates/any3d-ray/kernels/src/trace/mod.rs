//! Finds where rays end. [`waves`] is the schedule of a GPU, and `cpu` that of the CPU.

#[cfg(not(any(target_arch = "nvptx64", target_arch = "amdgpu")))]
mod cpu;
mod waves;

use any3d_device::linear::Vec3;
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point};
pub use waves::{LANES, SHORT_STACK};

use crate::hit::triangle::Shear;
use crate::hit::{cone, sphere};
use crate::node::{Node, Slabs};
use crate::ray::{Hit, Ray, Segments};
use crate::record::{Record, kind};

/// The most levels of one tree. A balanced one has fewer, whatever its size.
pub const MAX_LEVELS: usize = 32;

/// The segments of a group on the CPU.
pub const CPU_SEGMENTS: u32 = 16;

arguments! {
    /// The work of a traversal.
    pub struct Trace<'a> {
        /// The root comes first.
        pub nodes: In<'a, Node>,
        /// The primitives.
        pub records: In<'a, Record>,
        /// The input.
        pub rays: In<'a, Ray>,
        /// Which of them count.
        pub segments: Segments<'a>,
        /// Whether any hit will do. Which one it is then depends on the device.
        pub takes_any: bool,
        /// The result.
        pub hits: Out<'a, Hit>,
        /// The instance of each hit, unless this is empty.
        pub instances: Out<'a, u32>,
        /// The next segment for a wave to take, from zero.
        pub ticket: Out<'a, u32>,
        /// For each level past [`SHORT_STACK`], an entry for each lane of the launch.
        pub spills: Out<'a, u64>,
        /// The number of lanes in the launch.
        pub lanes: u32,
    }
}

/// A ray in the space of one tree.
#[derive(Clone, Copy)]
struct Local {
    slabs: Slabs,
    direction: Vec3,
    shear: Shear,
    instance: u32,
}

impl Local {
    #[inline(always)]
    fn new(origin: Vec3, direction: Vec3, unit: f32, instance: u32) -> Self {
        let slabs = Slabs::new(origin, direction);
        Self { slabs, direction, shear: Shear::new(direction, slabs.inverse, unit), instance }
    }

    #[inline(always)]
    fn through(&self, portal: &Node) -> Self {
        let (way, unit) = portal.portal();
        let (origin, direction) = way.enter(self.slabs.origin, self.direction);
        Self::new(origin, direction, unit, portal.links.first_primitive)
    }
}

/// The nearest hit so far.
#[derive(Clone, Copy)]
struct Best {
    hit: Hit,
    instance: u32,
}

impl Trace<'_> {
    /// Tests the primitive at a position, and tells whether the ray is done. Ties go to the lowest instance and rank.
    #[inline(always)]
    fn test<const ALL: bool>(&self, position: u32, ray: &Local, near: f32, best: &mut Best) -> bool {
        let record = self.records.get(position as usize);
        let ([a, b, c], origin) = (record.points(), ray.slabs.origin);
        let (distance, u, v) = if record.kind() == kind::TRIANGLE {
            ray.shear.cross([a - origin, b - origin, c - origin])
        } else if !ALL || record.kind() == kind::SPHERE {
            let (entry, exit) = sphere::cross(a - origin, c.x, ray.direction);
            (if entry >= near { entry } else { exit }, 0.0, 0.0)
        } else {
            cone::cross(record.kind(), [a - origin, b - origin, c], b - a, ray.direction, near)
        };
        if !(distance >= near && distance <= best.hit.distance) {
            return false;
        }
        if distance == best.hit.distance && best.hit.record != Hit::MISS {
            let rank = self.records.get(best.hit.record as usize).rank();
            if best.instance < ray.instance || best.instance == ray.instance && rank < record.rank() {
                return false;
            }
        }
        *best =
            Best { hit: Hit { distance: distance.abs(), u, v, record: position }, instance: ray.instance };
        self.takes_any
    }

    #[inline(always)]
    fn finish(&self, place: u32, best: Best) {
        self.hits.set(place as usize, best.hit);
        if !self.instances.is_empty() {
            self.instances.set(place as usize, best.instance);
        }
    }
}

macro_rules! traversal {
    ($(#[$doc:meta])* $name:ident, $entry:ident, $all:literal, $registers:literal) => {
        arguments! {
            $(#[$doc])*
            pub struct $name<'a> {
                /// The work.
                pub trace: Trace<'a>,
            }
        }

        impl GroupKernel for $name<'_> {
            const LANES: u32 = LANES;
            const SHARED_BYTES: usize = 8 * (LANES * SHORT_STACK) as usize;
            const REGISTERS: u32 = $registers;

            fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>) {
                self.trace.run_wave::<$all>(lane, shared);
            }

            #[inline(always)]
            fn run_serial(&self, _group: usize) {
                #[cfg(not(any(target_arch = "nvptx64", target_arch = "amdgpu")))]
                self.trace.run_on_cpu::<$all>(_group as u32);
            }
        }

        entry_point!(group $entry: $name<'_>);
    };
}

traversal!(
    /// Traces one tree of triangles and spheres, with fewer registers.
    TracePlain, trace_plain, false, 80
);
traversal!(
    /// Traces instances, and all kinds of primitive.
    TraceAll, trace_all, true, 96
);
