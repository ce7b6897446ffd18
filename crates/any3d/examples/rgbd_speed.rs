//! Prints the median times of fusion, tracking and stereo matching on real frames that are already on the device.
//!
//! ```sh
//! cargo run --release --example rgbd_speed -- cuda 20 ../shared/data/cloud
//! ```

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use any3d::cloud::Transform;
use any3d::formats::read_image;
use any3d::fusion::{ColorMode, RayCast, Settings, TsdfVolume};
use any3d::image::Image;
use any3d::stereo::SemiGlobalMatching;
use any3d::tracking::{KinectFusion, Odometry, Term};
use any3d::{Device, Recording, runtime};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Times each call, with the device idle before and after.
fn report<T>(
    device: &Device,
    name: &str,
    calls: usize,
    mut call: impl FnMut(usize) -> runtime::Result<T>,
) -> Result<()> {
    let mut times = Vec::new();
    for number in 0..calls {
        device.synchronize()?;
        let start = Instant::now();
        call(number)?;
        device.synchronize()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    println!("  {name:36} {:9.3} ms", times[calls / 2]);
    Ok(())
}

fn sequence(device: &Device, folder: &Path, repeats: usize) -> Result<()> {
    let recording = Recording::open(folder)?;
    let (files, camera) = (&recording.sequence.frames, &recording.intrinsics);
    let frames = files.iter().map(|files| recording.read(device, files));
    let frames = frames.collect::<any3d::Result<Vec<_>>>()?;
    let poses = recording.poses()?.into_iter().collect::<Option<Vec<_>>>().ok_or("a pose is missing")?;
    let new_volume = || TsdfVolume::scalable(device, Settings::new(0.01, 0.04).color(ColorMode::Rgb));
    println!("{}, in voxels of 1 cm with colour", folder.display());

    let (mut volume, len) = (new_volume()?, frames.len());
    report(device, "allocate and integrate a frame", len, |at| {
        volume.integrate(&frames[at], camera, &poses[at])
    })?;
    report(device, "cast a frame's rays", len, |at| volume.ray_cast(camera, &poses[at], RayCast::default()))?;
    report(device, "extract the mesh", repeats, |_| volume.extract_mesh())?;
    let mut tracker = KinectFusion::new(new_volume()?, camera, Odometry::for_model())?;
    tracker.add(&frames[0])?;
    report(device, "track and fuse a frame", len - 1, |at| tracker.add(&frames[at + 1]))?;
    report(device, "hybrid odometry", len - 1, |at| {
        Odometry::new(Term::HYBRID).align(&frames[at + 1], &frames[at], camera, &Transform::IDENTITY)
    })
}

fn stereo(device: &Device, folder: &Path, repeats: usize) -> Result<()> {
    let load = |side: &str| -> Result<Image<u8>> {
        let file = read_image(folder.join(format!("motorcycle_{side}.png")))?;
        let rgb: Vec<u8> =
            file.to_rgba8().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        Ok(Image::upload(device, &rgb, file.size[0] as usize, file.size[1] as usize, 3)?)
    };
    let (left, right) = (load("left")?, load("right")?);
    println!("semi-global matching on {} x {} pixels", left.width(), left.height());
    for (disparities, paths) in [(128, 8), (128, 4), (64, 8), (256, 8)] {
        let matching = SemiGlobalMatching::new().disparities(disparities).paths(paths);
        let name = format!("{disparities} disparities, {paths} paths");
        report(device, &name, repeats, |_| matching.compute(&left, &right))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let [_, device, repeats, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a device, a number of repeats and the folder of the data".into());
    };
    let (device, repeats, folder) =
        (Device::open(device)?, repeats.parse::<usize>()?.max(1), Path::new(folder));
    println!("on {}", device.info().name);
    sequence(&device, &folder.join("rgbd_redwood"), repeats)?;
    sequence(&device, &folder.join("rgbd_7scenes"), repeats)?;
    stereo(&device, &folder.join("stereo"), repeats)
}
