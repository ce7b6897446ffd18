//! What to extract, and the result.

use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_surface_kernels::cubes::{Backward, Field, Lattice, Normals};

use crate::extract::extract;
use crate::placement::Placement;
use crate::{Grid, KERNELS};

/// Which side of the level is the inside. A value equal to the level is inside, and NaN is outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inside {
    /// Higher values, as in a density or a CT scan.
    #[default]
    Above,
    /// Lower values, as in a signed distance.
    Below,
}

/// A triangle mesh in a device's memory.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceMesh {
    /// One vertex for each grid edge that the surface crosses, ordered by the edge's lower end and then its axis.
    pub vertices: Buffer<[f32; 3]>,
    /// Triangles in the order of their cells, anticlockwise as seen from outside unless asked otherwise.
    pub faces: Buffer<[u32; 3]>,
    /// Outward unit normals, if they were asked for.
    pub normals: Option<Buffer<[f32; 3]>>,
    /// An opaque name for each vertex's grid edge, if asked for. [`MarchingCubes::backward`] takes them.
    pub edges: Option<Buffer<u64>>,
}

/// Extracts the surface at which a grid crosses a level.
///
/// Wherever the surface is closed, so is the mesh: each of its edges has exactly two triangles. A vertex on an edge
/// with a NaN or an infinity at one end lies halfway along it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MarchingCubes {
    level: f64,
    inside: Inside,
    closed: bool,
    normals: bool,
    edges: bool,
    clockwise: bool,
}

impl MarchingCubes {
    /// The surface at `level`, which is in the grid's scaled units.
    pub fn at(level: f64) -> Self {
        Self { level, inside: Inside::Above, closed: false, normals: false, edges: false, clockwise: false }
    }

    /// Chooses the side of the level that the triangles face away from.
    pub fn inside(self, inside: Inside) -> Self {
        Self { inside, ..self }
    }

    /// Caps the surface where it meets the grid's border, half a step beyond the outermost samples.
    pub fn closed(self, closed: bool) -> Self {
        Self { closed, ..self }
    }

    /// Lists each triangle's corners clockwise as seen from outside. Normals still point outward.
    pub fn clockwise(self, clockwise: bool) -> Self {
        Self { clockwise, ..self }
    }

    /// Also computes normals, from the gradient of the values.
    pub fn normals(self, normals: bool) -> Self {
        Self { normals, ..self }
    }

    /// Also keeps each vertex's grid edge, for [`Self::backward`].
    pub fn edges(self, edges: bool) -> Self {
        Self { edges, ..self }
    }

    /// Extracts the mesh. On a GPU this waits for its size, and the rest may still be queued on return.
    pub fn run(&self, device: &Device, grid: &Grid<'_>) -> Result<DeviceMesh> {
        let field = self.field(device, grid)?;
        let placement = Placement { mirrored: grid.placement.mirrored != self.clockwise, ..grid.placement };
        let (vertices, faces, edges) = match field {
            Some(field) => extract(device, field, &placement, self.normals || self.edges)?,
            None => (device.allocate(0)?, device.allocate(0)?, device.allocate(0)?),
        };
        let mut normals = self.normals.then(|| device.allocate(vertices.len())).transpose()?;
        if let (Some(field), Some(normals)) = (field, &mut normals) {
            let kernel = Normals {
                field,
                edges: edges.view(),
                to_index: grid.placement.to_index,
                normals: normals.out(),
            };
            device.map(&KERNELS, vertices.len(), kernel)?;
        }
        Ok(DeviceMesh { vertices, faces, normals, edges: self.edges.then_some(edges) })
    }

    /// The gradient with respect to the grid's stored values, given that with respect to the vertices.
    ///
    /// The grid and the settings are those that made `edges`. Up to six terms add up in an order that may vary.
    pub fn backward(
        &self,
        device: &Device,
        grid: &Grid<'_>,
        edges: In<'_, u64>,
        vertex_gradients: In<'_, [f32; 3]>,
    ) -> Result<Buffer<f32>> {
        device.check_owns("edges", &edges)?;
        device.check_owns("vertex_gradients", &vertex_gradients)?;
        if vertex_gradients.len() != edges.len() {
            let problem =
                format!("has {} rows, but there are {} vertices", vertex_gradients.len(), edges.len());
            return Err(Error::argument("vertex_gradients", problem));
        }
        let field = self.field(device, grid)?;
        let mut gradients = device.zeros(grid.samples.count())?;
        if let Some(field) = field {
            let to_world = grid.placement.to_world;
            let kernel =
                Backward { field, edges, to_world, vertex_gradients, value_gradients: gradients.out() };
            device.map(&KERNELS, edges.len(), kernel)?;
        }
        Ok(gradients)
    }

    /// Checks the arguments. `None` means that the grid has no cell.
    fn field<'a>(&self, device: &Device, grid: &Grid<'a>) -> Result<Option<Field<'a>>> {
        device.check_owns("grid", &grid.samples)?;
        if grid.channels != 1 {
            return Err(Error::argument("grid", format!("must have one channel, not {}", grid.channels)));
        }
        if grid.batch != 1 {
            return Err(Error::argument("grid", format!("must be one grid, not a batch of {}", grid.batch)));
        }
        if !self.level.is_finite() {
            return Err(Error::argument("level", format!("must be finite, not {}", self.level)));
        }
        if grid.size.iter().any(|&side| side < if self.closed { 1 } else { 2 }) {
            return Ok(None);
        }
        let lattice = Lattice::new(grid.size, self.closed).ok_or_else(|| {
            let problem =
                format!("of {:?} points is past the limit of 2^34, with rows rounded up to 32", grid.size);
            Error::argument("grid", problem)
        })?;
        // Moving the level instead of the values keeps integer samples exact.
        let level = ((self.level - grid.intercept) / grid.slope) as f32;
        let inside_is_below = (self.inside == Inside::Below) != (grid.slope < 0.0);
        Ok(Some(Field { samples: grid.samples, lattice, level, inside_is_below }))
    }
}
