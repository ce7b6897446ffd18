//! What draws: some devices of one process, or one device on each rank of an MPI job.

use std::path::PathBuf;
use std::sync::Arc;

#[cfg(feature = "mpi")]
use crate::render::Mpi;
use crate::render::Ranks;
use crate::rendering::{Model, Style};
use crate::runtime::Bytes;
use crate::{Device, Result};

pub(super) struct Crew {
    pub devices: Vec<Device>,
    pub ranks: Option<Arc<dyn Ranks>>,
}

impl Crew {
    /// `names` is a list with commas.
    pub fn open(names: Option<&str>) -> Result<Self> {
        #[cfg(feature = "mpi")]
        if Mpi::is_launched() {
            let mpi = Mpi::open()?;
            let device = mpi.local_device(names).inspect_err(|error| mpi.abandon(&error.to_string()))?;
            return Ok(Self { devices: vec![device], ranks: Some(Arc::new(mpi)) });
        }
        let devices = match names {
            Some(names) => names.split(',').map(Device::open).collect::<crate::runtime::Result<_>>()?,
            None => vec![Device::open_default()?],
        };
        Ok(Self { devices, ranks: None })
    }

    /// Whether this process is the one that speaks and writes.
    pub fn leads(&self) -> bool {
        self.ranks.as_ref().is_none_or(|ranks| ranks.rank() == 0)
    }

    /// One for each device.
    pub fn read(&self, paths: &[PathBuf], style: &Style) -> Result<Vec<Model>> {
        match &self.ranks {
            Some(ranks) => Ok(vec![Model::read_part(ranks, &self.devices[0], paths, style)?]),
            None => Model::read_copies(&self.devices, paths, style),
        }
    }

    /// Names the devices. With ranks, it adds the memory that each holds now, which should be its scene's alone.
    pub fn describe(&self) -> Result<String> {
        let Some(ranks) = &self.ranks else {
            return Ok(Vec::from_iter(self.devices.iter().map(Device::to_string)).join(" and "));
        };
        let device = &self.devices[0];
        // The peak starts again from what is held.
        device.take_peak_memory();
        let line = format!(
            "\n  rank {}: {} of geometry and images on {device}",
            ranks.rank(),
            Bytes(device.take_peak_memory())
        );
        let lines = ranks.gather(line.as_bytes())?.concat();
        Ok(format!("{} ranks{}", ranks.count(), String::from_utf8_lossy(&lines)))
    }
}
