//! Scenes with nothing to see, splats that make no sense, and wrong arguments.

use any3d::runtime::{Error, In, Result};
use any3d::splat::{
    CameraModel, Depth, ImageGradients, Order, Renderer, RowBoxes, Shutter, TileGrid, list_hits,
};
use any3d_suite::devices;

use super::case::{Case, placed};
use super::{check, compare, methods, reference};

/// Each method with each layout of rows that it takes.
fn layouts(splats: usize, images: usize) -> Vec<(String, Case)> {
    let mut cases = Vec::new();
    for (name, renderer) in methods() {
        let case = Case::new(renderer, splats, images).small().colored(4, Some(1)).on_backgrounds();
        cases.extend((!renderer.follows_rays).then(|| (format!("packed {name}"), case.clone().packed())));
        cases.push((name.to_owned(), case));
    }
    cases
}

#[test]
fn no_splats_or_no_cameras() {
    for (splats, images) in [(0, 2), (5, 0)] {
        for (name, case) in layouts(splats, images) {
            compare(&format!("{name} of {splats} splats"), &case, &reference::render(&case));
        }
    }
}

#[test]
fn no_splat_in_view() {
    for (name, case) in layouts(5, 1) {
        let case = case.with_depth(Depth::Expected).with(|case| case.means.fill(placed([0.1, 0.2, -9.0])));
        let expected = reference::render(&case);
        assert_eq!(expected.seen(), 0);
        compare(&name, &case, &expected);
    }
}

#[test]
fn one_splat_and_one_pixel() {
    for (name, case) in layouts(1, 1) {
        check(&name, &case);
    }
    for (name, renderer) in methods() {
        check(name, &Case::new(renderer, 30, 1).viewed([1, 1], 2.0));
    }
}

#[test]
fn splats_that_are_not_finite_are_not_seen() {
    for (name, mut case) in layouts(40, 1) {
        for (first, bad) in [(0, f32::NAN), (8, f32::INFINITY), (16, f32::NEG_INFINITY)] {
            case.means[first][2] = bad;
            case.scales[first + 1][0] = bad;
            case.quats[first + 3][1] = bad;
            case.opacities[first + 4] = bad;
        }
        case.quats[24] = [0.0; 4];
        check(&name, &case);
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, argument: &str) {
    match result {
        Err(Error::Argument { name, .. }) => assert_eq!(name, argument),
        Err(error) => panic!("{argument}: {error}"),
        Ok(_) => panic!("a wrong `{argument}` was taken"),
    }
}

#[test]
fn wrong_scenes_are_refused() {
    type Change = fn(&mut Case);
    let changes: [(&str, Change); 19] = [
        ("quats", |case| case.quats.truncate(5)),
        ("scales", |case| case.scales.truncate(5)),
        ("opacities", |case| case.opacities.truncate(5)),
        ("colors", |case| case.colors.truncate(17)),
        ("colors", |case| (case.color_width, case.degree) = (1, Some(1))),
        ("colors", |case| (case.color_width, case.colors) = (0, Vec::new())),
        ("sh_degree", |case| case.degree = Some(5)),
        ("backgrounds", |case| case.backgrounds = vec![0.0; 3]),
        ("batches", |case| case.batches = 3),
        ("batches", |case| case.batches = 0),
        ("intrinsics", |case| case.intrinsics.truncate(1)),
        ("end_poses", |case| case.shutter = Shutter::TopToBottom),
        ("radial", |case| case.radial = vec![0.0; 8]),
        ("cameras", |case| case.model = CameraModel::FTheta),
        ("width", |case| case.size[0] = 0),
        ("height", |case| case.size[1] = 32769),
        ("tile_size", |case| case.renderer.tile = 12),
        ("is_sparse", |case| case.wanted.is_sparse = true),
        ("follows_rays", |case| {
            (case.renderer.follows_rays, case.renderer.projector.is_packed) = (true, true)
        }),
    ];
    for device in devices() {
        for (argument, change) in changes {
            assert_refused(
                Case::new(Renderer::default(), 6, 2).viewed([5, 4], 4.0).with(change).run(&device),
                argument,
            );
        }
        let rolling = Case::new(Renderer::unscented(), 6, 1).small().rolling(Shutter::TopToBottom);
        assert_refused(rolling.with(|case| case.wanted.poses = true).run(&device), "poses");
    }
}

#[test]
fn wrong_arguments_of_blending_are_refused() {
    let case = Case::new(Renderer::default(), 6, 1).small();
    for device in devices() {
        let (words, values) = (device.zeros::<u32>(7).unwrap(), device.zeros::<f32>(7).unwrap());
        let (words, values) = (words.view(), values.view());
        let refusals = case.tiled(&device, |_, _, blender| {
            let trace = blender.blend(&device, true)?.trace;
            let by = ImageGradients { colors: values, ..Default::default() };
            assert_refused(blender.backward(&device, trace.view(), &by, case.wanted), "by.colors");
            assert_refused(blender.backward(&device, values, &Default::default(), case.wanted), "trace");
            assert_refused(list_hits(&device, &blender, 0..1, values), "lights");
            let tiles =
                |grid| Order::Tiles { tile: 16, grid, starts: words, rows: words, enabled: In::EMPTY };
            for (argument, order) in
                [("order", Order::Binned(words)), ("starts", tiles([2, 1])), ("tile_size", tiles([1, 7]))]
            {
                let mut blender = blender;
                blender.order = order;
                assert_refused(blender.blend(&device, false), argument);
            }
            Ok(())
        });
        refusals.unwrap();
    }
}

#[test]
fn too_many_intersections_are_refused() {
    for device in devices() {
        // Each row touches 2^30 tiles, so a count in 32 bits would wrap to zero.
        let (radii, centres) = (device.upload(&[[1 << 20; 2]; 512]).unwrap(), device.zeros(512).unwrap());
        let depths = device.zeros(512).unwrap();
        let boxes = RowBoxes {
            radii: radii.view(),
            centres: centres.view(),
            depths: depths.view(),
            images: In::EMPTY,
        };
        assert_refused(
            TileGrid { images: 1, size: [1 << 15; 2] }.intersect(&device, boxes, 1, false),
            "radii",
        );
    }
}
