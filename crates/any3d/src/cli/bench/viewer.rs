//! The viewer's workloads: whole frames of 1920 x 1080 from a camera that goes round, as the server makes them.

use std::array::from_fn;
use std::f32::consts::{PI, TAU};

use serde_json::json;

use super::Row;
use crate::formats::{Geometry, SplatCloud};
use crate::selftest::noise;
use crate::viewer::frames::Sight;
use crate::viewer::{Item, Viewer};
use crate::{Device, Result};

pub(super) const HEADING: &str =
    "1080p frame         render, ms  download, ms  encode, ms  all, ms  JPEG, KiB";
pub(super) const WORKLOADS: [(&str, usize); 3] =
    [("splats", 1_000_000), ("points", 10_000_000), ("triangles", 2_000_000)];

/// A point of a bumpy ball, from two numbers between 0 and 1.
fn on_ball(around: f32, down: f32) -> [f32; 3] {
    let ((sin, cos), (ring, height)) = ((TAU * around).sin_cos(), (PI * down).sin_cos());
    let radius = 1.0 + 0.08 * ring * (9.0 * TAU * around).sin() * (11.0 * PI * down).sin();
    [ring * cos, height, ring * sin].map(|part| radius * part)
}

fn color_at(point: &[f32; 3]) -> [f32; 3] {
    point.map(|part| 0.5 + 0.4 * (7.0 * part).sin())
}

fn item(device: &Device, kind: &str, count: usize) -> Result<Item> {
    let mut words = noise(usize::MAX).map(|word| (word >> 8) as f32 / (1 << 24) as f32);
    let mut random = || words.next().unwrap_or_default();
    if kind == "triangles" {
        let side = (count / 2).isqrt() as u32;
        let vertex =
            |at: u32| on_ball((at % (side + 1)) as f32 / side as f32, (at / (side + 1)) as f32 / side as f32);
        let mut mesh = Geometry::new(Vec::from_iter((0..(side + 1).pow(2)).map(vertex)));
        let quad = |at: u32| [[at, at + 1, at + side + 1], [at + 1, at + side + 2, at + side + 1]];
        mesh.faces = (0..side * side).map(|cell| cell + cell / side).flat_map(quad).collect();
        return Item::of_geometry(device, kind, &mesh);
    }
    // In no order, which is the worst for the caches.
    let points = Vec::from_iter((0..count).map(|_| on_ball(random(), (1.0 - 2.0 * random()).acos() / PI)));
    if kind == "points" {
        let colors = points.iter().map(color_at).collect();
        let mut cloud = Geometry::new(points);
        cloud.colors = Some(colors);
        return Item::of_geometry(device, kind, &cloud);
    }
    let mut cloud = SplatCloud::default();
    for point in &points {
        cloud.quats.push(from_fn(|_| random() - 0.5));
        cloud.log_scales.push(from_fn(|_| -6.5 + 2.0 * random()));
        cloud.opacity_logits.push(6.0 * random() - 3.0);
        cloud.harmonics.push(color_at(point).map(|part| (part - 0.5) / 0.282));
        cloud.harmonics.extend((1..16).map(|_| [0.1 * (random() - 0.5); 3]));
    }
    (cloud.means, cloud.degree) = (points, 3);
    Item::of_splats(device, kind, &cloud)
}

pub(super) fn measure(device: &Device, kind: &str, count: usize, repeats: usize) -> Result<Row> {
    let viewer = Viewer::new(device);
    viewer.add(item(device, kind, count)?);
    viewer.set_size([1920, 1080]);
    let (start, warm_up) = (viewer.viewpoint(), repeats / 6);
    let frame = |nth: usize| {
        let frame = viewer
            .shared()
            .frame(Sight { viewpoint: start.orbited(7.0 * nth as f64), scale: 1.0 }, Some(0))?;
        let [render, download, encode] = frame.times.map(|time| time.as_secs_f64() * 1e3);
        Ok([render, download, encode, render + download + encode, frame.bytes.len() as f64 / 1024.0])
    };
    let mut frames = (0..warm_up + repeats).map(frame).collect::<Result<Vec<_>>>()?.split_off(warm_up);
    let [render, download, encode, all, size] = from_fn(|column| {
        frames.sort_by(|a, b| a[column].total_cmp(&b[column]));
        frames[repeats / 2][column]
    });
    let json = json!({
        "operation": "viewer_frame",
        "kind": kind,
        "count": count,
        "render_ms": render,
        "download_ms": download,
        "encode_ms": encode,
        "call_ms": all,
        "jpeg_kib": size,
    });
    Ok(Row {
        text: format!("{count:8} {kind:9} {render:11.2} {download:13.2} {encode:11.2} {all:8.2} {size:10.0}"),
        json,
    })
}
