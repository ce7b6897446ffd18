//! OBJ with materials, and plain geometry as scenes.

use std::fs;

use any3d_formats::{Channels, Geometry, Image, Scene, SceneAlpha, SceneShapes, read_scene, write_png};

use crate::support::for_each_mutation;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\n";
const LIBRARY: &str = "\u{feff}newmtl wet paint\r\nKd 0 0 0\r\nKs 0.25 0.125 0\r\nNs 30\r\nTr 0.25\r\n\
    map_Kd -s 2 4 1 -o 0.5 0.25 -clamp on C:\\maps\\blue map.png\r\nmap_Bump -bm 0.5 blue map.png\r\n\
    newmtl lamp\r\nKe 9 8 7\r\nPm 1\r\nPr 0.125\r\nmap_Ke absent.png\r\nnewmtl glass\r\nillum 7\r\nNi 1.25\r\n";

fn read(statements: &str, library: &[u8]) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.obj"), format!("{VERTICES}{statements}")).unwrap();
    fs::write(path("my library.mtl"), library).unwrap();
    write_png(path("blue map.png"), &Image::new([1, 1], Channels::Rgb, vec![128_u8, 128, 255])).unwrap();
    read_scene(path("a.obj")).unwrap()
}

#[test]
fn corners_keep_their_own_coordinates_across_a_seam() {
    let scene = read("f 1/1/1 2/1/1 3/1/1\nf 1/2/1 3/1/1 4/2/1\nl 1 2 3\n", b"");
    let [faces, lines] = &scene.meshes[0][..] else { panic!("{scene:?}") };
    assert_eq!(faces.shapes, SceneShapes::Triangles(vec![[0, 1, 2], [3, 2, 4]]));
    assert_eq!((faces.positions[3], faces.uvs[0][0], faces.uvs[0][3]), ([0.0; 3], [0.0, 1.0], [1.0, 0.75]));
    assert_eq!(faces.normals, Some(vec![[0.0, 0.0, 1.0]; 5]));
    assert_eq!(lines.shapes, SceneShapes::Lines(vec![[0, 1], [1, 2]]));
}

#[test]
fn materials_become_physical_ones() {
    let statements = "mtllib my library.mtl\nusemtl wet paint\nf 1 2 3\nusemtl lamp\nf 1 2 3\nusemtl wet paint\n\
        f 1 2 3 4\nusemtl glass\nf 1 2 3\nusemtl other\nf 1 2 3\n";
    let scene = read(statements, LIBRARY.as_bytes());
    let [paint, lamp, glass] = &scene.materials[..] else { panic!("{scene:?}") };
    assert_eq!(
        Vec::from_iter(scene.meshes[0].iter().map(|part| part.material)),
        [None, Some(0), Some(1), Some(2)]
    );
    assert!(matches!(&scene.meshes[0][1].shapes, SceneShapes::Triangles(faces) if faces.len() == 3));
    assert_eq!((paint.color.factor, paint.roughness.factor), ([1.0; 3], 0.5));
    assert_eq!((paint.specular.factor, paint.specular_color.factor), (0.5, [1.0, 0.5, 0.0]));
    assert_eq!((paint.opacity.factor, paint.alpha, paint.normal.factor), (0.75, SceneAlpha::Blend, 0.5));
    assert_eq!(paint.color.texture.unwrap().transform, [[2.0, 0.0, 0.5], [0.0, 4.0, -3.25]]);
    assert_eq!(
        (lamp.emission, lamp.metallic, lamp.roughness),
        ([9.0, 8.0, 7.0].into(), 1.0.into(), 0.125.into())
    );
    assert_eq!((glass.transmission.factor, glass.ior, glass.is_thin), (1.0, 1.25, false));
    let [texture, material] = &scene.warnings[..] else { panic!("{:?}", scene.warnings) };
    assert!(texture.contains("`absent.png`") && material.contains("no material `other`"));
    for_each_mutation(LIBRARY.as_bytes(), |library| assert!(!read(statements, library).meshes[0].is_empty()));
}

#[test]
fn a_missing_library_is_one_warning() {
    let scene = read("mtllib absent.mtl\nusemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n", b"");
    assert!(matches!(&scene.warnings[..], [only] if only.contains("`absent.mtl`")));
    assert_eq!((scene.meshes[0].len(), scene.meshes[0][0].material), (1, None));
}

#[test]
fn a_survey_keeps_its_millimetres_despite_a_stray_at_zero() {
    let points =
        Vec::from_iter((0..9).map(|step| [5e6 + 0.001 * f64::from(step), 4e5, 20.0]).chain([[0.0; 3]]));
    let scene = Scene::try_from(Geometry::new(points.clone())).unwrap();
    for (offset, point) in scene.meshes[0][0].positions.iter().zip(&points[..9]) {
        assert!((f64::from(offset[0]) + scene.nodes[0].to_world[0][3] - point[0]).abs() < 1e-8);
    }
}
