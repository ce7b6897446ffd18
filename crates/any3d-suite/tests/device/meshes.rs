//! Making volumes, and measuring meshes.

use std::collections::HashMap;

use any3d::formats::{Mesh, Values, Volume};
use any3d::mesh_volume;
use any3d::surface::MarchingCubes;
use any3d_suite::devices;

/// The points of a grid, with x fastest.
pub fn points([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

pub fn volume(size: [usize; 3], mut value: impl FnMut([f32; 3]) -> f32) -> Volume {
    Volume::new(size, Values::F32(points(size).map(|point| value(point.map(|at| at as f32))).collect()))
        .unwrap()
}

pub fn bytes(mesh: &Mesh) -> [&[u8]; 3] {
    let normals = mesh.normals.as_deref().unwrap_or_default();
    [bytemuck::cast_slice(&mesh.vertices), bytemuck::cast_slice(&mesh.faces), bytemuck::cast_slice(normals)]
}

/// The mesh, of which every device must give the same bytes.
pub fn mesh_everywhere(volume: &Volume, surface: MarchingCubes) -> Mesh {
    let all = devices();
    let on_cpu = mesh_volume(&all[0], volume, surface).unwrap();
    for device in &all[1..] {
        let mesh = mesh_volume(device, volume, surface).unwrap();
        for (part, (got, wanted)) in
            ["vertices", "faces", "normals"].iter().zip(bytes(&mesh).into_iter().zip(bytes(&on_cpu)))
        {
            assert!(got == wanted, "the {part} of {:?} with {surface:?} differ on {device}", volume.size);
        }
    }
    on_cpu
}

/// The edges with a triangle on one side only. Fails if two triangles run along an edge the same way,
/// or if a vertex is unused.
pub fn open_edges(mesh: &Mesh) -> Vec<[u32; 2]> {
    let (mut sides, mut is_used) = (HashMap::new(), vec![false; mesh.vertices.len()]);
    for (face, &[a, b, c]) in mesh.faces.iter().enumerate() {
        for edge in [[a, b], [b, c], [c, a]] {
            assert!(
                edge[0] != edge[1] && sides.insert(edge, face).is_none(),
                "the edge {edge:?} is not manifold"
            );
            is_used[edge[0] as usize] = true;
        }
    }
    assert!(is_used.iter().all(|&used| used), "a vertex has no triangle");
    sides.keys().copied().filter(|&[a, b]| !sides.contains_key(&[b, a])).collect()
}

/// Vertices less edges plus faces, for a closed mesh.
pub fn euler_characteristic(mesh: &Mesh) -> i64 {
    assert_eq!(open_edges(mesh), Vec::<[u32; 2]>::new());
    mesh.vertices.len() as i64 - mesh.faces.len() as i64 / 2
}

/// Positive if the triangles face outward.
pub fn enclosed_volume(mesh: &Mesh) -> f64 {
    let tetrahedron = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| mesh.vertices[corner as usize].map(f64::from));
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f64>()
            / 6.0
    };
    mesh.faces.iter().map(tetrahedron).sum()
}

pub fn length(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}
