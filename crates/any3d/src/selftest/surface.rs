//! The work that checks marching cubes and grid sampling.

use super::{Answer, noise, signed_noise};
use crate::runtime::{In, Result};
use crate::surface::{
    ChannelLayout, Grid, GridValue, MarchingCubes, sample, sample_point_gradients, sample_value_gradients,
};
use crate::{Buffer, Device, f16};

/// Its rows do not fill whole words of signs.
const SIZE: [usize; 3] = [37, 9, 8];
const VOXELS: usize = SIZE[0] * SIZE[1] * SIZE[2];
/// Shears and mirrors.
const TO_WORLD: [[f64; 4]; 3] = [[0.0, 2.0, 0.5, 1.0], [1.5, 0.0, 0.0, -2.0], [0.0, 0.25, 1.0, 0.0]];
const CHANNELS: usize = 3;
const POINTS: usize = 2001;

fn add_mesh<T: GridValue>(
    answer: &mut Answer,
    device: &Device,
    values: &[T],
    size: [usize; 3],
    surface: MarchingCubes,
) -> Result<()> {
    let values = device.upload(values)?;
    let mesh = surface.normals(true).run(device, &Grid::new(values.view(), size)?.placed(TO_WORLD)?)?;
    answer.exact("vertices", &mesh.vertices.download()?);
    answer.exact("faces", &mesh.faces.download()?);
    answer.exact("normals", &mesh.normals.map_or(Ok(Vec::new()), |normals| normals.download())?);
    Ok(())
}

pub(super) fn meshes(device: &Device) -> Result<Answer> {
    let mut answer = Answer::default();
    // Many tiles, with a sparse surface.
    add_mesh(&mut answer, device, &signed_noise(64 * 48 * 40), [64, 48, 40], MarchingCubes::at(0.95))?;

    let hard = [f32::NAN, f32::INFINITY, f32::MIN, 1e-42, -1e-44, 0.0, -0.0, 1.0, -2.0];
    let values: Vec<_> = noise(VOXELS).map(|word| hard[word as usize % hard.len()]).collect();
    add_mesh(&mut answer, device, &values, SIZE, MarchingCubes::at(0.0).closed(true))?;
    Ok(answer)
}

pub(super) fn meshes_of_each_type(device: &Device) -> Result<Answer> {
    fn values<T>(from_word: fn(u32) -> T) -> Vec<T> {
        noise(VOXELS).map(from_word).collect()
    }
    let mut answer = Answer::default();
    add_mesh(&mut answer, device, &values(|word| word as u8), SIZE, MarchingCubes::at(100.0))?;
    add_mesh(&mut answer, device, &values(|word| word as i16), SIZE, MarchingCubes::at(-300.5))?;
    add_mesh(&mut answer, device, &values(|word| word as u16), SIZE, MarchingCubes::at(40_000.25))?;
    add_mesh(
        &mut answer,
        device,
        &values(|word| f16::from_bits(word as u16)),
        SIZE,
        MarchingCubes::at(1e-5),
    )?;
    Ok(answer)
}

pub(super) fn mesh_gradients(device: &Device) -> Result<Answer> {
    // No value is near the level, where a few huge gradients would hide errors in the rest.
    let values: Vec<_> = signed_noise(VOXELS).iter().map(|value| value + value.signum()).collect();
    let values = device.upload(&values)?;
    let grid = Grid::new(values.view(), SIZE)?.placed(TO_WORLD)?;
    let surface = MarchingCubes::at(0.0).edges(true);
    let edges = surface.run(device, &grid)?.edges.expect("the edges were asked for");
    let weights = device.upload(signed_noise(3 * edges.len()).as_chunks().0)?;
    let mut answer = Answer::default();
    answer.rounded("gradients", surface.backward(device, &grid, edges.view(), weights.view())?.download()?);
    Ok(answer)
}

fn channels(values: In<'_, f32>, layout: ChannelLayout) -> Result<Grid<'_>> {
    Grid::with_channels(values, SIZE, CHANNELS, layout)?.spaced([0.05, 0.2, 0.25], [-0.9; 3])
}

/// A grid's values, and points in and around it.
fn sampling_input(device: &Device) -> Result<(Buffer<f32>, Buffer<[f32; 3]>)> {
    Ok((
        device.upload(&signed_noise(CHANNELS * VOXELS))?,
        device.upload(signed_noise(3 * POINTS).as_chunks().0)?,
    ))
}

pub(super) fn samples(device: &Device) -> Result<Answer> {
    let (values, points) = sampling_input(device)?;
    let mut answer = Answer::default();
    for (name, layout) in [("planar", ChannelLayout::Planar), ("interleaved", ChannelLayout::Interleaved)] {
        answer.exact(name, &sample(device, &channels(values.view(), layout)?, points.view())?.download()?);
    }
    Ok(answer)
}

pub(super) fn sample_gradients(device: &Device) -> Result<Answer> {
    let (values, points) = sampling_input(device)?;
    let grid = channels(values.view(), ChannelLayout::Planar)?;
    let weights = device.upload(&signed_noise(CHANNELS * POINTS + 1)[1..])?;
    let by_value = sample_value_gradients(device, &grid, points.view(), weights.view())?;
    let by_point = sample_point_gradients(device, &grid, points.view(), weights.view())?;
    let mut answer = Answer::default();
    answer.rounded("value gradients", by_value.download()?);
    answer.exact("point gradients", &by_point.download()?);
    Ok(answer)
}
