//! Checkpoints that are kept, resumed, refused and damaged.

use std::ops::ControlFlow;

use any3d::Device;
use any3d::formats::read_capture;
use any3d::training::{Checkpoint, Training};

use crate::odd_values::for_each_oddity;
use crate::project::{POINTS, Project};

const RESUME: &str = "capture -o out.ply --checkpoint state --resume";

fn with_checkpoint() -> Project {
    let project = Project::ball();
    project.train("--steps 30 --checkpoint state --strategy default --degree 1 --downscale 1.5 --seed 3");
    project.remove("out.ply");
    project
}

#[test]
fn a_named_checkpoint_is_kept_and_gives_its_options() {
    let project = with_checkpoint();
    let (report, warnings) = project.train("--checkpoint state --resume --steps 50");
    assert!(report["first_step"] == 30 && report["steps"] == 50 && warnings.is_empty(), "{report}");
    let options = &report["options"];
    assert!(
        options["strategy"] == "default"
            && options["degree"] == 1
            && options["downscale"] == 1.5
            && options["seed"] == 3
    );

    // A run that is done only writes its splats again.
    let (first, (again, _)) = (project.read("out.ply"), project.train("--checkpoint state --resume"));
    assert!(again["first_step"] == 50 && again["psnr"] == report["psnr"] && project.read("out.ply") == first);
    assert_eq!(project.files(), ["out.ply", "state"]);
}

#[test]
fn a_checkpoint_is_not_replaced_unasked() {
    let project = with_checkpoint();
    let state = project.read("state");
    project.write("out.ply.checkpoint", &state);
    project.assert_refused("capture -o out.ply", &["out.ply.checkpoint", "--resume", "--restart"]);
    project.assert_refused("capture -o other.ply --checkpoint state", &["state", "--resume"]);
    assert!(project.read("state") == state && project.read("out.ply.checkpoint") == state);

    let (report, _) = project.train("--restart --steps 2");
    assert!(report["first_step"] == 0 && report["options"]["strategy"] == "mcmc", "{report}");
    assert_eq!(project.files(), ["out.ply", "state"]);
}

#[test]
fn resuming_without_a_checkpoint_starts_anew() {
    let (report, warnings) = Project::ball().train("--resume --steps 2");
    assert!(
        report["first_step"] == 0 && warnings.contains("out.ply.checkpoint: there is no such checkpoint")
    );
}

#[test]
fn what_was_learned_must_suit_the_options_and_the_photos() {
    let project = with_checkpoint();
    for (option, problem) in [
        ("--method 2dgs", "`method` is \"2dgs\", but the checkpoint has \"3dgs\""),
        ("--strategy mcmc", "`strategy` is"),
        ("--degree 3", "`degree` is 3, but the checkpoint has 1"),
        ("--bilateral-grid", "`bilateral_grid` is"),
        ("--hold-out 4", "`hold_out` is"),
        ("--max-splats 299", "`max_splats` is 299, but the checkpoint has 300 splats"),
    ] {
        project.assert_refused(&format!("{RESUME} --steps 40 {option}"), &[problem]);
    }
    let (report, _) =
        project.train("--checkpoint state --resume --steps 40 --downscale 1 --max-splats 300 --seed 4");
    assert!(
        report["first_step"] == 30 && report["splats"] == POINTS && report["options"]["downscale"] == 1.0
    );
    project.remove("capture/images/23.png");
    project.assert_refused(RESUME, &["other photos than the checkpoint"]);
}

#[test]
fn a_damaged_checkpoint_is_named() {
    let project = with_checkpoint();
    let (whole, refuse) = (project.read("state"), |bytes: &[u8], problem: &str| {
        project.write("state", bytes);
        project.assert_refused(RESUME, &["state: ", problem]);
        assert!(project.read("state") == bytes);
    });
    let flipped = |at: usize, bits: u8| [&whole[..at], &[whole[at] ^ bits], &whole[at + 1..]].concat();
    for len in [0, 10, 20] {
        refuse(&whole[..len], "truncated");
    }
    for len in [24, 100, whole.len() / 2, whole.len() - 1] {
        refuse(&whole[..len], "damaged");
    }
    for at in [20, 23, 24, 60, 200, whole.len() / 2, whole.len() - 1] {
        refuse(&flipped(at, 1), "damaged");
    }
    refuse(&[&whole[..], b"\n"].concat(), "damaged");
    refuse(&flipped(16, 3), "has version 2, and this any3d reads up to 1");
    refuse(&project.read("capture/images/00.png"), "not a checkpoint");
}

#[test]
fn a_checkpoint_of_version_1_keeps_loading() {
    // From `--steps 40 --max-splats 12 --degree 1 --strategy default --background 0,0.5,1 --seed 5` on this capture.
    let (project, bytes) = (Project::ball(), include_bytes!("version_1.checkpoint"));
    project.write("state", bytes);
    let Checkpoint { options, photos, origin, snapshot, .. } =
        Checkpoint::read(project.path("state")).unwrap();
    assert!(
        options.settings.background == [0.0, 0.5, 1.0] && options.settings.seed == 5 && origin == [0.0; 3]
    );
    assert!(photos.len() == 21 && photos[0] == "01.png" && snapshot.step == 40);
    let (splats, [first, second]) = (&snapshot.splats, &snapshot.moments);
    assert_eq!([splats.means.len(), first.quats.len(), second.harmonics.len()], [12, 12, 48]);
    assert!(splats.means.iter().all(|[x, y, z]| (x * x + y * y + z * z - 1.0).abs() < 0.1));
    assert!(
        second.means.as_flattened().iter().all(|&moment| moment > 0.0) && snapshot.tallies[1] == [40.0; 12]
    );

    let (report, _) = project.train("--checkpoint state --resume --steps 45");
    assert!(report["first_step"] == 40 && report["splats"] == 12, "{report}");
}

#[test]
fn odd_headers_under_a_right_checksum_are_refused_or_go_on() {
    let (project, whole) = (Project::ball(), include_bytes!("version_1.checkpoint"));
    let (device, capture) = (Device::open("cpu").unwrap(), read_capture(project.path("capture")).unwrap());
    let length = u32::from_le_bytes(whole[20..24].try_into().unwrap()) as usize;
    let (header, arrays) = whole[24..whole.len() - 4].split_at(length);
    let mut resumed = 0;
    for_each_oddity(&serde_json::from_slice(header).unwrap(), |header| {
        let header = header.to_string().into_bytes();
        let bytes = [&whole[..20], &(header.len() as u32).to_le_bytes(), &header, arrays].concat();
        project.write("state", [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat());
        let checkpoint = match Checkpoint::read(project.path("state")) {
            Ok(checkpoint) => checkpoint,
            Err(error) => return assert!(error.to_string().contains("state: the checkpoint is damaged")),
        };
        let mut options = checkpoint.options;
        options.settings.steps = options.settings.steps.saturating_add(1);
        if let Ok(mut training) = Training::resume(&device, &capture, options, &checkpoint) {
            training.run(None, |_| ControlFlow::Break(())).unwrap();
            training.splats().unwrap().validate().unwrap();
            resumed += 1;
        }
    });
    assert!(resumed > 0);
}
