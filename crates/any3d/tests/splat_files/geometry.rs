//! `any3d convert` and `info` on clouds and meshes.

use std::fs;

use any3d::formats::read_geometry;
use serde_json::json;

use crate::commands::{any3d, folder, info};

const SURVEY: &str =
    "Easting;Northing;Height;class\r\n500000,125;5000000,456;3;2\r\n500001;5000002;4,5;6\r\n";

#[test]
fn a_survey_keeps_its_digits_through_a_chain_of_formats() {
    let folder = folder();
    fs::write(folder.path().join("a.csv"), SURVEY).unwrap();
    for step in
        ["a.csv b.pcd --ascii", "b.pcd c.ply --ascii", "c.ply d.ply --encoding big-endian", "d.ply e.txt"]
    {
        let [summary, warnings] = any3d(&folder, &format!("convert {step}"), 0);
        assert!(summary.ends_with("converted from 2 points\n") && warnings.is_empty(), "{summary}{warnings}");
    }
    assert!(fs::read_to_string(folder.path().join("c.ply")).unwrap().ends_with("500001.0 5000002.0 4.5 6\n"));
    let facts = info(&folder, "e.txt");
    assert_eq!(
        [&facts["content"], &facts["vertices"], &facts["faces"]],
        [&json!("cloud"), &json!(2), &json!(0)]
    );
    assert_eq!(facts["bounds"], json!([[500000.125, 5000000.456, 3.0], [500001.0, 5000002.0, 4.5]]));
    assert_eq!(facts["attributes"], json!([{ "name": "class", "sample_type": "u8", "components": 1 }]));
    assert!(any3d(&folder, "convert e.txt g.pcd --encoding compressed", 0)[1].contains("`--float32`"));
    assert_eq!(info(&folder, "g.pcd")["bounds"], facts["bounds"]);
    assert_eq!(any3d(&folder, "convert e.txt g.pcd --float32", 0)[1], "");
    assert_eq!(info(&folder, "g.pcd")["bounds"][0][1], json!(5000000.5));
    any3d(&folder, "convert e.txt f.laz", 0);
    let [shown, _] = any3d(&folder, "info f.laz", 0);
    assert!(shown.contains("[[500000.125, 5000000.456, 3]") && shown.contains("class (u8)"), "{shown}");
}

#[test]
fn a_mesh_is_counted_in_triangles_and_warns_when_it_loses_them() {
    let folder = folder();
    fs::write(folder.path().join("a.obj"), "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n").unwrap();
    assert_eq!(
        any3d(&folder, "convert a.obj b.ply", 0),
        ["b.ply: converted from 4 vertices and 2 faces\n", ""]
    );
    let facts = info(&folder, "b.ply");
    assert_eq!(
        [&facts["content"], &facts["vertices"], &facts["faces"]],
        [&json!("mesh"), &json!(4), &json!(2)]
    );
    assert_eq!(any3d(&folder, "convert b.ply c.pcd", 0)[1], "warning: c.pcd: the faces are not kept\n");
    for (step, message) in [
        ("b.ply d.spz", "only splats, and b.ply holds a mesh"),
        ("b.ply d.compressed.ply", "only splats"),
        ("b.ply d.las --ascii", "written as binary"),
        ("b.ply d.e57", ".laz"),
        ("ball.ply d.ply --ascii", "`--points`"),
    ] {
        assert!(any3d(&folder, &format!("convert {step}"), 1)[1].contains(message), "{step}");
        assert!(!folder.path().join(step.split(' ').nth(1).unwrap()).exists());
    }
}

#[test]
fn splats_become_their_centres_and_colours() {
    let folder = folder();
    assert!(any3d(&folder, "convert ball.ply a.pcd", 0)[1].contains("only the centres and colours"));
    assert_eq!(any3d(&folder, "convert ball.ply b.ply --points", 0)[1], "");
    for name in ["a.pcd", "b.ply"] {
        let cloud = read_geometry(folder.path().join(name)).unwrap();
        assert_eq!(cloud.colors, Some(vec![[1.0, 0.0, 0.0]; 4000]));
        assert!(cloud.positions.iter().all(|[x, y, z]| (x * x + y * y + z * z - 1.0).abs() < 1e-5));
    }
}
