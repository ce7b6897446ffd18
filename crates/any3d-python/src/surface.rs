//! Marching cubes and grid sampling.

use any3d::f16;
use any3d::runtime::Input;
use any3d::surface::{self, ChannelLayout, Grid, GridValue, Inside, MarchingCubes};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

type Capsule<'a, 'py> = &'a Bound<'py, PyCapsule>;

/// The rows of an affine map from array indices to the world, and the slope and the intercept of the values.
pub type Placement = ([[f64; 4]; 3], f64, f64);

/// The level, and whether the inside is below it, the border closed, and the winding clockwise.
type Settings = (f64, bool, bool, bool);

/// Vertices, faces, normals and edges.
type MeshArrays = (Array, Array, Option<Array>, Option<Array>);

/// Between an array's order of axes, with the fastest last, and a grid's.
pub fn reverse_axes(rows: [[f64; 4]; 3]) -> [[f64; 4]; 3] {
    rows.map(|[a, b, c, offset]| [c, b, a, offset])
}

/// How a volume's axes are to be read.
#[derive(Clone, Copy)]
struct Axes {
    /// The number of grids to visit one by one, and the batch in each visit.
    visits: usize,
    batch: usize,
    /// Slowest first.
    size: [usize; 3],
    channels: usize,
    layout: ChannelLayout,
}

impl Axes {
    fn plain(size: [usize; 3]) -> Self {
        Self { visits: 1, batch: 1, size, channels: 1, layout: ChannelLayout::Planar }
    }

    /// Calls `visit` with each grid of a volume.
    fn visit<R>(
        self,
        queue: &Queue,
        volume: &Tensor,
        placement: Placement,
        visit: impl Fn(&Grid) -> Result<R>,
    ) -> Result<Vec<R>> {
        let stored = volume.data_type;
        match stored {
            DataType::F32 => self.visit_values::<f32, R>(volume.on(queue, stored)?, placement, visit),
            DataType::F16 => self.visit_values::<f16, R>(volume.on(queue, stored)?, placement, visit),
            DataType::U16 => self.visit_values::<u16, R>(volume.on(queue, stored)?, placement, visit),
            DataType::I16 => self.visit_values::<i16, R>(volume.on(queue, stored)?, placement, visit),
            DataType::U8 | DataType::BOOL => {
                self.visit_values::<u8, R>(volume.on(queue, stored)?, placement, visit)
            }
            _ => Err(volume.wrong_type("bool, uint8, int16, uint16, float16 or float32").into()),
        }
    }

    fn visit_values<T: GridValue, R>(
        self,
        values: Input<T>,
        (affine, slope, intercept): Placement,
        visit: impl Fn(&Grid) -> Result<R>,
    ) -> Result<Vec<R>> {
        let ([depth, height, width], len) = (self.size, values.view().len() / self.visits.max(1));
        let visit_part = |part: usize| {
            let part = values.view().slice(part * len..(part + 1) * len);
            let grid = Grid::batch(part, self.batch, [width, height, depth], self.channels, self.layout)?;
            visit(&grid.placed(reverse_axes(affine))?.scaled(slope, intercept)?)
        };
        (0..self.visits).map(visit_part).collect()
    }
}

fn cubes(volume: &Tensor, (level, below, closed, clockwise): Settings) -> Result<(Axes, MarchingCubes)> {
    let axes = match volume.shape[..] {
        [depth, height, width] => Axes::plain([depth, height, width]),
        [visits, depth, height, width] => Axes { visits, ..Axes::plain([depth, height, width]) },
        _ => return Err(volume.wrong_shape("(D, H, W), or (B, D, H, W) for a batch").into()),
    };
    let inside = if below { Inside::Below } else { Inside::Above };
    Ok((axes, MarchingCubes::at(level).inside(inside).closed(closed).clockwise(clockwise)))
}

/// One mesh for each volume, and whether they came as a batch.
#[pyfunction]
pub fn marching_cubes(
    queue: &Queue,
    volume: Capsule,
    placement: Placement,
    settings: Settings,
    normals: bool,
    edges: bool,
) -> Result<(Vec<MeshArrays>, bool)> {
    let (py, volume) = (volume.py(), Tensor::borrow("volume", volume)?);
    let (axes, cubes) = cubes(&volume, settings)?;
    let extract = |grid: &Grid| {
        let mesh = cubes.normals(normals).edges(edges).run(&queue.device, grid)?;
        let (vertices, faces) = (mesh.vertices.len(), mesh.faces.len());
        Ok((
            queue.give(mesh.vertices, vec![vertices, 3], DataType::F32)?,
            queue.give(mesh.faces, vec![faces, 3], DataType::I32)?,
            mesh.normals.map(|normals| queue.give(normals, vec![vertices, 3], DataType::F32)).transpose()?,
            mesh.edges.map(|edges| queue.give(edges, vec![vertices], DataType::I64)).transpose()?,
        ))
    };
    Ok((queue.run(py, || axes.visit(queue, &volume, placement, extract))?, volume.shape.len() == 4))
}

