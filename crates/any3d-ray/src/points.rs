//! Point queries on a mesh.

use any3d_device::linear::Vec3;
use any3d_ray_kernels::inside::FindInside;
use any3d_ray_kernels::nearest::FindClosest;
use any3d_runtime::{Buffer, Error, In, Out, Result};

use crate::{Bvh, KERNELS};

/// The closest point of a mesh for each of some points.
#[derive(Debug)]
#[non_exhaustive]
pub struct ClosestPoints {
    /// Infinite where there is none in reach, or the query is not finite.
    pub distances: Buffer<f32>,
    /// -1 where there is none.
    pub faces: Buffer<i32>,
    /// The weights of the face's second and third corners.
    pub barycentrics: Buffer<[f32; 2]>,
    /// NaN where there is none.
    pub points: Buffer<[f32; 3]>,
}

impl Bvh {
    fn checked<'a>(&self, points: In<'a, [f32; 3]>) -> Result<In<'a, Vec3>> {
        self.device().check_owns("points", &points)?;
        match self.is_mesh {
            true => Ok(points.cast()),
            false => Err(Error::argument("points", "can only be measured against triangles and quads")),
        }
    }

    fn only_distances<'a>(&'a self, points: In<'a, Vec3>, distances: Out<'a, f32>) -> FindClosest<'a> {
        FindClosest {
            nodes: self.forest.nodes.view(),
            records: self.forest.records(),
            points,
            max_distance: f32::INFINITY,
            distances,
            faces: Out::EMPTY,
            barycentrics: Out::EMPTY,
            closest: Out::EMPTY,
        }
    }

    fn find_inside(&self, points: In<Vec3>, flags: Out<u8>, distances: Out<f32>) -> Result<()> {
        let (nodes, records) = (self.forest.nodes.view(), self.forest.records());
        self.device().map(&KERNELS, points.len(), FindInside { nodes, records, points, flags, distances })
    }

    /// The closest point within a distance, which may be infinite. Ties go to the lowest face.
    pub fn closest_points(&self, points: In<'_, [f32; 3]>, max_distance: f32) -> Result<ClosestPoints> {
        let (device, points) = (self.device(), self.checked(points)?);
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::argument("max_distance", format!("must be zero or more, not {max_distance}")));
        }
        let mut found = ClosestPoints {
            distances: device.allocate(points.len())?,
            faces: device.allocate(points.len())?,
            barycentrics: device.allocate(points.len())?,
            points: device.allocate(points.len())?,
        };
        let kernel = FindClosest {
            max_distance,
            faces: found.faces.out(),
            barycentrics: found.barycentrics.out(),
            closest: found.points.out().cast(),
            ..self.only_distances(points, found.distances.out())
        };
        device.map(&KERNELS, points.len(), kernel)?;
        Ok(found)
    }

    /// One for each point inside a closed mesh, however its faces are wound, and else zero.
    pub fn contains(&self, points: In<'_, [f32; 3]>) -> Result<Buffer<u8>> {
        let mut flags = self.device().allocate(points.len())?;
        self.find_inside(self.checked(points)?, flags.out(), Out::EMPTY)?;
        Ok(flags)
    }

    /// The distance from the mesh, which is negative for the points that it [`contains`](Self::contains).
    pub fn signed_distances(&self, points: In<'_, [f32; 3]>) -> Result<Buffer<f32>> {
        let (points, mut distances) = (self.checked(points)?, self.device().allocate(points.len())?);
        self.device().map(&KERNELS, points.len(), self.only_distances(points, distances.out()))?;
        self.find_inside(points, Out::EMPTY, distances.out())?;
        Ok(distances)
    }
}
