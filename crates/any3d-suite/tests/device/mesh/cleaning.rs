//! Removing duplicates and leftovers, and selecting parts.

use std::collections::HashSet;

use any3d::cloud::{Aabb, Obb, Selection, Transform};
use any3d::mesh::{TriangleMesh, shapes};
use any3d_suite::{assert_refused, cpu};

use super::FAR;
use super::plain::Plain;

/// Each face with three vertices of its own.
fn soup(mesh: &Plain) -> Plain {
    let points: Vec<_> = mesh.faces.iter().flat_map(|&face| mesh.corners(face)).collect();
    let faces: Vec<_> = (0..mesh.faces.len() as u32).map(|face| [0, 1, 2].map(|at| 3 * face + at)).collect();
    Plain { is_precise: mesh.is_precise, ..Plain::new(&points, &faces) }
}

#[test]
fn a_soup_welds_to_the_first_of_each_vertex() {
    for mesh in [Plain::rock(), Plain::rock().moved_to(FAR)] {
        let mut soup = soup(&mesh);
        soup.colors = (0..soup.points.len()).map(|at| [at as f64; 3]).collect();
        let mut wanted = Plain { is_precise: soup.is_precise, ..Plain::default() };
        for (point, color) in soup.points.iter().zip(&soup.colors) {
            if !wanted.points.contains(point) {
                wanted.points.push(*point);
                wanted.colors.push(*color);
            }
        }
        let place = |point| wanted.points.iter().position(|&known| known == point).unwrap() as u32;
        wanted.faces = soup.faces.iter().map(|&face| soup.corners(face).map(place)).collect();
        assert_eq!(soup.after(TriangleMesh::without_duplicated_vertices), wanted);
    }
}

#[test]
fn zeros_weld_whatever_their_sign_and_nan_never_does() {
    let points = [
        [0.0, 1.0, 0.0],
        [f64::NAN; 3],
        [-0.0, 1.0, -0.0],
        [f64::NAN; 3],
        [0.0, 1.0 + 1e-12, 0.0],
        [0.0, -1.0, 0.0],
    ];
    for (is_precise, wanted) in [(false, [[0, 1, 0], [2, 0, 3]]), (true, [[0, 1, 0], [2, 3, 4]])] {
        let mesh = Plain { is_precise, ..Plain::new(&points, &[[0, 1, 2], [3, 4, 5]]) };
        assert_eq!(mesh.after(TriangleMesh::without_duplicated_vertices).faces, wanted);
    }
}

#[test]
fn a_large_soup_welds_to_its_sphere_and_a_heap_to_one_vertex() {
    let sphere = Plain::of(&shapes::sphere(&cpu(), 1.0, 100).unwrap());
    let welded = Plain::of(&soup(&sphere).upload(&cpu()).unwrap().without_duplicated_vertices().unwrap());
    assert_eq!(welded.points.len(), sphere.points.len());
    assert!(soup(&welded) == soup(&sphere));
    let heap = TriangleMesh::upload(&cpu(), &vec![[1.0; 3]; 300_000], &[[0, 7, 299_999]]).unwrap();
    assert_eq!(Plain::of(&heap.without_duplicated_vertices().unwrap()), Plain::new(&[[1.0; 3]], &[[0; 3]]));
}

#[test]
fn duplicated_and_degenerate_faces_go_with_their_normals() {
    let mut random = fastrand::Rng::with_seed(2);
    let faces: Vec<_> = (0..200).map(|_| [(); 3].map(|()| random.u32(0..5))).collect();
    let numbered = |numbers: Vec<usize>| Plain {
        faces: numbers.iter().map(|&at| faces[at]).collect(),
        face_normals: numbers.iter().map(|&at| [at as f64; 3]).collect(),
        ..Plain::new(&[[0.0; 3]; 5], &[])
    };
    let keeping =
        |keeps: &mut dyn FnMut([u32; 3]) -> bool| numbered((0..200).filter(|&at| keeps(faces[at])).collect());
    let (mesh, mut seen) = (keeping(&mut |_| true), HashSet::new());
    let firsts = keeping(&mut |[a, b, c]| seen.insert([a, b, c].min([b, c, a]).min([c, a, b])));
    assert_eq!(mesh.after(TriangleMesh::without_duplicated_faces), firsts);
    assert_eq!(
        mesh.after(TriangleMesh::without_degenerate_faces),
        keeping(&mut |face| HashSet::from(face).len() == 3)
    );
}

#[test]
fn unreferenced_vertices_go_with_all_that_is_theirs() {
    let rock = Plain::rock();
    let wanted = Plain {
        points: rock.points[1..].to_vec(),
        normals: rock.normals[1..].to_vec(),
        colors: rock.colors[1..].to_vec(),
        faces: rock.faces.iter().map(|face| face.map(|vertex| vertex - 1)).collect(),
        ..Plain::default()
    };
    assert_eq!(rock.after(TriangleMesh::without_unreferenced_vertices), wanted);
}

#[test]
fn a_selection_keeps_the_faces_among_its_vertices() {
    let points = [0.0, 1.0, 2.0, 3.0].map(|x| [x, 0.0, 0.0]);
    let mesh = Plain::new(&points, &[[0, 1, 2], [1, 3, 2]]);
    let got = mesh.after(|mesh| {
        mesh.select_vertices(&Selection::from_indices(mesh.device().upload(&[3, 1, 3, 2])?, 4)?)
    });
    assert_eq!(got, Plain::new(&[3, 1, 3, 2].map(|at| points[at]), &[[1, 0, 3]]));

    let (mesh, among_nine) = (mesh.upload(&cpu()).unwrap(), cpu().upload(&[8]).unwrap());
    let among_nine = Selection::from_indices(among_nine, 9).unwrap();
    assert_refused(mesh.select_vertices(&among_nine), "among 9");
    assert_refused(mesh.select_faces(&among_nine), "among 9");
}

#[test]
fn the_top_of_a_sphere_is_a_half_sphere() {
    let [sphere, half] =
        [shapes::sphere, shapes::half_sphere].map(|make| Plain::of(&make(&cpu(), 1.0, 4).unwrap()));
    let above = Aabb { min: [-2.0, -2.0, -0.1], max: [2.0; 3] };
    let turned =
        Obb { center: above.center(), rotation: Transform::IDENTITY.linear(), extent: above.extent() };
    assert_eq!(sphere.after(|mesh| mesh.cropped(&above)), half);
    assert_eq!(sphere.after(|mesh| mesh.cropped_oriented(&turned)), half);
}
