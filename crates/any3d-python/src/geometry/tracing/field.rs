//! Scalar fields.

use any3d::cloud::Transform;
use any3d::render::{self, AmrBlock, Brick, CellValues, Samples, Tile};
use pyo3::prelude::*;

use super::on_host;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Matrix, Table, work};
use crate::queue::Queue;

/// A field on a device. In all tables that make one, x runs fastest.
#[pyclass(frozen, module = "any3d._native")]
pub struct Field(pub render::Field);

/// The sides of a grid, from the fastest.
fn size(values: &Table) -> Result<[usize; 3]> {
    match values.shape[..] {
        [z, y, x] => Ok([x, y, z]),
        _ => Err(values.wrong_shape("values", "(X, Y, Z)").into()),
    }
}

#[pymethods]
impl Field {
    #[staticmethod]
    fn regular(py: Python<'_>, values: &Table, is_nearest: bool) -> Result<Self> {
        work(py, || {
            let samples = match values.data_type {
                DataType::U8 => Samples::U8(values.buffer::<u8>()?.into()),
                DataType::U16 => Samples::U16(values.buffer::<u16>()?.into()),
                _ => {
                    values.check_type("values", DataType::F32)?;
                    Samples::F32(values.buffer::<f32>()?.into())
                }
            };
            Ok(Self(render::Field::regular(samples, size(values)?, is_nearest)?))
        })
    }

    /// Each table of `cells` has one kind.
    #[staticmethod]
    fn unstructured(
        py: Python<'_>,
        vertices: &Table,
        cells: Vec<Table>,
        values: &Table,
        is_per_cell: bool,
        to: &Queue,
    ) -> Result<Self> {
        work(py, || {
            let vertices = vertices.rows::<[f32; 3]>("vertices")?.download()?;
            let kinds = cells.iter().map(|cells| match cells.shape[..] {
                [_, width @ (1..)] => Ok((on_host::<u32>("cells", cells, DataType::I32)?, width)),
                _ => Err(cells.wrong_shape("cells", "(C, 4, 5, 6 or 8)").into()),
            });
            let kinds = kinds.collect::<Result<Vec<_>>>()?;
            let cells = kinds.iter().flat_map(|(indices, width)| indices.chunks(*width));
            let values = values.rows::<f32>("values")?.download()?;
            let values = if is_per_cell { CellValues::Cells(&values) } else { CellValues::Vertices(&values) };
            Ok(Self(render::Field::unstructured(&to.device, &vertices, cells, values)?))
        })
    }

    #[staticmethod]
    fn amr(py: Python<'_>, blocks: Vec<([i32; 3], f32, Table)>, to: &Queue) -> Result<Self> {
        work(py, || {
            let values = blocks.iter().map(|(.., values)| on_host("values", values, DataType::F32));
            let values = values.collect::<Result<Vec<Vec<f32>>>>()?;
            let blocks = blocks.iter().zip(&values).map(|(&(origin, cell_width, ref table), values)| {
                Ok(AmrBlock { origin, cell_width, size: size(table)?, values })
            });
            Ok(Self(render::Field::amr(&to.device, &blocks.collect::<Result<Vec<_>>>()?)?))
        })
    }

    #[staticmethod]
    fn sparse(
        py: Python<'_>,
        origins: Vec<[i32; 3]>,
        bricks: &Table,
        tiles: Vec<([i32; 3], u32, f32)>,
        background: f32,
        to: &Queue,
    ) -> Result<Self> {
        work(py, || {
            if bricks.shape != [origins.len(), 8, 8, 8] {
                return Err(bricks.wrong_shape("bricks", &format!("({}, 8, 8, 8)", origins.len())).into());
            }
            let values = on_host::<f32>("bricks", bricks, DataType::F32)?;
            let bricks = origins.iter().zip(values.as_chunks().0);
            let bricks = Vec::from_iter(bricks.map(|(&origin, &values)| Brick { origin, values }));
            let tiles =
                Vec::from_iter(tiles.iter().map(|&(origin, side, value)| Tile { origin, side, value }));
            Ok(Self(render::Field::sparse(&to.device, &bricks, &tiles, background)?))
        })
    }

    fn transformed(&self, transform: Matrix) -> Result<Self> {
        Ok(Self(self.0.transformed(&Transform::from_matrix(transform)?)))
    }

    fn value_range(&self, py: Python<'_>) -> Result<Option<[f32; 2]>> {
        work(py, || Ok(self.0.value_range()?))
    }
}
