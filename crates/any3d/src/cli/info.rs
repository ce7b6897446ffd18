//! `any3d info`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Outcome;
use super::content::Content;
use crate::formats::{
    self, Capture, CellMeshValues, FieldFile, FieldFormat, Geometry, GeometryFormat, Lens, Positions, Scene,
    SceneShapes, SplatCloud, SplatFormat, Values, Volume,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Splats, a point cloud, a mesh, a scene, a field or a capture
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Named facts, in the order in which a person reads them. One that is not known is null.
pub(super) type Facts = Vec<(&'static str, Value)>;

/// The column at which a fact's value starts.
pub(super) const NAME_WIDTH: usize = 16;

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    print_facts(facts(&arguments.input)?, arguments.json, out)
}

fn facts(path: &Path) -> formats::Result<Facts> {
    let is_named = |name: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(name));
    if is_named("gltf") || is_named("glb") {
        let scene = formats::read_scene(path)?;
        scene.warnings.iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
        return Ok(of_scene(&scene));
    }
    if FieldFormat::from_path(path).is_ok() {
        return Ok(of_field(&formats::read_field(path)?));
    }
    Ok(match Content::read(path)? {
        Content::Splats(cloud, format) => of_splats(&cloud, format),
        Content::Geometry(geometry, format) => of_geometry(&geometry, format),
        Content::Volume(volume) => of_volume(&volume),
        Content::Capture(capture) => of_capture(&capture),
    })
}

pub(super) fn print_facts(facts: Facts, is_json: bool, out: &mut impl Write) -> Outcome {
    if is_json {
        return Ok(writeln!(out, "{:#}", Value::from_iter(facts))?);
    }
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_null()) {
        writeln!(out, "{:NAME_WIDTH$}{}", name.replace('_', " "), plain(value))?;
    }
    Ok(())
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(plain)).join(", ")),
        Value::Number(number) if let Some(real) = number.as_f64().filter(|_| number.is_f64()) => {
            // Survey coordinates need more digits than `f32` has.
            if real.abs() < 1e4 {
                (real as f32).to_string()
            } else {
                ((real * 1e4).round() / 1e4).to_string()
            }
        }
        Value::Object(attribute) => {
            let [name, sample] =
                ["name", "sample_type"].map(|key| plain(&attribute[key]).replace(char::is_control, " "));
            match attribute["components"].as_u64() {
                Some(count @ 2..) => format!("{name} ({count} x {sample})"),
                _ => format!("{name} ({sample})"),
            }
        }
        other => other.to_string(),
    }
}

fn of_splats(cloud: &SplatCloud, format: SplatFormat) -> Facts {
    vec![
        ("content", json!("splats")),
        ("format", json!(format.to_string())),
        ("kind", json!(cloud.kind.to_string())),
        ("count", json!(cloud.len())),
        ("undrawable", json!((0..cloud.len()).filter(|&splat| !cloud.is_drawable(splat)).count())),
        ("degree", json!(cloud.degree)),
        ("bounds", json!(cloud.bounds())),
        ("up", json!(cloud.up)),
    ]
}

fn of_geometry(geometry: &Geometry, format: GeometryFormat) -> Facts {
    let Geometry { positions, faces, lines, .. } = geometry;
    let content = match (faces.len(), lines.len()) {
        (0, 0) => "cloud",
        (0, _) => "lines",
        _ => "mesh",
    };
    let attributes = geometry.attributes.iter().map(|attribute| {
        let sample_type = attribute.values.sample_type().to_string();
        json!({ "name": attribute.name, "sample_type": sample_type, "components": attribute.components })
    });
    vec![
        ("content", json!(content)),
        ("format", json!(format.to_string())),
        ("vertices", json!(geometry.len())),
        ("faces", json!(faces.len())),
        ("lines", json!(lines.len())),
        ("not_finite", json!(positions.count_not_finite())),
        ("grid", json!(geometry.grid)),
        ("sample_type", json!(positions.sample_type().to_string())),
        ("bounds", json!(positions.bounds())),
        ("normals", json!(geometry.normals.is_some())),
        ("colors", json!(geometry.colors.is_some())),
        ("attributes", attributes.collect()),
    ]
}

