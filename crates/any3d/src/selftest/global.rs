//! The work that checks global registration and FilterReg.

use super::{Answer, signed_noise};
use crate::Device;
use crate::cloud::{PointCloud, Transform};
use crate::register::{FastGlobal, FilterReg, Ransac, Registration};
use crate::runtime::Result;

const LEN: u32 = 70;

/// Random points, and the same after a turn about the axis (1, 2, 3) by a quaternion with this real part.
fn pair(device: &Device, real: f64) -> Result<(PointCloud, PointCloud)> {
    let source = PointCloud::upload(device, signed_noise(3 * LEN as usize).as_chunks().0)?;
    let target = source.transformed(&Transform::rotation([real, 1.0, 2.0, 3.0])?)?;
    Ok((source, target))
}

fn add(answer: &mut Answer, name: &'static str, found: &Registration) -> Result<()> {
    answer.exact(name, &found.transform.matrix());
    answer.exact("its pairs", &found.correspondences.download()?);
    Ok(())
}

pub(super) fn from_correspondences(device: &Device) -> Result<Answer> {
    let (source, target) = pair(device, 2.0)?;
    // Every third pair is wrong.
    let pairs: Vec<_> = (0..LEN).map(|at| [at, if at % 3 == 0 { (at + 11) % LEN } else { at }]).collect();
    let (pairs, mut answer) = (device.upload(&pairs)?, Answer::default());
    let fast = FastGlobal::default().iterations(2).max_tuples(20);
    add(&mut answer, "the fast global pose", &fast.align(&source, &target, &pairs)?)?;
    add(
        &mut answer,
        "RANSAC's pose",
        &Ransac::new(0.05).max_iterations(40).align(&source, &target, &pairs)?,
    )?;
    Ok(answer)
}

pub(super) fn filterreg(device: &Device) -> Result<Answer> {
    let (source, target) = pair(device, 100.0)?;
    let found = FilterReg::default().sigma(0.2).max_iterations(2).align(&source, &target)?;
    let mut answer = Answer::default();
    add(&mut answer, "the pose", &found.registration)?;
    answer.exact("the width and the residual", &[found.sigma, found.residual]);
    Ok(answer)
}
