//! A tree over shapes.

use std::sync::Arc;

use any3d_ray_kernels::shapes::Shape;
use any3d_runtime::{Device, Error, In, Out, Result};

use crate::shapes::list;
use crate::topology::check_count;
use crate::{Forest, Shapes, Topology};

/// A bounding volume hierarchy with its own copy of the shapes. It takes about 65 bytes a primitive.
///
/// Cloning shares the memory.
#[derive(Clone, Debug)]
pub struct Bvh {
    topology: Arc<Topology>,
    pub(crate) forest: Arc<Forest>,
    pub(crate) is_mesh: bool,
}

fn count(device: &Device, parts: &[Shapes]) -> Result<usize> {
    parts.iter().try_for_each(|shapes| shapes.check(device))?;
    let count = parts.iter().map(Shapes::primitives).sum();
    check_count("shapes", count)?;
    Ok(count)
}

impl Bvh {
    /// Builds the tree of a mesh.
    pub fn new(device: &Device, vertices: In<'_, [f32; 3]>, faces: In<'_, [u32; 3]>) -> Result<Self> {
        Self::of_shapes(device, &[Shapes::mesh(vertices, faces)])
    }

    /// Builds one tree over several lists. Their primitives are numbered in a row.
    pub fn of_shapes(device: &Device, parts: &[Shapes<'_>]) -> Result<Self> {
        let mut boxes = device.allocate(count(device, parts)?)?;
        list(device, parts, In::EMPTY, boxes.out(), Out::EMPTY)?;
        let topology = Topology::new(device, boxes.view())?;
        drop(boxes);
        Self::fit(Arc::new(topology), parts)
    }

    /// The same tree around as many shapes, which have moved. Queries stay exact, but slow down as neighbours part.
    pub fn refitted(&self, parts: &[Shapes<'_>]) -> Result<Self> {
        let count = count(self.device(), parts)?;
        if count != self.len() {
            let problem = format!("has {count} primitives, but the tree was built for {}", self.len());
            return Err(Error::argument("shapes", problem));
        }
        Self::fit(self.topology.clone(), parts)
    }

    fn fit(topology: Arc<Topology>, parts: &[Shapes]) -> Result<Self> {
        let (positions, device) = (topology.positions().view(), topology.positions().device());
        let (mut boxes, mut records) = (device.allocate(positions.len())?, device.allocate(positions.len())?);
        list(device, parts, positions, boxes.out(), records.out())?;
        let (nodes, bounds) = topology.fit(boxes.view())?;
        let are_all = |kinds: &[Shape]| parts.iter().all(|shapes| kinds.contains(&shapes.shape));
        let is_plain = are_all(&[Shape::Triangle, Shape::Quad, Shape::Sphere]);
        let forest =
            Forest { nodes, records, bounds, depth: topology.depth(), is_plain, has_instances: false };
        Ok(Self { topology, forest: Arc::new(forest), is_mesh: are_all(&[Shape::Triangle, Shape::Quad]) })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.forest.nodes.device()
    }

    /// The number of primitives, with a quad counted as two.
    pub fn len(&self) -> usize {
        self.forest.records.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The lowest and the highest corner of the box around all shapes, if there are any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        self.forest.bounds()
    }
}
