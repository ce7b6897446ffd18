//! Normals, areas and volume.

use any3d_cloud::{Sums, Transform, Vectors};
use any3d_mesh_kernels::faces::{MeasureFaces, SumMeasures, SumNormals};
use any3d_primitives::sort;
use any3d_runtime::{Buffer, Out, Result};

use crate::indices::bits_for;
use crate::runs::{chunks_for, find_starts, sum_runs};
use crate::{KERNELS, TriangleMesh};

impl TriangleMesh {
    /// The same mesh with the normal of each face, of unit length if `normalized` and else of twice its area.
    ///
    /// A face with no area, or with a corner that is not finite, gets zero.
    pub fn with_computed_face_normals(&self, normalized: bool) -> Result<Self> {
        let mut normals = self.device().allocate(self.faces.len())?;
        let kernel = MeasureFaces {
            triangles: self.triangles(),
            is_unit: normalized,
            normals: normals.out().cast(),
            areas: Out::EMPTY,
        };
        self.device().map(&KERNELS, self.faces.len(), kernel)?;
        self.clone().with_face_normals(Some(normals.into()))
    }

    /// The same mesh with the normals of its faces and its vertices, of unit length if `normalized`.
    ///
    /// A vertex's is the sum of its faces' by their areas, which is zero if it has none.
    pub fn with_computed_normals(&self, normalized: bool) -> Result<Self> {
        let (device, count) = (self.device(), self.vertices.len());
        let (owners, corners) = sort::<u32>(device, self.faces.view().cast(), None, 0..bits_for(count))?;
        let (starts, mut normals) =
            (find_starts::<1>(device, owners.view().cast(), count)?, device.allocate(count)?);
        let out = normals.out().cast();
        sum_runs(&starts, &mut chunks_for(device, corners.len())?, |sums| SumNormals {
            sums,
            corners: corners.view(),
            triangles: self.triangles(),
            is_unit: normalized,
            normals: out,
        })?;
        let vertices = self.vertices.clone().with_normals(Some(normals.into()))?;
        self.with_computed_face_normals(normalized)?.with_vertices(vertices)
    }

    /// The same mesh with unit length for the normals that it has. Zero stays zero.
    pub fn with_unit_normals(&self) -> Result<Self> {
        let unit =
            |normals: Option<&Vectors>| normals.map(|all| Transform::IDENTITY.turn_normals(all)).transpose();
        Ok(Self {
            vertices: self.vertices.clone().with_normals(unit(self.vertices.normals())?)?,
            faces: self.faces.clone(),
            face_normals: unit(self.face_normals())?,
        })
    }

    /// The area of each face, which is zero if a corner is not finite.
    pub fn face_areas(&self) -> Result<Buffer<f32>> {
        let mut areas = self.device().allocate(self.faces.len())?;
        let kernel = MeasureFaces {
            triangles: self.triangles(),
            is_unit: false,
            normals: Out::EMPTY,
            areas: areas.out(),
        };
        self.device().map(&KERNELS, self.faces.len(), kernel)?;
        Ok(areas)
    }

    /// The area of all faces.
    pub fn area(&self) -> Result<f64> {
        Ok(self.sums_about([0.0; 3])?[0])
    }

    /// The volume in a closed mesh, which is negative if it is wound inward. For an open one, it means nothing.
    pub fn volume(&self) -> Result<f64> {
        // From afar, the tetrahedra would be huge and nearly cancel.
        Ok(self.sums_about(self.vertices.middle()?.0)?[1] / 6.0)
    }

    fn sums_about(&self, apex: [f64; 3]) -> Result<[f64; 2]> {
        let mut sums = Sums::new(self.device(), self.faces.len())?;
        let groups = sums.groups();
        self.device().groups(
            &KERNELS,
            groups,
            SumMeasures { tiles: sums.tiles(), triangles: self.triangles(), apex },
        )?;
        sums.totals()
    }
}
