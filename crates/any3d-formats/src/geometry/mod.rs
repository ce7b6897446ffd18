//! Point clouds, meshes and line sets, with all that their files say about each vertex.

mod attribute;
mod digits;
mod file;
mod format;
mod glb;
mod las;
mod losses;
pub(crate) mod obj;
mod pcd;
pub(crate) mod ply;
mod polygon;
mod positions;
mod ros;
mod stl;
pub(crate) mod table;
mod text;

pub use attribute::{Attribute, AttributeValues};
pub use file::{read_geometry, write_geometry, write_geometry_with};
pub use format::{GeometryEncoding, GeometryFormat, GeometryWriteOptions};
pub use las::LasMetadata;
pub use positions::Positions;
pub use ros::{PointCloud2, PointField};

use crate::error::{bail, quoted};
use crate::mesh::check_indices;
use crate::{Mesh, Result};

/// Vertices, and the triangles and lines between them. A point cloud has neither.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// The position of each vertex. Those that are not finite are kept.
    pub positions: Positions,
    /// One normal for each vertex, as stored: its length may be any.
    pub normals: Option<Vec<[f32; 3]>>,
    /// Red, green and blue of each vertex, from 0 to 1.
    pub colors: Option<Vec<[f32; 3]>>,
    /// Whatever else each vertex has, such as `intensity`, `alpha` or `uv`.
    pub attributes: Vec<Attribute>,
    /// The vertex indices of each triangle, counter-clockwise as seen from outside.
    pub faces: Vec<[u32; 3]>,
    /// The vertex indices of each line segment.
    pub lines: Vec<[u32; 2]>,
    /// The width and height of an organised cloud, whose points are the pixels of an image, row after row.
    pub grid: Option<[usize; 2]>,
    /// The coordinate system and more, if the points came from LAS or LAZ.
    pub las: Option<LasMetadata>,
}

impl Geometry {
    /// Bare points, from a vector of `[f32; 3]` or `[f64; 3]`.
    pub fn new(positions: impl Into<Positions>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// The attribute with exactly this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Fails unless all lengths agree and all indices are in range, as they do in whatever was read.
    pub fn validate(&self) -> Result<()> {
        let count = self.len();
        for (what, vectors) in [("normals", &self.normals), ("colours", &self.colors)] {
            if let Some(vectors) = vectors.as_ref().filter(|vectors| vectors.len() != count) {
                bail!(Invalid, "there are {} {what} for {count} vertices", vectors.len());
            }
        }
        for Attribute { name, components, values } in &self.attributes {
            if *components == 0 || count.checked_mul(*components) != Some(values.len()) {
                let (name, len) = (quoted(name), values.len());
                bail!(
                    Invalid,
                    "the attribute {name} has {len} values, not {components} for each of {count} vertices"
                );
            }
        }
        if let Some([width, height]) = self.grid
            && width.checked_mul(height) != Some(count)
        {
            bail!(Invalid, "a grid of {width} by {height} does not have {count} points");
        }
        check_indices("face", &self.faces, count)?;
        check_indices("line", &self.lines, count)
    }
}

impl From<Mesh> for Geometry {
    fn from(mesh: Mesh) -> Self {
        Self { normals: mesh.normals, faces: mesh.faces, ..Self::new(mesh.vertices) }
    }
}
