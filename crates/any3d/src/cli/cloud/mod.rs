//! The commands for point clouds.

mod cluster;
mod downsample;
mod files;
mod filter;
mod matrix;
mod normals;
mod plane;
mod register;
mod sample;

use std::io::Write;

use super::Outcome;
use crate::cloud::{Index, PointCloud};
use crate::runtime;

/// A cloud is far from the origin at so many times its radius.
const FAR: f64 = 100.0;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Find the pose that takes one cloud onto another, from any start
    Register(Box<register::Arguments>),
    /// Thin a cloud by voxels, by a stride or to its farthest points
    Downsample(downsample::Arguments),
    /// Remove a cloud's outliers, crop it or smooth it
    Filter(Box<filter::Arguments>),
    /// Estimate and orient a cloud's normals
    Normals(normals::Arguments),
    /// Label a cloud's clusters, with DBSCAN
    Cluster(cluster::Arguments),
    /// Find a cloud's largest plane, and split the cloud by it
    Plane(plane::Arguments),
    /// Draw a cloud from a mesh's surface
    Sample(sample::Arguments),
}

pub(super) fn run(command: &Command, out: &mut impl Write) -> Outcome {
    match command {
        Command::Register(arguments) => register::run(arguments, out),
        Command::Downsample(arguments) => downsample::run(arguments, out),
        Command::Filter(arguments) => filter::run(arguments, out),
        Command::Normals(arguments) => normals::run(arguments, out),
        Command::Cluster(arguments) => cluster::run(arguments, out),
        Command::Plane(arguments) => plane::run(arguments, out),
        Command::Sample(arguments) => sample::run(arguments, out),
    }
}

/// The length that the user gave, or else so many times the usual distance between the cloud's neighbours.
fn length(given: Option<f64>, spacings: f64, index: &Index) -> runtime::Result<f64> {
    if let Some(length) = given {
        return Ok(length);
    }
    // A cloud in which each point has many duplicates has no spacing.
    let fallback = index.cloud().middle()?.1 / 100.0;
    let spacing = [index.spacings()?.usual, fallback].into_iter().find(|&length| length > 0.0);
    Ok(spacings * spacing.unwrap_or(1.0))
}

/// A cloud to make new points from. Far from the origin, float32 can hold whole metres and little between them.
fn precise(cloud: &PointCloud) -> runtime::Result<PointCloud> {
    let (middle, radius) = cloud.middle()?;
    if middle.iter().any(|value| value.abs() > FAR * radius) { cloud.to_f64() } else { Ok(cloud.clone()) }
}
