//! Captures as people have them.

use any3d::formats::{ImageSamples, read_image};
use any3d::training::Checkpoint;
use serde_json::{Value, json};

use crate::project::{PHOTOS, Project, Shoot};
use crate::world::{self, SIZE, on_black};

const RUN: &str = "--steps 700 --max-splats 600";

#[test]
fn without_points() {
    let project = Shoot::default().transforms();
    for strategy in ["mcmc", "default"] {
        let [before, after] = [0, 1000]
            .map(|steps| project.psnr(&format!("--steps {steps} --max-splats 2000 --strategy {strategy}")));
        assert!(after > 24.0 && after > before + 10.0, "{strategy}: from {before} to {after} dB");
    }
}

#[test]
fn mixed_sizes_and_a_missing_photo() {
    let project = Shoot { size: |nth| [SIZE, [29, 45], [70, 33]][nth % 3], ..Shoot::default() }.colmap();
    project.remove("capture/images/05.png");
    let (report, warnings) = project.train(RUN);
    assert!(warnings.starts_with("warning: ") && warnings.contains("05.png"), "{warnings}");
    assert!(report["photos"] == 20 && report["psnr"].as_f64().unwrap() > 26.0, "{report}");
}

#[test]
fn a_capture_of_one_photo_holds_none_out() {
    let project = Project::ball();
    (1..PHOTOS).for_each(|nth| project.remove(&format!("capture/images/{nth:02}.png")));
    let (report, _) = project.train("--steps 200");
    assert!(report["photos"] == 1 && report["held_out"] == 0 && report["psnr"].is_null(), "{report}");
    let splats = project.splats();
    assert!((0..splats.len()).all(|splat| splats.is_drawable(splat)));
}

#[test]
fn up_is_level_although_all_photos_look_down_from_one_side() {
    let project = Project::ball();
    for nth in 0..PHOTOS {
        let [x, _, z] = world::camera(nth, PHOTOS, SIZE).position();
        if x < 0.0 || z < 0.5 {
            project.remove(&format!("capture/images/{nth:02}.png"));
        }
    }
    project.train("--steps 0");
    // The mean of their tops is over ten degrees off.
    let up = project.splats().up.unwrap();
    assert!(up[2] > 2_f32.to_radians().cos(), "{up:?}");
}

#[test]
fn a_split_of_the_captures_own_comes_first() {
    let project = Shoot::default().transforms();
    let mut capture: Value = serde_json::from_slice(&project.read("capture/transforms.json")).unwrap();
    capture["test_filenames"] = json!(["images/03.png", "images/04.png"]);
    project.write("capture/transforms.json", capture.to_string());
    for (hold_out, held_out) in [(3, 2), (0, 0)] {
        let (report, _) = project.train(&format!("--steps 1 --max-splats 9 --hold-out {hold_out}"));
        assert!(report["photos"] == PHOTOS - held_out && report["held_out"] == held_out, "{report}");
    }
}

#[test]
fn alpha_cuts_the_subject_out() {
    let develop = |_, _, pixel: [f64; 4]| if pixel[3] == 0.0 { [1.0, 0.0, 1.0, 0.0] } else { pixel };
    let project = Shoot { develop, ..Shoot::default() }.colmap();
    assert!(project.psnr(&format!("{RUN} --background white")) > 26.0);
    project.any3d("render out.ply -o view.png --background transparent --cameras capture", 0);
    let ImageSamples::U8(samples) = read_image(project.path("view_0008.png")).unwrap().samples else {
        panic!()
    };
    let wanted = world::photo(&world::camera(8, PHOTOS, SIZE), 0.0);
    let errors =
        samples.chunks(4).zip(&wanted).map(|(found, wanted)| (f64::from(found[3]) / 255.0 - wanted[3]).abs());
    let error = errors.sum::<f64>() / wanted.len() as f64;
    assert!(error < 0.02, "alphas are off by {error}");
}

#[test]
fn masks_hide_a_passer_by() {
    fn is_hidden(nth: usize, at: usize) -> bool {
        (at % SIZE[0] as usize).abs_diff(12 + 4 * (nth % 5)) < 6
    }
    // The held-out photos are whole.
    let develop = |nth, at, pixel| {
        if nth % 8 > 0 && is_hidden(nth, at) { [1.0, 0.0, 1.0, 1.0] } else { on_black(pixel) }
    };
    let project = Shoot { develop, ..Shoot::default() }.colmap();
    let unmasked = project.psnr(RUN);
    for nth in 0..PHOTOS {
        let level = |at| f64::from(nth % 8 == 0 || !is_hidden(nth, at as usize));
        let mask =
            world::image(SIZE, (0..SIZE[0] * SIZE[1]).map(|at| [level(at), level(at), level(at), 1.0]));
        project.write_image(&format!("capture/masks/{nth:02}.png.png"), &mask);
    }
    let masked = project.psnr(RUN);
    assert!(masked > 26.0 && masked > unmasked + 5.0, "{masked} against {unmasked} dB");
}

