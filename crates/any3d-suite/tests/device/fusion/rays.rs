use any3d::cloud::Transform;
use any3d::fusion::{Pose, RayCast, TsdfVolume};
use any3d::runtime::In;
use any3d_suite::vector::{dot, length, minus, unit};
use any3d_suite::{cpu, devices};

use super::scene::*;

/// The depth, point, normal and colour of each pixel that has them.
type Hits = Vec<Option<(f64, [[f64; 3]; 3])>>;

fn cast<'a>(volume: &TsdfVolume, pose: impl Into<Pose<'a>>, options: RayCast) -> Hits {
    let maps = volume.ray_cast(&CAMERA, pose, options).unwrap();
    let images = [maps.points, maps.normals, maps.colors.unwrap()].map(|image| image.download().unwrap());
    let hit = |(pixel, depth): (usize, f32)| {
        let vectors = images.each_ref().map(|image| [0, 1, 2].map(|axis| f64::from(image[3 * pixel + axis])));
        assert_eq!([vectors[0][0].is_nan(), vectors[1][0].is_nan()], [depth == 0.0; 2]);
        (depth > 0.0).then_some((f64::from(depth), vectors))
    };
    maps.depth.download().unwrap().into_iter().enumerate().map(hit).collect()
}

#[test]
fn a_new_view_shows_the_ball_and_is_the_same_everywhere() {
    let pose = looking_from([1.3, 0.2, -0.3]);
    let view = |volume| cast(&whole(volume), &pose, RayCast::default());
    let mut views: Vec<_> = devices().iter().map(|device| view(scalable(device))).collect();
    assert!(views.iter().all(|view| *view == views[0]));
    views.push(view(uniform(&cpu(), settings())));
    for view in views {
        assert!(view.iter().flatten().count() > 400);
        for (pixel, got) in view.into_iter().enumerate() {
            if let Some((depth, [point, normal, color])) = got {
                let outward = minus(point, CENTRE);
                assert!((length(outward) - RADIUS).abs() < 0.5 * VOXEL, "{point:?}");
                assert!(
                    dot(unit(outward), normal) > 0.8 && (length(normal) - 1.0).abs() < 1e-5,
                    "{normal:?}"
                );
                assert!(length(minus(color, color_at(point))) < 0.1, "{color:?} at {point:?}");
                let [x, y, z] = pose.inverse().unwrap().apply(point);
                let (column, row) = (x / z * CAMERA.fx + CAMERA.cx, y / z * CAMERA.fy + CAMERA.cy);
                let wanted = [(pixel % CAMERA.width) as f64, (pixel / CAMERA.width) as f64, depth];
                assert!(length(minus([column, row, z], wanted)) < 1e-3);
            }
            let Some((wanted, point)) = hit(&pose, pixel) else { continue };
            if dot(unit(minus(point, CENTRE)), unit(minus(pose.translation(), point))) > 0.5 {
                assert!((got.expect("a hole").0 - wanted).abs() < 0.6 * VOXEL);
            }
        }
    }
}

#[test]
fn options_choose_the_frame_and_the_depths() {
    let (volume, pose) = (whole(scalable(&cpu())), poses()[1]);
    let plain = cast(&volume, &pose, RayCast::default());
    let local = cast(&volume, &pose, RayCast { in_camera_frame: true, ..RayCast::default() });
    let slab = cast(&volume, &pose, RayCast { min_depth: 1.12, max_depth: 1.2, ..RayCast::default() });
    assert!(slab.iter().flatten().count() > 100);
    for ((plain, local), slab) in plain.iter().zip(local).zip(slab) {
        let Some((depth, [point, normal, _])) = *plain else { continue };
        let [local_point, local_normal, _] = local.unwrap().1;
        assert!(length(minus(pose.apply(local_point), point)) < 1e-5);
        assert!(length(minus(minus(pose.apply(local_normal), pose.translation()), normal)) < 1e-5);
        match slab {
            Some((got, _)) => assert!((1.12..=1.2).contains(&got) && (got - depth).abs() < 0.1 * VOXEL),
            None => assert!(!(1.125..1.195).contains(&depth), "{depth}"),
        }
    }
    let cloud =
        volume.ray_cast_cloud(&CAMERA, &pose, RayCast { colors: false, ..RayCast::default() }).unwrap();
    assert!(cloud.len() == plain.len() && cloud.colors().is_none() && cloud.normals().is_some());
}

#[test]
fn the_back_of_a_surface_does_not_show() {
    let hits = cast(&fused(scalable(&cpu()), &poses()), &Transform::shift(CENTRE), RayCast::default());
    assert!(hits.iter().all(Option::is_none));
}

#[test]
fn a_pose_on_the_device_acts_as_one_on_the_host() {
    let pose = poses()[2];
    let wanted = cast(&fused(scalable(&cpu()), &[pose]), &pose, RayCast::default());
    for device in devices() {
        let rows = device
            .upload(pose.matrix().map(|row| row.map(|value| value as f32))[..3].as_flattened())
            .unwrap();
        let (held, mut volume) = (Pose::OnDevice { rows: rows.view(), lost: In::EMPTY }, scalable(&device));
        _ = volume.integrate(&frame(&device, &render(&pose, 0.0), settings().color), &CAMERA, held).unwrap();
        let got = cast(&volume, held, RayCast::default());
        let agree = got.iter().zip(&wanted).filter_map(|(got, wanted)| got.zip(*wanted));
        let agree = agree.filter(|(got, wanted)| (got.0 - wanted.0).abs() < 1e-4).count();
        assert!(agree > 200 && agree == wanted.iter().flatten().count(), "{agree} on {device}");
    }
}
