//! Orients normals along the surface.

use any3d_cloud_kernels::orientation::forest::{FlattenTrees, Forest, HookTrees, OfferEdges};
use any3d_cloud_kernels::orientation::outward::{FaceOutward, MeasureTrees, RUN, SUMS, SumTrees, Trees};
use any3d_cloud_kernels::select::ListMultiples;
use any3d_device::linear::Vec3;
use any3d_runtime::{Buffer, Error, In, Result};

use crate::{Index, KERNELS, PointCloud, Transform, Vectors, check};

impl Index {
    /// The cloud's normals, flipped so that they agree along the surface.
    ///
    /// Sides spread over a spanning tree of the most parallel normals among each point's `k` nearest, itself among
    /// them. Each connected part then faces away from its centroid.
    pub fn consistent_normals(&self, k: usize) -> Result<Vectors> {
        let (cloud, device, len) = (self.cloud(), self.cloud().device(), self.cloud().len());
        let (normals, unit) = (cloud.required_normals("cloud", "orienting")?, cloud.with_unit_normals()?);
        let unit = unit.required_normals("cloud", "orienting")?;
        let roots = self.span(unit, check::at_least_one("k", k)?.min(len.max(1)))?;

        let (mut squares, mut sums, mut oriented) =
            (device.zeros(len)?, device.zeros(len * SUMS)?, device.allocate(len)?);
        let trees = Trees {
            points: cloud.view(),
            normals: unit,
            roots: roots.view(),
            squares: squares.out(),
            sums: sums.out(),
        };
        device.map(&KERNELS, len, MeasureTrees { trees })?;
        device.map(&KERNELS, len.div_ceil(RUN), SumTrees { trees })?;
        device.map(&KERNELS, len, FaceOutward { trees, normals, oriented: oriented.out().cast() })?;
        Ok(oriented.into())
    }

    /// Each point's link to its root in the spanning forest.
    fn span(&self, normals: In<Vec3>, width: usize) -> Result<Buffer<u32>> {
        let (device, len) = (self.cloud().device(), self.cloud().len());
        if len * width > u32::MAX as usize {
            let problem =
                format!("is {width}, and the limit for {len} points is {}", u32::MAX as usize / len);
            return Err(Error::argument("k", problem));
        }
        let neighbors = self.nearest(self.cloud(), width, None)?.indices;
        // Each round at least halves the number of trees. Those that turn out not to be needed return at once.
        let rounds = len.max(1).ilog2() as usize;
        let (mut roots, mut parents) = (device.allocate(len)?, device.allocate(len)?);
        let (mut best, mut is_inside, mut has_grown) =
            (device.zeros(2 * len)?, device.zeros(len)?, device.zeros(rounds)?);
        device.map(&KERNELS, len, ListMultiples { stride: 2, indices: roots.out() })?;
        for round in 0..rounds {
            let forest = Forest {
                neighbors: neighbors.view(),
                width,
                normals,
                roots: roots.out(),
                parents: parents.out(),
                best: best.out(),
                is_inside: is_inside.out(),
                has_grown: has_grown.out(),
                round,
            };
            device.map(&KERNELS, len, OfferEdges { forest, are_strengths_known: false })?;
            device.map(&KERNELS, len, OfferEdges { forest, are_strengths_known: true })?;
            device.map(&KERNELS, len, HookTrees { forest })?;
            device.map(&KERNELS, len, FlattenTrees { forest })?;
        }
        Ok(roots)
    }
}

impl PointCloud {
    /// The cloud with its normals, if it has any, scaled to unit length. Zero stays zero.
    pub fn with_unit_normals(&self) -> Result<Self> {
        let normals = self.normals().map(|normals| Transform::IDENTITY.turn_normals(normals)).transpose()?;
        Ok(Self { normals, ..self.clone() })
    }

    /// The cloud with [consistent normals](Index::consistent_normals).
    pub fn with_consistent_normals(&self, k: usize) -> Result<Self> {
        Ok(Self { normals: Some(Index::new(self)?.consistent_normals(k)?), ..self.clone() })
    }
}