fn of_volume(volume: &Volume) -> Facts {
    let sample_type = match volume.values {
        Values::U8(_) => "u8",
        Values::I16(_) => "i16",
        Values::U16(_) => "u16",
        Values::F16(_) => "f16",
        Values::F32(_) => "f32",
    };
    let map = volume.index_to_world;
    let spacing = [0, 1, 2].map(|axis| map.iter().map(|row| row[axis].powi(2)).sum::<f64>().sqrt());
    let bounds = [f64::min, f64::max].map(|extreme| {
        let reach = |row: [f64; 4], axis: usize| extreme(0.0, row[axis] * (volume.size[axis] as f64 - 1.0));
        map.map(|row| row[3] + reach(row, 0) + reach(row, 1) + reach(row, 2))
    });
    vec![
        ("content", json!("volume")),
        ("size", json!(volume.size)),
        ("sample_type", json!(sample_type)),
        ("value_range", json!(volume.value_range())),
        ("spacing", json!(spacing)),
        ("bounds", json!((!volume.values.is_empty()).then_some(bounds))),
        ("index_to_world", json!(map)),
    ]
}

fn of_field(field: &FieldFile) -> Facts {
    match field {
        FieldFile::Regular(volume) => of_volume(volume),
        FieldFile::Sparse(grid) => {
            let stored = grid.bricks.iter().flat_map(|brick| &brick.values);
            vec![
                ("content", json!("sparse")),
                ("name", json!(grid.name.replace(char::is_control, " "))),
                ("bricks", json!(grid.bricks.len())),
                ("tiles", json!(grid.tiles.len())),
                ("background", json!(grid.background)),
                ("value_range", finite_range(stored.chain(grid.tiles.iter().map(|tile| &tile.value)))),
                ("index_to_world", json!(grid.index_to_world)),
            ]
        }
        FieldFile::Unstructured(mesh) => {
            let (site, values) = match &mesh.values {
                CellMeshValues::Vertices(values) => ("vertices", values),
                CellMeshValues::Cells(values) => ("cells", values),
            };
            vec![
                ("content", json!("unstructured")),
                ("vertices", json!(mesh.vertices.len())),
                ("cells", json!(mesh.cells().len())),
                ("values_at", json!(site)),
                ("value_range", finite_range(values)),
                ("bounds", json!(Positions::from(mesh.vertices.clone()).bounds())),
            ]
        }
        FieldFile::Amr(grid) => {
            let blocks = || grid.blocks.iter();
            vec![
                ("content", json!("amr")),
                (
                    "levels",
                    json!(BTreeSet::from_iter(blocks().map(|block| block.cell_width.to_bits())).len()),
                ),
                ("blocks", json!(grid.blocks.len())),
                ("cells", json!(blocks().map(|block| block.values.len()).sum::<usize>())),
                ("value_range", finite_range(blocks().flat_map(|block| &block.values))),
                ("grid_to_world", json!(grid.grid_to_world)),
            ]
        }
    }
}

fn finite_range<'a>(values: impl IntoIterator<Item = &'a f32>) -> Value {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|&value| [value; 2]);
    json!(finite.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]))
}

/// A mesh counts once, wherever its instances are.
fn of_scene(scene: &Scene) -> Facts {
    let (mut vertices, mut faces, mut lines) = (0, 0, 0);
    for part in scene.meshes.iter().flatten() {
        vertices += part.positions.len();
        match &part.shapes {
            SceneShapes::Points => {}
            SceneShapes::Lines(own) => lines += own.len(),
            SceneShapes::Triangles(own) => faces += own.len(),
        }
    }
    vec![
        ("content", json!("scene")),
        ("meshes", json!(scene.meshes.len())),
        ("instances", json!(scene.nodes.len())),
        ("vertices", json!(vertices)),
        ("faces", json!(faces)),
        ("lines", json!(lines)),
        ("materials", json!(scene.materials.len())),
        ("textures", json!(scene.images.len())),
        ("cameras", json!(scene.cameras.len())),
        ("lights", json!(scene.lights.len())),
    ]
}

fn of_capture(capture: &Capture) -> Facts {
    let views = || capture.views.iter();
    let has_split = views().any(|view| view.is_held_out.is_some());
    vec![
        ("content", json!("capture")),
        ("views", json!(capture.views.len())),
        ("sizes", json!(BTreeSet::from_iter(views().map(|view| view.camera.size)))),
        ("distorted", json!(views().filter(|view| view.camera.lens != Lens::Pinhole).count())),
        ("masks", json!(views().filter(|view| view.mask.is_some()).count())),
        ("held_out", json!(has_split.then(|| views().filter(|view| view.is_held_out == Some(true)).count()))),
        ("points", json!(capture.points.len())),
    ]
}
