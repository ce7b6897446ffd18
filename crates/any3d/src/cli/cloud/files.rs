//! What the commands for clouds read, write and print.

use std::io::Write;
use std::path::Path;

use crate::Device;
use crate::cli::content::Content;
use crate::cli::convert::write_geometry;
use crate::cli::info::{Facts, print_facts};
use crate::cli::{DeviceChoice, Outcome};
use crate::cloud::PointCloud;
use crate::formats::{self, Error, ErrorKind, Geometry, GeometryEncoding, GeometryFormat};
use crate::geometry::{download_cloud, upload_cloud};

/// A file's vertices on a device.
pub(super) struct Input {
    pub cloud: PointCloud,
    /// What a cloud does not hold: faces, lines, the grid and the coordinate system.
    pub rest: Geometry,
}

impl Input {
    pub fn read(device: &Device, path: &Path, command: &str) -> crate::Result<Self> {
        let mut rest = match Content::read(path)? {
            Content::Geometry(geometry, _) => geometry,
            Content::Splats(..) => {
                let message = "this holds splats; `any3d convert --points` makes a cloud of them";
                return Err(Error::new(ErrorKind::Unsupported, message).in_file(path).into());
            }
            other => return Err(other.refusal(path, command).into()),
        };
        let cloud = upload_cloud(device, &rest)?;
        (rest.positions, rest.normals, rest.colors, rest.attributes) = Default::default();
        Ok(Self { cloud, rest })
    }

    /// A cloud with one point for each vertex, and all else that the file held.
    pub fn with_vertices(self, cloud: &PointCloud) -> crate::Result<Geometry> {
        let (mut geometry, Geometry { faces, lines, grid, las, .. }) = (download_cloud(cloud)?, self.rest);
        (geometry.faces, geometry.lines, geometry.grid, geometry.las) = (faces, lines, grid, las);
        Ok(geometry)
    }

    /// Other points, in the file's coordinate system.
    pub fn with_points(&self, cloud: &PointCloud) -> crate::Result<Geometry> {
        let mut geometry = download_cloud(cloud)?;
        geometry.las.clone_from(&self.rest.las);
        Ok(geometry)
    }

    /// Warns if the file is more than a cloud.
    pub fn warn_of_lost_faces(&self, path: &Path) {
        if !self.rest.faces.is_empty() || !self.rest.lines.is_empty() {
            eprintln!("warning: {}: only the vertices are used, and the result is a cloud", path.display());
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Common {
    /// Write PLY or PCD as text
    #[arg(long)]
    ascii: bool,
    /// Round the written positions to single precision
    #[arg(long)]
    float32: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    device: DeviceChoice,
}

impl Common {
    /// Opens the device, unless an output could not be written after all the work.
    pub fn open(&self, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> crate::Result<Device> {
        for path in outputs {
            let format = GeometryFormat::from_path(&path)?;
            if self.ascii && !format.encodings().contains(&GeometryEncoding::Ascii) {
                let message = format!(".{format} cannot be written as text, which `--ascii` asks for");
                return Err(Error::new(ErrorKind::Unsupported, message).in_file(path).into());
            }
            formats::check_writable(path.as_ref())?;
        }
        Ok(self.device.open()?)
    }

    pub fn write(&self, path: &Path, mut geometry: Geometry) -> formats::Result<()> {
        if self.float32 {
            geometry.positions = geometry.positions.to_f32().into_owned().into();
        }
        let options = self.ascii.then_some(GeometryEncoding::Ascii).map(Into::into).unwrap_or_default();
        write_geometry(path, &geometry, &options)
    }

    pub fn print(&self, facts: Facts, out: &mut impl Write) -> Outcome {
        print_facts(facts, self.json, out)
    }
}
