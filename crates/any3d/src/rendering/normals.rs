//! Shading normals for meshes that have none.

use rayon::prelude::*;

use crate::view::vector::{Vector, combination, cross, difference, dot, length, narrow, unit};

/// The cosine of the angle, about 40 degrees, from which two faces have a crease between them.
const CREASE: f64 = 0.76;
/// A vertex with more faces, such as the middle of a fan, is left flat.
const MAX_FACES: usize = 64;

/// The normal of each face at one place: the weighted mean over those that it reaches without passing a crease.
fn blended(facets: &[(Vector, f64)]) -> Vec<[f32; 3]> {
    let mut normals = Vec::from_iter(facets.iter().map(|facet| narrow(facet.0)));
    let mut left = Vec::from_iter(0..if facets.len() <= MAX_FACES { facets.len() } else { 0 });
    while let Some(first) = left.pop() {
        let (mut group, mut sum, mut visited) = (vec![first], [0.0; 3], 0);
        while let Some(&(own, weight)) = group.get(visited).map(|&member| &facets[member]) {
            group.extend(left.extract_if(.., |other| dot(facets[*other].0, own) > CREASE));
            (sum, visited) = (combination([1.0, weight], [sum, own]), visited + 1);
        }
        group.iter().for_each(|&member| normals[member] = unit(sum).map_or(normals[member], narrow));
    }
    normals
}

/// One for each corner. A face counts by its angle there and by its area, so that a fillet does not bend a plane.
pub(crate) fn smooth_normals(positions: &[[f32; 3]], faces: &[[u32; 3]]) -> Vec<[f32; 3]> {
    let place = |corner: usize| positions[faces[corner / 3][corner % 3] as usize];
    let facet = |&(_, corner): &([u32; 3], usize)| {
        let [own, next, previous] =
            [0, 1, 2].map(|step| place(corner / 3 * 3 + (corner + step) % 3).map(f64::from));
        let (first, second) = (difference(next, own), difference(previous, own));
        let across = cross(first, second);
        (unit(across).unwrap_or_default(), length(across) * length(across).atan2(dot(first, second)))
    };
    // Places, and not indices: STL and the seams of textures repeat vertices.
    let key = |corner| (place(corner).map(|part| (part + 0.0).to_bits()), corner);
    let mut corners: Vec<_> = (0..3 * faces.len()).into_par_iter().map(key).collect();
    corners.par_sort_unstable();
    let places = corners.par_chunk_by(|a, b| a.0 == b.0);
    let smoothed: Vec<_> =
        places.flat_map_iter(|shared| blended(&Vec::from_iter(shared.iter().map(facet)))).collect();
    let mut normals = vec![[0.0; 3]; corners.len()];
    corners.iter().zip(smoothed).for_each(|(&(_, corner), normal)| normals[corner] = normal);
    normals
}
