//! The three dialects of `transforms.json`.

use any3d_formats::{ErrorKind, Lens};
use serde_json::{Value, json};

use super::*;
use crate::support::assert_error;

/// At (4, 0, 1), looking along -x, with z up.
const TO_WORLD: [[f64; 4]; 4] =
    [[0.0, 0.0, 1.0, 4.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]];

fn frame(name: &str) -> Value {
    json!({"file_path": name, "transform_matrix": TO_WORLD})
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// Reads a file that has one frame and a plain camera, but for `fields`.
fn read(project: &Project, fields: Value) -> Result<Capture> {
    let plain = json!({"w": 24.0, "h": 16, "fl_x": 20, "frames": [frame("images/a.jpg")]});
    project.file("transforms.json", with(plain, fields).to_string()).read("")
}

fn project() -> Project {
    let project = Project::new();
    project.photos(&["images/a.jpg", "images/b.jpg", "images/c.jpg"]);
    project
}

#[test]
fn blender_scenes_have_a_split_and_no_sizes() {
    let project = Project::new();
    for part in ["train", "val", "test"] {
        project.png(&format!("{part}/r_0.png"), [24, 16], |_, _| [0; 4]);
        let file =
            json!({"camera_angle_x": 2.0 * 0.6f64.atan(), "frames": [frame(&format!("./{part}/r_0"))]});
        project.file(&format!("transforms_{part}.json"), format!("\u{feff}{file}"));
    }
    let capture = project.read("").unwrap();
    let split: Vec<_> = capture.views.iter().map(|view| (view.name.as_str(), view.is_held_out)).collect();
    assert_eq!(split, [("test/r_0", Some(true)), ("train/r_0", Some(false))]);
    let camera = capture.views[0].camera;
    assert_eq!((camera.size, camera.lens, camera.position()), ([24, 16], Lens::Pinhole, [4.0, 0.0, 1.0]));
    // The world's +y is to the right, and its +z is up.
    assert_close(&camera.project([0.0, 1.0, 2.0]).unwrap(), &[17.0, 3.0], 1e-9);
    assert_eq!(camera.project([5.0, 0.0, 1.0]), None);
    assert_eq!(project.read("transforms_train.json").unwrap(), capture);
    assert_eq!(project.found("transforms_val.json"), ["val/r_0.png"]);
}

#[test]
fn a_frame_overrides_the_file_and_its_scale_is_dropped() {
    let scaled = [[0.0, 0.0, 0.01, 4.0], [0.01, 0.0, 0.0, 0.0], [0.0, 0.01, 0.0, 1.0]];
    let own =
        json!({"w": 30, "camera_angle_y": 2.0 * 0.5f64.atan(), "cx": "7.5", "transform_matrix": scaled});
    let frames = [with(frame("images\\b.jpg"), own), frame("images/a.jpg")];
    let views = read(&project(), json!({"fl_y": 21, "cy": 9, "frames": frames})).unwrap().views;
    let [a, b] = [0, 1].map(|n| views[n].camera);
    assert_eq!((a.size, a.focal, a.centre), ([24, 16], [20.0, 21.0], [12.0, 9.0]));
    assert_eq!((b.size, b.centre, b.pose, views[1].is_held_out), ([30, 16], [7.5, 9.0], a.pose, None));
    assert_close(&b.focal, &[16.0; 2], 1e-9);
}

#[test]
fn lenses() {
    let distorted = |radial| Lens::Distorted { radial, tangential: [0.5, 0.6], prism: [0.0; 4] };
    let radial = [0.1, 0.2, 0.3, 0.4];
    let twelve = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 0.0, 0.0, 0.0];
    for (fields, lens) in [
        (json!({"camera_model": "OPENCV", "k1": 0, "is_fisheye": false}), Lens::Pinhole),
        (json!({"k1": 0.1, "k3": 0.3, "p1": 0.5, "p2": 0.6}), distorted([0.1, 0.0, 0.3, 0.0, 0.0, 0.0])),
        (json!({"k4": 0.4, "k6": 0.7, "p1": 0.5, "p2": 0.6}), distorted([0.0, 0.0, 0.0, 0.4, 0.0, 0.7])),
        (
            json!({"distortion_params": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]}),
            Lens::Polynomial { radial, tangential: [0.5, 0.6] },
        ),
        (json!({"is_fisheye": true, "k1": 0.1, "k2": 0.2, "k3": 0.3, "k4": 0.4}), Lens::Fisheye { radial }),
        (json!({"camera_model": "OPENCV_FISHEYE"}), Lens::Fisheye { radial: [0.0; 4] }),
        (
            json!({"camera_model": "FISHEYE624", "distortion_params": twelve}),
            Lens::Fisheye624 {
                radial: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0],
                tangential: [7.0, 8.0],
                prism: [9.0, 0.0, 0.0, 0.0],
            },
        ),
    ] {
        assert_eq!(read(&project(), fields).unwrap().views[0].camera.lens, lens);
    }
}

