//! The host's side of sums over each vertex's run in a sorted list.

use any3d_device::{Entry, MapKernel};
use any3d_mesh_kernels::runs::{CHUNK, FindStarts, RunSums};
use any3d_runtime::{Buffer, Device, In, Result};

use crate::KERNELS;

/// The first row of each vertex and then the number of rows, for rows that are sorted by the vertex they begin with.
pub(crate) fn find_starts<const N: usize>(
    device: &Device,
    rows: In<[u32; N]>,
    vertices: usize,
) -> Result<Buffer<u32>> {
    let mut starts = device.allocate(vertices + 1)?;
    let kernel = FindStarts { rows: rows.cast(), width: N, count: rows.len(), starts: starts.out() };
    device.map(&KERNELS, vertices + 1, kernel)?;
    Ok(starts)
}

/// Room for the sums of the chunks of so many rows.
pub(crate) fn chunks_for(device: &Device, rows: usize) -> Result<Buffer<[f32; 4]>> {
    device.allocate(rows / CHUNK)
}

/// Launches a kernel for the chunks, and then for the vertices.
pub(crate) fn sum_runs<'a, K: MapKernel + Entry>(
    starts: &'a Buffer<u32>,
    chunks: &'a mut Buffer<[f32; 4]>,
    kernel: impl Fn(RunSums<'a>) -> K,
) -> Result<()> {
    let chunks = chunks.out();
    [(true, chunks.len()), (false, starts.len() - 1)].into_iter().try_for_each(|(is_for_chunks, count)| {
        starts.device().map(&KERNELS, count, kernel(RunSums { starts: starts.view(), chunks, is_for_chunks }))
    })
}
