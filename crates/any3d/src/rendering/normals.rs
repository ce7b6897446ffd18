//! Shading normals for meshes that have none.

use rayon::prelude::*;

use crate::view::vector::{Vector, combination, cross, difference, dot, unit};

/// Faces that meet at more than about 40 degrees have a crease between them.
const CREASE: f64 = 0.76;
/// A vertex with more faces, such as the middle of a fan, is left flat.
const MAX_FACES: usize = 64;

/// One for each corner: the mean over the faces that meet at its place without a crease, by their angles there.
pub(super) fn smooth_normals(positions: &[[f32; 3]], faces: &[[u32; 3]]) -> Vec<[f32; 3]> {
    let place = |corner: usize| positions[faces[corner / 3][corner % 3] as usize];
    let edge = |corner: usize, step: usize| {
        let other = corner / 3 * 3 + (corner + step) % 3;
        unit(difference(place(other).map(f64::from), place(corner).map(f64::from))).unwrap_or_default()
    };
    // Places, and not indices: STL and the seams of textures repeat vertices.
    let key = |corner| (place(corner).map(|part| (part + 0.0).to_bits()), corner);
    let mut corners: Vec<_> = (0..3 * faces.len()).into_par_iter().map(key).collect();
    corners.par_sort_unstable();
    let smoothed = corners.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|shared| {
        let facet = |&(_, corner): &(_, usize)| {
            let (next, previous) = (edge(corner, 1), edge(corner, 2));
            (unit(cross(next, previous)).unwrap_or_default(), dot(next, previous).clamp(-1.0, 1.0).acos())
        };
        let facets: Vec<(Vector, f64)> = shared.iter().map(facet).collect();
        (0..shared.len()).map(move |at| {
            let (own, others) = (facets[at].0, if facets.len() <= MAX_FACES { &facets[..] } else { &[] });
            let smooth = others.iter().filter(|(other, _)| dot(*other, own) > CREASE);
            let sum = smooth.fold([0.0; 3], |sum, &(other, angle)| combination([1.0, angle], [sum, other]));
            unit(sum).unwrap_or(own).map(|part| part as f32)
        })
    });
    let mut normals = vec![[0.0; 3]; corners.len()];
    corners
        .iter()
        .zip(smoothed.collect::<Vec<_>>())
        .for_each(|(&(_, corner), normal)| normals[corner] = normal);
    normals
}
