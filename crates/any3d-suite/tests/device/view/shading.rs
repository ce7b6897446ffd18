use any3d::view::{ColorMap, Frame, Object};
use any3d_suite::{cpu, devices};

use super::*;

fn lit(object: Object) -> (Object, Style) {
    unlit(&object, |style| style.is_lit = true)
}

#[test]
fn a_refined_edge_has_the_share_of_each_pixel_that_is_covered() {
    let (camera, mut look) = (upright([4, 1], 1.0), Look::default());
    look.is_transparent = true;
    for device in devices() {
        let corners = [[-0.7, -9.0, 1.0], [1.0, -9.0, 1.0], [1.0, 9.0, 1.0], [-0.7, 9.0, 1.0]];
        let face = unlit(&quad(vertices(&device, &corners)), |style| style.color = [1.0, 0.4, 0.0]);
        let mut frame = Frame::draw(&device, &[face], &camera, &look).unwrap();
        assert_eq!(Shot::of(&frame).pixels, [[0; 4], [255, 102, 0, 255], [255, 102, 0, 255], [0; 4]]);
        frame.finish().unwrap();
        frame.refine().unwrap();
        let Shot { pixels, depths, .. } = Shot::of(&frame);
        assert!(frame.is_refined() && frame.samples() == 24);
        assert_eq!(depths, [0.0, 1.0, 1.0, 0.0]);
        assert_eq!([pixels[0], pixels[2], pixels[3]], [[0; 4], [255, 102, 0, 255], [0; 4]]);
        assert!(
            pixels[1][..3] == [255, 102, 0] && (f64::from(pixels[1][3]) / 255.0 - 0.7).abs() < 0.05,
            "{pixels:?}"
        );
    }
}

#[test]
fn a_surface_is_brighter_toward_the_key_light_whichever_way_its_normal_points() {
    let camera = upright([3, 3], 10.0);
    for device in devices() {
        let brightness = |normal: [f32; 3]| {
            let mut point = vertices(&device, &[[0.0, 0.0, 1.0]]);
            point.normals = Some(device.upload(&[normal]).unwrap().into());
            Shot::new(&[lit(Object::points(point).unwrap())], &camera).pixels[4][1]
        };
        let [up_left, ahead, down_right] = [-1.0, 0.0, 1.0].map(|side| brightness([side, side, -1.0]));
        assert!(up_left > ahead && ahead > down_right && down_right > 40, "{up_left} {ahead} {down_right}");
        assert_eq!(brightness([1e20, 1e20, 1e20]), up_left);
        // With no normal and no neighbours, it keeps its colour.
        assert_eq!([brightness([0.0; 3]), brightness([f32::NAN; 3])], [209; 2]);
    }
}

#[test]
fn ambient_occlusion_darkens_a_crease_and_leaves_a_plane_alone() {
    let (device, camera) = (cpu(), upright([80, 80], 80.0));
    let wall = |x: f64| [[0.0, -9.0, 4.0], [x, -9.0, 1.0], [x, 9.0, 1.0], [0.0, 9.0, 4.0]];
    let walls = [-3.0, 3.0].map(|x| lit(quad(vertices(&device, &wall(x)))));
    let [open, occluded] = [false, true].map(|has_occlusion| {
        let mut look = on_black();
        look.has_occlusion = has_occlusion;
        let mut frame = Frame::draw(&device, &walls, &camera, &look).unwrap();
        frame.finish().unwrap();
        Shot::of(&frame).pixels
    });
    for (pixel, [x, _]) in middles(&camera).enumerate().filter(|(_, [_, y])| (10.0..70.0).contains(y)) {
        let share = f64::from(occluded[pixel][1]) / f64::from(open[pixel][1]);
        let away = (x - 40.0).abs();
        assert!(
            share <= 1.0 && (away > 1.0 || share < 0.8) && (away < 11.0 || share == 1.0),
            "{share} at {x}"
        );
    }
}

#[test]
fn eye_dome_lighting_darkens_what_lies_just_behind_an_edge() {
    let camera = upright([8, 3], 10.0);
    let positions = Vec::from_iter(
        middles(&camera).map(|place| behind(&camera, place, if place[0] < 4.0 { 1.0 } else { 2.0 })),
    );
    for device in devices() {
        let mut cloud = lit(Object::points(vertices(&device, &positions)).unwrap());
        (cloud.1.point_size, cloud.1.color) = (1.0, [1.0; 3]);
        let row = Vec::from_iter(Shot::new(&[cloud], &camera).pixels[8..16].iter().map(|pixel| pixel[0]));
        assert!(row[..4] == [255; 4] && row[4] < 190 && row[5..] == [255; 3], "{row:?} on {device}");
    }
}

#[test]
fn colour_maps_end_in_their_published_colours_and_hold_past_them() {
    let bytes = |map: ColorMap, share: f32| map.color(share).map(|part| (255.0 * part).round() as u8);
    assert_eq!(
        [-1.0, 0.5, 7.0].map(|share| bytes(ColorMap::Viridis, share)),
        [[68, 1, 84], [33, 145, 140], [253, 231, 37]]
    );
    assert_eq!([f32::NAN, 0.2].map(|share| bytes(ColorMap::Gray, share)), [[0; 3], [51; 3]]);
}
