//! Whatever a page sends gets a result or a refusal, and leaves the viewer working.

#[path = "../../tests/support/odd_values.rs"]
mod odd_values;

use odd_values::for_each_oddity;
use serde_json::{Value, json};

use super::{Item, Viewer};
use crate::formats::{FieldFile, Geometry, Mesh, SplatCloud, Values, Volume};
use crate::{Device, Error, runtime};

/// With a mesh, points, a volume and a splat, in that order.
fn viewer() -> Viewer {
    let viewer = Viewer::new(&Device::open("cpu").unwrap());
    let (device, corners) = (viewer.device(), vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]);
    for geometry in [Mesh::new(corners.clone(), vec![[0, 1, 2]]).into(), Geometry::new(corners)] {
        viewer.add(Item::of_geometry(device, "", &geometry).unwrap());
    }
    let volume = Volume::new([2; 3], Values::U8((0..8).collect())).unwrap();
    viewer.add(Item::of_field(device, "", &FieldFile::Regular(volume)).unwrap());
    let mut cloud = SplatCloud::default();
    (cloud.means, cloud.quats, cloud.log_scales) = (vec![[0.5; 3]], vec![[0.5; 4]], vec![[-2.0; 3]]);
    (cloud.opacity_logits, cloud.harmonics) = (vec![0.0], vec![[0.0; 3]]);
    viewer.add(Item::of_splats(device, "", &cloud).unwrap());
    viewer
}

/// Whether the call was taken.
fn call(viewer: &Viewer, name: &str, request: &Value) -> bool {
    match viewer.shared().answer(name, request) {
        Ok(_) => true,
        Err(Error::Runtime(runtime::Error::Argument { .. })) => false,
        Err(other) => panic!("{name}: {other}"),
    }
}

fn sight() -> Value {
    let camera = json!({ "eye": [0.5, -3, 1], "target": [0.5, 0.5, 0.5], "up": [0, 0, 1], "fov": 40 });
    json!({ "camera": camera, "size": [8, 6], "scale": 1, "pass": 0, "place": [0, 0] })
}

#[test]
fn odd_cameras() {
    let viewer = viewer();
    for name in ["frame", "pick", "fit"] {
        for_each_oddity(&sight(), |request| _ = call(&viewer, name, request));
        assert!(call(&viewer, name, &sight()));
    }
}

#[test]
fn odd_styles() {
    let viewer = viewer();
    let (ids, knot) = (viewer.ids(), |value| json!({ "value": value, "opacity": 0.5, "color": "#ff8000" }));
    let changes = [
        json!({ "style": { "background": ["#000000", "#ffffff"], "occlusion": true, "up": [0, 1, 0] } }),
        json!({ "id": ids[0].0, "style": { "coloring": "height", "range": [0, 1], "lit": true } }),
        json!({ "id": ids[1].0, "style": { "pointSize": 3, "color": "#ff8000", "range": [0, 1] } }),
        json!({ "id": ids[2].0, "style": { "mode": "volume", "transfer": [knot(1), knot(6)] } }),
        json!({ "id": ids[2].0, "style": { "mode": "surface", "level": 3 } }),
    ];
    for clean in changes.map(|change| json!([change])) {
        for_each_oddity(&clean, |request| {
            if call(&viewer, "style", request) {
                assert!(call(&viewer, "state", &Value::Null) && call(&viewer, "frame", &sight()));
            }
        });
        assert!(call(&viewer, "style", &clean));
    }
}
