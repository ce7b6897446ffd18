//! Binning, lists for whole tiles, and the hits in those.

use std::collections::HashSet;

use any3d::Device;
use any3d::runtime::{Backend, In};
use any3d::splat::{
    Binner, Blender, Depth, Footprints, Method, Order, Renderer, RowBoxes, TileGrid, list_hits,
};
use any3d_suite::devices;
use fastrand::Rng;

use super::case::{Case, uniform};
use super::outcome::{assert_image, assert_near};
use super::run::{floats, image_floats};
use super::{check, methods, reference};

/// The starts and the rows of the binned lists, after a check of the order of the cells.
fn binned(case: &Case, device: &Device) -> Vec<u32> {
    let (images, projector) = (case.poses.len(), case.renderer.projector);
    let words = case.uploaded(device, |scene| {
        let rows = projector.project(device, &scene).unwrap();
        let has_tight_boxes = matches!(projector.method, Method::Ewa);
        let binner = Binner { images, size: case.size, tile: case.renderer.tile, has_tight_boxes };
        binner.bin(device, rows.boxes(), &case.footprints(&scene, &rows)).unwrap().download().unwrap()
    });
    let cells = images * case.size.map(|side| side.div_ceil(32) as usize).iter().product::<usize>();
    let (starts, rest) = words.split_at(cells + 1);
    let (order, rows) = rest.split_at(cells);
    assert_eq!(order.iter().copied().collect::<HashSet<_>>(), (0..cells as u32).collect());
    let lens: Vec<_> =
        order.iter().map(|&cell| 1 + starts[cell as usize + 1] - starts[cell as usize]).collect();
    assert!(device.info().backend == Backend::Cpu || lens.windows(2).all(|pair| 8 * pair[1] <= 9 * pair[0]));
    [starts, &rows[..starts[cells] as usize]].concat()
}

#[test]
fn the_binned_order_is_the_same_on_every_device() {
    for (name, renderer) in methods() {
        let mut case = Case::new(renderer, 300, 2).viewed([150, 100], 130.0);
        case.renderer.projector.is_packed = name == "2DGS";
        // Splats at equal depths must keep their order.
        case.means.copy_within(..100, 200);
        let devices = devices();
        let on_cpu = binned(&case, &devices[0]);
        assert!(on_cpu.len() > 2000, "{name} has {}", on_cpu.len());
        for device in &devices[1..] {
            assert!(binned(&case, device) == on_cpu, "{name} on {device}");
        }
    }
}

/// Their boxes make more entries than one group writes.
#[test]
fn long_slanted_ellipses_lose_no_pixel_to_the_masks_of_their_entries() {
    let (len, size, mut rng) = (260, [96, 90], Rng::with_seed(2));
    let centres: Vec<_> = (0..len).map(|_| [0; 2].map(|_| 150.0 * rng.f32() - 30.0)).collect();
    let conic = |rng: &mut Rng| {
        let ((sine, cosine), [long, short]) =
            ((6.3 * rng.f32()).sin_cos(), [1e4, 6.0].map(|most: f32| most.powf(rng.f32())));
        let (along, across) = (long.powi(-2), short.powi(-2));
        [
            along * cosine * cosine + across * sine * sine,
            (along - across) * sine * cosine,
            along * sine * sine + across * cosine * cosine,
        ]
    };
    let conics: Vec<_> = (0..len).map(|_| conic(&mut rng)).collect();
    let opacities: Vec<_> = (0..len).map(|_| 0.004 * 50_f32.powf(rng.f32())).collect();
    for device in devices() {
        let (centres, conics) = (device.upload(&centres).unwrap(), device.upload(&conics).unwrap());
        let (radii, opacities) =
            (device.upload(&vec![[1000; 2]; len]).unwrap(), device.upload(&opacities).unwrap());
        let (centres, opacities) = (centres.view(), opacities.view());
        let boxes = RowBoxes { radii: radii.view(), centres, depths: opacities, images: In::EMPTY };
        let footprints = Footprints::Ellipses { centres, conics: conics.view(), opacities };
        let [masked, whole] = [true, false].map(|has_tight_boxes| {
            let lists = Binner { images: 1, size, tile: 16, has_tight_boxes }
                .bin(&device, boxes, &footprints)
                .unwrap();
            let blender = Blender::new(1, size, footprints, Order::Binned(lists.view()), opacities, 1);
            blender.blend(&device, false).unwrap().alphas.download().unwrap()
        });
        assert!(masked == whole && whole.iter().sum::<f32>() > 500.0, "{device}");
    }
}

