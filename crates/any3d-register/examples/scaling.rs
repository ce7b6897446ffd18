//! Prints the time and the peak memory of the cloud operations, on rolling ground with 10,000 points a square metre.
//!
//! ```sh
//! cargo run --release -p any3d-register --example scaling -- cuda 1000000 10000000
//! ```

use std::error::Error;
use std::time::Instant;

use any3d_cloud::{Distance, Index, Neighborhood, PointCloud};
use any3d_device::Random;
use any3d_register::{Icp, Method};
use any3d_runtime::{Device, Result};

const REPEATS: usize = 5;

fn hills(device: &Device, count: usize, seed: u64, shift: [f32; 3]) -> Result<PointCloud> {
    let side = (count as f32).sqrt() / 100.0;
    let point = |index: usize| {
        let [x, y, noise] =
            [0, 1, 2].map(|part| Random::new(seed).at(3 * index as u32 + part).uniform() - 0.5);
        let (x, y) = (x * side, y * side);
        [x + shift[0], y + shift[1], 0.4 * (1.3 * x).sin() * (1.7 * y).cos() + 0.003 * noise + shift[2]]
    };
    PointCloud::upload(device, &(0..count).map(point).collect::<Vec<_>>())
}

fn report<T>(device: &Device, name: &str, call: impl Fn() -> Result<T>) -> Result<()> {
    let mut times = Vec::new();
    device.take_peak_memory();
    let held = device.take_peak_memory();
    for _ in 0..=REPEATS {
        let start = Instant::now();
        call()?;
        device.synchronize()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times[1..].sort_by(f64::total_cmp);
    let megabytes = (device.take_peak_memory() - held) as f64 / 1e6;
    println!("  {name:20} {:9.2} ms {megabytes:7.0} MB", times[1 + REPEATS / 2]);
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let device = &Device::open(&arguments.next().ok_or("give a device, and then numbers of points")?)?;
    for count in arguments {
        println!("{count} points on {}", device.info().name);
        let ground = &hills(device, count.parse()?, 0, [0.0; 3])?;
        let moved = &hills(device, ground.len(), 1, [-0.03, 0.02, -0.01])?;
        let with_normals = || ground.with_estimated_normals(Neighborhood::nearest(30));
        report(device, "index", || Index::new(ground))?;
        report(device, "voxels", || ground.voxel_down_sample(0.02))?;
        report(device, "normals", with_normals)?;
        report(device, "statistical filter", || {
            Index::new(ground)?.statistical_inliers(20, 2.0, Distance::Plain)
        })?;
        report(device, "radius filter", || Index::new(ground)?.radius_inliers(10, 0.02))?;
        report(device, "DBSCAN", || Index::new(ground)?.dbscan(0.02, 10))?;
        let (target, icp) =
            (with_normals()?, Icp::new(0.1).method(Method::PointToPlane).tolerances(0.0, 0.0));
        report(device, "30 rounds of ICP", || icp.align(moved, &target))?;
    }
    Ok(())
}