/// The gradient with respect to one volume.
#[pyfunction]
pub fn marching_cubes_backward(
    queue: &Queue,
    volume: Capsule,
    placement: Placement,
    settings: Settings,
    edges: Capsule,
    gradients: Capsule,
) -> Result<Array> {
    let (py, volume) = (volume.py(), Tensor::borrow("volume", volume)?);
    let (edges, gradients) = (Tensor::borrow("edges", edges)?, Tensor::borrow("gradients", gradients)?);
    let (axes @ Axes { visits: 1, .. }, cubes) = cubes(&volume, settings)? else {
        return Err(volume.wrong_shape("(D, H, W)").into());
    };
    let backward = |grid: &Grid| {
        let (edges, gradients) = (edges.on(queue, DataType::I64)?, gradients.on(queue, DataType::F32)?);
        let result = cubes.backward(&queue.device, grid, edges.view(), gradients.view())?;
        queue.give(result, axes.size.to_vec(), DataType::F32)
    };
    Ok(queue.run(py, || axes.visit(queue, &volume, placement, backward))?.remove(0))
}

/// How to read a volume that is sampled, and the shape of the samples.
fn sampling(volume: &Tensor, points: &Tensor, channels_last: bool) -> Result<(Axes, Vec<usize>)> {
    let Some((3, leading)) = points.shape.split_last() else {
        return Err(points.wrong_shape("(..., 3)").into());
    };
    let (batch, grid) = match &volume.shape[..] {
        &[depth, height, width] => return Ok((Axes::plain([depth, height, width]), leading.to_vec())),
        &[a, b, c, d] => (1, [a, b, c, d]),
        &[batch, a, b, c, d] if leading.first() == Some(&batch) => (batch, [a, b, c, d]),
        [batch, _, _, _, _] => {
            return Err(points.wrong_shape(&format!("({batch}, ..., 3), as the volume's batch has")).into());
        }
        _ if channels_last => {
            return Err(volume.wrong_shape("(D, H, W), (D, H, W, C) or (B, D, H, W, C)").into());
        }
        _ => return Err(volume.wrong_shape("(D, H, W), (C, D, H, W) or (B, C, D, H, W)").into()),
    };
    let (channels, size, layout) = match grid {
        [depth, height, width, channels] if channels_last => {
            (channels, [depth, height, width], ChannelLayout::Interleaved)
        }
        [channels, depth, height, width] => (channels, [depth, height, width], ChannelLayout::Planar),
    };
    Ok((Axes { visits: 1, batch, size, channels, layout }, [leading, &[channels]].concat()))
}

/// The interpolated values.
#[pyfunction]
pub fn sample(
    queue: &Queue,
    volume: Capsule,
    points: Capsule,
    placement: Placement,
    channels_last: bool,
) -> Result<Array> {
    let (py, volume, points) =
        (volume.py(), Tensor::borrow("volume", volume)?, Tensor::borrow("points", points)?);
    let (axes, shape) = sampling(&volume, &points, channels_last)?;
    let interpolate = |grid: &Grid| {
        let values = surface::sample(&queue.device, grid, points.on(queue, DataType::F32)?.view())?;
        queue.give(values, shape.clone(), DataType::F32)
    };
    Ok(queue.run(py, || axes.visit(queue, &volume, placement, interpolate))?.remove(0))
}

/// The gradient with respect to the points, or else to the volume.
#[pyfunction]
pub fn sample_backward(
    queue: &Queue,
    volume: Capsule,
    points: Capsule,
    placement: Placement,
    channels_last: bool,
    gradients: Capsule,
    to_points: bool,
) -> Result<Array> {
    let (py, volume, points) =
        (volume.py(), Tensor::borrow("volume", volume)?, Tensor::borrow("points", points)?);
    let (gradients, (axes, _)) =
        (Tensor::borrow("gradients", gradients)?, sampling(&volume, &points, channels_last)?);
    let backward = |grid: &Grid| {
        let (at, gradients) = (points.on(queue, DataType::F32)?, gradients.on(queue, DataType::F32)?);
        if to_points {
            let result = surface::sample_point_gradients(&queue.device, grid, at.view(), gradients.view())?;
            return queue.give(result, points.shape.clone(), DataType::F32);
        }
        let result = surface::sample_value_gradients(&queue.device, grid, at.view(), gradients.view())?;
        queue.give(result, volume.shape.clone(), DataType::F32)
    };
    Ok(queue.run(py, || axes.visit(queue, &volume, placement, backward))?.remove(0))
}
