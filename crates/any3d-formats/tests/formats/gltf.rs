//! glTF and GLB.

use std::fs;

use any3d_formats::{
    Channels, ErrorKind, Geometry, Image, Result, Scene, SceneAlpha, SceneShapes, SceneWrap, read_scene,
    write_geometry, write_png,
};
use base64::Engine;
use serde_json::{Value, json};

use crate::support::{assert_error, for_each_mutation, shared_data};

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

/// The square, and then the bytes 2, 0, 255, 51.
fn bytes() -> Vec<u8> {
    [bytemuck::cast_slice(&SQUARE), &[2, 0, 255, 51][..]].concat()
}

fn square() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "my%20square.bin", "byteLength": 52 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }, { "buffer": 0, "byteOffset": 48, "byteLength": 4 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "nodes": [{ "mesh": 0 }],
    })
}

/// The square's file, with the value at each path replaced or added.
fn edited(edits: &[(&str, Value)]) -> Value {
    let mut json = square();
    for (path, value) in edits {
        let slot = path.split('/').fold(&mut json, |owner, key| match key.parse::<usize>() {
            Ok(index) => &mut owner[index],
            Err(_) => &mut owner[key],
        });
        *slot = value.clone();
    }
    json
}

fn read_bytes(file: &[u8]) -> Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("my square.bin"), bytes()).unwrap();
    write_png(path("é.png"), &Image::new([1, 1], Channels::Rgb, vec![1_u8, 2, 3])).unwrap();
    fs::write(path("a.gltf"), file).unwrap();
    read_scene(path("a.gltf"))
}

fn read(edits: &[(&str, Value)]) -> Result<Scene> {
    read_bytes(format!("\u{feff}{}", edited(edits)).as_bytes())
}

#[test]
fn every_mode_gives_the_shapes_of_the_standard() {
    for (mode, shapes) in [
        SceneShapes::Points,
        SceneShapes::Lines(vec![[0, 1], [2, 3]]),
        SceneShapes::Lines(vec![[0, 1], [1, 2], [2, 3], [3, 0]]),
        SceneShapes::Lines(vec![[0, 1], [1, 2], [2, 3]]),
        SceneShapes::Triangles(vec![[0, 1, 2]]),
        SceneShapes::Triangles(vec![[0, 1, 2], [1, 3, 2]]),
        SceneShapes::Triangles(vec![[1, 2, 0], [2, 3, 0]]),
    ]
    .into_iter()
    .enumerate()
    {
        let scene = read(&[("meshes/0/primitives/0/mode", json!(mode))]).unwrap();
        assert_eq!((&scene.meshes[0][0].positions[..], &scene.meshes[0][0].shapes), (&SQUARE[..], &shapes));
    }
}

#[test]
fn accessors_may_be_sparse_normalised_strided_and_inline() {
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(bytes())
    );
    let sparse = json!({
        "count": 1, "indices": { "bufferView": 1, "componentType": 5121 }, "values": { "bufferView": 1, "byteOffset": 1 },
    });
    let accessors = json!([
        square()["accessors"][0],
        { "componentType": 5121, "normalized": true, "type": "VEC3", "count": 4, "sparse": sparse },
        { "bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 4 },
    ]);
    let scene = read(&[
        ("buffers/0/uri", json!(uri)),
        ("bufferViews/0/byteStride", json!(12)),
        ("accessors", accessors),
        ("meshes/0/primitives/0/attributes", json!({ "POSITION": 0, "COLOR_0": 1, "TEXCOORD_0": 2 })),
    ]);
    let (part, black) = (&scene.unwrap().meshes[0][0], [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(part.colors, Some(vec![black, black, [0.0, 1.0, 0.2, 1.0], black]));
    assert_eq!(part.uvs, [SQUARE.map(|[x, y, _]| [x, y])]);
}

#[test]
fn nodes_place_shared_meshes_cameras_and_lights() {
    let nodes = json!([
        { "translation": [5e6, 0, 0], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2], "children": [1, 2] },
        { "mesh": 0, "camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.125, 2, 3, 1] },
        { "mesh": 0, "extensions": {
            "KHR_lights_punctual": { "light": 0 }, "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } },
        } },
        { "mesh": 0, "name": "outside the scene" },
    ]);
    let spot =
        json!({ "type": "spot", "color": [1, 0.5, 0], "intensity": 4, "spot": { "outerConeAngle": 0.5 } });
    let scene = read(&[
        ("nodes", nodes),
        ("scenes", json!([{ "nodes": [0] }])),
        ("cameras", json!([{ "type": "orthographic", "orthographic": { "ymag": 3 } }])),
        ("extensions/KHR_lights_punctual/lights", json!([spot])),
    ])
    .unwrap();
    assert_eq!((scene.meshes.len(), scene.nodes.len()), (1, 5));
    assert_eq!(
        scene.nodes[0].to_world,
        [[-2.0, 0.0, 0.0, 5e6 - 0.25], [0.0, 2.0, 0.0, 4.0], [0.0, 0.0, -2.0, -6.0]]
    );
    assert_eq!(scene.nodes[4].to_world.map(|row| row[3]), [5e6 - 2.0, 2.0, 0.0]);
    let (camera, light) = (scene.cameras[0], scene.lights[0]);
    assert_eq!((camera.direction, camera.height, camera.is_orthographic), ([0.0, 0.0, 2.0], 6.0, true));
    assert_eq!(
        (light.position, light.strength, light.cone),
        (Some([5e6, 0.0, 0.0]), [4.0, 2.0, 0.0], Some([0.0, 0.5]))
    );
}

#[test]
fn a_light_of_an_unknown_type_is_left_out() {
    let lights = ("extensions/KHR_lights_punctual/lights", json!([{ "type": "ambient" }]));
    let scene = read(&[lights, ("nodes/0/extensions/KHR_lights_punctual/light", json!(0))]).unwrap();
    assert!(scene.lights.is_empty() && scene.warnings == ["a light of the type `ambient` is left out"]);
}

fn material_edits() -> Vec<(&'static str, Value)> {
    let moved = json!({ "KHR_texture_transform": { "offset": [0.5, 0.25], "scale": [2, 3], "texCoord": 1 } });
    let material = json!({
        "alphaMode": "MASK", "emissiveFactor": [1, 0.5, 0], "emissiveTexture": { "index": 1 },
        "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0, 1, 0.75], "metallicRoughnessTexture": { "index": 0, "extensions": moved } },
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 6 }, "KHR_materials_ior": { "ior": 1.25 },
            "KHR_materials_transmission": { "transmissionFactor": 0.5 }, "KHR_materials_volume": { "thicknessFactor": 1 },
        },
    });
    vec![
        ("materials", json!([material])),
        ("meshes/0/primitives/0/material", json!(0)),
        ("textures", json!([{ "source": 0, "sampler": 0 }, { "source": 1 }])),
        ("samplers", json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }])),
        ("images", json!([{ "uri": "%C3%A9.png" }, { "uri": "absent.png" }])),
        ("extensionsUsed", json!(["KHR_materials_ior", "KHR_materials_sheen"])),
    ]
}