/// Checks `TileGrid` against a search of every tile, with boxes whose edges no rounding moves.
fn check_tile_entries(devices: &[Device], len: usize, seen_every: usize, is_packed: bool) {
    const TILE: u32 = 16;
    let (grid, mut rng) = (TileGrid { images: 3, size: [4, 2] }, Rng::with_seed(1));
    let radii: Vec<_> =
        (0..len).map(|row| [0; 2].map(|_| if row % seen_every == 0 { rng.i32(0..25) } else { 0 })).collect();
    let centres: Vec<_> =
        (0..len).map(|_| [rng.i32(-40..170), rng.i32(-40..100)].map(|at| at as f32 / 2.0)).collect();
    let depths: Vec<_> = (0..len).map(|_| rng.u8(1..40) as f32 / 4.0).collect();
    let image_of = |row: usize| if is_packed { 2 * u64::from(row > len / 5) } else { (3 * row / len) as u64 };
    let images: Vec<_> = (0..len * usize::from(is_packed)).map(image_of).collect();

    let (mut counts, mut entries) = (vec![0; len], Vec::new());
    for (row, tile) in (0..len).flat_map(|row| (0..8).map(move |tile| (row, tile))) {
        let middle = [tile % 4, tile / 4].map(|at| (at * TILE + TILE / 2) as f32);
        let touches = |axis: usize| {
            let radius = radii[row][axis] as f32;
            radius > 0.0 && (centres[row][axis] - middle[axis]).abs() < radius + (TILE / 2) as f32
        };
        if touches(0) && touches(1) {
            counts[row] += 1;
            entries.push((
                (image_of(row) << 4 | u64::from(tile)) << 32 | u64::from(depths[row].to_bits()),
                row as u32,
            ));
        }
    }
    let mut sorted = entries.clone();
    sorted.sort();
    let start = |tile: u64| sorted.partition_point(|(key, _)| key >> 32 < (tile / 8 * 16 + tile % 8)) as u32;
    assert!(entries.len() > 256);

    for device in devices {
        let (radii, centres) = (device.upload(&radii).unwrap(), device.upload(&centres).unwrap());
        let (depths, images) = (device.upload(&depths).unwrap(), device.upload(&images).unwrap());
        let boxes = RowBoxes {
            radii: radii.view(),
            centres: centres.view(),
            depths: depths.view(),
            images: images.view(),
        };
        // Sorting is the same for any number of rows, so only the few try both ways.
        for sorts in [false, true].into_iter().take(if seen_every == 1 { 2 } else { 1 }) {
            let found = grid.intersect(device, boxes, TILE, sorts).unwrap();
            let pairs = found.keys.download().unwrap().into_iter().zip(found.rows.download().unwrap());
            assert!(pairs.eq(if sorts { &sorted } else { &entries }.iter().copied()), "entries on {device}");
            assert!(found.counts.download().unwrap() == counts, "counts on {device}");
            if sorts {
                let starts = grid.starts(device, found.keys.view()).unwrap().download().unwrap();
                assert_eq!(starts, (0..24).map(start).collect::<Vec<_>>(), "{device}");
            }
        }
    }
}

#[test]
fn tile_entries_have_gsplats_keys() {
    check_tile_entries(&devices(), 600, 1, false);
    check_tile_entries(&devices(), 599, 1, true);
}

/// One group of 512 lanes places the groups of 256 rows.
#[test]
fn more_groups_of_rows_than_lanes_to_place_them() {
    check_tile_entries(&devices(), 513 * 256, 251, false);
}

