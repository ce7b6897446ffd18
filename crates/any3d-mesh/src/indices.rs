//! What faces and lines share: rows of indices into a cloud, and a vector for each row.

use any3d_cloud::{PointCloud, Vectors, concatenate};
use any3d_mesh_kernels::renumber::ShiftIndices;
use any3d_primitives::{Reduction, reduce};
use any3d_runtime::{Buffer, Error, Result};

use crate::KERNELS;

/// The bits that tell so many indices apart.
pub(crate) fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2().max(1)
}

pub(crate) fn check_count(name: &'static str, count: usize, limit: usize) -> Result<()> {
    match count <= limit {
        true => Ok(()),
        false => Err(Error::argument(name, format!("has {count} rows, and the limit is {limit}"))),
    }
}

/// Fails unless each index is one of the points.
pub(crate) fn check_indices<const N: usize>(
    name: &'static str,
    rows: &Buffer<[u32; N]>,
    points: &PointCloud,
) -> Result<()> {
    points.device().check_owns(name, &rows.view())?;
    if !rows.is_empty()
        && let highest = reduce::<u32>(points.device(), rows.view().cast(), Reduction::Max)?
        && highest as usize >= points.len()
    {
        // A negative index shows as it was written.
        let problem = format!("holds the index {}, but there are {} points", highest as i32, points.len());
        return Err(Error::argument(name, problem));
    }
    Ok(())
}

/// Fails unless there is a vector for each row, if there are any.
pub(crate) fn check_vectors<const N: usize>(
    name: &'static str,
    vectors: Option<&Vectors>,
    rows: &Buffer<[u32; N]>,
) -> Result<()> {
    let Some(vectors) = vectors else { return Ok(()) };
    rows.device().check_owns(name, &vectors.view())?;
    match vectors.len() == rows.len() {
        true => Ok(()),
        false => {
            Err(Error::argument(name, format!("has {} rows, but must have {}", vectors.len(), rows.len())))
        }
    }
}

/// Rows, and perhaps a vector for each.
type Rows<'a, const N: usize> = (&'a Buffer<[u32; N]>, Option<&'a Vectors>);

/// The rows of both, where the second's points now come after `shift` others. They have vectors if each row had.
pub(crate) fn merge<const N: usize>(
    (first, first_vectors): Rows<N>,
    (second, second_vectors): Rows<N>,
    shift: usize,
) -> Result<(Buffer<[u32; N]>, Option<Vectors>)> {
    let mut rows = concatenate(first, second)?;
    let indices = rows.out().slice(first.len()..first.len() + second.len()).cast();
    first.device().map(&KERNELS, indices.len(), ShiftIndices { shift: shift as u32, indices })?;
    let vectors = match (first_vectors, second_vectors) {
        (Some(first), Some(second)) => Some(concatenate(first, second)?.into()),
        (first_vectors, second_vectors) => {
            first_vectors.or(second_vectors).filter(|all| all.len() == rows.len()).cloned()
        }
    };
    Ok((rows, vectors))
}
