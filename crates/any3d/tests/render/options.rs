//! Cameras, outputs and refusals.

use std::fs;

use any3d::formats::{ImageSamples, read_image};

use crate::folder::{Folder, HEAD_ON, assert_near, channel, mean};

#[test]
fn a_picture_has_its_background_and_is_the_same_each_time() {
    let folder = Folder::new();
    let pixels = |options: &str| {
        assert_eq!(folder.run(&format!("square.obj -o a.png --size 15x5 {options}"), 0), "");
        read_image(folder.path("a.png")).unwrap().to_rgba8()
    };
    let (plain, clear) =
        (pixels("--background #102030 --color 1,0,0"), pixels("--background transparent --color 1,0,0"));
    assert_eq!((plain[0], clear[0], clear[37]), ([16, 32, 48, 255], [0; 4], plain[37]));
    assert!(plain[37][0] > 150 && plain[37][1] < 80, "{:?}", plain[37]);
    assert_eq!(pixels("--sky white.png")[0], [255; 4]);
    assert_eq!(pixels("--sky white.png --background black")[0], [0, 0, 0, 255]);
    assert!(pixels("--seed 1") == pixels("--seed 1") && pixels("--seed 1") != pixels("--seed 2"));
}

#[test]
fn each_projection_has_its_distances() {
    let folder = Folder::new();
    let distances = |options: &str| {
        channel(&folder.exr(&format!("square.obj {HEAD_ON} --channels depth {options}")), "Z")
    };
    assert_near(distances("--size 2")[0], 1.5_f64.sqrt(), 1e-5);
    assert_near(distances("--size 2 --projection orthographic")[0], 1.0, 1e-5);
    let around = distances("--size 6x1 --projection panoramic");
    assert_near(around[2], 1.0 / 30_f64.to_radians().cos(), 1e-4);
    assert_eq!(around[0], f64::INFINITY);

    folder.run(&format!("square.obj {HEAD_ON} --size 8x4 --depth d.png -o a.png"), 0);
    let row = [0, 0, 1000, 1000, 1000, 1000, 0, 0];
    assert_eq!(read_image(folder.path("d.png")).unwrap().samples, ImageSamples::U16(row.repeat(4)));
}

#[test]
fn a_lens_blurs_all_but_its_focus() {
    let folder = Folder::new();
    let view = "square.obj --eye 0,0,2 --target 0,0,0 --fov 90 --size 8 --samples 32 --aperture 0.5";
    let outside = |options: &str| folder.exr(&format!("{view}{options}")).pixels[4 * 8 + 1][3];
    assert!(outside("") == 0.0 && outside(" --focus 1") > 0.05);
}

#[test]
fn an_orbit_writes_numbered_frames() {
    let folder = Folder::new();
    folder.run("square.obj --orbit 4 --size 16 --samples 4 -o a.exr", 0);
    let coverage =
        |frame| mean(&any3d::formats::read_hdr_image(folder.path(&format!("a_000{frame}.exr"))).unwrap(), 3);
    assert!(coverage(0) > 0.3 && coverage(1) < 0.02 && coverage(2) > 0.3);
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let folder = Folder::new();
    folder.write("cut.gltf", "{\"asset\":");
    for (arguments, status, words) in [
        ("absent.obj -o a.png --denoise", 1, "needs Open Image Denoise"),
        ("absent.obj -o a.png", 1, "absent.obj: No such file"),
        ("absent.obj -o absent/a.png", 1, "absent/a.png"),
        ("cut.gltf -o a.png", 1, "cut.gltf: the file is truncated"),
        ("white.png -o a.png", 1, "white.png: the name is not that of a scene"),
        ("square.obj -o a.png --sky cut.gltf", 1, "cut.gltf"),
        ("square.obj -o a.png --channels depth", 1, "only .exr"),
        ("square.obj -o a.jpg --background transparent", 1, "JPEG cannot be transparent"),
        ("square.obj -o a.png --camera 0", 1, "there is no camera 0"),
        ("square.obj -o a.png --up 0,0,0", 1, "`up`"),
        ("square.obj -o a.png --eye 1,1,1 --target 1,1,1", 1, "`eye` and `target`"),
        ("square.obj -o a.png --samples 0", 2, "--samples"),
        ("square.obj -o a.png --range 1,1", 2, "two values that differ"),
        ("square.obj -o a.png --focus 1", 2, "--aperture"),
    ] {
        let message = folder.run(arguments, status);
        assert!(message.contains(words), "{arguments}: {message}");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3, "{arguments}");
    }
}