#[test]
fn nerfstudio_lists_its_split() {
    let [a, b, c] = ["images/a.jpg", "images/b.jpg", "./images/c.jpg"];
    let split = |lists| {
        let capture = read(&project(), with(lists, json!({"frames": ([a, b, c].map(frame))}))).unwrap();
        capture.views.iter().map(|view| view.is_held_out).collect::<Vec<_>>()
    };
    let (train, out) = (Some(false), Some(true));
    assert_eq!(
        split(json!({"train_filenames": [a], "val_filenames": [b], "test_filenames": [c]})),
        [train, out]
    );
    assert_eq!(split(json!({"val_filenames": [c]})), [train, train, out]);
    assert_eq!(split(json!({"train_filenames": [b]})), [out, train, out]);
    assert_eq!(split(json!({"train_filenames": [a, b, c], "val_filenames": [a]})), [None; 3]);
}

#[test]
fn photos_and_masks_are_found_where_they_went() {
    let project = project();
    project.photos(&["images_2/d.png", "masks_2/d.png"]);
    let masked = with(frame("images/d.jpg"), json!({"mask_path": "masks/d.png"}));
    let frames =
        [frame("/gone/images/a.jpg"), frame("C:\\gone\\images\\b.jpg"), masked, frame("images/e.jpg")];
    let capture = read(&project, json!({"frames": frames})).unwrap();
    assert_eq!(project.found(""), ["images/a.jpg", "images/b.jpg", "images_2/d.png"]);
    assert_eq!(capture.views[2].mask, Some(project.path("masks_2/d.png")));
    assert!(capture.warnings.iter().any(|line| line.contains("skipped 1 of 4 photos")));
}

#[test]
fn only_points_from_colmap_take_the_applied_transform() {
    let project = project();
    project.model("colmap/sparse/0", &["a.jpg"]).file("colmap/sparse/0/points3D.txt", "1 1 2 3 4 5 6 0");
    let fields =
        json!({"applied_transform": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]], "ply_file_path": "p.ply"});
    let capture = read(&project, fields.clone()).unwrap();
    assert_warning(&capture, "p.ply");
    assert_eq!(capture.points, [[1.0, 3.0, -2.0]]);

    let header =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n";
    project.file("p.ply", format!("{header}end_header\n7 8 9\n"));
    let capture = read(&project, fields.clone()).unwrap();
    assert_eq!((capture.points, capture.colors), (vec![[7.0, 8.0, 9.0]], vec![[128; 3]]));
    assert_eq!(
        read(project.file("p.ply", header), fields).unwrap_err().path(),
        Some(&*project.path("p.ply"))
    );
}

#[test]
fn errors_name_the_frame_and_the_field() {
    use ErrorKind::{Invalid, Limit, Truncated, Unsupported};
    let project = project();
    let one = |fields| json!({"frames": [frame("images/a.jpg"), with(frame("images/b.jpg"), fields)]});
    let transposed = [0, 1, 2, 3].map(|column| TO_WORLD.map(|row| row[column]));
    let mirrored = TO_WORLD.map(|[x, y, z, w]| [-x, y, z, w]);
    for (fields, kind, words) in [
        (json!({"frames": []}), Invalid, "no `frames`"),
        (json!({"frames": [7]}), Invalid, "`file_path` is missing"),
        (json!({"frames": [frame("x.jpg")]}), Invalid, "none of the photos, such as `x.jpg`"),
        (json!({"fl_x": null}), Invalid, "no focal length"),
        (json!({"fl_x": null, "camera_angle_x": 50}), Invalid, "radians"),
        (json!({"w": 1e12}), Limit, "past the limit"),
        (json!({"w": null}), Truncated, "a.jpg: frames[0]: the file is empty"),
        (json!({"camera_model": "EQUIRECTANGULAR"}), Unsupported, "EQUIRECTANGULAR"),
        (json!({"distortion_params": [0.1]}), Invalid, "`distortion_params`"),
        (one(json!({"cx": "1,5"})), Invalid, "transforms.json: frames[1]: `cx` is"),
        (one(json!({"transform_matrix": transposed})), Invalid, "0, 0, 0, 1 last"),
        (one(json!({"transform_matrix": mirrored})), Invalid, "mirrored"),
        (one(json!({"transform_matrix": ([[0; 4]; 3])})), Invalid, "singular"),
        (one(json!({"mask_path": "m.png"})), Invalid, "the mask `m.png` is missing"),
    ] {
        assert_error(read(&project, fields), kind, words);
    }
    assert_error(project.file("transforms.json", "{\"frames\": [").read(""), Truncated, "transforms.json");
    assert_error(project.file("transforms.json", "{\n\"w\": 1,\n}").read(""), Invalid, "line 3");
}
