//! Clouds from scans, and scans from clouds and from depth.

use std::f64::consts::PI;
use std::sync::Arc;

use any3d_cloud::{Attribute, ElementType, PointCloud, Transform, check};
use any3d_image_kernels::laser::{BinPoints, Bins, PlaceReturns};
use any3d_runtime::{Error, Result};

use super::{LaserScans, room};
use crate::convert::interval;
use crate::project::parts;
use crate::{Image, Intrinsics, KERNELS, Projection, Rgbd};

/// The bits of a positive NaN, which are above those of every range.
const NO_RETURN: u32 = 0x7fc0_0000;

/// How points become scans: each beam takes the nearest point in its wedge and layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slicing {
    /// The angle of a wedge, in radians.
    pub angle_increment: f64,
    /// Where the wedges start and end, from -pi to pi. The last may be cut short.
    pub angles: [f64; 2],
    /// The least and the greatest z of a point, in the scanner's frame.
    pub heights: [f64; 2],
    /// The number of equal layers between those, each of which gives a scan.
    pub layers: usize,
    /// The least and the greatest distance of a point from the scanner's z axis.
    pub ranges: [f64; 2],
}

impl Slicing {
    /// One layer, all round and at any distance.
    pub fn new(angle_increment: f64, heights: [f64; 2]) -> Self {
        Self { angle_increment, angles: [-PI, PI], heights, layers: 1, ranges: [0.0, f64::INFINITY] }
    }
}

/// The length of a finite interval.
fn span(name: &'static str, [low, high]: [f64; 2]) -> Result<f64> {
    check::finite(name, &[low, high])?;
    match low < high {
        true => Ok(high - low),
        false => Err(Error::argument(name, format!("must be in ascending order, not {low} and {high}"))),
    }
}

fn bins([low, high]: [f64; 2], size: f64, count: usize) -> Bins {
    Bins { low: low as f32, high: high as f32, size: size as f32, count: count as u32 }
}

impl LaserScans {
    /// What a scanner with this pose sees of a cloud. Each beam lies in the middle of its wedge and layer.
    pub fn from_cloud(cloud: &PointCloud, pose: &Transform, slicing: Slicing) -> Result<Self> {
        let Slicing { angles, heights, layers, .. } = slicing;
        let (device, wedge) = (cloud.device(), check::positive("angle_increment", slicing.angle_increment)?);
        // An increment that divides the span but for rounding adds no wedge.
        let steps = (span("angles", angles)? / wedge * (1.0 - 1e-7)).ceil() as usize;
        // The slack admits pi as float32 or four decimals have it.
        if angles.iter().any(|angle| angle.abs() > PI + 1e-4) {
            return Err(Error::argument("angles", format!("must be from -pi to pi, not {angles:?}")));
        }
        let thickness = span("heights", heights)? / check::at_least_one("layers", layers)? as f64;
        let [low, high] = interval("ranges", slicing.ranges[0], slicing.ranges[1])?;
        let (turn, shift) = parts(&(pose.inverse()? * Transform::shift(cloud.origin())));
        let mut ranges = device.upload(&vec![NO_RETURN; room(steps, layers)?])?;
        let kernel = BinPoints {
            points: cloud.view(),
            turn,
            shift,
            angles: bins(angles, wedge, steps),
            heights: bins(heights, thickness, layers),
            low,
            high: high.min(f32::MAX),
            ranges: ranges.out(),
        };
        device.map(&KERNELS, cloud.len(), kernel)?;
        let height = |layer| heights[0] + (layer as f64 + 0.5) * thickness;
        Ok(Self {
            ranges: Arc::new(ranges.cast()),
            intensities: None,
            origins: (0..layers).map(|layer| *pose * Transform::shift([0.0, 0.0, height(layer)])).collect(),
            oldest_slot: 0,
            steps,
            angles: [0.5, steps as f64 - 0.5].map(|step| angles[0] + step * wedge),
        })
    }

    /// What a scanner in a camera's place sees of its depths, with x ahead, y to the left and z up.
    ///
    /// The origins are in the camera's frame.
    pub fn from_depth(depth: &Image<f32>, intrinsics: &Intrinsics, slicing: Slicing) -> Result<Self> {
        let projection = Projection { keeps_holes: true, ..Projection::default() };
        let pose = Transform::from_parts([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]], [0.0; 3])?;
        Self::from_cloud(&Rgbd::new(depth.clone(), None)?.to_cloud(intrinsics, projection)?, &pose, slicing)
    }

    /// The returns in the world, from the oldest, with any intensities as the attribute `intensity`.
    pub fn to_cloud(&self) -> Result<PointCloud> {
        let mut cloud = self.beam_ends()?;
        if let Some(intensities) = self.intensities()? {
            cloud = cloud.with_attribute(Attribute::new(
                "intensity",
                ElementType::F32,
                1,
                intensities.cast(),
            )?)?;
        }
        cloud.select(&cloud.finite(true, true)?)
    }

    /// The same, with any intensities as grey colours instead.
    pub fn to_grey_cloud(&self) -> Result<PointCloud> {
        let mut cloud = self.beam_ends()?;
        if let Some(intensities) = self.intensities()? {
            let greys = Image::new(intensities, self.steps, self.len(), 1)?.rgb_samples()?;
            cloud = cloud.with_colors(Some(Arc::new(greys.cast())))?;
        }
        cloud.select(&cloud.finite(true, true)?)
    }

    fn beam_ends(&self) -> Result<PointCloud> {
        let (device, ranges) = (self.device(), self.ranges()?);
        let (turns, eyes): (Vec<_>, Vec<_>) = self.origins().map(parts).unzip();
        let (turns, eyes, mut points) =
            (device.input(&turns)?, device.input(&eyes)?, device.allocate::<[f32; 3]>(ranges.len())?);
        let (beams, turns, eyes) = (self.beams(ranges.view()), turns.view(), eyes.view());
        device.map(
            &KERNELS,
            ranges.len(),
            PlaceReturns { beams, turns, eyes, points: points.out().cast() },
        )?;
        PointCloud::new(points)
    }
}
