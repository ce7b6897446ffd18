//! The `any3d` command, as a function that other fronts can call.

mod bench;
mod cloud;
mod content;
mod convert;
mod demo;
mod devices;
mod fuse;
mod info;
mod interrupt;
mod mesh;
mod parse;
mod render;
mod selftest;
mod train;
mod view;

use std::ffi::OsString;
use std::io;

use clap::Parser;

use crate::Device;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// 3D computing on any GPU: NVIDIA, AMD or none.
#[derive(Parser)]
#[command(name = "any3d", bin_name = "any3d", version)]
enum Command {
    /// Mesh, path-trace, register and train on a generated subject, with no data
    Demo(demo::Arguments),
    /// Extract the surface at a level of a volume, with marching cubes
    Mesh(Box<mesh::Arguments>),
    /// Fuse RGB-D frames, or the depths of trained splats, into a mesh
    Fuse(Box<fuse::Arguments>),
    /// Draw a scene, a mesh, a point cloud, a volume or splats
    Render(Box<render::Arguments>),
    /// Look at files in a browser, with the device rendering
    View(view::Arguments),
    #[command(flatten)]
    Cloud(cloud::Command),
    /// Convert splats, a point cloud or a mesh from one format to another
    Convert(convert::Arguments),
    /// Describe splats, a point cloud, a mesh, a scene, a field or a capture
    Info(info::Arguments),
    /// List the usable devices, and say why any other is missing
    Devices(devices::Arguments),
    /// Learn Gaussian splats from posed photos
    Train(Box<train::Arguments>),
    /// Check every kernel on a device against the CPU, and print a report
    Selftest(selftest::Arguments),
    /// Time a few fixed workloads on a device
    Bench(bench::Arguments),
}

/// Ctrl-C stopped a command, which kept its work. It says how to go on.
#[derive(Debug, thiserror::Error)]
#[error("interrupted: {0}")]
struct Interrupted(String);

#[derive(clap::Args)]
struct DeviceChoice {
    /// auto, cpu, cuda[:N] or hip[:N] [default: $ANY3D_DEVICE, or auto]
    #[arg(long)]
    device: Option<String>,
}

impl DeviceChoice {
    fn open(&self) -> crate::runtime::Result<Device> {
        self.device.as_deref().map_or_else(Device::open_default, Device::open)
    }
}

/// Runs the command with these arguments, the program's name first, and returns its exit status:
/// 0 for success, 1 for a failure, 2 for wrong usage and 130 after Ctrl-C.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let mut out = io::stdout().lock();
    let outcome = match Command::try_parse_from(arguments) {
        Ok(Command::Demo(arguments)) => demo::run(&arguments, &mut out),
        Ok(Command::Mesh(arguments)) => mesh::run(&arguments, &mut out),
        Ok(Command::Fuse(arguments)) => fuse::run(&arguments, &mut out),
        Ok(Command::Render(arguments)) => render::run(&arguments, &mut out),
        Ok(Command::View(arguments)) => view::run(&arguments, &mut out),
        Ok(Command::Cloud(command)) => cloud::run(&command, &mut out),
        Ok(Command::Convert(arguments)) => convert::run(&arguments, &mut out),
        Ok(Command::Info(arguments)) => info::run(&arguments, &mut out),
        Ok(Command::Devices(arguments)) => devices::run(&arguments, &mut out),
        Ok(Command::Train(arguments)) => train::run(&arguments, &mut out),
        Ok(Command::Selftest(arguments)) => selftest::run(&arguments, &mut out),
        Ok(Command::Bench(arguments)) => bench::run(&arguments, &mut out),
        Err(usage) => {
            _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    match outcome {
        Ok(()) => 0,
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) if error.is::<Interrupted>() => {
            eprintln!("{error}");
            130
        }
        Err(error) => {
            // In one write, or the messages of several ranks would mix.
            let line = format!("error: {error}\n");
            eprint!("{line}");
            1
        }
    }
}
