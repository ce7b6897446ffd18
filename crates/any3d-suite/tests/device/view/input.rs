use any3d::runtime::Result;
use any3d::view::{Coloring, Field, Frame, Knot, Object, Splats, Texture, VolumeMode};
use any3d_suite::vector::Vector;
use any3d_suite::{cpu, devices};

use super::*;

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: Result<T>, name: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(name), "`{message}` does not name {name}");
}

fn splats(device: &Device, means: &[Vector], harmonics: usize, degree: u32) -> Result<Object> {
    let ones = |each: usize| device.upload(&vec![1.0_f32; each * means.len()]).unwrap();
    Object::splats(Splats::new(
        vertices(device, means).positions,
        ones(4).cast(),
        ones(3).cast(),
        ones(1),
        ones(harmonics),
        degree,
    ))
}

#[test]
fn objects_with_nothing_to_draw_leave_the_background() {
    let (camera, mut look) = (upright([3, 2], 3.0), Look::default());
    look.background = [[1.0, 0.0, 0.2], [0.2, 0.8, 0.2]];
    for device in devices() {
        for count in [0, 1] {
            let nans = vec![[f64::NAN; 3]; count];
            let volume =
                Object::volume(Field::new(device.upload(&vec![f32::NAN; count]).unwrap(), [count, 1, 1]))
                    .unwrap();
            let mut objects = Vec::from_iter(
                [
                    Object::points(vertices(&device, &nans)),
                    Object::mesh(
                        vertices(&device, &nans),
                        device.upload(&vec![[0; 3]; count]).unwrap(),
                        None,
                    ),
                    Object::lines(
                        vertices(&device, &nans),
                        device.upload(&vec![[0; 2]; count]).unwrap(),
                        None,
                    ),
                    Object::voxels(device.allocate(0).unwrap(), None, [0.0; 3], 1.0),
                    splats(&device, &nans, 3, 0),
                ]
                .map(|object| {
                    unlit(&object.unwrap(), |style| style.coloring = Coloring::Height([0.0, 1.0, 0.0]))
                }),
            );
            assert!(
                objects
                    .iter()
                    .all(|(object, _)| object.bounds().is_none() && object.middle_bounds().is_none())
            );
            assert_eq!(volume.histogram().unwrap().range, [0.0; 2]);
            objects.extend(
                [VolumeMode::Direct, VolumeMode::Surface]
                    .map(|mode| unlit(&volume, |style| style.volume_mode = mode)),
            );
            let hidden = Object::points(vertices(&device, &[[0.0, 0.0, 1.0]])).unwrap();
            objects.extend([
                unlit(&hidden, |style| style.is_visible = false),
                unlit(&hidden.moved([1e300; 3]), |_| {}),
            ]);
            for objects in [&objects[..], &[]] {
                let shot = Shot::of(&Frame::draw(&device, objects, &camera, &look).unwrap());
                assert_eq!(shot.pixels, [[[204, 51, 51, 255]; 3], [[102, 153, 51, 255]; 3]].concat());
                assert_eq!(shot.covered(), 0);
            }
        }
    }
}

#[test]
fn bounds_have_every_finite_point_and_middle_bounds_no_stray() {
    let mut positions =
        Vec::from_iter((0..700).map(|at| [at % 10, at / 10 % 10, at / 100].map(|at| f64::from(at) - 3.0)));
    positions.extend([[-500.0, 0.0, 0.0], [f64::NAN, 900.0, 0.0], [0.0, 0.0, 80.0]]);
    for device in devices() {
        let cloud = Object::points(vertices(&device, &positions)).unwrap();
        assert_eq!(cloud.bounds(), Some([[-500.0, -3.0, -3.0], [6.0, 6.0, 80.0]]));
        let [low, high] = cloud.middle_bounds().unwrap();
        assert!(
            (-5.0..=-3.0).contains(&low[0])
                && (3.0..5.0).contains(&high[2])
                && [low[1], high[1]] == [-3.0, 6.0]
        );
    }
}

