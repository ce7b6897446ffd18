//! The seam between those who have rays and whatever finds their hits.

use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::node::Node;
use any3d_ray_kernels::ray::{Hit, Ray, Segments};
use any3d_ray_kernels::record::Record;
use any3d_ray_kernels::trace::{CPU_SEGMENTS, LANES, SHORT_STACK, Trace, TraceAll, TracePlain};
use any3d_runtime::{Backend, Buffer, In, Out, Result};

use crate::KERNELS;

/// Enough groups to fill the largest GPU. Those that find no room at first find no rays later.
const MOST_GROUPS: u32 = 2048;

/// Which hit of a ray is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The nearest. Ties go to the lowest instance, and then to the lowest primitive.
    First,
    /// Whichever is found first.
    Any,
}

/// Rays on a device, with room for their hits.
#[derive(Clone, Copy)]
pub struct Queue<'a> {
    /// The rays.
    pub rays: In<'a, Ray>,
    /// Which of them count.
    pub segments: Segments<'a>,
    /// For each ray.
    pub hits: Out<'a, Hit>,
    /// For each ray the instance that it hit, unless this is empty.
    pub instances: Out<'a, u32>,
}

/// Rays in, hits out.
pub trait Traversal: Send + Sync {
    /// Queues the work that writes the hits.
    fn trace(&self, queue: Queue<'_>, wanted: Wanted) -> Result<()>;
}

/// The nodes and the primitives of one tree, or of a world of them.
#[derive(Debug)]
pub struct Forest {
    pub(crate) nodes: Buffer<Node>,
    pub(crate) records: Buffer<Record>,
    pub(crate) bounds: Aabb,
    pub(crate) depth: usize,
    pub(crate) is_plain: bool,
    pub(crate) has_instances: bool,
}

impl Forest {
    /// What each [`Hit::record`] stands for.
    pub fn records(&self) -> In<'_, Record> {
        self.records.view()
    }

    /// Whether a hit can have an instance other than zero.
    pub fn has_instances(&self) -> bool {
        self.has_instances
    }

    pub(crate) fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        (!self.bounds.is_empty()).then(|| [self.bounds.low().to_array(), self.bounds.high().to_array()])
    }
}

impl Traversal for Forest {
    fn trace(&self, Queue { rays, segments, hits, instances }: Queue<'_>, wanted: Wanted) -> Result<()> {
        let device = self.nodes.device();
        let (groups, spilled_levels) = match device.info().backend {
            Backend::Cpu => (segments.count().div_ceil(CPU_SEGMENTS), 0),
            _ => {
                let groups = segments.count().div_ceil(LANES / 32).min(MOST_GROUPS);
                (groups, self.depth.saturating_sub(SHORT_STACK as usize))
            }
        };
        let mut ticket = device.zeros(1)?;
        let mut spills = device.allocate(spilled_levels * groups as usize * LANES as usize)?;
        let trace = Trace {
            nodes: self.nodes.view(),
            records: self.records.view(),
            rays,
            segments,
            takes_any: wanted == Wanted::Any,
            hits,
            instances,
            ticket: ticket.out(),
            spills: spills.out(),
            lanes: groups.min(MOST_GROUPS) * LANES,
        };
        match self.is_plain {
            true => device.groups(&KERNELS, groups as usize, TracePlain { trace }),
            false => device.groups(&KERNELS, groups as usize, TraceAll { trace }),
        }
    }
}
