//! Each method and strategy learns, and the command says so.

use any3d::formats::SplatKind;
use serde_json::{Value, json};

use crate::data::real;
use crate::project::{PHOTOS, POINTS, Project, Shoot};
use crate::world;

fn assert_learns(method: &str, kind: SplatKind) {
    let project = Project::ball();
    for strategy in ["mcmc", "default"] {
        let options = format!("--method {method} --strategy {strategy} --max-splats 600");
        let [before, after] = [0, 700].map(|steps| project.psnr(&format!("{options} --steps {steps}")));
        assert!(after > 26.0 && after > before + 10.0, "{options}: from {before} to {after} dB");
        let splats = project.splats();
        assert!(splats.kind == kind && (POINTS + 1..=600).contains(&splats.len()), "{} splats", splats.len());
    }
}

#[test]
fn gaussians_learn() {
    assert_learns("3dgs", SplatKind::Gaussians);
}

#[test]
fn surfels_learn() {
    assert_learns("2dgs", SplatKind::Surfels);
}

#[test]
fn unscented_gaussians_learn() {
    assert_learns("3dgut", SplatKind::Unscented);
}

#[test]
fn the_depth_of_surfels_lies_near_the_surface() {
    const SIZE: [u32; 2] = [80, 64];
    let project = Shoot { size: |_| SIZE, ..Shoot::default() }.colmap();
    project.train("--method 2dgs --steps 600 --max-splats 600 --degree 0");
    project.any3d("render out.ply -o view.png --depth depth.npy --cameras capture", 0);
    // A view that was held out.
    let file = project.read("depth_0008.npy");
    let depths = file[file.len() - 4 * (SIZE[0] * SIZE[1]) as usize..].as_chunks().0;
    let (camera, mut errors, mut strays) = (world::camera(8, PHOTOS, SIZE), Vec::new(), 0);
    for (at, depth) in (0..).zip(depths.iter().copied().map(f32::from_le_bytes)) {
        match world::hit(&camera, 0.0, [at % SIZE[0], at / SIZE[0]].map(|at| f64::from(at) + 0.5)) {
            Some((wanted, _)) => errors.push((f64::from(depth) - wanted).abs()),
            None => strays += usize::from(depth > 0.0),
        }
    }
    errors.sort_by(f64::total_cmp);
    let [median, high] = [5, 9].map(|tenths| errors[errors.len() * tenths / 10]);
    // A pixel covers 0.03 of the radius. So few surfels make a soft shell, whose middle lies a little deeper.
    assert!(
        median < 0.1 && high < 0.25 && strays < errors.len() / 20,
        "{median}, {high} and {strays} strays"
    );
}

#[test]
fn the_cap_holds_from_the_start() {
    let project = Project::ball();
    for (options, counts) in [
        ("--max-splats 40", 40..=40),
        ("--max-splats 320", 320..=320),
        ("--max-splats 320 --strategy default", 301..=320),
    ] {
        project.train(&format!("--steps 400 --downscale 2 {options}"));
        assert!(counts.contains(&project.splats().len()), "{options}: {}", project.splats().len());
    }
}

#[test]
fn the_report_has_the_options_and_the_figures() {
    let project = Project::ball();
    let (mut report, warnings) =
        project.train("--steps 20 --degree 1 --background white --hold-out 6 --seed 7");
    for name in ["psnr", "ssim", "load_seconds", "train_seconds"] {
        assert!(report[name].take().as_f64().unwrap().is_normal(), "{name}");
    }
    let options = json!({
        "steps": 20, "strategy": "mcmc", "method": "3dgs", "max_splats": 1_000_000, "degree": 1, "seed": 7,
        "bilateral_grid": false, "background": [1.0, 1.0, 1.0], "downscale": 1.0, "hold_out": 6,
    });
    let wanted = json!({
        "output": "out.ply", "device": "cpu", "options": options, "finished": true, "first_step": 0, "steps": 20,
        "splats": POINTS, "photos": 20, "held_out": 4, "origin": [0.0, 0.0, 0.0],
        "psnr": null, "ssim": null, "load_seconds": null, "train_seconds": null,
    });
    assert_eq!((report, warnings), (wanted, String::new()));
    let splats = project.splats();
    assert!(splats.degree == 1 && splats.len() == POINTS && splats.up.unwrap()[2] > 0.99);
    assert_eq!(project.files(), ["out.ply"]);

    let (report, _) = project.train("--steps 1 --hold-out 0");
    assert_eq!(
        [&report["photos"], &report["held_out"], &report["psnr"]],
        [&json!(PHOTOS), &json!(0), &Value::Null]
    );
}

#[test]
fn a_log_gets_twenty_lines_and_what_the_format_loses() {
    let [printed, log] = Project::ball().any3d("train capture -o out.splat --steps 60", 0);
    assert!(printed.starts_with("out.splat: 300 splats from 21 photos, after 60 steps on cpu"), "{printed}");
    assert!(printed.ends_with("on 3 held-out photos\n"), "{printed}");
    assert_eq!(log.lines().filter(|line| line.contains("/60 steps, 300 splats")).count(), 20, "{log}");
    assert!(log.contains("warning: out.splat: the harmonics are cut from degree 3 to 0"), "{log}");
}

#[test]
fn the_seed_changes_the_result_and_the_place_of_the_photos_does_not() {
    let project = Project::ball();
    let [first, from_files, reseeded] = ["", "--photo-memory 0", "--seed 1"].map(|options| {
        (project.psnr(&format!("--steps 200 --downscale 2 {options}")), project.read("out.ply"))
    });
    assert!(first == from_files && first.1 != reseeded.1);
}

#[test]
fn the_real_capture_gains_six_decibels_in_500_steps() {
    let Some(plush) = real("splat/plush") else { return };
    let project = Project::ball();
    let [before, after] = [0, 500].map(|steps| {
        let mut command =
            project.command(&format!("train -o out.ply --json --quiet --downscale 8 --steps {steps}"));
        let output = command.arg(&plush).env_remove("RAYON_NUM_THREADS").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["psnr"].as_f64().unwrap()
    });
    assert!(after >= before + 6.0, "from {before} to {after} dB");
}
