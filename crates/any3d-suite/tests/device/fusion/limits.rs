use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use any3d::Device;
use any3d::cloud::Transform;
use any3d::fusion::{ColorMode, Integration, Pose, RayCast, Settings, TsdfVolume};
use any3d::image::{Image, Intrinsics, Rgbd};
use any3d::runtime::{Allocator, Error, Memory, Result};
use any3d_suite::{cpu, devices};

use super::scene::*;

#[test]
fn frames_without_depth_or_tracking_are_reported_and_change_nothing() {
    let pose = poses()[0];
    let (depths, colors) = render(&pose, 0.0);
    let void = [0.0, -1.0, f32::NAN, f32::INFINITY].into_iter().cycle().take(depths.len()).collect();
    let (void, sound) = ((void, colors.clone()), (depths, colors));
    for device in devices() {
        for volume in [scalable(&device), uniform(&device, settings())] {
            let mut volume = fused(volume, &[pose]);
            let before = (mesh_of(&volume), volume.block_count());
            let [void, sound] = [&void, &sound].map(|images| frame(&device, images, ColorMode::Rgb));
            assert_eq!(volume.integrate(&void, &CAMERA, &pose).unwrap(), Integration::NoDepth);
            let rigid = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, -1.0];
            for (rows, lost) in [(rigid, 1), ([f32::NAN; 12], 0)] {
                let (rows, lost) = (device.upload(&rows).unwrap(), device.upload(&[lost]).unwrap());
                let pose = Pose::OnDevice { rows: rows.view(), lost: lost.view() };
                assert_eq!(volume.integrate(&sound, &CAMERA, pose).unwrap(), Integration::Lost);
                let maps = volume.ray_cast(&CAMERA, pose, RayCast::default()).unwrap();
                assert!(maps.depth.download().unwrap().iter().all(|&depth| depth == 0.0));
            }
            assert!(before == (mesh_of(&volume), volume.block_count()));
        }
    }
}

