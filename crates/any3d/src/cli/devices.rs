//! `any3d devices`.

use std::env::consts::{ARCH, OS};
use std::io::Write;

use serde_json::{Value, json};

use super::Outcome;
use crate::runtime::{Bytes, DeviceInfo, Survey, built_targets, survey};

const VERSION: &str = env!("CARGO_PKG_VERSION");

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
        writeln!(out, "{:8}{}", device.id(), describe(device))?;
    }
    for problem in &survey.problems {
        writeln!(out, "{:8}unavailable: {}.\n{:8}{}.", problem.id(), problem.cause, "", problem.cure)?;
    }
    Ok(())
}

fn describe(device: &DeviceInfo) -> String {
    let DeviceInfo { name, architecture, target, .. } = device;
    let memory = device.memory_bytes.map_or(String::new(), |bytes| format!(", {}", Bytes(bytes)));
    let integrated = if device.integrated { ", integrated" } else { "" };
    format!("{name}: {architecture}{memory}{integrated}; runs {target} code")
}

/// The first lines of a report about a device.
pub(super) fn report_heading(device: &DeviceInfo) -> String {
    let driver = device.driver.as_ref().map_or(String::new(), |driver| format!(", {driver}"));
    format!("any3d {VERSION} on {OS} {ARCH}{driver}\n{}  {}\n", device.id(), describe(device))
}

/// The start of a report about a device, in JSON.
pub(super) fn report_json(device: &DeviceInfo) -> Value {
    json!({ "version": VERSION, "system": format!("{OS} {ARCH}"), "device": device_json(device) })
}

fn device_json(device: &DeviceInfo) -> Value {
    json!({
        "id": device.id(),
        "backend": device.backend.to_string(),
        "name": device.name,
        "architecture": device.architecture,
        "target": device.target,
        "driver": device.driver,
        "memory_bytes": device.memory_bytes,
        "integrated": device.integrated,
    })
}

fn to_json(survey: &Survey) -> Value {
    let devices = survey.devices.iter().map(device_json);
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
