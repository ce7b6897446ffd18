//! Fields on unstructured meshes.

use any3d_cloud::Transform;
use any3d_device::Vec4;
use any3d_device::linear::Vec3;
use any3d_ray_kernels::aabb::{Aabb, is_in_range, magnitude, scale_to};
use any3d_ray_kernels::node::Node;
use any3d_render_kernels::field::cells::{self, NO_CORNER};
use any3d_runtime::{Buffer, Device, Error, Result};

use super::ranges::{Ranges, by_position, tree_over};
use super::{Field, Kind};
use crate::check;

/// The values of an unstructured mesh.
#[derive(Clone, Copy, Debug)]
pub enum CellValues<'a> {
    /// One for each vertex, which are interpolated.
    Vertices(&'a [f32]),
    /// One for each cell.
    Cells(&'a [f32]),
}

#[derive(Debug)]
pub(crate) struct Cells {
    nodes: Buffer<Node>,
    corners: Buffer<[Vec4<u32>; 2]>,
    vertices: Buffer<Vec4<f32>>,
    cell_values: Buffer<f32>,
}

impl Cells {
    pub fn view(&self) -> cells::Cells<'_> {
        let (nodes, corners) = (self.nodes.view(), self.corners.view());
        cells::Cells { nodes, corners, vertices: self.vertices.view(), cell_values: self.cell_values.view() }
    }
}

/// From VTK's order of vertices to that of the kernels.
fn corners_of(number: usize, cell: &[u32], vertices: usize) -> Result<[Vec4<u32>; 2]> {
    let fault = |problem: String| Err(Error::argument("cells", format!("has in row {number} {problem}")));
    if let Some(index) = cell.iter().find(|&&index| index as usize >= vertices) {
        return fault(format!("the vertex {index}, which is not among the {vertices}"));
    }
    match *cell {
        [a, b, c, d] => Ok([[a, b, c, d], [NO_CORNER; 4]].map(Vec4)),
        [a, b, c, d, tip] => Ok([[a, b, d, c], [tip; 4]].map(Vec4)),
        [a, b, c, d, e, f] => Ok([[a, b, c, c], [d, e, f, f]].map(Vec4)),
        [a, b, c, d, e, f, g, h] => Ok([[a, b, d, c], [e, f, h, g]].map(Vec4)),
        _ => fault(format!("{} vertices, but a cell has 4, 5, 6 or 8", cell.len())),
    }
}

impl Field {
    /// A field of tetrahedra, pyramids, wedges and hexahedra. Each cell lists its vertices in VTK's order.
    ///
    /// A cell with a vertex that is not finite is a hole.
    pub fn unstructured<'a>(
        device: &Device,
        vertices: &[[f32; 3]],
        cells: impl IntoIterator<Item = &'a [u32]>,
        values: CellValues<'_>,
    ) -> Result<Self> {
        let cells: Vec<_> = cells.into_iter().collect();
        let corners = cells.iter().enumerate().map(|(number, cell)| corners_of(number, cell, vertices.len()));
        let corners = corners.collect::<Result<Vec<_>>>()?;
        let (vertex_values, cell_values) = match values {
            CellValues::Vertices(own) => {
                check::len("values", own.len(), Some(vertices.len()), "the vertices").map(|()| (own, &[][..]))
            }
            CellValues::Cells(own) => {
                check::len("values", own.len(), Some(cells.len()), "the cells").map(|()| (&[][..], own))
            }
        }?;

        // A power of two brings the mesh to a size at which the volumes of cells stay in range.
        let points = vertices.iter().map(|&vertex| Vec3::from(vertex));
        let reach = points.clone().filter(|&point| is_in_range(point)).map(magnitude).fold(0.0, f32::max);
        let scale = scale_to(reach.max(1e-30), 8);
        let points: Vec<_> = points
            .map(|point| if is_in_range(point) { point * scale } else { [f32::NAN; 3].into() })
            .collect();
        let box_of = |cell: &&[u32]| {
            let points = cell.iter().map(|&index| points[index as usize]);
            let bounds =
                points.clone().fold(Aabb::empty(), |bounds, point| bounds.union(Aabb::new(point, point)));
            if points.into_iter().all(Vec3::is_finite) { bounds } else { Aabb::empty() }
        };
        let boxes: Vec<_> = cells.iter().map(box_of).collect();
        let mut ranges = Ranges::new(boxes.iter().copied().fold(Aabb::empty(), Aabb::union), 8 * cells.len());
        for (number, (cell, &bounds)) in cells.iter().zip(&boxes).enumerate() {
            let own = cell.iter().map(|&index| {
                cell_values.get(number).copied().unwrap_or_else(|| vertex_values[index as usize])
            });
            ranges.add(
                bounds,
                own,
                bounds.sides().to_array().into_iter().fold(f32::INFINITY, f32::min) / 2.0,
            );
        }

        let (nodes, positions) = tree_over(device, &boxes)?;
        let vertex = |(index, point): (usize, &Vec3)| {
            Vec4([point.x, point.y, point.z, *vertex_values.get(index).unwrap_or(&0.0)])
        };
        let cells = Cells {
            nodes,
            corners: device.upload(&by_position(&corners, &positions))?,
            vertices: device.upload(&points.iter().enumerate().map(vertex).collect::<Vec<_>>())?,
            cell_values: device.upload(&by_position(cell_values, &positions))?,
        };
        let back = Transform::IDENTITY.linear().map(|row| row.map(|part| part / f64::from(scale)));
        ranges.into_field(device, Kind::Cells(cells), Transform::from_parts(back, [0.0; 3])?)
    }
}