#[test]
fn extreme_depths_and_lenses_do_no_harm() {
    let (depths, colors) = render(&poses()[0], 0.0);
    let extremes = [f32::MAX, 1e30, 1e-40, 1e6].into_iter().cycle().take(depths.len()).collect();
    let images = (extremes, colors);
    for device in devices() {
        let mut volume = fused(scalable(&device), &poses()[..1]);
        for lens in [CAMERA, Intrinsics { fx: 1e-40, fy: 1e30, ..CAMERA }] {
            let outcome =
                volume.integrate(&frame(&device, &images, ColorMode::Rgb), &lens, &poses()[0]).unwrap();
            assert!(matches!(outcome, Integration::Fused { pixels, .. } if pixels == depths.len()));
            let maps = volume.ray_cast(&lens, &poses()[0], RayCast::default()).unwrap();
            assert!(maps.depth.download().unwrap().iter().all(|depth| depth.is_finite()));
        }
        assert!(mesh_of(&volume).0.concat().as_flattened().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn memory_follows_the_area_and_not_the_extent() {
    let camera = Intrinsics { width: 200, height: 200, fx: 200.0, fy: 200.0, cx: 99.5, cy: 99.5 };
    let walls = |depth: f32, places: &[f64]| {
        let wall =
            Rgbd::new(Image::upload(&cpu(), &vec![depth; 200 * 200], 200, 200, 1).unwrap(), None).unwrap();
        let mut volume = TsdfVolume::scalable(&cpu(), Settings::new(0.01, 0.04)).unwrap();
        for &place in places {
            _ = volume.integrate(&wall, &camera, &Transform::shift([place; 3])).unwrap();
        }
        assert!(volume.memory_bytes() < 7000 * volume.block_count());
        let area = volume.extract_mesh().unwrap().area().unwrap();
        assert!((area / f64::from(depth * depth) / places.len() as f64 - 1.0).abs() < 0.03, "{area}");
        volume.block_count() as f64 / area
    };
    // A wall's band lies in two layers of blocks, of which 156 cover a square metre.
    for per_area in [walls(2.0, &[0.0]), walls(4.0, &[0.0]), walls(2.0, &[0.0, 2000.0, -2000.0])] {
        assert!((300.0..400.0).contains(&per_area), "{per_area}");
    }
}

/// A device with so many bytes left.
struct Small {
    source: Device,
    left: Arc<AtomicUsize>,
}

struct Lent {
    memory: Box<dyn Memory>,
    bytes: usize,
    left: Arc<AtomicUsize>,
}

impl Memory for Lent {
    fn address(&self) -> u64 {
        self.memory.address()
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.left.fetch_add(self.bytes, Ordering::Relaxed);
    }
}

#[allow(unsafe_code)]
// SAFETY: the memory is that of the same device's pool.
unsafe impl Allocator for Small {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let taken =
            self.left.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        taken.map_err(|_| Error::OutOfMemory { device: "a small device".into(), bytes })?;
        let memory = self.source.allocate::<u8>(bytes)?.into_memory().unwrap();
        Ok(Box::new(Lent { memory, bytes, left: self.left.clone() }))
    }
}

#[test]
fn a_full_volume_gives_an_error_and_keeps_what_it_has() {
    let images = render(&poses()[0], 0.0);
    let pose = |ball: usize| Transform::shift([2.0 * ball as f64, 0.0, 0.0]);
    let add = |volume: &mut TsdfVolume, ball| {
        volume.integrate(&frame(volume.device(), &images, ColorMode::Rgb), &CAMERA, &pose(ball))
    };
    for device in devices() {
        let small =
            device.with_allocator(Arc::new(Small { source: device.clone(), left: Arc::new(900_000.into()) }));
        let limited = TsdfVolume::scalable(&device, Settings { max_blocks: 30, ..settings() }).unwrap();
        for (mut volume, cause) in [(scalable(&small), "a small device"), (limited, "max_blocks")] {
            let (balls, error) =
                (0..20).find_map(|ball| Some((ball, add(&mut volume, ball).err()?))).unwrap();
            assert!(balls > 0 && error.to_string().contains(cause), "{error} after {balls}");
            assert!(matches!(add(&mut volume, 0).unwrap(), Integration::Fused { new_blocks: 0, .. }));

            let mut roomy = scalable(&cpu());
            (0..balls).chain([0]).for_each(|ball| _ = add(&mut roomy, ball).unwrap());
            assert!(mesh_of(&volume) == mesh_of(&roomy) && !mesh_of(&roomy).1.is_empty());
        }
    }
}

#[test]
fn a_copy_changes_on_its_own() {
    let volume = fused(scalable(&cpu()), &poses()[..1]);
    let (before, copy) = (mesh_of(&volume), fused(volume.try_clone().unwrap(), &poses()[1..]));
    assert!(mesh_of(&copy) == mesh_of(&fused(scalable(&cpu()), &poses())) && mesh_of(&volume) == before);
}

#[test]
fn bad_arguments_are_named() {
    let (device, pose) = (cpu(), poses()[0]);
    let make = |settings| TsdfVolume::scalable(&device, settings).err();
    let add = |mode, camera, pose: Transform| {
        scalable(&device).integrate(&frame(&device, &render(&poses()[0], 0.0), mode), &camera, &pose).err()
    };
    let mirror =
        Transform::from_parts([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]).unwrap();
    let backwards = RayCast { min_depth: 2.0, max_depth: 1.0, ..RayCast::default() };
    for (name, error) in [
        ("voxel_size", make(Settings::new(0.0, 1.0))),
        ("truncation", make(Settings::new(0.01, f64::NAN))),
        ("truncation", make(Settings::new(0.01, 1.0))),
        ("origin", make(settings().origin([f64::INFINITY; 3]))),
        ("max_weight", make(Settings { max_weight: 0.0, ..settings() })),
        ("resolution", TsdfVolume::uniform(&device, settings(), [8, 0, 8]).err()),
        ("resolution", TsdfVolume::uniform(&device, settings(), [1 << 20; 3]).err()),
        ("frame", add(ColorMode::Gray, CAMERA, pose)),
        ("intrinsics", add(ColorMode::Rgb, Intrinsics::PRIME_SENSE, pose)),
        ("pose", add(ColorMode::Rgb, CAMERA, mirror)),
        ("pose", add(ColorMode::Rgb, CAMERA, Transform::shift([1e9; 3]))),
        ("min_depth", scalable(&device).ray_cast(&CAMERA, &pose, backwards).err()),
    ] {
        assert!(error.expect(name).to_string().contains(name));
    }
}
