//! Shapes, with their attributes.

use any3d_ray::{Caps, Radii, Shape, Shapes};
use any3d_runtime::{Error, Result};

use crate::{Array, check};

/// A value that a material can read at each place of a surface. Missing components are those of 0, 0, 0, 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// A colour, in linear light.
    Color,
    /// The shading normal, which a geometry uses by itself.
    Normal,
    /// For normal maps: a vector, and the sign of the bitangent.
    Tangent,
    /// Anything else, such as texture coordinates.
    Custom(u8),
    /// The place in the world. Every surface has this and the next three.
    WorldPosition,
    /// The shape's normal in the world.
    WorldNormal,
    /// The place within its instance.
    ObjectPosition,
    /// The shape's normal within its instance.
    ObjectNormal,
}

/// What an attribute has one row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// The whole geometry.
    Constant,
    /// Each shape.
    Shape,
    /// Each vertex.
    Vertex,
    /// Each corner of each shape.
    Corner,
}

/// Shapes of one kind, as [`Shapes`] describes them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Geometry {
    /// Their kind.
    pub shape: Shape,
    /// Rows of three.
    pub vertices: Array<f32>,
    /// The vertices of each shape. Without them, the vertices follow each other.
    pub indices: Option<Array<u32>>,
    /// That of all round shapes, unless there are `radii`.
    pub radius: f32,
    /// One for each cylinder, and for other shapes one for each vertex.
    pub radii: Option<Array<f32>>,
    /// Whether the first and the second ends of cylinders and cones are closed, unless there are `vertex_caps`.
    pub caps: [bool; 2],
    /// For each vertex, whether an end there is closed.
    pub vertex_caps: Option<Array<u8>>,
    /// Each has rows of one to four.
    pub attributes: Vec<(Attribute, Rate, Array<f32>)>,
    /// For each shape, what [`Channel::PrimitiveId`](crate::Channel::PrimitiveId) gives in place of its number.
    pub primitive_ids: Option<Array<u32>>,
}

impl Geometry {
    /// Shapes whose vertices follow each other, with a radius of one and open ends.
    pub fn new(shape: Shape, vertices: impl Into<Array<f32>>) -> Self {
        Self {
            shape,
            vertices: vertices.into(),
            indices: None,
            radius: 1.0,
            radii: None,
            caps: [false; 2],
            vertex_caps: None,
            attributes: Vec::new(),
            primitive_ids: None,
        }
    }

    /// A triangle mesh.
    pub fn mesh(vertices: impl Into<Array<f32>>, faces: impl Into<Array<u32>>) -> Self {
        Self::new(Shape::Triangle, vertices).with_indices(faces)
    }

    /// The same, with the vertices of each shape named.
    pub fn with_indices(self, indices: impl Into<Array<u32>>) -> Self {
        Self { indices: Some(indices.into()), ..self }
    }

    /// The same, with one radius for all.
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, radii: None, ..self }
    }

    /// The same, with an attribute in place of any of its name.
    pub fn with_attribute(mut self, name: Attribute, rate: Rate, values: impl Into<Array<f32>>) -> Self {
        self.attributes.retain(|(other, ..)| *other != name);
        self.attributes.push((name, rate, values.into()));
        self
    }

    /// Whether both make their shapes in the same way from the very same arrays.
    pub(crate) fn has_shapes_of(&self, other: &Self) -> bool {
        let key = |own: &Self| {
            let (indices, radii, caps) = (own.indices.as_ref(), own.radii.as_ref(), own.vertex_caps.as_ref());
            let arrays =
                [indices.map(Array::identity), radii.map(Array::identity), caps.map(Array::identity)];
            (own.shape, own.vertices.identity(), arrays, own.radius, own.caps)
        };
        key(self) == key(other)
    }

    pub(crate) fn shapes(&self) -> Result<Shapes<'_>> {
        if self.vertices.width() != 3 {
            return Err(Error::argument(
                "vertices",
                format!("must have rows of 3, not {}", self.vertices.width()),
            ));
        }
        let shapes = Shapes {
            shape: self.shape,
            vertices: self.vertices.view().cast(),
            indices: self.indices.as_ref().map(Array::view),
            radii: self.radii.as_ref().map_or(Radii::All(self.radius), |radii| Radii::Each(radii.view())),
            caps: self.vertex_caps.as_ref().map_or(Caps::All(self.caps), |caps| Caps::Each(caps.view())),
        };
        for (name, rate, values) in &self.attributes {
            if !(1..=4).contains(&values.width()) {
                let problem = format!("must have rows of 1 to 4, and {name:?} has {}", values.width());
                return Err(Error::argument("attributes", problem));
            }
            let rows = match rate {
                Rate::Constant => 1,
                Rate::Shape => shapes.len(),
                Rate::Vertex => shapes.vertices.len(),
                Rate::Corner => shapes.len() * self.shape.corners(),
            };
            let taker = format!("{name:?} at the rate {rate:?}");
            check::len("attributes", values.view().len() / values.width(), Some(rows), &taker)?;
        }
        if let Some(ids) = &self.primitive_ids {
            check::len("primitive_ids", ids.view().len(), Some(shapes.len()), "the geometry")?;
        }
        Ok(shapes)
    }
}
