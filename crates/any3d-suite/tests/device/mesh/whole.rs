//! Making, moving and merging meshes, and those with nothing in them.

use any3d::cloud::{Attribute, ElementType, PointCloud, Transform};
use any3d::mesh::{LineSet, Sampling, Smoothing, TriangleMesh};
use any3d_suite::{assert_refused, cpu};

use super::plain::{Plain, unit};
use super::{FAR, assert_near, everywhere};

#[test]
fn faces_must_name_vertices_that_are_there() {
    let make = |face| TriangleMesh::upload(&cpu(), &[[0.0; 3]; 3], &[face]);
    assert_refused(make([0, 1, 3]), "index 3, but there are 3 points");
    assert_refused(make([0, u32::MAX, 2]), "index -1");
    let mesh = make([0, 1, 2]).unwrap();
    assert_refused(
        mesh.clone().with_vertices(PointCloud::upload(&cpu(), &[[0.0; 3]; 2]).unwrap()),
        "index 2",
    );
    assert_refused(
        mesh.with_face_normals(Some(cpu().zeros(2).unwrap().into())),
        "has 2 rows, but must have 1",
    );
}

#[test]
fn after_any_map_the_outside_is_outside() {
    let rock = Plain::rock().after(|mesh| mesh.with_computed_normals(true));
    let volume = |mesh: &Plain| mesh.upload(&cpu()).unwrap().volume().unwrap();
    for depth in [0.5, -0.5] {
        let map =
            Transform::from_parts([[0.0, 2.0, 0.0], [-3.0, 0.0, 1.0], [0.0, 0.0, depth]], [1.0; 3]).unwrap();
        let moved = rock.after(|mesh| mesh.transformed(&map));
        assert_near(
            &moved.points,
            &rock.points.iter().map(|&point| map.apply(point)).collect::<Vec<_>>(),
            1e-6,
        );
        assert_near(&moved.face_normals, &moved.crosses().into_iter().map(unit).collect::<Vec<_>>(), 1e-5);
        assert!((volume(&moved) / volume(&rock) - 3.0).abs() < 1e-5);
    }
}

#[test]
fn a_merged_mesh_has_what_both_have() {
    let near = Plain::rock().after(|mesh| mesh.with_computed_face_normals(true));
    let far = Plain { normals: Vec::new(), ..near.moved_to(FAR) };
    let shifted = far.faces.iter().map(|face| face.map(|vertex| vertex + near.points.len() as u32));
    let wanted = Plain {
        points: [&near.points[..], &far.points].concat(),
        faces: near.faces.iter().copied().chain(shifted).collect(),
        colors: [vec![[1.0, 0.5, 0.0]; near.points.len()], far.colors.clone()].concat(),
        face_normals: near.face_normals.repeat(2),
        ..far.clone()
    };
    assert_eq!(near.after(|mesh| mesh.painted([1.0, 0.5, 0.0])?.merged(&far.upload(mesh.device())?)), wanted);
    assert_eq!(
        Plain::default().after(|empty| empty.merged(&near.upload(empty.device())?)?.merged(empty)),
        near
    );
    assert!(near.after(|mesh| mesh.merged(&mesh.clone().with_face_normals(None)?)).face_normals.is_empty());
}

#[test]
fn merged_clouds_keep_the_attributes_that_agree() {
    let got: Vec<_> = everywhere(|device| {
        let cloud = |classes: &[u8], element| {
            PointCloud::upload(device, &vec![[0.0; 3]; classes.len()])?
                .with_attribute(Attribute::new("flag", element, 1, device.upload(classes)?)?)?
                .with_attribute(Attribute::new("class", ElementType::U8, 1, device.upload(classes)?)?)
        };
        let merged = cloud(&[1, 2, 3], ElementType::U8)?.merged(&cloud(&[4, 5], ElementType::I8)?)?;
        merged
            .attributes()
            .iter()
            .map(|kept| Ok((kept.name().to_owned(), kept.bytes().download()?)))
            .collect()
    });
    assert_eq!(got, [("class".to_owned(), vec![1, 2, 3, 4, 5])]);
}

#[test]
fn a_mesh_with_no_faces_gives_empty_results() {
    for mesh in [Plain::default(), Plain::new(&[[1.0; 3]], &[]), Plain::default().moved_to(FAR)] {
        let cleaned = mesh.after(|mesh| {
            assert_eq!((mesh.area()?, mesh.volume()?, mesh.face_areas()?.len()), (0.0, 0.0, 0));
            assert!(
                mesh.sample(Sampling::uniform(5))?.is_empty() && LineSet::from_mesh(mesh)?.lines().is_empty()
            );
            assert_eq!(mesh.adjacency()?.starts.download()?, vec![0; mesh.vertices().len() + 1]);
            let mesh = mesh.with_computed_normals(true)?.painted([1.0; 3])?.smoothed(Smoothing::simple())?;
            let mesh = mesh.without_duplicated_vertices()?.without_duplicated_faces()?;
            mesh.without_degenerate_faces()?.without_unreferenced_vertices()
        });
        assert_eq!(cleaned, Plain { is_precise: mesh.is_precise, ..Plain::default() });
    }
}