/// There are at most 4096 groups. The simulator would take seconds, so this is left to the real and virtual GPUs.
#[test]
fn so_many_rows_that_each_group_takes_several_turns() {
    let mut devices = devices();
    devices.retain(|device| device.info().backend != Backend::Simulator);
    check_tile_entries(&devices, 4097 * 256 + 1, 251, false);
}

#[test]
fn lists_for_whole_tiles_with_and_without_masks() {
    for (name, renderer) in &methods()[..2] {
        let case = Case::new(*renderer, 30, 2).viewed([35, 19], 25.0).on_backgrounds();
        check(name, &Case { tile_mask: Some(Vec::new()), ..case.clone() });
        let mut masked = case.packed().with(|case| case.renderer.tile = 8);
        masked.tile_mask = Some((0..2 * 5 * 3).map(|tile| tile % 4).collect());
        check(&format!("masked {name}"), &masked);
    }
}

#[test]
fn lists_of_garbage_do_no_harm() {
    let mut rng = Rng::with_seed(2);
    let entries: Vec<_> =
        (0..150).map(|at| if at % 7 == 0 { rng.u32(1 << 30..) } else { rng.u32(..40) }).collect();
    let starts = [90, 20, 75, u32::MAX, 3, 1 << 31];
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 30, 1)
            .small()
            .with_depth(Depth::Accumulated)
            .with(|case| case.renderer.tile = 8);
        let blend = |device: &Device| {
            let lists = [&starts[..], &entries].map(|words| device.upload(words).unwrap());
            case.uploaded(device, |scene| {
                let mut rows = renderer.projector.project(device, &scene).unwrap();
                // The lists also name rows that are not seen, whose colours projection leaves as they were.
                rows.colors = device.upload(&case.colors).unwrap();
                let blender = case.blender(&scene, &rows, [lists[0].view(), lists[1].view()], In::EMPTY);
                let images = blender.blend(device, true).unwrap();
                let by_rows =
                    case.pulled(device, |by| blender.backward(device, images.trace.view(), by, case.wanted));
                (image_floats(&images), floats(&by_rows.unwrap().table))
            })
        };
        let devices = devices();
        let (expected, by_expected) = blend(&devices[0]);
        assert!(
            expected[1].iter().any(|&alpha| alpha > 0.5) && by_expected.iter().all(|sum| sum.is_finite())
        );
        for device in &devices[1..] {
            let ((images, table), label) = (blend(device), format!("{name} on {device}"));
            images.iter().zip(&expected).for_each(|(found, expected)| assert_image(found, expected, &label));
            assert_near(&table, &by_expected, &label);
        }
    }
}

#[test]
fn hits_in_whole_lists_and_in_parts() {
    for renderer in [Renderer::default(), Renderer::surfels()] {
        let case = Case::new(renderer, 40, 2).small();
        for (part, lights) in
            [(0..u32::MAX, vec![1.0; case.pixels()]), (3..17, uniform(0.0..0.002, case.pixels(), 1))]
        {
            let expected = reference::hits(&case, part.clone(), &lights);
            assert!(expected.len() > 500);
            for device in devices() {
                let lights = device.upload(&lights).unwrap();
                let listed = case.tiled(&device, |_, _, blender| {
                    list_hits(&device, &blender, part.clone(), lights.view())
                });
                let (splats, pixels) = listed.unwrap();
                let found: Vec<_> =
                    splats.download().unwrap().into_iter().zip(pixels.download().unwrap()).collect();
                // One alpha may round to the other side of a threshold.
                let [found_set, expected_set] = [&found, &expected].map(HashSet::<_>::from_iter);
                let odd: Vec<_> = found_set.symmetric_difference(&expected_set).copied().collect();
                assert!(odd.len() <= 1, "{odd:?} on {device}");
                let is_common = |hit: &&(u64, u64)| !odd.contains(hit);
                assert!(
                    found.iter().filter(is_common).eq(expected.iter().filter(is_common)),
                    "order on {device}"
                );
            }
        }
    }
}
