//! Which vertices the faces join.

use any3d_mesh_kernels::edges::{EdgeKeys, ListEdges, MarkEdges};
use any3d_primitives::{compact, sort};
use any3d_runtime::{Buffer, Result};

use crate::indices::bits_for;
use crate::runs::find_starts;
use crate::{KERNELS, TriangleMesh};

/// The neighbours of each vertex.
#[derive(Debug)]
#[non_exhaustive]
pub struct Adjacency {
    /// Each vertex with each of its neighbours, in ascending order. Every edge is here in both directions.
    pub pairs: Buffer<[u32; 2]>,
    /// The first pair of each vertex, and then the number of pairs.
    pub starts: Buffer<u32>,
}

impl TriangleMesh {
    /// Each edge once, from its lower vertex, in ascending order. None joins a vertex to itself.
    pub fn edges(&self) -> Result<Buffer<[u32; 2]>> {
        self.list_edges(1)
    }

    /// The neighbours of each vertex.
    pub fn adjacency(&self) -> Result<Adjacency> {
        let pairs = self.list_edges(2)?;
        Ok(Adjacency { starts: find_starts(self.device(), pairs.view(), self.vertices.len())?, pairs })
    }

    fn list_edges(&self, directions: usize) -> Result<Buffer<[u32; 2]>> {
        let (device, count, bits) = (self.device(), self.faces.len(), bits_for(self.vertices.len()));
        let keys = {
            let mut keys = device.allocate(directions * count)?;
            let out = keys.out();
            let (rising, falling) = (out.slice(0..count), out.slice(count..out.len()));
            device.map(&KERNELS, count, EdgeKeys { faces: self.faces.view(), bits, rising, falling })?;
            sort::<u64>(device, keys.view().cast(), None, 0..2 * bits)?.0
        };
        let mut flags = device.allocate(keys.len())?;
        device.map(&KERNELS, keys.len(), MarkEdges { keys: keys.view(), bits, flags: flags.out() })?;
        let positions = compact(device, flags.view())?;
        let mut edges = device.allocate(positions.len())?;
        let kernel = ListEdges { keys: keys.view(), positions: positions.view(), bits, edges: edges.out() };
        device.map(&KERNELS, positions.len(), kernel)?;
        Ok(edges)
    }
}
