//! Images, and what is made of RGB-D frames.

use any3d::cloud::Transform;
use any3d_suite_macros::example;

use crate::Result;
use crate::given::{self, Folder};

/// The first two frames of a recording and their camera, or `None` if the test is skipped.
fn recording() -> Option<(Vec<any3d::image::Rgbd>, any3d::image::Intrinsics)> {
    let _folder = Folder::with(&[("office", "cloud/rgbd_redwood")])?;
    let recording = any3d::Recording::open("office").unwrap();
    let frames = recording.sequence.frames[..2].iter();
    let frames = frames.map(|files| recording.read(&given::device(), files).unwrap()).collect();
    Some((frames, recording.intrinsics))
}

#[test]
fn images() -> Result {
    let files = [
        ("camera.json", "cloud/rgbd_redwood/camera_primesense.json"),
        ("depth.png", "cloud/rgbd_redwood/depth/00000.png"),
        ("color.jpg", "cloud/rgbd_redwood/color/00000.jpg"),
    ];
    let Some(_folder) = Folder::with(&files) else { return Ok(()) };
    example!("docs/images.md", 0);
    assert!(geometry::read_cloud(&device, "frame.ply")?.len() > 200_000);
    Ok(())
}

#[test]
fn fusion() -> Result {
    let Some((frames, intrinsics)) = recording() else { return Ok(()) };
    let device = given::device();
    let frames: Vec<_> = frames.into_iter().map(|frame| (frame, Transform::IDENTITY)).collect();
    example!("docs/fusion.md", 0);
    assert!(mesh.faces().len() > 10_000);
    Ok(())
}

#[test]
fn tracking() -> Result {
    let Some((frames, camera)) = recording() else { return Ok(()) };
    let [last_frame, frame] = <[_; 2]>::try_from(frames).ok().unwrap();
    let (device, last_pose) = (given::device(), Transform::IDENTITY);
    example!("docs/tracking.md", 0);
    assert_eq!(motion.status, Status::Tracked);
    Ok(())
}

#[test]
fn stereo() -> Result {
    let view = |shift: usize| {
        let noise = |pixel: usize| fastrand::Rng::with_seed((pixel + shift) as u64).u8(..);
        any3d::image::Image::upload(&given::device(), &Vec::from_iter((0..96 * 32).map(noise)), 96, 32, 1)
    };
    let (left, right) = (view(0)?, view(5)?);
    example!("docs/stereo.md", 0);
    assert!((disparity.download()?[16 * 96 + 70] - 5.0).abs() < 0.5);
    Ok(())
}
