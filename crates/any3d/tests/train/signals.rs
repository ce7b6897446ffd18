//! Runs that are interrupted, killed, or lose a file on the way.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use any3d::training::Checkpoint;
use serde_json::Value;

use crate::project::Project;

const RUN: &str = "--steps 400 --max-splats 400 --degree 1";

/// A run that is sent signals as its log grows, so that no test depends on a clock.
struct Running {
    child: Child,
    log: BufReader<ChildStderr>,
}

impl Running {
    /// Returns once the run has reported on its progress so many times.
    fn until_report(project: &Project, options: &str, reports: usize) -> Self {
        let mut command = project.command(&format!("train capture -o out.ply --json {options}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let mut lines = log.by_ref().lines().map(Result::unwrap).filter(|line| line.contains(" steps, "));
        assert!(lines.nth(reports - 1).is_some(), "the run ended early");
        Self { child, log }
    }

    fn send(&self, signal: &str) {
        let script = format!("kill -s {signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// The status, what it printed, and the rest of its log.
    fn wait(mut self) -> (Option<i32>, Vec<u8>, String) {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        let output = self.child.wait_with_output().unwrap();
        (output.status.code(), output.stdout, log)
    }
}

/// A capture, and the splats of a run that nothing disturbs.
fn unbroken(options: &str) -> (Project, Vec<u8>) {
    let project = Project::ball();
    project.train(options);
    let splats = project.read("out.ply");
    project.remove("out.ply");
    (project, splats)
}

#[test]
fn an_interrupted_run_saves_what_it_has_and_resumes_to_the_same_splats() {
    let options = "--steps 1500 --max-splats 400 --degree 1";
    let (project, wanted) = unbroken(options);
    let mut last_step = 0;
    for (signal, options) in [("INT", options), ("TERM", "--resume")] {
        let run = Running::until_report(&project, options, 2);
        run.send(signal);
        let (status, report, log) = run.wait();
        assert!(
            status == Some(130) && log.contains("--resume to go on from out.ply.checkpoint"),
            "{status:?} {log}"
        );
        let report: Value = serde_json::from_slice(&report).unwrap();
        assert!(
            report["finished"] == false && report["first_step"] == last_step && report["psnr"].is_null(),
            "{report}"
        );
        let snapshot = Checkpoint::read(project.path("out.ply.checkpoint")).unwrap().snapshot;
        assert!(report["steps"] == snapshot.step && project.splats().means == snapshot.splats.means);
        last_step = snapshot.step;
    }
    let (report, _) = project.train("--resume");
    assert!(report["finished"] == true && report["first_step"] == last_step, "{report}");
    assert!(project.read("out.ply") == wanted);
    assert_eq!(project.files(), ["out.ply"]);
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_splats() {
    let (project, wanted) = unbroken(RUN);
    let mut last_step = 0;
    // With a checkpoint at every step, most of the time goes to writing them.
    for (nth, every) in [1, 7, 1, 1, 13, 1].into_iter().enumerate() {
        let mut run =
            Running::until_report(&project, &format!("{RUN} --resume --checkpoint-every {every}"), 2);
        std::thread::sleep(std::time::Duration::from_micros(700 * nth as u64));
        run.child.kill().unwrap();
        assert_eq!(run.wait().0, None);
        let step = Checkpoint::read(project.path("out.ply.checkpoint")).unwrap().snapshot.step;
        assert!(step > last_step && step.is_multiple_of(every), "step {step} after {last_step}");
        last_step = step;
    }
    assert!(project.train("--resume").0["first_step"] == last_step && project.read("out.ply") == wanted);
}

#[test]
fn a_file_that_fails_on_the_way_does_not_cost_the_run() {
    let options = "--steps 1500 --max-splats 400 --degree 0 --photo-memory 0";
    let (project, wanted) = unbroken(options);
    let photo = project.read("capture/images/05.png");
    let run = Running::until_report(&project, options, 1);
    project.remove("capture/images/05.png");
    let (status, _, log) = run.wait();
    assert!(
        status == Some(1) && log.contains("05.png") && log.contains("kept in out.ply.checkpoint"),
        "{log}"
    );

    project.write("capture/images/05.png", photo);
    let run = Running::until_report(&project, "--resume", 1);
    project.write("out.ply/in the way", "");
    let (status, _, log) = run.wait();
    assert!(status == Some(1) && log.contains("error: out.ply: ") && log.contains("kept in"), "{log}");

    std::fs::remove_dir_all(project.path("out.ply")).unwrap();
    assert!(project.train("--resume").0["first_step"] == 1500 && project.read("out.ply") == wanted);
}