#[test]
fn a_bad_object_is_refused_by_name() {
    let device = cpu();
    let three = || vertices(&device, &[[0.0; 3]; 3]);
    let changed = |change: &dyn Fn(&mut Vertices)| {
        let mut vertices = three();
        change(&mut vertices);
        Object::points(vertices)
    };
    assert_names(changed(&|all| all.colors = Some(device.zeros(2).unwrap().into())), "colors");
    assert_names(changed(&|all| all.normals = Some(device.zeros(4).unwrap().into())), "normals");
    assert_names(
        changed(&|all| all.attributes = vec![("heat".into(), device.zeros(1).unwrap().into())]),
        "attributes",
    );
    assert_names(Object::mesh(three(), device.upload(&[[0, 1, 3]]).unwrap(), None), "faces");
    for (size, pixels, uvs, name) in [([0, 1], 0, 3, "size"), ([2, 2], 3, 3, "pixels"), ([1, 1], 1, 2, "uvs")]
    {
        let texture = Texture::new(size, device.zeros(pixels).unwrap(), device.zeros(uvs).unwrap());
        assert_names(Object::mesh(three(), device.zeros(1).unwrap(), Some(texture)), name);
    }
    assert_names(Object::lines(three(), device.upload(&[[0, 1], [u32::MAX, 2]]).unwrap(), None), "lines");
    assert_names(
        Object::lines(three(), device.zeros(1).unwrap(), Some(device.zeros(3).unwrap().into())),
        "line_colors",
    );
    let voxels = |cells: &[[i32; 3]], origin, side| {
        Object::voxels(device.upload(cells).unwrap(), None, [origin; 3], side)
    };
    assert_names(voxels(&[[0; 3]], 0.0, 0.0), "voxel_size");
    assert_names(voxels(&[[0; 3]], f64::NAN, 1.0), "origin");
    assert_names(voxels(&[[i32::MIN; 3], [i32::MAX; 3]], 0.0, 1.0), "2^22");
    assert!(voxels(&[[i32::MIN; 3]], 0.0, 1.0).is_ok());
    let volume = |change: fn(&mut Field)| {
        let mut field = Field::new(device.zeros::<u8>(8).unwrap(), [2; 3]);
        change(&mut field);
        Object::volume(field)
    };
    assert_names(volume(|field| field.size = [2, 2, 3]), "values");
    assert_names(volume(|field| field.size = [usize::MAX; 3]), "size");
    assert_names(volume(|field| field.index_to_world[1] = [0.0; 4]), "index_to_world");
    assert_names(volume(|field| field.slope = 0.0), "slope");
    assert_names(splats(&device, &[[0.0; 3]], 9, 1), "harmonics");
    assert_names(splats(&device, &[[0.0; 3]], 108, 5), "degree");
}

#[test]
fn a_bad_frame_is_refused_by_name() {
    let device = cpu();
    let cloud = Object::points(vertices(&device, &[[0.0; 3]])).unwrap();
    let draw = |change: fn(&mut Style, &mut Pinhole, &mut Look)| {
        let (mut style, mut camera, mut look) = (cloud.style(), camera(), Look::default());
        change(&mut style, &mut camera, &mut look);
        Frame::draw(&device, &[(cloud.clone(), style)], &camera, &look)
    };
    assert_names(draw(|style, _, _| style.point_size = f32::NAN), "point_size");
    assert_names(draw(|style, _, _| style.line_width = -1.0), "line_width");
    assert_names(draw(|style, _, _| style.range = Some([0.0, f64::INFINITY])), "range");
    assert_names(draw(|style, _, _| style.coloring = Coloring::Attribute("heat".into())), "heat");
    assert_names(draw(|style, _, _| style.coloring = Coloring::Height([0.0; 3])), "coloring");
    assert_names(draw(|style, _, _| style.transfer = vec![Knot::new(0.0, [0.0; 3], f32::NAN)]), "transfer");
    assert_names(draw(|_, camera, _| camera.size = [0, 5]), "size");
    assert_names(draw(|_, camera, _| camera.size = [5, 20_000]), "16384");
    assert_names(draw(|_, camera, _| camera.focal[1] = 0.0), "focal");
    assert_names(draw(|_, camera, _| camera.centre[0] = f64::NAN), "centre");
    assert_names(draw(|_, camera, _| camera.pose[0][0] = 3.0), "rigid");
    assert_names(draw(|_, _, look| look.pixel_scale = 0.0), "pixel_scale");
    let elsewhere = Device::simulator(32, 1).unwrap();
    assert_names(Frame::draw(&elsewhere, &[unlit(&cloud, |_| {})], &camera(), &on_black()), "objects");
    let volume = Object::volume(Field::new(device.zeros::<u8>(1).unwrap(), [1; 3])).unwrap();
    assert_names(Frame::draw(&device, &vec![unlit(&volume, |_| {}); 33], &camera(), &on_black()), "32");
}

#[test]
fn cameras_at_any_distance_and_zoom_draw_every_kind_in_finite_time() {
    let device = cpu();
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3]];
    let volume =
        Object::volume(Field::new(device.upload(&Vec::from_iter(0..216_u8)).unwrap(), [6; 3])).unwrap();
    let objects = [
        Object::points(vertices(&device, &corners)).unwrap(),
        quad(vertices(&device, &corners)),
        Object::lines(vertices(&device, &corners), device.upload(&[[0, 2], [3, 3]]).unwrap(), None).unwrap(),
        Object::voxels(device.upload(&[[0; 3], [9, 0, 70]]).unwrap(), None, [0.0; 3], 1e-20).unwrap(),
        splats(&device, &corners, 3, 0).unwrap(),
        volume.clone(),
    ];
    let mut objects = Vec::from(objects.map(|object| unlit(&object, |style| style.is_lit = true)));
    objects.push(unlit(&volume, |style| style.volume_mode = VolumeMode::Surface));
    for distance in [0.0, 1e-38, 1e-20, 0.5, -3.5, 1e9, 1e26, 1e39, 1e300] {
        for focal in [1e-3, 5.0, 1e9] {
            let mut camera = upright([5, 5], focal);
            camera.pose[2][3] = distance;
            let mut frame = Frame::draw(&device, &objects, &camera, &on_black()).unwrap();
            frame.refine().unwrap();
            assert!(
                Shot::of(&frame).depths.iter().all(|depth| (0.0..f32::MAX).contains(depth)),
                "{distance} {focal}"
            );
        }
    }
}
