//! Binning in a room that is given, with no wait for the device.

use any3d::Device;
use any3d::splat::{Binner, Blender, Method, Order, Plan};
use any3d_suite::devices;

use super::case::Case;
use super::methods;

/// The colours from the lists of `bin`, and from those of `bin_within` with its plan.
fn blended(case: &Case, device: &Device, room: usize) -> ([Vec<f32>; 2], Plan) {
    let (images, projector) = (case.poses.len(), case.renderer.projector);
    case.uploaded(device, |scene| {
        let rows = projector.project(device, &scene).unwrap();
        let (footprints, has_tight_boxes) =
            (case.footprints(&scene, &rows), matches!(projector.method, Method::Ewa));
        let binner = Binner { images, size: case.size, tile: case.renderer.tile, has_tight_boxes };
        let (within, plan) = binner.bin_within(device, room, rows.boxes(), &footprints).unwrap();
        let colors = [binner.bin(device, rows.boxes(), &footprints).unwrap(), within].map(|lists| {
            let order = Order::Binned(lists.view());
            let blender = Blender::new(images, case.size, footprints, order, rows.colors.view(), 3);
            blender.blend(device, false).unwrap().colors.download().unwrap()
        });
        (colors, plan.download().unwrap()[0])
    })
}

#[test]
fn enough_room_gives_the_same_images_and_too_little_gives_empty_lists() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 40, 2).viewed([70, 9], 60.0);
        let needed = blended(&case, &devices()[0], 0).1.needed;
        assert!(needed > 40, "{name} needs {needed}");
        for device in devices() {
            for (room, fits) in [(needed - 1, false), (needed, true), (needed + 3100, true)] {
                let ([wanted, found], plan) = blended(&case, &device, room as usize);
                let label = format!("{name} in room for {room} on {device}");
                assert_eq!([plan.needed, plan.entries], [needed, if fits { needed } else { 0 }], "{label}");
                assert!(wanted.iter().any(|&value| value > 0.5), "{label}");
                assert!(found == if fits { wanted } else { vec![0.0; wanted.len()] }, "{label}");
            }
        }
    }
}

#[test]
fn no_splats_need_no_room() {
    for device in devices() {
        for room in [0, 5] {
            let ([_, colors], plan) = blended(&Case::new(Default::default(), 0, 1).small(), &device, room);
            assert_eq!([plan.needed, plan.entries], [0, 0], "on {device}");
            assert!(colors == [0.0; 3 * 19 * 13], "on {device}");
        }
    }
}
