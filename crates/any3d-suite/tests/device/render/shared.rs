//! Devices that share a frame give one device's picture.

use any3d::render::SharedFrame;
use any3d_suite::{cpu, devices};

use super::agreement::still_life;
use super::*;

/// Renders in some calls, and looks at the picture after each.
fn assert_shared(devices: &[Device], size: [usize; 2], bounces: u32, calls: &[u32]) {
    let (whole, camera) = still_life(&cpu(), true);
    let scenes = Vec::from_iter(devices.iter().map(|device| still_life(device, true).0));
    let mut alone = Frame::new(&cpu(), size, CHANNELS).unwrap();
    let (mut shared, settings) =
        (SharedFrame::new(devices, size, CHANNELS).unwrap(), Settings::with_bounces(bounces));
    for &samples in calls {
        alone.render(&whole, &camera, settings, samples).unwrap();
        shared.render(&scenes, &camera, settings, samples).unwrap();
        assert_eq!(shared.samples(), alone.samples());
        assert!(shared.rows().into_iter().flatten().eq(0..size[1]));
        assert!(everything(shared.frame().unwrap()) == everything(&alone), "{devices:?} differ from one");
    }
}

#[test]
fn all_devices_together_give_the_picture_of_one() {
    let mut devices = devices();
    devices.reverse();
    assert_shared(&devices, [5, 22], 1, &[1, 2]);
}

#[test]
fn bands_keep_their_means_as_they_move() {
    // The subject is in the middle, so the cuts do not stay.
    assert_shared(&[cpu(), cpu(), cpu()], [10, 61], 3, &[70, 0, 3, 1, 5, 2]);
}

#[test]
fn a_device_may_get_no_rows() {
    assert_shared(&[cpu(), cpu(), cpu()], [9, 3], 3, &[2, 1]);
}

#[test]
fn scenes_must_match_the_devices() {
    let (simulator, (scene, camera)) = (Device::simulator(32, 1).unwrap(), still_life(&cpu(), false));
    let mut frame = SharedFrame::new(&[cpu(), simulator], [8, 8], &[]).unwrap();
    let mut refusal =
        |scenes: &[&Scene]| frame.render(scenes, &camera, Settings::default(), 1).unwrap_err().to_string();
    assert!(refusal(&[&scene]).contains("`scenes`"));
    assert!(refusal(&[&scene, &scene]).contains("another device"));
    assert!(SharedFrame::new(&[], [8, 8], &[]).unwrap_err().to_string().contains("`devices` is empty"));
}
