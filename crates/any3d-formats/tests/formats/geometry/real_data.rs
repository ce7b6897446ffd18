//! Files from other projects' tests, and real scans.

use any3d_formats::read_geometry;

use super::support::*;
use crate::support::shared_data;

/// Vertices, triangles, and the [`digest`] of positions and of colours, as Open3D (PCD), plyfile (PLY) and
/// NumPy (OBJ, STL) read them.
const FILES: &[(&str, usize, usize, f64, f64)] = &[
    ("cloud/lidar_pair/source.ply", 69792, 0, -1045978.0, 0.0),
    ("cloud/lidar_pair/target.ply", 69088, 0, -969758.8, 0.0),
    ("formats/assimp/3DSMaxExport.STL", 6000, 2000, 3821277.0, 0.0),
    ("formats/assimp/Spider_ascii.stl", 4104, 1368, -2415.073, 0.0),
    ("formats/assimp/Spider_binary.stl", 4104, 1368, -2415.075, 0.0),
    ("formats/assimp/box.obj", 8, 12, -5.0, 0.0),
    ("formats/assimp/box_longline.obj", 8, 944, -5.0, 0.0),
    ("formats/assimp/box_without_lineending.obj", 8, 12, -5.0, 0.0),
    ("formats/assimp/concave_polygon.obj", 64, 64, 2706.729, 0.0),
    ("formats/assimp/cube.ply", 8, 12, 103.0, 0.0),
    ("formats/assimp/cube_binary.ply", 8, 12, 103.0, 0.0),
    ("formats/assimp/cube_binary_header_with_RN_newline.ply", 8, 12, 103.0, 0.0),
    ("formats/assimp/cube_binary_starts_with_nl.ply", 8, 12, 276.0585, 0.0),
    ("formats/assimp/cube_mtllib_after_g.obj", 8, 12, 88.0, 0.0),
    ("formats/assimp/cube_uv.ply", 24, 12, 45.99993, 0.0),
    ("formats/assimp/cube_with_vertexcolors.obj", 8, 12, 88.0, 37.75705),
    ("formats/assimp/float-color.ply", 3, 1, 2000.0, 18.0),
    ("formats/assimp/multiple_spaces.obj", 4, 1, 125.0, 0.0),
    ("formats/assimp/point_cloud.obj", 3, 0, 32.7255, 0.0),
    ("formats/assimp/points.ply", 4, 0, 32.0, 43.0),
    ("formats/assimp/testmixed.obj", 8, 12, -5.0, 0.0),
    ("formats/assimp/triangle.stl", 3, 1, -1.0, 0.0),
    ("formats/assimp/triangle_with_two_solids.stl", 6, 2, 99.0, 0.0),
    ("formats/lox/half_cube_with_normals_ascii.ply", 7, 6, 73.76, 0.0),
    ("formats/lox/half_cube_with_normals_bbe.ply", 7, 6, 73.76, 0.0),
    ("formats/lox/half_cube_with_normals_ble.ply", 7, 6, 73.76, 0.0),
    ("formats/lox/sphere_vnormals_ascii.ply", 386, 768, -147.4072, 0.0),
    ("formats/lox/sphere_vnormals_bbe.ply", 386, 768, -147.4072, 0.0),
    ("formats/lox/sphere_vnormals_ble.ply", 386, 768, -147.4072, 0.0),
    ("formats/lox/three_tris_many_props_ascii.ply", 5, 3, 28.93, 50.35294),
    ("formats/lox/three_tris_many_props_bbe.ply", 5, 3, 28.93, 50.35294),
    ("formats/lox/three_tris_many_props_ble.ply", 5, 3, 28.93, 50.35294),
    ("formats/lox/triangle_with_comments_ascii.ply", 3, 1, 997.829, 0.0),
    ("formats/lox/triangle_with_comments_bbe.ply", 3, 1, 997.829, 0.0),
    ("formats/lox/triangle_with_comments_ble.ply", 3, 1, 997.829, 0.0),
    ("formats/lox/unusual_order_ascii.ply", 4, 2, 134.0, 28.78431),
    ("formats/lox/unusual_order_bbe.ply", 4, 2, 134.0, 28.78431),
    ("formats/lox/unusual_order_ble.ply", 4, 2, 134.0, 28.78431),
    ("formats/pcl/bun0.pcd", 397, 0, 410.1227, 0.0),
    ("formats/pcl/bun4.pcd", 361, 0, 537.2392, 0.0),
    ("formats/pcl/bunny.pcd", 397, 0, 410.1227, 0.0),
    ("formats/pcl/car6.pcd", 10031, 0, -7439324.0, 0.0),
    ("formats/pcl/colored_cloud.pcd", 1000, 0, 9524.158, 13020.21),
    ("formats/pcl/cube.ply", 24, 12, 24.0, 0.0),
    ("formats/pcl/curve_close.pcd", 110, 0, 644.4373, 0.0),
    ("formats/pcl/lamppost.pcd", 1771, 0, -116027.5, 0.0),
    ("formats/pcl/milk_color.pcd", 13704, 0, 109247.5, 120739.8),
    ("formats/pcl/office1_keypoints.pcd", 1318, 0, -6248.175, 0.0),
    ("formats/pcl/pcl_logo.pcd", 12909, 0, 16322.81, 160261.5),
    ("formats/pcl/table_scene_mug_stereo_textured.pcd", 307200, 0, 3177094.0, 3107845.0),
    ("meshes/fandisk.obj", 2877, 5750, -7107.335, 0.0),
    ("meshes/knot.ply", 1440, 2880, -1620434.0, 0.0),
    ("meshes/spot_triangulated.obj", 2930, 5856, 9190.785, 0.0),
];

/// A sum that depends on the order of rows and of columns, and the size of its terms.
fn digest(rows: impl Iterator<Item = [f64; 3]>) -> (f64, f64) {
    let terms =
        rows.zip((1..=7).cycle()).map(|([x, y, z], weight)| (x + 2.0 * y + 3.0 * z) * f64::from(weight));
    terms.filter(|term| !term.is_nan()).fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
}

#[test]
fn every_file_loads_as_other_readers_load_it() {
    for &(name, vertices, faces, positions, colors) in FILES {
        let Some(path) = shared_data(name) else { return };
        let found = read_geometry(path).unwrap();
        assert_eq!((found.len(), found.faces.len()), (vertices, faces), "{name}");
        let levels = found.colors.iter().flatten().map(|color| color.map(f64::from));
        for ((sum, size), expected) in [(digest(found.positions.iter()), positions), (digest(levels), colors)]
        {
            assert!((sum - expected).abs() <= 1e-6 * size, "{name}: {sum} is not {expected}");
        }
    }
}

#[test]
fn an_organised_cloud_keeps_its_grid_and_its_holes() {
    let Some(path) = shared_data("formats/pcl/table_scene_mug_stereo_textured.pcd") else { return };
    let cloud = read_geometry(path).unwrap();
    assert_eq!((cloud.grid, cloud.len() - cloud.positions.count_not_finite()), (Some([640, 480]), 209_280));
}

#[test]
fn a_ring_given_as_one_polygon_keeps_its_hole() {
    let Some(path) = shared_data("formats/assimp/concave_polygon.obj") else { return };
    let ring = read_geometry(path).unwrap();
    let areas = Vec::from_iter(face_vectors(&ring).into_iter().map(|[x, ..]| x));
    assert!(areas.iter().all(|area| area * areas[0] > 0.0), "a triangle is folded over");
    assert!((areas.iter().sum::<f64>() - 0.490993).abs() < 1e-5, "the shoelace formula disagrees");
}
