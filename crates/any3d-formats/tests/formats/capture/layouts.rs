//! Finding the model, the photos and the masks of a COLMAP project.

use any3d_formats::ErrorKind;

use super::*;
use crate::support::assert_error;

#[test]
fn any_part_of_the_model_leads_to_the_photos() {
    let project = Project::new();
    project.model("sparse/0", &["a.jpg"]).photos(&["images/a.jpg"]);
    for path in ["", "sparse", "sparse/0", "sparse/0/", "sparse/0/images.txt", "images/.."] {
        assert_eq!(project.found(path), ["images/a.jpg"], "{path}");
    }
}

#[test]
fn the_usual_places_are_searched() {
    for (model, photo) in [
        ("sparse", "images/a.jpg"),
        ("sparse/1", "Images/a.jpg"),
        ("colmap/sparse/0", "images/a.jpg"),
        ("distorted/sparse/0", "input/a.jpg"),
        ("sparse/0", "input/a.jpg"),
        (".", "a.jpg"),
    ] {
        assert_eq!(Project::new().model(model, &["a.jpg"]).photos(&[photo]).found(""), [photo]);
    }
}

#[test]
fn originals_and_undistorted_copies_keep_to_their_own_models() {
    let project = Project::new();
    project.model("sparse/0", &["a.jpg"]).model("distorted/sparse/0", &["a.jpg"]).photos(&["input/a.jpg"]);
    assert_error(project.read(""), ErrorKind::Invalid, "none of the model's 1 photos, such as `a.jpg`");
    assert_eq!(project.photos(&["images/a.jpg"]).found(""), ["images/a.jpg"]);
    assert_eq!(project.found("distorted/sparse/0"), ["input/a.jpg"]);
}

#[test]
fn photos_outside_the_project_are_not_taken() {
    let project = Project::new();
    project.model("scene/sparse/0", &["a.jpg"]).photos(&["images/a.jpg"]);
    assert_error(project.read("scene"), ErrorKind::Invalid, "scene/images");
}

#[cfg(unix)]
#[test]
fn a_linked_model_belongs_to_the_folder_of_the_link() {
    let project = Project::new();
    project.model("elsewhere/0", &["a.jpg"]).photos(&["scene/images/a.jpg"]);
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("scene/sparse")).unwrap();
    assert_eq!(project.found("scene"), ["scene/images/a.jpg"]);
}

#[test]
fn the_largest_copies_stand_in_for_the_photos() {
    let project = Project::new();
    project.model("sparse/0", &["a.JPG"]).photos(&["images_8/a.png", "images_4/a.png"]);
    assert_eq!(project.found(""), ["images_4/a.png"]);
    assert_warning(&project.read("").unwrap(), "images_4: using these smaller copies");
}

#[test]
fn the_largest_of_several_models_is_read() {
    let project = Project::new();
    project
        .model("sparse/0", &["a.jpg"])
        .model("sparse/1", &["b.jpg", "c.jpg"])
        .model("sparse/2", &["a.jpg"]);
    project.photos(&["images/a.jpg", "images/b.jpg", "images/c.jpg"]);
    assert_eq!(project.found(""), ["images/b.jpg", "images/c.jpg"]);
    assert_warning(&project.read("").unwrap(), "sparse/1: this is the largest of 3 models");
    assert_eq!(project.found("sparse/0"), ["images/a.jpg"]);
}

#[test]
fn names_need_not_be_as_on_disk() {
    let project = Project::new();
    let names = ["my  day 1 (2).jpg", "LEFT\\é.JPG", "./b.jpg", "c.heic", "d.png", "e.001", "e.002", "f.tif"];
    project.model("sparse/0", &names);
    let found = ["left/É.jpg", "b.png", "c.jpg", "d.png", "e.001.png", "f.tif", "my  day 1 (2).jpg"];
    let found = found.map(|name| format!("images/{name}"));
    project.photos(&found.each_ref().map(String::as_str)).photos(&[
        "images/c.heic",
        "images/d.jpg",
        "images/e.png",
    ]);
    assert_eq!(project.found(""), found);
    assert_warning(&project.read("").unwrap(), "skipped 1 of 8 photos, which are missing: `e.002`");
}

#[test]
fn masks_are_found_by_name_or_by_stem() {
    let project = Project::new();
    project.model("sparse/0", &["a.jpg", "x/b.jpg", "c.jpg"]);
    project.photos(&["images/a.jpg", "images/x/b.jpg", "images/c.jpg", "masks/a.jpg.png", "masks/x/b.png"]);
    let capture = project.read("").unwrap();
    assert_warning(&capture, "no mask for 1 of 3 photos: `c.jpg`");
    let masks: Vec<_> = capture.views.into_iter().map(|view| view.mask).collect();
    assert_eq!(masks, [Some(project.path("masks/a.jpg.png")), None, Some(project.path("masks/x/b.png"))]);
}

#[test]
fn what_is_not_a_capture_says_so() {
    let project = Project::new();
    project.photos(&["images/a.jpg", "half/cameras.bin"]);
    assert_error(project.read(""), ErrorKind::UnknownFormat, "run COLMAP");
    assert_error(project.read("images/a.jpg"), ErrorKind::UnknownFormat, "not a capture");
    assert_error(project.read("half"), ErrorKind::Invalid, "no images.bin or images.txt");
    assert_error(project.read("absent"), ErrorKind::Io(std::io::ErrorKind::NotFound), "absent");
}
