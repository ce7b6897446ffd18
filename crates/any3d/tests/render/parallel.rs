//! Several devices in one process, and several ranks under Open MPI's `mpirun`.

use std::f64::consts::TAU;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Output};
use std::{env, fs, io};

use any3d::Device;
use any3d::formats::{HdrImage, read_hdr_image};
use any3d::render::{Mpi, Ranks};
use any3d::rendering::{Lighting, Model, Style};

use crate::fields::write_ball;
use crate::folder::{Folder, assert_near, channel, mean};

const ANY3D: &str = env!("CARGO_BIN_EXE_any3d");
const CHANNELS: &str = "--channels depth,normal,primitive-id,object-id,instance-id";

/// One mesh of a wavy ground, a roof on it and a wall behind, in that order; and a ring of points under the roof.
fn yard() -> Folder {
    const SIDE: usize = 48;
    let sheets: [fn(f64, f64) -> [f64; 3]; 3] = [
        |u, v| [2.0 * u, 0.05 * (9.0 * u).sin() * (7.0 * v).cos(), 2.0 * v],
        |u, v| [u, 1.4 - 0.3 * u * u, v],
        |u, v| [2.0 * u, 1.0 + v, 0.2 * u * u - 2.0],
    ];
    let (folder, mut mesh) = (Folder::new(), String::new());
    for (number, sheet) in sheets.iter().enumerate() {
        for at in 0..SIDE * SIDE {
            let [u, v] = [at % SIDE, at / SIDE].map(|step| 2.0 * step as f64 / (SIDE - 1) as f64 - 1.0);
            let ([x, y, z], own) = (sheet(u, v), 1 + number * SIDE * SIDE + at);
            writeln!(mesh, "v {x} {y} {z}").unwrap();
            if at % SIDE > 0 && at >= SIDE {
                writeln!(mesh, "f {own} {} {} {}", own - 1, own - 1 - SIDE, own - SIDE).unwrap();
            }
        }
    }
    folder.write("yard.obj", mesh);
    let point = |at: i32| {
        let (turn, height) = (TAU * f64::from(at) / 3000.0, 0.3 + f64::from(at % 10) / 20.0);
        format!("{} {height} {}\n", 0.7 * turn.cos(), 0.7 * turn.sin())
    };
    folder.write("ring.xyz", String::from_iter((0..3000).map(point)));
    folder
}

#[test]
fn a_list_of_devices_gives_the_file_of_one() {
    let (folder, subject) =
        (yard(), format!("yard.obj ring.xyz --size 40x30 --samples 20 --orbit 2 {CHANNELS}"));
    folder.run(&format!("{subject} -o one.exr"), 0);
    folder.run(&format!("{subject} -o three.exr --device cpu,cpu,cpu"), 0);
    let read = |name: &str| fs::read(folder.path(name)).unwrap();
    assert!(read("one_0000.exr") == read("three_0000.exr") && read("one_0001.exr") == read("three_0001.exr"));
    assert!(folder.run("square.obj -o a.png --device cpu,tpu", 1).contains("\"tpu\" is not a device"));
}

/// Runs each program on so many ranks. `None` follows a notice that the test is skipped.
fn mpirun(folder: &Folder, programs: &[(usize, &[&str])]) -> Option<Output> {
    let mut command = Command::new("mpirun");
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    command.args(is_root.then_some("--allow-run-as-root")).args(["--oversubscribe", "--timeout", "300"]);
    for (number, (ranks, words)) in programs.iter().enumerate() {
        command.args((number > 0).then_some(":")).args(["-n", &ranks.to_string()]).args(*words);
    }
    let output = command.current_dir(folder.path("")).env("ANY3D_DEVICE", "cpu").output().ok();
    if output.is_none() {
        assert!(env::var_os("CI").is_none(), "mpirun is missing");
        // The test harness would hide `eprintln!`.
        _ = writeln!(io::stderr(), "skipped: mpirun is missing");
    }
    output
}

fn render(arguments: &str) -> Vec<&str> {
    [ANY3D, "render"].into_iter().chain(arguments.split(' ')).collect()
}

/// The picture of one process, that of three ranks, and what those printed.
fn on_three_ranks(folder: &Folder, arguments: &str) -> Option<(HdrImage, HdrImage, String)> {
    let output = mpirun(folder, &[(3, &render(&format!("{arguments} -o ranks.exr")))])?;
    assert!(output.status.success(), "{output:?}");
    let (ranks, summary) = (read_hdr_image(folder.path("ranks.exr")), String::from_utf8(output.stdout));
    Some((folder.exr(arguments), ranks.unwrap(), summary.unwrap()))
}

fn greens(image: &HdrImage) -> Vec<f64> {
    image.pixels.iter().map(|pixel| pixel[1].into()).collect()
}

/// The mean difference.
fn distance(first: &[f64], second: &[f64]) -> f64 {
    let each = first.iter().zip(second).map(|(a, b)| if a == b { 0.0 } else { (a - b).abs() });
    each.sum::<f64>() / first.len() as f64
}