#[test]
fn materials_keep_their_factors_and_textures() {
    let scene = read(&material_edits()).unwrap();
    let own = &scene.materials[0];
    assert_eq!(
        (own.color.factor, own.opacity.factor, own.alpha),
        ([0.5, 0.0, 1.0], 0.75, SceneAlpha::Mask(0.5))
    );
    assert_eq!(
        (own.emission, own.transmission, own.ior, own.is_thin),
        ([6.0, 3.0, 0.0].into(), 0.5.into(), 1.25, false)
    );
    let (metal, rough) = (own.metallic.texture.unwrap(), own.roughness.texture.unwrap());
    assert_eq!((metal.channel, rough.channel, metal.uv_set, scene.images.len()), (2, 1, 1, 1));
    assert_eq!((metal.wrap, metal.is_nearest), ([SceneWrap::Clamp, SceneWrap::Mirror], true));
    assert_eq!(metal.transform, [[2.0, 0.0, 0.5], [0.0, 3.0, 0.25]]);
    let [extension, texture] = &scene.warnings[..] else { panic!("{:?}", scene.warnings) };
    assert!(extension.contains("KHR_materials_sheen") && texture.contains("absent.png"));
}

#[test]
fn faults_are_named() {
    for (path, value, kind, words) in [
        ("extensionsRequired", json!(["KHR_draco_mesh_compression"]), ErrorKind::Unsupported, "KHR_draco"),
        ("asset/version", json!("1.0"), ErrorKind::Unsupported, "only 2.0"),
        ("nodes/0/mesh", json!(7), ErrorKind::Invalid, "nodes[0]: there is no meshes[7]"),
        ("nodes", json!([{ "children": [1] }, { "children": [1] }]), ErrorKind::Invalid, "its own ancestor"),
        (
            "accessors/0/count",
            json!(1e18),
            ErrorKind::Invalid,
            "accessors[0]: its 1000000000000000000 rows do not fit",
        ),
        ("bufferViews/0/byteLength", json!(99), ErrorKind::Truncated, "buffers[0] is truncated"),
        ("buffers/0/uri", json!("absent.bin"), ErrorKind::Io(std::io::ErrorKind::NotFound), "`absent.bin`"),
    ] {
        assert_error(read(&[(path, value)]), kind, words);
    }
    for_each_mutation(edited(&material_edits()).to_string().as_bytes(), |bytes| {
        assert!(read_bytes(bytes).err().is_none_or(|error| error.to_string().contains("a.gltf")));
    });
}

#[test]
fn a_written_glb_reads_back_and_a_cut_one_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let (path, points) =
        (folder.path().join("a.glb"), vec![[5e6, 0.0, 0.0], [5e6 + 0.125, 0.0, 0.0], [5e6, 1.0, 0.0]]);
    let mut mesh = Geometry::new(points);
    mesh.faces.push([0, 1, 2]);
    write_geometry(&path, &mesh).unwrap();
    let scene = read_scene(&path).unwrap();
    assert_eq!(f64::from(scene.meshes[0][0].positions[1][0]) + scene.nodes[0].to_world[0][3], 5e6 + 0.125);
    let bytes = fs::read(&path).unwrap();
    (4..bytes.len())
        .step_by(7)
        .for_each(|len| assert_error(read_bytes(&bytes[..len]), ErrorKind::Truncated, "truncated"));
}

#[test]
fn the_khronos_box_has_its_texture() {
    let Some(path) = shared_data("scenes/BoxTextured.glb") else { return };
    let scene = read_scene(path).unwrap();
    let part = &scene.meshes[0][0];
    assert!(matches!(&part.shapes, SceneShapes::Triangles(faces) if faces.len() == 12));
    assert_eq!((part.uvs[0].len(), scene.images.len(), scene.warnings.len()), (24, 1, 0));
}
