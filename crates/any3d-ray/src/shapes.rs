//! Lists of shapes, as views of a user's arrays.

use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::record::Record;
use any3d_ray_kernels::shapes::{ListPrimitives, Shape};
use any3d_runtime::{Device, Error, In, Out, Result};

use crate::KERNELS;

/// The radii of round shapes.
#[derive(Clone, Copy, Debug)]
pub enum Radii<'a> {
    /// The same for all.
    All(f32),
    /// One for each cylinder, and for other shapes one for each vertex.
    Each(In<'a, f32>),
}

/// Which ends of cylinders and cones are closed.
#[derive(Clone, Copy, Debug)]
pub enum Caps<'a> {
    /// For all shapes, whether the first end is, and whether the second is.
    All([bool; 2]),
    /// For each vertex, whether an end there is.
    Each(In<'a, u8>),
}

/// Shapes of one kind. One with a NaN, a coordinate out of range or a negative radius is never hit.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'a> {
    /// Their kind.
    pub shape: Shape,
    /// Their corners or centres.
    pub vertices: In<'a, [f32; 3]>,
    /// The vertices of each shape, in a row. Without them, the vertices follow each other.
    pub indices: Option<In<'a, u32>>,
    /// For round shapes.
    pub radii: Radii<'a>,
    /// For cylinders and cones.
    pub caps: Caps<'a>,
}

impl<'a> Shapes<'a> {
    /// Shapes whose vertices follow each other, with a radius of one and open ends.
    pub fn new(shape: Shape, vertices: In<'a, [f32; 3]>) -> Self {
        Self { shape, vertices, indices: None, radii: Radii::All(1.0), caps: Caps::All([false; 2]) }
    }

    /// The faces of a mesh.
    pub fn mesh(vertices: In<'a, [f32; 3]>, faces: In<'a, [u32; 3]>) -> Self {
        Self { indices: Some(faces.cast()), ..Self::new(Shape::Triangle, vertices) }
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.corners() / self.shape.corners()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of primitives, with a quad counted as two.
    pub fn primitives(&self) -> usize {
        self.len() * self.shape.primitives()
    }

    fn corners(&self) -> usize {
        self.indices.map_or(self.vertices.len(), |indices| indices.len())
    }

    pub(crate) fn check(&self, device: &Device) -> Result<()> {
        let (name, each) =
            (if self.indices.is_some() { "indices" } else { "vertices" }, self.shape.corners());
        device.check_owns("vertices", &self.vertices)?;
        device.check_owns("indices", &self.indices.unwrap_or(In::EMPTY))?;
        if !self.corners().is_multiple_of(each) {
            let problem = format!("has {} elements, but each shape takes {each}", self.corners());
            return Err(Error::argument(name, problem));
        }
        if self.vertices.is_empty() && !self.is_empty() {
            return Err(self.fault(0));
        }
        let check_len = |name, len: usize, wanted: usize, what: &str| match len == wanted {
            true => Ok(()),
            false => Err(Error::argument(name, format!("has {len} elements, but there are {wanted} {what}"))),
        };
        if let Radii::Each(radii) = self.radii {
            device.check_owns("radii", &radii)?;
            match self.shape {
                Shape::Cylinder => check_len("radii", radii.len(), self.len(), "cylinders")?,
                _ => check_len("radii", radii.len(), self.vertices.len(), "vertices")?,
            }
        }
        if let Caps::Each(caps) = self.caps {
            device.check_owns("caps", &caps)?;
            check_len("caps", caps.len(), self.vertices.len(), "vertices")?;
        }
        Ok(())
    }

    fn fault(&self, primitive: usize) -> Error {
        let name = if self.shape == Shape::Triangle { "faces" } else { "indices" };
        let (row, vertices) = (primitive / self.shape.primitives(), self.vertices.len());
        Error::argument(name, format!("names a vertex in row {row} that is not among the {vertices}"))
    }
}

/// Writes the box and the record of each primitive, at its position if there are positions.
pub(crate) fn list(
    device: &Device,
    parts: &[Shapes],
    positions: In<u32>,
    boxes: Out<Aabb>,
    records: Out<Record>,
) -> Result<()> {
    let (mut fault, mut first) = (device.zeros(1)?, 0);
    for (part, shapes) in (0..).zip(parts) {
        let (radii, radius) = match shapes.radii {
            Radii::All(radius) => (In::EMPTY, radius),
            Radii::Each(radii) => (radii, 0.0),
        };
        let (vertex_caps, caps) = match shapes.caps {
            Caps::All([first, second]) => (In::EMPTY, first as u32 | (second as u32) << 1),
            Caps::Each(caps) => (caps, 0),
        };
        let kernel = ListPrimitives {
            shape: shapes.shape,
            vertices: shapes.vertices.cast(),
            indices: shapes.indices.unwrap_or(In::EMPTY),
            radii,
            radius,
            vertex_caps,
            caps,
            part,
            first,
            positions,
            boxes,
            records,
            fault: fault.out(),
        };
        device.map(&KERNELS, shapes.primitives(), kernel)?;
        first += shapes.primitives() as u32;
    }
    let mut rank = !fault.download()?[0] as usize;
    for shapes in parts {
        rank = rank.checked_sub(shapes.primitives()).ok_or_else(|| shapes.fault(rank))?;
    }
    Ok(())
}
