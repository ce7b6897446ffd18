//! What files say about light reaches the picture.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::folder::{Folder, HEAD_ON, SQUARE, assert_near, channel, mean};

const QUARTERS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 188, 255], [255, 255, 255, 0]];

/// Writes `a.gltf`: the square with `map.png` upright on it, a camera that it fills, and perhaps a sun at 60 degrees.
fn write_gltf(folder: &Folder, material: Value, has_sun: bool) {
    let rows = [
        [-1.0_f32, -1.0, 0.0, 0.0, 1.0],
        [1.0, -1.0, 0.0, 1.0, 1.0],
        [-1.0, 1.0, 0.0, 0.0, 0.0],
        [1.0, 1.0, 0.0, 1.0, 0.0],
    ];
    folder.write("a.bin", bytemuck::cast_slice(&rows));
    let accessor = |kind, offset| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 4 });
    let sun = json!({ "rotation": [0.5, 0, 0, 0.75_f64.sqrt()], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "a.bin" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 80, "byteStride": 20 }],
        "accessors": [accessor("VEC3", 0), accessor("VEC2", 12)],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [material],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "magFilter": 9728 }],
        "images": [{ "uri": "map.png" }],
        "cameras": [{ "type": "orthographic", "orthographic": { "ymag": 1 } }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 1000 }] } },
        "nodes": [{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 5] }, if has_sun { sun } else { json!({}) }],
    });
    folder.write("a.gltf", file.to_string());
}

#[test]
fn an_unlit_texture_is_upright_linear_and_cut_out() {
    let folder = Folder::new();
    folder.write_png("map.png", 2, &QUARTERS);
    let base = json!({ "baseColorTexture": { "index": 0 } });
    write_gltf(
        &folder,
        json!({ "pbrMetallicRoughness": base, "alphaMode": "MASK", "extensions": { "KHR_materials_unlit": {} } }),
        false,
    );
    let wanted = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 0.5029, 1.0], [0.0; 4]];
    let image = folder.exr("a.gltf --size 2 --samples 1");
    image
        .pixels
        .as_flattened()
        .iter()
        .zip(wanted.as_flattened())
        .for_each(|(&found, &wanted)| assert_near(found.into(), wanted, 1e-3));
}

#[test]
fn a_files_sun_has_its_strength_and_a_picture_of_it_is_metered() {
    let folder = Folder::new();
    let base = json!({ "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 });
    write_gltf(
        &folder,
        json!({ "pbrMetallicRoughness": base, "extensions": { "KHR_materials_specular": { "specularFactor": 0 } } }),
        true,
    );
    assert_near(mean(&folder.exr("a.gltf --size 8 --exposure -1"), 0), 1000.0 * 0.5 * 0.5 / PI / 2.0, 0.2);
    folder.run("a.gltf --size 8 -o a.png", 0);
    assert!(
        (150..240).contains(&any3d::formats::read_image(folder.path("a.png")).unwrap().to_rgba8()[27][0])
    );
}

#[test]
fn a_normal_maps_red_is_right_and_its_green_up() {
    let folder = Folder::new();
    folder.write_png("map.png", 1, &[[170, 213, 213, 255]]);
    write_gltf(&folder, json!({ "normalTexture": { "index": 0 } }), false);
    folder.write("a.mtl", "newmtl a\nnorm map.png");
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{SQUARE}"));
    for file in ["a.gltf", "a.obj"] {
        let image = folder.exr(&format!("{file} --size 1 --samples 1 --channels normal"));
        for (name, wanted) in [("normal.X", 1.0 / 3.0), ("normal.Y", 2.0 / 3.0), ("normal.Z", 2.0 / 3.0)] {
            assert_near(channel(&image, name)[0], wanted, 0.01);
        }
    }
}

#[test]
fn an_obj_has_its_texture_opacity_and_emission() {
    let folder = Folder::new();
    folder.write_png("map.png", 2, &QUARTERS);
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{SQUARE}"));
    folder.write("a.mtl", "newmtl a\nKd 0.5 0.5 0.5\nmap_Kd map.png");
    let image = folder.exr(&format!("a.obj {HEAD_ON} --size 2 --samples 1 --channels albedo"));
    assert_near(channel(&image, "albedo.R")[0], 0.5, 0.005);
    assert_near(channel(&image, "albedo.B")[2], 0.5 * 0.5029, 0.005);

    folder.write("a.mtl", "newmtl a\nKe 4 0 0\nd 0.25");
    let image = folder.exr(&format!("a.obj {HEAD_ON} --size 32 --samples 64"));
    [1.0, 0.0, 0.0, 0.25]
        .into_iter()
        .enumerate()
        .for_each(|(part, wanted)| assert_near(mean(&image, part), wanted, 0.03));
}
