//! The launches of marching cubes.
//!
//! For each word of 32 points the scratch is 4 bytes of signs, 2 of counts, 16 of record and 8 of list.

use any3d_device::Vec4;
use any3d_primitives::exclusive_scan;
use any3d_runtime::{Buffer, Device, Error, Result};
use any3d_surface_kernels::cubes::{AlignRows, Classify, Count, Emit, Field, Index, Signs, TILE_WORDS};

use crate::KERNELS;
use crate::placement::Placement;

/// PyTorch and most file formats take indices as `i32`.
const MAX_ELEMENTS: u32 = i32::MAX as u32;

type Extracted = (Buffer<[f32; 3]>, Buffer<[u32; 3]>, Buffer<u64>);

/// The vertices, the faces and, with `keep_edges`, the vertices' grid edges.
pub(crate) fn extract(
    device: &Device,
    field: Field<'_>,
    placement: &Placement,
    keep_edges: bool,
) -> Result<Extracted> {
    let words = field.lattice.words() as usize;
    let tiles = words.div_ceil(TILE_WORDS as usize);
    let sign_words = sign_words(device, field)?;
    // The yields, the tiles' counts, the scan's sums, offsets and total, the records and the list.
    let yields = tiles * TILE_WORDS as usize;
    let scratch =
        device.reserve(&[2 * yields, 16 * tiles, tiles / 64, 16 * tiles, 16, 16 * words, 8 * words])?;

    let signs = Signs { words: sign_words.view(), lattice: field.lattice };

    let (mut yields, mut tile_counts) = (scratch.allocate(yields)?, scratch.allocate(tiles)?);
    device.groups(&KERNELS, tiles, Count { signs, yields: yields.out(), tile_counts: tile_counts.out() })?;
    let (tile_offsets, totals) = exclusive_scan(&scratch, tile_counts.view())?;

    let (mut records, mut active) = (scratch.allocate(words)?, scratch.allocate(words)?);
    let tile_offsets = tile_offsets.view();
    let index =
        Index { signs, yields: yields.view(), tile_offsets, records: records.out(), active: active.out() };
    device.groups(&KERNELS, tiles, index)?;

    let Vec4([vertex_count, face_count, active_count, _]) = totals.wait()?;
    if vertex_count.max(face_count) > MAX_ELEMENTS {
        let problem =
            format!("makes more than {MAX_ELEMENTS} vertices or triangles at this level; mesh it in parts");
        return Err(Error::argument("grid", problem));
    }
    let (mut vertices, mut faces) =
        (device.allocate(vertex_count as usize)?, device.allocate(face_count as usize)?);
    let mut edges = device.allocate(if keep_edges { vertices.len() } else { 0 })?;
    let emit = Emit {
        field,
        signs: signs.words,
        records: records.view(),
        active: active.view().slice(0..active_count as usize),
        to_world: placement.to_world,
        mirrored: placement.mirrored,
        vertices: vertices.out(),
        faces: faces.out(),
        edges: edges.out(),
    };
    device.groups(&KERNELS, emit.groups(), emit)?;
    Ok((vertices, faces, edges))
}

/// One bit for each point of the lattice.
fn sign_words(device: &Device, field: Field<'_>) -> Result<Buffer<u32>> {
    let classify = |bits: &mut Buffer<u32>| {
        let kernel = Classify { field, bits: bits.out().cast() };
        device.groups(&KERNELS, kernel.groups(), kernel)
    };
    let mut signs = device.allocate(field.lattice.padded_words())?;
    if field.lattice.is_dense() {
        classify(&mut signs)?;
    } else {
        let mut packed = device.allocate(field.samples.count().div_ceil(32))?;
        classify(&mut packed)?;
        device.map(
            &KERNELS,
            signs.len(),
            AlignRows { field, packed: packed.view(), aligned: signs.out() },
        )?;
    }
    Ok(signs)
}
