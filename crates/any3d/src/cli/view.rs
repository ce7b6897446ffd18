//! `any3d view`, and the `--view` of other commands.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::interrupt::Interrupt;
use super::{DeviceChoice, Outcome};
use crate::Device;
use crate::viewer::{Item, Listen, Viewer, tell_apart};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Splats, scenes, meshes, point clouds, line sets, voxel grids, volumes or captures, to be seen together
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
struct Place {
    /// The address to listen on. Any but the default lets other machines in, unencrypted [default: 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// The port to listen on, or 0 for any [default: the first free one from 8330]
    #[arg(long)]
    port: Option<u16>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Viewer")]
#[command(mut_arg("host", |host| host.requires("view")), mut_arg("port", |port| port.requires("view")))]
pub(super) struct Watching {
    /// Show the work in a browser as it goes, and the result until Ctrl-C
    #[arg(long)]
    view: bool,
    #[command(flatten)]
    place: Place,
}

impl Place {
    /// Gives the address.
    fn serve(&self, viewer: &Viewer) -> crate::Result<String> {
        let mut listen = Listen::default();
        (listen.host, listen.port) = (self.host.clone().unwrap_or(listen.host), self.port);
        viewer.serve(&listen)
    }
}

/// Says how to reach the viewer from elsewhere, or that others can.
fn advise(viewer: &Viewer) {
    let Some(socket) = viewer.socket() else { return };
    if !socket.ip().is_loopback() {
        eprintln!("warning: other machines can reach {socket}, and whoever sees the traffic sees the token");
    } else if std::env::var_os("SSH_CONNECTION").is_some() {
        eprintln!(
            "Over SSH, first run this on your own machine: ssh -N -L {}:{socket} THIS_MACHINE",
            socket.port()
        );
    }
}

impl Watching {
    /// A viewer that is being served, if one is wanted. On a GPU its frames do not queue behind the work.
    pub fn start(&self, device: &Device, title: &str) -> crate::Result<Option<Viewer>> {
        if !self.view {
            return Ok(None);
        }
        let viewer = Viewer::new(&device.new_stream()?);
        viewer.set_title(title);
        viewer.set_closable(false);
        viewer.set_status("Loading", None);
        eprintln!("Watch at {}", self.place.serve(&viewer)?);
        advise(&viewer);
        Ok(Some(viewer))
    }
}

/// Serves until Ctrl-C, or until a page closes the viewer.
pub(super) fn linger(viewer: &Viewer, interrupt: &Interrupt, out: &mut impl Write) -> io::Result<()> {
    out.flush()?;
    viewer.set_closable(true);
    eprintln!("The viewer runs until Ctrl-C.");
    while !interrupt.is_asked() && !viewer.wait(Duration::from_millis(100)) {}
    Ok(())
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let viewer = Viewer::new(&arguments.device.open()?);
    // A port that is taken is told of before the files, which may be large.
    let (address, mut items) = (arguments.place.serve(&viewer)?, Vec::new());
    for path in &arguments.files {
        let item = Item::read(viewer.device(), path).map_err(|error| match error {
            crate::Error::Runtime(error) => format!("{}: {error}", path.display()),
            error => error.to_string(),
        })?;
        item.warnings.iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
        items.push(item);
    }
    tell_apart(&mut items);
    items.into_iter().for_each(|item| _ = viewer.add(item));
    let interrupt = Interrupt::catch()?;
    writeln!(out, "Rendering on {}. Open {address}", viewer.device())?;
    advise(&viewer);
    Ok(linger(&viewer, &interrupt, out)?)
}
