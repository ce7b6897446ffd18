//! Buffers, streams, the pool, and a caller's own memory.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use any3d::Device;
use any3d::primitives::{Reduction, exclusive_scan, reduce};
use any3d::runtime::{Allocator, Error, Memory, Result};
use any3d::surface::{Grid, MarchingCubes};
use any3d_suite::devices;

#[test]
fn buffers_keep_what_they_are_given() {
    for device in devices() {
        for len in [0, 1, 3, 100_001] {
            let values: Vec<u16> = (0..len).map(|index| (index * 7) as u16).collect();
            assert_eq!(device.upload(&values).unwrap().download().unwrap(), values, "{device}");
            assert_eq!(device.download(device.input(&values).unwrap().view()).unwrap(), values, "{device}");
            assert_eq!(device.zeros::<u16>(len).unwrap().download().unwrap(), vec![0; len], "{device}");
        }
    }
}

#[test]
fn running_out_of_memory_names_the_size_and_leaves_the_device_usable() {
    for device in devices() {
        let error = device.allocate::<f32>(1 << 44).unwrap_err();
        assert!(
            matches!(error, Error::OutOfMemory { .. }) && error.to_string().contains("64.0 TiB"),
            "{error}"
        );
        assert!(matches!(device.allocate::<u64>(usize::MAX), Err(Error::OutOfMemory { .. })));
        assert_eq!(reduce(&device, device.upload(&[2_u32, 3]).unwrap().view(), Reduction::Sum).unwrap(), 5);
    }
}

#[test]
fn the_pool_reuses_freed_memory_and_never_memory_in_use() {
    let device = Device::simulator(32, 0).unwrap();
    let first = device.allocate::<u8>(100_000).unwrap();
    let address = first.view().address();
    assert_ne!(device.allocate::<u8>(100_000).unwrap().view().address(), address);
    drop(first);
    assert_eq!(device.allocate::<u32>(24_990).unwrap().view().address(), address);
    assert_eq!((device.take_peak_memory(), device.take_peak_memory()), (200_000, 0));
}

#[test]
fn memory_of_another_device_is_refused() {
    let all = devices();
    for other in &all[1..] {
        for (holder, user) in [(&all[0], other), (other, &all[0])] {
            let values = holder.upload(&[1.0_f32]).unwrap();
            let error = reduce(user, values.view(), Reduction::Sum).unwrap_err().to_string();
            assert!(error.starts_with("`values` is on another device"), "{error}");
        }
    }
}

#[test]
fn threads_may_share_a_queue_or_take_their_own() {
    for device in devices() {
        std::thread::scope(|scope| {
            for thread in 1..=4_u32 {
                let device = if thread > 2 { device.new_stream().unwrap() } else { device.clone() };
                scope.spawn(move || {
                    for len in (1000..3000).step_by(500) {
                        let values = device.upload(&vec![thread; len]).unwrap();
                        let (offsets, total) = exclusive_scan(&device, values.view()).unwrap();
                        assert_eq!(total.wait().unwrap(), thread * len as u32);
                        assert!(
                            offsets
                                .download()
                                .unwrap()
                                .into_iter()
                                .eq((0..len as u32).map(|index| thread * index))
                        );
                    }
                });
            }
        });
    }
}

#[test]
fn a_callers_stream_and_pointer_can_be_adopted() {
    for device in devices() {
        let callers = device.new_stream().unwrap();
        let values = callers.upload(&[1.0_f32, 2.0, 4.0]).unwrap();
        // SAFETY: the stream and the buffer outlive their uses.
        let (adopted, view) = unsafe {
            let adopted = device.adopt_stream(callers.raw_stream().unwrap_or(0));
            let view = adopted.adopt::<f32>(values.view().address() + 4, 2);
            (adopted, view)
        };
        assert_eq!(reduce(&adopted, view, Reduction::Sum).unwrap(), 6.0, "{device}");
    }
}

/// Grants a number of allocations, and then refuses.
struct Rationed {
    source: Device,
    left: AtomicUsize,
}

// SAFETY: the memory comes from the same device and queue.
unsafe impl Allocator for Rationed {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        match self.left.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) {
            Ok(_) => Ok(self.source.allocate::<u8>(bytes)?.into_memory().unwrap()),
            Err(_) => Err(Error::OutOfMemory { device: "the ration".into(), bytes }),
        }
    }
}

#[test]
fn a_callers_allocator_may_fail_at_any_point() {
    let values: Vec<u8> = (0..27).map(|index| u8::from(index == 13)).collect();
    for device in devices() {
        let values = device.upload(&values).unwrap();
        let grid = Grid::new(values.view(), [3; 3]).unwrap();
        let attempt = |ration: usize| {
            let rationed =
                device.with_allocator(Arc::new(Rationed { source: device.clone(), left: ration.into() }));
            match MarchingCubes::at(0.5).normals(true).run(&rationed, &grid) {
                Err(Error::OutOfMemory { .. }) => None,
                other => Some((ration, other.unwrap().faces.len())),
            }
        };
        let (needed, faces) = (0..30).find_map(attempt).unwrap();
        assert!(needed > 3 && faces == 8, "{needed} allocations and {faces} faces on {device}");
    }
}
