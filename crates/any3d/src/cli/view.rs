//! `any3d view`, and the `--view` of other commands.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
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

/// `eprintln!` would panic once a reader that wanted only the address, such as `grep -m 1`, has gone.
fn note(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Says how to reach the viewer from elsewhere, or that others can.
fn advise(viewer: &Viewer) {
    let Some(socket) = viewer.socket() else { return };
    if !socket.ip().is_loopback() {
        note(&format!(
            "warning: other machines can reach {socket}, and whoever sees the traffic sees the token"
        ));
    } else if std::env::var_os("SSH_CONNECTION").is_some() {
        let port = socket.port();
        note(&format!(
            "Over SSH, first run this on your own machine: ssh -N -L {port}:{socket} THIS_MACHINE"
        ));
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
        note(&format!("Watch at {}", self.place.serve(&viewer)?));
        advise(&viewer);
        Ok(Some(viewer))
    }
}

/// Serves until Ctrl-C, or until a page closes the viewer.
pub(super) fn linger(viewer: &Viewer, interrupt: &Interrupt, out: &mut impl Write) -> io::Result<()> {
    out.flush()?;
    viewer.set_closable(true);
    note("The viewer runs until Ctrl-C.");
    while !interrupt.is_asked() && !viewer.wait(Duration::from_millis(100)) {}
    Ok(())
}

/// If other files have its name, the end of its path from where their folders part.
fn longer_name(path: &Path, files: &[PathBuf]) -> Option<String> {
    let namesakes = files.iter().filter(|other| other.file_name() == path.file_name() && *other != path);
    let common = namesakes.map(|other| other.iter().zip(path).take_while(|(a, b)| a == b).count()).min()?;
    let end = PathBuf::from_iter(path.iter().skip(common));
    end.file_name().map(|_| end.display().to_string())
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let viewer = Viewer::new(&arguments.device.open()?);
    // A port that is taken is told of before the files, which may be large.
    let (address, mut items) = (arguments.place.serve(&viewer)?, Vec::new());
    for path in &arguments.files {
        let mut item = Item::read(viewer.device(), path).map_err(|error| match error {
            crate::Error::Runtime(error) => format!("{}: {error}", path.display()),
            error => error.to_string(),
        })?;
        item.warnings.iter().for_each(|warning| note(&format!("warning: {}: {warning}", path.display())));
        item.name = longer_name(path, &arguments.files).unwrap_or(item.name);
        items.push(item);
    }
    tell_apart(&mut items);
    items.into_iter().for_each(|item| _ = viewer.add(item));
    let interrupt = Interrupt::catch()?;
    writeln!(out, "Rendering on {}. Open {address}", viewer.device())?;
    advise(&viewer);
    Ok(linger(&viewer, &interrupt, out)?)
}
