//! Keeps a capture's photos where there is room: on the device, on the host, or in their files.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;

use super::Options;
use crate::formats::{self, Camera, View};
use crate::runtime::Backend;
use crate::train::{Method, Photo};
use crate::{Device, Result};

/// The most photos that are read ahead of their steps.
pub(super) const READ_AHEAD: u32 = 8;

/// What the host is taken to have free, where it does not say.
const USUAL_FREE_BYTES: usize = 8 << 30;

enum Place {
    Device(Photo),
    Host(Box<formats::Photo>),
    File,
}

/// The bytes that are left for photos in one place.
struct Budget(AtomicUsize);

impl Budget {
    fn takes(&self, photo: &formats::Photo) -> bool {
        self.0.try_update(Relaxed, Relaxed, |left| left.checked_sub(size_of_val(&photo.pixels[..]))).is_ok()
    }
}

fn free_host_bytes() -> usize {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let in_machine = read("/proc/meminfo")
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:")?.trim_end_matches("kB").trim().parse().ok());
    let in_container = read("/sys/fs/cgroup/memory.max").trim().parse().unwrap_or(usize::MAX);
    in_machine.map_or(USUAL_FREE_BYTES, |kibibytes: usize| kibibytes << 10).min(in_container)
}

#[derive(Clone, Copy)]
struct Loading {
    downscale: f64,
    undistorts: bool,
}

impl Loading {
    fn load(self, view: &View) -> formats::Result<formats::Photo> {
        view.load(self.downscale, self.undistorts)
    }
}

pub(super) struct Photos {
    device: Device,
    loading: Loading,
    views: Vec<View>,
    places: Vec<Place>,
    /// The camera of each photo as it is loaded.
    pub cameras: Vec<Camera>,
    ahead: VecDeque<(usize, JoinHandle<formats::Result<formats::Photo>>)>,
}

fn upload(device: &Device, photo: &formats::Photo) -> Result<Photo> {
    Ok(Photo::upload(device, &photo.pixels, photo.mask.as_deref())?)
}

impl Photos {
    /// Reads them all, so that a damaged one shows before any time is spent. The first `often` are worth keeping.
    pub fn load(device: &Device, views: Vec<View>, often: usize, options: &Options) -> Result<Self> {
        let loading = Loading {
            downscale: options.downscale,
            undistorts: options.settings.method != Method::Unscented,
        };
        let (host_bytes, info) = (free_host_bytes() / 2, device.info());
        let on_device =
            options.photo_memory.unwrap_or(info.memory_bytes.map_or(host_bytes, |bytes| bytes / 4));
        let [on_device, on_host] = [on_device, if info.backend == Backend::Cpu { 0 } else { host_bytes }]
            .map(|bytes| Budget(bytes.into()));
        let keep = |(nth, view): (usize, &View)| -> Result<_> {
            let photo = loading.load(view)?;
            Ok(match photo.camera {
                camera if nth >= often => (Place::File, camera),
                camera if on_device.takes(&photo) => (Place::Device(upload(device, &photo)?), camera),
                camera if on_host.takes(&photo) => (Place::Host(Box::new(photo)), camera),
                camera => (Place::File, camera),
            })
        };
        let (places, cameras) = views.par_iter().enumerate().map(keep).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), loading, views, places, cameras, ahead: VecDeque::new() })
    }

    pub fn name(&self, nth: usize) -> &str {
        &self.views[nth].name
    }

    /// Starts reading a photo that will be needed soon, if it is not in memory.
    pub fn expect(&mut self, nth: usize) {
        if matches!(self.places[nth], Place::File) && self.ahead.iter().all(|&(known, _)| known != nth) {
            if self.ahead.len() > READ_AHEAD as usize {
                self.ahead.pop_front();
            }
            let (loading, view) = (self.loading, self.views[nth].clone());
            self.ahead.push_back((nth, thread::spawn(move || loading.load(&view))));
        }
    }

    pub fn get(&mut self, nth: usize) -> Result<Photo> {
        match &self.places[nth] {
            Place::Device(photo) => Ok(photo.clone()),
            Place::Host(photo) => upload(&self.device, photo),
            Place::File => {
                let reading = self
                    .ahead
                    .iter()
                    .position(|&(known, _)| known == nth)
                    .and_then(|at| self.ahead.remove(at));
                let photo = match reading {
                    Some((_, thread)) => {
                        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    }
                    None => self.loading.load(&self.views[nth]),
                };
                upload(&self.device, &photo?)
            }
        }
    }
}
