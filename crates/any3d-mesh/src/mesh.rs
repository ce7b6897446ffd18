//! The mesh itself, and what changes it as a whole.

use std::sync::Arc;

use any3d_cloud::{PointCloud, Transform, Vectors};
use any3d_mesh_kernels::faces::Triangles;
use any3d_mesh_kernels::renumber::ReverseFaces;
use any3d_runtime::{Buffer, Device, Result};

use crate::KERNELS;
use crate::indices::{check_count, check_indices, check_vectors, merge};

/// The most faces that a mesh can have.
pub const MAX_FACES: usize = 1 << 28;

/// Three vertices for each face, anticlockwise from outside, which meshes share.
pub type Faces = Arc<Buffer<[u32; 3]>>;

/// Triangles on a device, whose vertices are a cloud. It never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct TriangleMesh {
    pub(crate) vertices: PointCloud,
    pub(crate) faces: Faces,
    pub(crate) face_normals: Option<Vectors>,
}

impl TriangleMesh {
    /// A mesh, unless a face names a vertex that is not there.
    pub fn new(vertices: PointCloud, faces: impl Into<Faces>) -> Result<Self> {
        let faces: Faces = faces.into();
        check_count("faces", faces.len(), MAX_FACES)?;
        check_indices("faces", &faces, &vertices)?;
        Ok(Self { vertices, faces, face_normals: None })
    }

    /// A float32 mesh with a copy of the vertices and faces.
    pub fn upload(device: &Device, vertices: &[[f32; 3]], faces: &[[u32; 3]]) -> Result<Self> {
        Self::new(PointCloud::upload(device, vertices)?, device.upload(faces)?)
    }

    /// The same faces and face normals on other vertices.
    pub fn with_vertices(self, vertices: PointCloud) -> Result<Self> {
        self.device().check_owns("vertices", &vertices.view())?;
        if vertices.len() < self.vertices.len() {
            check_indices("faces", &self.faces, &vertices)?;
        }
        Ok(Self { vertices, ..self })
    }

    /// The same mesh with these face normals, or none.
    pub fn with_face_normals(self, face_normals: Option<Vectors>) -> Result<Self> {
        check_vectors("face_normals", face_normals.as_ref(), &self.faces)?;
        Ok(Self { face_normals, ..self })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.vertices.device()
    }

    /// The vertices, with their normals, colours and attributes.
    pub fn vertices(&self) -> &PointCloud {
        &self.vertices
    }

    /// The faces.
    pub fn faces(&self) -> &Faces {
        &self.faces
    }

    /// The normals of the faces.
    pub fn face_normals(&self) -> Option<&Vectors> {
        self.face_normals.as_ref()
    }

    /// The same mesh with all vertices in one colour.
    pub fn painted(&self, color: [f32; 3]) -> Result<Self> {
        Ok(Self { vertices: self.vertices.painted(color)?, ..self.clone() })
    }

    /// The mesh after a map. Normals get unit length, and a mirror reverses the faces so that outside stays outside.
    pub fn transformed(&self, transform: &Transform) -> Result<Self> {
        let (vertices, mut faces) = (self.vertices.transformed(transform)?, self.faces.clone());
        if transform.determinant() < 0.0 {
            let mut reversed = self.device().allocate(faces.len())?;
            self.device().map(
                &KERNELS,
                faces.len(),
                ReverseFaces { faces: faces.view(), reversed: reversed.out() },
            )?;
            faces = reversed.into();
        }
        let face_normals = self.face_normals().map(|normals| transform.turn_normals(normals)).transpose()?;
        Ok(Self { vertices, faces, face_normals })
    }

    /// This mesh and then the other, with the normals, colours and attributes that both have.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        check_count("faces", self.faces.len() + other.faces.len(), MAX_FACES)?;
        let vertices = self.vertices.merged(&other.vertices)?;
        let (faces, face_normals) = merge(
            (&self.faces, self.face_normals()),
            (&other.faces, other.face_normals()),
            self.vertices.len(),
        )?;
        Ok(Self { vertices, faces: faces.into(), face_normals })
    }

    pub(crate) fn triangles(&self) -> Triangles<'_> {
        Triangles { points: self.vertices.coordinates(), faces: self.faces.view() }
    }
}
