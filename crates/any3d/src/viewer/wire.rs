//! The stage as the page sees it, and the page's changes to it. An item's style has only the keys that apply to it.

use serde_json::{Map, Value, json};

use super::stage::Stage;
use super::{Item, ItemId};
use crate::Device;
use crate::color::{from_hex, hex};
use crate::runtime::{Error, Result};
use crate::view::vector::{Vector, unit};
use crate::view::{ColorMap, Coloring, Kind, Knot, Object, Viewpoint, VolumeMode};

const MAX_KNOTS: usize = 256;
const MAX_PIXEL_WIDTH: f64 = 64.0;
const LEGEND_COLORS: u16 = 12;

/// With commas between the thousands.
pub(crate) fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

fn wrong(name: &'static str) -> Error {
    Error::argument(name, "is missing or not valid")
}

fn read_color(value: &Value) -> Result<[f32; 3]> {
    value.as_str().and_then(from_hex).ok_or_else(|| wrong("color"))
}

/// JSON's numbers are finite.
pub(super) fn numbers<const N: usize>(value: &Value, name: &'static str) -> Result<[f64; N]> {
    let all = value.as_array().and_then(|all| all.iter().map(Value::as_f64).collect::<Option<Vec<_>>>());
    all.and_then(|all| all.try_into().ok()).ok_or_else(|| wrong(name))
}

fn number(value: &Value, name: &'static str) -> Result<f64> {
    value.as_f64().ok_or_else(|| wrong(name))
}

pub(super) fn camera(Viewpoint { eye, target, up, fov, .. }: &Viewpoint) -> Value {
    json!({ "eye": eye, "target": target, "up": up, "fov": fov })
}

pub(super) fn read_camera(value: &Value, size: [u32; 2]) -> crate::Result<Viewpoint> {
    let [eye, target, up] = ["eye", "target", "up"].map(|name| numbers(&value[name], name));
    let viewpoint = Viewpoint::new(eye?, target?, up?, number(&value["fov"], "fov")?, size);
    viewpoint.camera().map(|_| viewpoint)
}

/// Each with its key, and what the page calls it.
fn colorings(item: &Item, up: Vector) -> Vec<(String, &str, Coloring)> {
    let has_normals = item.parts().iter().any(Object::has_normals);
    let usual = [
        item.has_colors().then_some(("own", "Own colours", Coloring::Own)),
        Some(("uniform", "One colour", Coloring::Uniform)),
        has_normals.then_some(("normal", "Normal", Coloring::Normal)),
        Some(("height", "Height", Coloring::Height(up))),
    ];
    let attributes = item
        .attributes()
        .into_iter()
        .map(|name| (format!("@{name}"), name, Coloring::Attribute(name.into())));
    usual
        .into_iter()
        .flatten()
        .map(|(key, text, coloring)| (key.into(), text, coloring))
        .chain(attributes)
        .collect()
}

fn detail(item: &Item) -> String {
    let kinds = [
        (Kind::Mesh, "triangles"),
        (Kind::Points, "points"),
        (Kind::Lines, "lines"),
        (Kind::Voxels, "voxels"),
        (Kind::Volume, "samples"),
        (Kind::Splats, "splats"),
    ];
    let phrase = |(kind, noun): (Kind, &str)| {
        let count =
            item.parts().iter().filter(|part| part.kind() == kind).map(Object::len).reduce(|a, b| a + b)?;
        Some(format!("{} {}", grouped(count), if count == 1 { noun.trim_end_matches('s') } else { noun }))
    };
    Vec::from_iter(kinds.into_iter().filter_map(phrase)).join(", ")
}

fn describe(id: ItemId, item: &Item, up: Vector) -> Value {
    let (own, has) = (&item.style, |kind| item.parts().iter().any(|part| part.kind() == kind));
    let mut about = json!({ "id": id.0, "name": item.name, "detail": detail(item) });
    let mut style = json!({ "visible": own.is_visible });
    if let Some(histogram) = item.parts().iter().find_map(Object::histogram) {
        let mut knots = own.transfer.clone();
        knots.sort_by(|a, b| a.value.total_cmp(&b.value));
        let knot =
            |own: &Knot| json!({ "value": own.value, "opacity": own.opacity, "color": hex(own.color) });
        about["field"] = json!({ "range": histogram.range, "histogram": histogram.counts });
        style["mode"] = if own.volume_mode == VolumeMode::Surface { "surface" } else { "volume" }.into();
        (style["level"], style["color"]) = (own.level.into(), hex(own.color).into());
        (style["transfer"], style["lit"]) = (knots.iter().map(knot).collect(), own.is_lit.into());
    } else if !has(Kind::Splats) && !item.is_empty() {
        style["coloring"] = match &own.coloring {
            Coloring::Own if item.has_colors() => "own".into(),
            Coloring::Normal => "normal".into(),
            Coloring::Height(_) => "height".into(),
            Coloring::Attribute(name) => format!("@{name}").into(),
            _ => "uniform".into(),
        };
        about["colorings"] = colorings(item, up).iter().map(|(key, text, _)| json!([key, text])).collect();
        (style["color"], style["map"]) = (hex(own.color).into(), own.color_map.name().into());
        style["range"] = json!(item.color_range());
        if item.kind() != Some(Kind::Lines) {
            style["lit"] = own.is_lit.into();
        }
    }
    for (kind, key, width) in
        [(Kind::Points, "pointSize", own.point_size), (Kind::Lines, "lineWidth", own.line_width)]
    {
        if has(kind) {
            style[key] = ((f64::from(width) * 100.0).round() / 100.0).into();
        }
    }
    about["style"] = style;
    about
}

