//! `any3d selftest`.

use std::io::Write;

use serde_json::json;

use super::devices::{report_heading, report_json};
use super::{DeviceChoice, Outcome};
use crate::runtime::Backend;
use crate::selftest::CHECKS;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    device: DeviceChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let device = arguments.device.open()?;
    // A fault on a GPU may end the process, so the text shows each check as it starts.
    let mut print = |text: &str| {
        if arguments.json { Ok(()) } else { out.write_all(text.as_bytes()).and_then(|()| out.flush()) }
    };
    print(&format!("{}\n", report_heading(device.info())))?;
    let (mut checks, mut failed) = (Vec::new(), 0);
    let width = CHECKS.iter().map(|check| check.name.len() + 2).max().unwrap_or(0);
    for check in CHECKS {
        print(&format!("{:width$}", check.name))?;
        let problem = check.run(&device).err().map(|failure| failure.to_string());
        print(&problem.as_ref().map_or("ok\n".into(), |problem| format!("FAILED: {problem}\n")))?;
        failed += usize::from(problem.is_some());
        checks.push(json!({ "name": check.name, "passed": problem.is_none(), "problem": problem }));
    }
    let (id, count) = (device.info().id(), checks.len());
    print(&match (failed, device.info().backend) {
        (0, Backend::Cpu) => "\nPASSED, but no GPU was tested: `any3d devices` lists them.\n".into(),
        (0, _) => format!("\nPASSED: {id} agrees with the CPU in all {count} checks.\n"),
        _ => "\nFAILED\n".into(),
    })?;
    if arguments.json {
        let mut report = report_json(device.info());
        (report["checks"], report["passed"]) = (checks.into(), (failed == 0).into());
        writeln!(out, "{report:#}")?;
    }
    if failed > 0 {
        return Err(format!("{id} failed {failed} of {count} checks").into());
    }
    Ok(())
}
