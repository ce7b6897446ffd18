//! The automatic camera and lights, on each kind of subject.

use any3d::formats::{Geometry, write_geometry};

use crate::data::real;
use crate::folder::{Folder, SQUARE, assert_framed, assert_near, channel, mean};

const SMALL: &str = "--size 64x48 --samples 4";

fn ball(count: usize, radius: f64, centre: [f64; 3]) -> Geometry {
    let point = |at: usize| {
        let z = 1.0 - (2 * at + 1) as f64 / count as f64;
        let ((sine, cosine), ring) = ((2.399_963_229_728_653 * at as f64).sin_cos(), (1.0 - z * z).sqrt());
        std::array::from_fn(|axis| centre[axis] + radius * [ring * cosine, ring * sine, z][axis])
    };
    Geometry::new(Vec::<[f64; 3]>::from_iter((0..count).map(point)))
}

#[test]
fn a_cloud_is_closed_and_framed_at_any_scale_and_place() {
    let folder = Folder::new();
    for (radius, centre) in [(1e-6, [0.0; 3]), (1e6, [0.0; 3]), (0.05, [5e5, 5e6, 300.0])] {
        let mut cloud = ball(20_000, radius, centre);
        cloud.colors = Some(vec![[1.0, 0.0, 0.0]; cloud.len()]);
        write_geometry(folder.path("a.ply"), &cloud).unwrap();
        let image = folder.exr(&format!("a.ply {SMALL}"));
        assert_framed(&image);
        assert_eq!((image.pixels[24 * 64 + 32][3], mean(&image, 1)), (1.0, 0.0));
    }
    let view = "--eye 500001,5000000,300 --target 500000,5000000,300 --size 1 --channels depth";
    let image = folder.exr(&format!("a.ply --radius 0.001 {view}"));
    assert_near(channel(&image, "Z")[0], 1.0 - 0.051, 0.0005);
}

#[test]
fn files_share_a_world_and_number_their_objects() {
    let folder = Folder::new();
    folder.write("line.obj", "v 3 -1 0\nv 3 1 0\nl 1 2\n");
    let image = folder
        .exr("square.obj line.obj --radius 0.2 --size 33 --channels object-id,instance-id,primitive-id");
    for name in ["object_id", "instance_id"] {
        let mut row = channel(&image, name)[16 * 33..][..33].to_vec();
        row.retain(|&id| id != f64::from(u32::MAX));
        row.dedup();
        assert_eq!(row, [0.0, 1.0]);
    }
}

#[test]
fn gentle_folds_are_smoothed_and_creases_are_not() {
    let folder = Folder::new();
    for (depth, option, is_smooth) in [(0.2, "", true), (0.2, " --flat", false), (1.0, "", false)] {
        folder.write(
            "roof.obj",
            format!("v 0 -1 0\nv 0 1 0\nv 1 0 -{depth}\nv -1 0 -{depth}\nf 1 3 2\nf 1 2 4\n"),
        );
        let view = "--eye 0.001,0,5 --target 0.001,0,0 --size 1 --samples 1 --channels normal";
        let slope = channel(&folder.exr(&format!("roof.obj {view}{option}")), "normal.X")[0];
        assert_near(slope, if is_smooth { 0.0 } else { depth / f64::hypot(1.0, depth) }, 0.001);
    }
}

#[test]
fn an_empty_file_and_a_missing_library_are_warnings() {
    let folder = Folder::new();
    write_geometry(folder.path("empty.ply"), &Geometry::default()).unwrap();
    assert!(folder.run("empty.ply -o a.png --size 4", 0).contains("nothing of empty.ply is in view"));
    folder.write("a.obj", format!("mtllib absent.mtl\n{SQUARE}"));
    assert!(
        folder.run("a.obj -o a.jpg --size 4", 0).starts_with("warning: a.obj: the materials of `absent.mtl`")
    );
}

#[test]
fn real_files_are_framed_and_lit() {
    let folder = Folder::new();
    for name in [
        "meshes/spot_triangulated.obj",
        "formats/assimp/Spider_binary.stl",
        "scenes/BoxTextured.glb",
        "scenes/ClearCoat-glTF/ClearCoatTest.gltf",
        "volumes/headsq.nhdr",
        "volumes/torus.nvdb",
        "volumes/post.vtk",
        "volumes/amr/chombo3d.vtm",
    ] {
        let Some(path) = real(name) else { return };
        println!("{name}");
        assert_framed(&folder.exr(&format!("{} {SMALL}", path.display())));
    }
}

#[test]
fn a_room_is_seen_through_its_open_side() {
    let Some(path) = real("scenes/cornell/cornell_box.obj") else { return };
    let albedo = Folder::new().exr(&format!("{} --size 32 --samples 1 --channels albedo", path.display()));
    let at = |column: usize| ["albedo.R", "albedo.G"].map(|name| channel(&albedo, name)[16 * 32 + column]);
    assert_eq!([at(3), at(28)], [[1.0, 0.0], [0.0, 1.0]]);
}