pub(super) fn state(stage: &Stage, device: &Device) -> Value {
    let legend = |map: &ColorMap| {
        let colors =
            (0..LEGEND_COLORS).map(|at| hex(map.color(f32::from(at) / f32::from(LEGEND_COLORS - 1))));
        (map.name().into(), colors.collect())
    };
    json!({
        "version": stage.version,
        "revision": stage.revision,
        "placing": stage.placing,
        "camera": stage.viewpoint.as_ref().map(camera),
        "device": device.to_string(),
        "title": stage.title,
        "status": stage.status,
        "progress": stage.progress,
        "closable": stage.is_closable,
        "look": { "background": stage.look.background.map(hex), "occlusion": stage.look.has_occlusion },
        "maps": Map::from_iter(ColorMap::ALL.iter().map(legend)),
        "objects": Value::from_iter(stage.items.iter().map(|(&id, item)| describe(id, item, stage.up()))),
    })
}

fn read_knots(value: &Value) -> Result<Vec<Knot>> {
    let knot = |own: &Value| {
        let opacity = number(&own["opacity"], "opacity")?.clamp(0.0, 1.0) as f32;
        Ok(Knot::new(number(&own["value"], "value")?, read_color(&own["color"])?, opacity))
    };
    let all = value.as_array().filter(|all| (1..=MAX_KNOTS).contains(&all.len()));
    all.ok_or_else(|| wrong("transfer"))?.iter().map(knot).collect()
}

fn flag(value: &Value, name: &'static str) -> Result<bool> {
    value.as_bool().ok_or_else(|| wrong(name))
}

fn restyle(item: &mut Item, key: &str, value: &Value, up: Vector) -> Result<()> {
    let width = |name| number(value, name).map(|width| width.clamp(1.0, MAX_PIXEL_WIDTH) as f32);
    match key {
        "visible" => item.style.is_visible = flag(value, "visible")?,
        "lit" => item.style.is_lit = flag(value, "lit")?,
        "color" => item.style.color = read_color(value)?,
        "pointSize" => item.style.point_size = width("pointSize")?,
        "lineWidth" => item.style.line_width = width("lineWidth")?,
        "level" => item.style.level = number(value, "level")?,
        "transfer" => item.style.transfer = read_knots(value)?,
        "range" => item.style.range = (!value.is_null()).then(|| numbers(value, "range")).transpose()?,
        "mode" => {
            item.style.volume_mode = if value == "surface" { VolumeMode::Surface } else { VolumeMode::Direct }
        }
        "map" => {
            item.style.color_map =
                *ColorMap::ALL.iter().find(|map| value == map.name()).ok_or_else(|| wrong("map"))?
        }
        "coloring" => {
            let found = colorings(item, up).into_iter().find(|(key, ..)| value == key);
            (item.style.coloring, item.style.range) = (found.ok_or_else(|| wrong("coloring"))?.2, None);
        }
        _ => return Err(wrong("style")),
    }
    Ok(())
}

fn relook(stage: &mut Stage, key: &str, value: &Value) -> Result<()> {
    match key {
        "background" => stage.look.background = [read_color(&value[0])?, read_color(&value[1])?],
        "occlusion" => stage.look.has_occlusion = flag(value, "occlusion")?,
        "up" => {
            let up = unit(numbers(value, "up")?).ok_or_else(|| wrong("up"))?;
            for item in
                stage.items.values_mut().filter(|item| matches!(item.style.coloring, Coloring::Height(_)))
            {
                (item.style.coloring, item.style.range) = (Coloring::Height(up), None);
            }
        }
        _ => return Err(wrong("style")),
    }
    Ok(())
}

/// Takes a list of `{ id, style }`. With no id the style is the scene's, and an item that has gone is passed over.
pub(super) fn apply(stage: &mut Stage, changes: &Value) -> Result<()> {
    for change in changes.as_array().ok_or_else(|| wrong("changes"))? {
        let (id, up) = (change["id"].as_u64().map(ItemId), stage.up());
        for (key, value) in change["style"].as_object().ok_or_else(|| wrong("style"))? {
            match id {
                Some(id) => stage.items.get_mut(&id).map_or(Ok(()), |item| restyle(item, key, value, up))?,
                None => relook(stage, key, value)?,
            }
        }
    }
    Ok(())
}