#[test]
fn three_ranks_give_the_picture_of_one_with_a_third_of_the_memory_each() {
    let (folder, arguments) = (yard(), format!("yard.obj ring.xyz --size 48x36 --samples 8 {CHANNELS}"));
    let Some((one, three, summary)) = on_three_ranks(&folder, &arguments) else { return };
    for name in ["Z", "normal.Y", "primitive_id", "object_id", "instance_id"] {
        assert!(channel(&one, name) == channel(&three, name), "{name} differs");
    }
    let noise = distance(&greens(&one), &greens(&folder.exr(&format!("{arguments} --seed 1"))));
    assert!(distance(&greens(&one), &greens(&three)) < 0.05 * noise);

    let (device, paths) = (Device::open("cpu").unwrap().with_own_pool(), ["yard.obj", "ring.xyz"]);
    let model = Model::read(&device, &paths.map(|name| folder.path(name)), &Style::default()).unwrap();
    let _scene =
        model.scene(&model.camera(&model.view([48, 36]).unwrap()).unwrap(), &Lighting::Automatic).unwrap();
    device.take_peak_memory();
    let (whole, lines) = (device.take_peak_memory() as f64, Vec::from_iter(summary.lines()));
    assert!(lines.len() == 4 && lines[0] == "ranks.exr: 48 x 36 pixels, rendered on 3 ranks", "{summary}");
    for (rank, line) in lines[1..].iter().enumerate() {
        let words = Vec::from_iter(line.strip_prefix(&format!("  rank {rank}: ")).unwrap().split(' '));
        let unit = if words[1] == "MiB" { 1 << 20 } else { 1 << 10 };
        assert_near(words[0].parse::<f64>().unwrap() * f64::from(unit) / whole, 1.0 / 3.0, 0.06);
    }
}

#[test]
fn the_slabs_of_a_volume_join_with_no_seam() {
    let folder = Folder::new();
    write_ball(&folder, "int16", |radius| 500.0 - 100.0 * radius);
    let surface = "a.nrrd --level -1200 --size 48 --samples 1 --channels depth,normal";
    let Some((one, three, _)) = on_three_ranks(&folder, surface) else { return };
    for name in ["Z", "normal.Z"] {
        for (one, three) in channel(&one, name).into_iter().zip(channel(&three, name)) {
            assert!(one == three || (one - three).abs() < 2e-3, "{name} is {three} and not {one}");
        }
    }
    let (one, three, _) = on_three_ranks(&folder, "a.nrrd --size 48 --samples 64 --bounces 2").unwrap();
    (0..4).for_each(|part| assert_near(mean(&three, part) / mean(&one, part), 1.0, 0.02));
}

#[test]
fn a_rank_that_fails_ends_the_job_with_a_message() {
    let folder = yard();
    folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let endless = "yard.obj --size 64 --samples 1000000 -o a.png";
    let (bad, other) = (endless.replace("yard", "bad"), endless.replace("yard", "square"));
    let (nowhere, no_gpu) =
        (endless.replace("a.png", "nowhere/a.png"), format!("{endless} --device cuda:99"));
    let killed = [&["timeout", "--signal=KILL", "3"][..], &render(endless)].concat();
    let cases = [
        (render(&bad), "bad.obj"),
        (render(&other), "`sources` differ between rank 0 and rank 1"),
        (render(&nowhere), "error: rank 0: nowhere"),
        (render(&no_gpu), "error: rank 0: cannot use cuda"),
        (killed, "signal 9"),
    ];
    for (first, words) in cases {
        let Some(output) = mpirun(&folder, &[(1, &first), (2, &render(endless))]) else { return };
        let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        assert!(!output.status.success() && text.contains(words) && !text.contains("time limit"), "{text}");
        assert!(!folder.path("a.png").exists());
    }
}

/// Has a test of this program run on two ranks. In those, it gives their `Mpi`.
fn as_ranks(test: &str, check: impl FnOnce(Output)) -> Option<Mpi> {
    if Mpi::is_launched() {
        return Some(Mpi::open().unwrap());
    }
    let (program, test) = (env::current_exe().unwrap(), format!("parallel::{test}"));
    let words = [program.to_str().unwrap(), "--exact", &test, "--include-ignored", "--nocapture"];
    check(mpirun(&Folder::new(), &[(2, &words)])?);
    None
}

#[test]
fn no_rank_waits_for_one_that_has_ended() {
    let check = |output: Output| {
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(text.contains("error: rank 0: rank 1 left before the others"), "{output:?}");
    };
    match as_ranks("no_rank_waits_for_one_that_has_ended", check) {
        Some(mpi) if mpi.rank() == 0 => drop(mpi.exchange(vec![0; 1 << 20], 1, 1)),
        // Then only finalizing tells the other.
        other => std::mem::forget(other),
    }
}

#[test]
#[ignore = "needs 5 GB of memory"]
fn a_message_may_pass_two_gibibytes() {
    const LEN: usize = (1 << 31) + 5;
    let check = |output: Output| {
        let passes = String::from_utf8_lossy(&output.stdout).matches("1 passed").count();
        assert!(output.status.success() && passes == 2, "{output:?}");
    };
    let Some(mpi) = as_ranks("a_message_may_pass_two_gibibytes", check) else { return };
    let (marks, other) = ([0, (1 << 30) - 1, 1 << 30, 1 << 31, LEN - 1], 1 - mpi.rank());
    let mut bytes = vec![0; if other == 1 { LEN } else { 3 }];
    marks.iter().zip(1..).filter(|_| other == 1).for_each(|(&at, mark)| bytes[at] = mark);
    let received = mpi.exchange(bytes, other, other).unwrap();
    match other {
        1 => assert_eq!(received, [0; 3]),
        _ => assert_eq!((received.len(), marks.map(|at| received[at])), (LEN, [1, 2, 3, 4, 5])),
    }
}
