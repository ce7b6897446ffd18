//! Meshes of solid cells.

use crate::Result;
use crate::error::bail;
use crate::vtk::Site;

/// Tetrahedra, pyramids, wedges and hexahedra, with a scalar.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellMesh {
    /// The positions.
    pub vertices: Vec<[f32; 3]>,
    /// The vertices of one cell after another, each in VTK's order: 4, 5, 6 or 8 of them.
    pub corners: Vec<u32>,
    /// Where each cell starts in `corners`, and then where the last ends.
    pub offsets: Vec<u32>,
    /// The scalar.
    pub values: CellMeshValues,
}

/// The scalar of a [`CellMesh`].
#[derive(Clone, Debug, PartialEq)]
pub enum CellMeshValues {
    /// One for each vertex.
    Vertices(Vec<f32>),
    /// One for each cell.
    Cells(Vec<f32>),
}

/// The arrays of a VTK grid, not yet checked against each other.
pub(super) struct VtkCells {
    pub coordinates: Vec<f32>,
    pub connectivity: Vec<u32>,
    /// Where each cell ends in `connectivity`.
    pub ends: Vec<u32>,
    pub types: Vec<u32>,
    pub site: Site,
    pub values: Vec<f32>,
}

/// Which of a VTK cell's vertices become the corners. Points, lines and surfaces have none.
fn corner_order(cell_type: u32) -> Option<&'static [usize]> {
    Some(match cell_type {
        10 => &[0, 1, 2, 3],
        11 => &[0, 1, 3, 2, 4, 5, 7, 6],
        12 => &[0, 1, 2, 3, 4, 5, 6, 7],
        13 => &[0, 1, 2, 3, 4, 5],
        14 => &[0, 1, 2, 3, 4],
        0..=9 => &[],
        _ => return None,
    })
}

impl CellMesh {
    /// The vertices of each cell.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.offsets.windows(2).map(|ends| &self.corners[ends[0] as usize..ends[1] as usize])
    }

    pub(super) fn empty() -> Self {
        let values = CellMeshValues::Vertices(Vec::new());
        Self { vertices: Vec::new(), corners: Vec::new(), offsets: vec![0], values }
    }

    pub(super) fn from_vtk(grid: VtkCells) -> Result<Self> {
        let VtkCells { coordinates, connectivity, ends, types, site, values } = grid;
        let mut mesh = Self { vertices: coordinates.as_chunks().0.to_vec(), ..Self::empty() };
        let (vertices, cells) = (mesh.vertices.len(), ends.len());
        if types.len() != cells {
            bail!(Invalid, "there are {cells} cells, but {} cell types", types.len());
        }
        let (needed, sites) = if site == Site::Points { (vertices, "points") } else { (cells, "cells") };
        if values.len() != needed {
            bail!(Invalid, "there are {needed} {sites}, but {} values", values.len());
        }
        let (mut start, mut kept) = (0, Vec::new());
        for (number, (&end, &cell_type)) in ends.iter().zip(&types).enumerate() {
            let Some(cell) = connectivity.get(start..end as usize) else {
                bail!(Invalid, "cell {number} runs from {start} to {end} of {} indices", connectivity.len());
            };
            start = end as usize;
            let Some(order) = corner_order(cell_type) else {
                bail!(
                    Unsupported,
                    "cell {number} has type {cell_type}, not a linear tetrahedron, pyramid, wedge, hexahedron or voxel"
                );
            };
            if order.is_empty() {
                continue;
            }
            if cell.len() != order.len() {
                bail!(
                    Invalid,
                    "cell {number} has {} points, but type {cell_type} has {}",
                    cell.len(),
                    order.len()
                );
            }
            if let Some(index) = cell.iter().find(|&&index| index as usize >= vertices) {
                bail!(Invalid, "cell {number} has the point {index}, which is not among the {vertices}");
            }
            mesh.corners.extend(order.iter().map(|&at| cell[at]));
            mesh.offsets.push(mesh.corners.len() as u32);
            if site == Site::Cells {
                kept.push(values[number]);
            }
        }
        if cells > 0 && mesh.corners.is_empty() {
            bail!(Unsupported, "all {cells} cells are points, lines or surfaces, which hold no field");
        }
        mesh.values = match site {
            Site::Points => CellMeshValues::Vertices(values),
            Site::Cells => CellMeshValues::Cells(kept),
        };
        Ok(mesh)
    }
}
