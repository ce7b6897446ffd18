//! `any3d bench`.
//!
//! Each figure is a median wall time, with the input on the device and the queue empty before and after.
//! A cold call finds the memory pool empty.

mod cubes;
mod sort;
mod viewer;

use std::io::Write;
use std::num::NonZeroUsize;
use std::time::Instant;

use serde_json::Value;

use super::devices::{report_heading, report_json};
use super::{DeviceChoice, Outcome};
use crate::Device;
use crate::runtime::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    device: DeviceChoice,
    /// The number of calls that each median is taken over
    #[arg(long, default_value = "30")]
    repeats: NonZeroUsize,
    /// Time the viewer instead: 1080p frames of 1M splats, 10M points and 2M triangles
    #[arg(long)]
    viewer: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One workload's figures, in both forms.
struct Row {
    text: String,
    json: Value,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let (device, repeats) = (arguments.device.open()?, arguments.repeats.get());
    let mut print = |line: &str| if arguments.json { Ok(()) } else { writeln!(out, "{line}") };
    print(&report_heading(device.info()))?;

    let fields = [("blob", 256), ("blob", 512), ("gyroid", 256), ("gyroid", 512)];
    let mut meshes =
        fields.into_iter().map(|(shape, side)| Ok(cubes::measure(&device, shape, side, repeats)?));
    let mut sorts = [1 << 20, 1 << 24].into_iter().map(|count| Ok(sort::measure(&device, count, repeats)?));
    let mut frames =
        viewer::WORKLOADS.into_iter().map(|(kind, count)| viewer::measure(&device, kind, count, repeats));
    let tables: Vec<(_, &mut dyn Iterator<Item = crate::Result<Row>>)> = match arguments.viewer {
        true => vec![(viewer::HEADING, &mut frames)],
        false => vec![(cubes::HEADING, &mut meshes), (sort::HEADING, &mut sorts)],
    };
    let mut workloads = Vec::new();
    for (heading, rows) in tables {
        print(heading)?;
        for row in rows {
            let Row { text, json } = row?;
            print(&text)?;
            workloads.push(json);
        }
    }
    if arguments.json {
        let mut report = report_json(device.info());
        report["workloads"] = workloads.into();
        writeln!(out, "{report:#}")?;
    }
    Ok(())
}

fn median_ms<T>(device: &Device, repeats: usize, cold: bool, call: impl Fn() -> Result<T>) -> Result<f64> {
    let time = |_| {
        if cold {
            device.release_cached_memory();
        }
        device.synchronize()?;
        let start = Instant::now();
        let _result = call()?;
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let warm_up = repeats / 6;
    let mut times = (0..warm_up + repeats).map(time).collect::<Result<Vec<_>>>()?.split_off(warm_up);
    times.sort_by(f64::total_cmp);
    Ok(times[repeats / 2])
}
