//! Normals, areas, volume and edges.

use any3d::mesh::TriangleMesh;
use any3d_suite::cpu;
use any3d_suite::vector::{Vector, dot, length, minus};

use super::plain::{Plain, plus, times, unit};
use super::{FAR, assert_near, everywhere};

fn summed_normals(mesh: &Plain) -> Vec<Vector> {
    let mut sums = vec![[0.0; 3]; mesh.points.len()];
    for (face, cross) in mesh.faces.iter().zip(mesh.crosses()) {
        face.iter().for_each(|&vertex| sums[vertex as usize] = plus(sums[vertex as usize], cross));
    }
    sums
}

fn units(vectors: &[Vector]) -> Vec<Vector> {
    vectors.iter().map(|&vector| unit(vector)).collect()
}

#[test]
fn normals_are_the_faces_by_area_near_and_far() {
    for mesh in [Plain::rock(), Plain::rock().moved_to(FAR)] {
        let raw = mesh.after(|mesh| mesh.with_computed_normals(false));
        assert_near(&raw.face_normals, &mesh.crosses(), 1e-6);
        assert_near(&raw.normals, &summed_normals(&mesh), 2e-6);
        for got in
            [mesh.after(|mesh| mesh.with_computed_normals(true)), raw.after(TriangleMesh::with_unit_normals)]
        {
            assert_near(&got.face_normals, &units(&mesh.crosses()), 1e-6);
            assert_near(&got.normals, &units(&summed_normals(&mesh)), 1e-6);
        }
    }
}

#[test]
fn a_vertex_of_huge_valence_has_its_normal() {
    let fan = Plain::fan(520);
    assert_near(&fan.after(|mesh| mesh.with_computed_normals(false)).normals, &summed_normals(&fan), 1e-5);
    let fan = Plain::fan(200_000);
    let got = Plain::of(&fan.upload(&cpu()).unwrap().with_computed_normals(true).unwrap());
    assert_near(&got.normals[1..2], &[unit(summed_normals(&fan)[1])], 1e-5);
    // Each face is a needle.
    assert_near(&got.face_normals, &units(&fan.crosses()), 1e-6);
}

#[test]
fn tiny_and_huge_faces_have_unit_normals() {
    for side in [1e-15, 1e15] {
        let face = Plain::new(&[[0.0; 3], [side, 0.0, 0.0], [0.0, side, 0.0]], &[[0, 1, 2]]);
        assert_eq!(face.after(|mesh| mesh.with_computed_normals(true)).normals, [[0.0, 0.0, 1.0]; 3]);
        assert!((everywhere(|device| face.upload(device)?.area()) / (side * side) - 0.5).abs() < 1e-6);
    }
}

#[test]
fn faces_that_are_flat_or_not_finite_count_for_nothing() {
    let points = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [f64::NAN; 3], [f64::INFINITY, 0.0, 0.0]];
    let mesh = Plain::new(&points, &[[0, 1, 2], [0, 1, 1], [3, 0, 1], [0, 4, 2]]);
    let (got, up, none) = (mesh.after(|mesh| mesh.with_computed_normals(true)), [0.0, 0.0, 1.0], [0.0; 3]);
    assert_eq!((got.face_normals, got.normals), (vec![up, none, none, none], vec![up, up, up, none, none]));
    let measures = everywhere(|device| {
        let mesh = mesh.upload(device)?;
        Ok((mesh.face_areas()?.download()?, mesh.area()?, mesh.volume()?))
    });
    assert_eq!(measures, (vec![2.0, 0.0, 0.0, 0.0], 2.0, 0.0));
}

#[test]
fn area_and_volume_are_those_of_float64_near_and_far() {
    for mesh in [Plain::rock(), Plain::rock().moved_to(FAR)] {
        let (area, volume) =
            everywhere(|device| Ok((mesh.upload(device)?.area()?, mesh.upload(device)?.volume()?)));
        let halves: Vec<_> = mesh.crosses().iter().map(|&cross| times(cross, 0.5)).collect();
        let cone =
            |(&face, &half): (_, &Vector)| dot(minus(mesh.corners(face)[0], mesh.points[0]), half) / 3.0;
        assert!((area / halves.iter().map(|&half| length(half)).sum::<f64>() - 1.0).abs() < 1e-6);
        assert!((volume / mesh.faces.iter().zip(&halves).map(cone).sum::<f64>() - 1.0).abs() < 1e-6);
    }
}

#[test]
fn edges_and_neighbours_are_listed_once_in_order() {
    let mut mesh = Plain::rock();
    mesh.faces.extend([[3, 3, 20], [5, 5, 5], mesh.faces[0]]);
    mesh.points.push([0.0; 3]);
    let mesh = Plain::new(&mesh.points, &mesh.faces);
    let (edges, pairs, starts) = everywhere(|device| {
        let mesh = mesh.upload(device)?;
        let adjacency = mesh.adjacency()?;
        Ok((mesh.edges()?.download()?, adjacency.pairs.download()?, adjacency.starts.download()?))
    });
    assert_eq!(
        (starts.len(), starts[0], starts[mesh.points.len()]),
        (mesh.points.len() + 1, 0, pairs.len() as u32)
    );
    for (vertex, wanted) in mesh.neighbors().iter().enumerate() {
        let wanted: Vec<_> = wanted.iter().map(|&other| [vertex as u32, other as u32]).collect();
        assert_eq!(pairs[starts[vertex] as usize..starts[vertex + 1] as usize], wanted);
    }
    assert!(edges.iter().eq(pairs.iter().filter(|[from, to]| from < to)));
}