#[test]
fn a_distorted_lens_is_undone_or_followed() {
    let project = Shoot { k1: 0.6, develop: |_, _, pixel| pixel, ..Shoot::default() }.colmap();
    for method in ["3dgs", "3dgut"] {
        assert!(project.psnr(&format!("{RUN} --method {method}")) > 24.0, "{method}");
        // A lens that is ignored makes a ball with 15% more area, which the scores hardly show.
        project.any3d("render out.ply -o view.png --background transparent --cameras capture", 0);
        let ImageSamples::U8(samples) = read_image(project.path("view_0008.png")).unwrap().samples else {
            panic!()
        };
        let area = samples.chunks(4).filter(|pixel| pixel[3] > 127).count() as f64;
        let wanted: f64 =
            world::photo(&world::camera(8, PHOTOS, SIZE), 0.0).iter().map(|pixel| pixel[3]).sum();
        assert!((area / wanted - 1.0).abs() < 0.08, "{method} covers {area} pixels, not {wanted}");
    }
}

#[test]
fn bilateral_grids_take_up_changes_of_exposure() {
    const GAINS: [f64; 3] = [0.75, 1.0, 1.25];
    // The ball has the grey that its splats start with, so that only the exposures are left to learn.
    let develop = |nth: usize, _, [.., alpha]: [f64; 4]| {
        let grey = 0.5 * GAINS[nth % 3];
        on_black([grey, grey, grey, alpha])
    };
    let project = Shoot { develop, ..Shoot::default() }.colmap();
    (6..PHOTOS).for_each(|nth| project.remove(&format!("capture/images/{nth:02}.png")));
    project.train("--steps 900 --strategy default --max-splats 300 --degree 0 --bilateral-grid --checkpoint state --hold-out 0");
    let [grids, ..] = Checkpoint::read(project.path("state")).unwrap().snapshot.grids;
    // What each photo's grid makes of a grey of 3/7 in its middle, where the ball is.
    let gain = |grid: &[f32]| {
        let matrix: Vec<_> = grid.chunks(8 * 16 * 16).map(|points| points[(3 * 16 + 8) * 16 + 8]).collect();
        matrix.chunks(4).map(|row| row[0] + row[1] + row[2] + row[3] * 7.0 / 3.0).sum::<f32>() / 3.0
    };
    // So short a run goes only a part of the way.
    let gains: Vec<_> = grids.chunks(grids.len() / 6).map(gain).collect();
    let [dark, plain, bright] = [0, 1, 2].map(|nth| (gains[nth] + gains[nth + 3]) / 2.0);
    assert!(dark < plain.min(0.985) && bright > plain.max(1.015), "{gains:?}");
}

#[test]
fn a_capture_5000_km_from_its_origin() {
    let place = [3e6, -4e6, 120.0];
    let project = Shoot { place, ..Shoot::default() }.colmap();
    let points = "capture/sparse/0/points3D.txt";
    project.write(points, [b"999 0 0 0 0 0 0 0.5\n", &project.read(points)[..]].concat());
    let (report, warnings) = project.train(&format!("{RUN} --checkpoint state"));
    assert!(warnings.contains("far from its origin") && report["psnr"].as_f64().unwrap() > 26.0, "{report}");
    let (origin, splats): ([f64; 3], _) =
        (serde_json::from_value(report["origin"].clone()).unwrap(), project.splats());
    let radius = |mean: &[f32; 3]| {
        (0..3).map(|at| (f64::from(mean[at]) + origin[at] - place[at]).powi(2)).sum::<f64>().sqrt()
    };
    assert!(
        splats.means.iter().filter(|mean| (radius(mean) - 1.0).abs() < 0.2).count() > splats.len() * 9 / 10
    );

    // The splats stay where they are, although the cameras' middle moves.
    let images = String::from_utf8(project.read("capture/sparse/0/images.txt")).unwrap();
    let last = images.lines().rfind(|line| !line.is_empty()).unwrap();
    project
        .write("capture/sparse/0/images.txt", format!("{images}9{}\n\n", last.replace("23.png", "24.png")));
    project.write("capture/images/24.png", project.read("capture/images/23.png"));
    let (resumed, _) = project.train("--checkpoint state --resume");
    assert!(resumed["held_out"] == 4 && resumed["psnr"].as_f64().unwrap() > 26.0, "{resumed}");
}
