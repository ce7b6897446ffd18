//! `any3d devices`.

use std::io::Write;

use serde_json::{Value, json};

use super::Outcome;
use crate::runtime::{Bytes, Survey, built_targets, survey};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let survey = survey();
    if arguments.json {
        return Ok(writeln!(out, "{:#}", to_json(&survey))?);
    }
    for device in &survey.devices {
        let memory = device.memory_bytes.map_or(String::new(), |bytes| format!(", {}", Bytes(bytes)));
        let integrated = if device.integrated { ", integrated" } else { "" };
        let (id, name, architecture, target) =
            (device.id(), &device.name, &device.architecture, device.target);
        writeln!(out, "{id:8}{name}: {architecture}{memory}{integrated}; runs {target} code")?;
    }
    for problem in &survey.problems {
        writeln!(out, "{:8}unavailable: {}.\n{:8}{}.", problem.id(), problem.cause, "", problem.cure)?;
    }
    Ok(())
}

fn to_json(survey: &Survey) -> Value {
    let devices = survey.devices.iter().map(|device| {
        json!({
            "id": device.id(),
            "backend": device.backend.to_string(),
            "name": device.name,
            "architecture": device.architecture,
            "target": device.target,
            "memory_bytes": device.memory_bytes,
            "integrated": device.integrated,
        })
    });
    let unavailable = survey.problems.iter().map(|problem| {
        json!({
            "id": problem.id(),
            "backend": problem.backend.to_string(),
            "cause": problem.cause,
            "cure": problem.cure,
            "gpu_present": problem.gpu_present,
        })
    });
    json!({ "devices": Value::from_iter(devices), "unavailable": Value::from_iter(unavailable), "targets": built_targets() })
}
