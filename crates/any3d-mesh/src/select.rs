//! Parts of a mesh.

use any3d_cloud::{Aabb, Obb, Selection};
use any3d_mesh_kernels::renumber::{FindPlaces, RenumberFaces};
use any3d_runtime::{In, Result};

use crate::indices::check_count;
use crate::{KERNELS, MAX_FACES, TriangleMesh};

impl TriangleMesh {
    /// The selected vertices in their new order, and the faces that lie among them.
    ///
    /// If a vertex is selected twice, its faces go to the first copy.
    pub fn select_vertices(&self, selection: &Selection) -> Result<Self> {
        self.keep_vertices(selection, In::EMPTY)
    }

    /// The selected faces, on all of the vertices.
    pub fn select_faces(&self, selection: &Selection) -> Result<Self> {
        check_count("selection", selection.len(), MAX_FACES)?;
        let normals = self.face_normals().map(|normals| selection.gather(normals, 1)).transpose()?;
        Ok(Self {
            vertices: self.vertices.clone(),
            faces: selection.gather(&self.faces, 1)?.into(),
            face_normals: normals.map(Into::into),
        })
    }

    /// The vertices in a box, and the faces that lie among them. No face is cut.
    pub fn cropped(&self, bounds: &Aabb) -> Result<Self> {
        self.select_vertices(&self.vertices.inside(bounds)?)
    }

    /// Like [`Self::cropped`], for an oriented box.
    pub fn cropped_oriented(&self, bounds: &Obb) -> Result<Self> {
        self.select_vertices(&self.vertices.inside_oriented(bounds)?)
    }

    /// Keeps some vertices, and the faces whose corners are kept or have a stand-in that is.
    pub(crate) fn keep_vertices(&self, kept: &Selection, stand_ins: In<u32>) -> Result<Self> {
        let (device, count, vertices) = (self.device(), self.faces.len(), self.vertices.select(kept)?);
        let mut places = device.zeros(self.vertices.len())?;
        device.map(&KERNELS, kept.len(), FindPlaces { kept: kept.indices().view(), places: places.out() })?;
        let (mut faces, mut flags) = (device.allocate(count)?, device.allocate(count)?);
        let kernel = RenumberFaces {
            faces: self.faces.view(),
            stand_ins,
            places: places.view(),
            renumbered: faces.out(),
            flags: flags.out(),
        };
        device.map(&KERNELS, count, kernel)?;
        let renumbered = Self { vertices, faces: faces.into(), face_normals: self.face_normals.clone() };
        renumbered.select_faces(&Selection::from_mask(&flags)?)
    }
}
