use any3d::Device;
use any3d::cloud::Transform;
use any3d::image::{Intrinsics, LaserScans, ShadowFilter, Slicing};
use any3d_suite::{assert_refused, cpu, devices};

use super::{Plain, is_given_by};
use crate::cloud::{cube, upload};

const STEPS: usize = 60;
const SHADOWS: ShadowFilter =
    ShadowFilter { min_angle: 0.2, max_angle: 2.9, window: 2, neighbors: 3, drops_start: false };

fn pose(scan: usize) -> Transform {
    Transform::shift([scan as f64, 0.5, -1.0])
        * Transform::rotation([1.0, 0.1, 0.2, 0.3 * scan as f64]).unwrap()
}

/// A scan a row: rough walls at three distances, with some beams that do not return.
fn walls() -> Plain {
    let noise = Plain::random([STEPS, 3, 1]);
    Plain::new(noise.shape, |step, scan, _| match noise.at(step, scan, 0) {
        ..0.03 => f64::NAN,
        0.97.. => f64::INFINITY,
        value => f64::from((1 + (step / 17 + scan) % 3) as f32 + 0.02 * value as f32),
    })
}

/// The walls, with their ranges as intensities too, in a ring that has come round.
fn scans(device: &Device) -> LaserScans {
    let (mut scans, ranges) =
        (LaserScans::new(device, STEPS, 3, [-1.0, 0.77]).unwrap(), walls().upload(device));
    for scan in [2, 0, 1, 2] {
        let ranges = ranges.view().slice(scan * STEPS..(scan + 1) * STEPS);
        scans.push(ranges, Some(ranges), pose(scan)).unwrap();
    }
    scans
}

fn beam_end(step: i32, range: f64) -> [f64; 3] {
    let angle = -1.0 + 0.03 * f64::from(step);
    [range * angle.cos(), range * angle.sin(), 0.0]
}

fn ranges(scans: any3d::runtime::Result<LaserScans>) -> Vec<f32> {
    scans.unwrap().ranges().unwrap().download().unwrap()
}

#[test]
fn the_ring_keeps_the_latest_scans_and_spares_its_clones() {
    for device in devices() {
        let mut ring = LaserScans::new(&device, 2, 3, [0.0, 1.0]).unwrap();
        assert!(ring.pop().unwrap().is_none() && ring.to_cloud().unwrap().is_empty());
        for scan in 0..5 {
            ring.push(device.upload(&[scan as f32, 9.0]).unwrap().view(), None, pose(scan)).unwrap();
        }
        let (before, oldest) = (ring.clone(), ring.pop().unwrap().unwrap());
        assert_eq!((oldest.ranges.download().unwrap(), oldest.origin), (vec![2.0, 9.0], pose(2)));
        let mut doubled = before.scaled(2.0).unwrap();
        doubled.pop().unwrap();
        ring.extend(&doubled).unwrap();
        assert!(ring.is_full() && ring.origins().copied().eq([4, 3, 4].map(pose)));
        assert_eq!(ranges(Ok(ring)), [4.0, 9.0, 6.0, 18.0, 8.0, 18.0]);
        assert_eq!(ranges(Ok(before)), [2.0, 9.0, 3.0, 9.0, 4.0, 9.0]);
    }
}

#[test]
fn the_range_filter_keeps_an_interval() {
    let wanted = walls().map(|range| if (1.5..=3.01).contains(&range) { range } else { f64::NAN });
    is_given_by(&wanted.values, 0.0, |device| ranges(scans(device).within(1.5, 3.01)));
}

#[test]
fn the_shadow_filter_drops_what_lies_behind_an_edge() {
    let walls = walls();
    let near = |step: i32, reach: usize| {
        (0..STEPS as i32).filter(move |other| other.abs_diff(step) as usize <= reach)
    };
    let is_start = |step, scan| {
        near(step, SHADOWS.window).any(|other| {
            let [[x, y, _], [u, v, _]] = [step, other].map(|at| beam_end(at, walls.at(at, scan, 0)));
            let angle = ((x * (x - u) + y * (y - v)) / x.hypot(y) / (x - u).hypot(y - v)).acos();
            !angle.is_nan() && !(SHADOWS.min_angle..=SHADOWS.max_angle).contains(&angle)
        })
    };
    for drops_start in [false, true] {
        let wanted = Plain::new(walls.shape, |step, scan, _| {
            let own = walls.at(step, scan, 0);
            let hides = |other| {
                is_start(other, scan) && (walls.at(other, scan, 0) < own || drops_start && other == step)
            };
            if near(step, SHADOWS.neighbors).any(hides) { f64::NAN } else { own }
        });
        assert!((30..120).contains(&wanted.values.iter().filter(|range| range.is_nan()).count()));
        let filter = ShadowFilter { drops_start, ..SHADOWS };
        is_given_by(&wanted.values, 0.0, |device| ranges(scans(device).without_shadows(filter)));
    }
}

#[test]
fn returns_become_points_with_their_intensities() {
    let returns =
        Vec::from_iter(walls().values.into_iter().enumerate().filter(|(_, range)| range.is_finite()));
    let points =
        returns.iter().flat_map(|&(at, range)| pose(at / STEPS).apply(beam_end((at % STEPS) as i32, range)));
    let (strengths, greys) = (returns.iter().map(|one| one.1), returns.iter().flat_map(|one| [one.1; 3]));
    is_given_by(&Vec::from_iter(points.chain(strengths).chain(greys)), 2e-6, |device| {
        let (cloud, grey) = (scans(device).to_cloud().unwrap(), scans(device).to_grey_cloud().unwrap());
        let strengths = device.download(cloud.attributes()[0].bytes().view().cast()).unwrap();
        let [points, greys] =
            [cloud.offsets(), grey.colors().unwrap()].map(|all| all.download().unwrap().concat());
        [points, strengths, greys].concat()
    });
}

#[test]
fn each_beam_takes_the_nearest_point_of_its_wedge_and_layer() {
    let mut points = Vec::from_iter(cube(400, 5).iter().map(|point| point.map(|value| 4.0 * value - 2.0)));
    points.extend([[f32::NAN; 3], [f32::INFINITY, 0.0, 0.0]]);
    let slicing =
        Slicing { angles: [-2.0, 2.9], layers: 2, ranges: [0.5, 2.5], ..Slicing::new(0.2, [-0.5, 1.5]) };
    let mut wanted = [f64::NAN; 50];
    for point in &points {
        let [x, y, z] = pose(1).inverse().unwrap().apply(point.map(f64::from));
        if (0.5..2.5).contains(&x.hypot(y)) && (-2.0..2.9).contains(&y.atan2(x)) && (-0.5..1.5).contains(&z) {
            let nearest = &mut wanted[25 * (z + 0.5) as usize + ((y.atan2(x) + 2.0) / 0.2) as usize];
            *nearest = nearest.min(x.hypot(y));
        }
    }
    is_given_by(&wanted, 2e-6, |device| {
        let scans = LaserScans::from_cloud(&upload(device, &points), &pose(1), slicing).unwrap();
        assert!((scans.angles()[0] + 1.9).abs() + (scans.angle_increment() - 0.2).abs() < 1e-12);
        assert_eq!(scans.origins().last(), Some(&(pose(1) * Transform::shift([0.0, 0.0, 1.0]))));
        ranges(Ok(scans))
    });
}

#[test]
fn a_depth_image_gives_a_scan_from_right_to_left() {
    let camera = Intrinsics { width: 3, height: 2, fx: 1.0, fy: 1.0, cx: 1.0, cy: 1.0 };
    let depths = Plain { shape: [3, 2, 1], values: vec![0.5, 0.5, 0.5, 1.0, 0.0, 2.0] };
    let slicing = Slicing { angles: [-1.2, 1.2], ..Slicing::new(0.8, [-0.6, 0.1]) };
    is_given_by(&[8.0_f64.sqrt(), f64::NAN, 2.0_f64.sqrt()], 1e-6, |device| {
        ranges(LaserScans::from_depth(&depths.upload(device), &camera, slicing))
    });
}

#[test]
fn bad_scans_are_refused() {
    let (device, origin) = (cpu(), Transform::IDENTITY);
    assert_refused(LaserScans::new(&device, 0, 1, [0.0, 1.0]), "steps");
    assert_refused(LaserScans::new(&device, 1000, usize::MAX, [0.0, 1.0]), "2^28");
    let (mut scans, values) = (scans(&device), device.zeros(STEPS).unwrap());
    assert_refused(scans.push(values.view().slice(0..2), None, origin), "has 2 values");
    assert_refused(scans.push(values.view(), None, origin), "all scans or for none");
    assert_refused(scans.extend(&LaserScans::new(&device, 2, 1, [0.0, 1.0]).unwrap()), "2 beams");
    assert_refused(scans.within(2.0, 1.0), "min_range");
    assert_refused(scans.without_shadows(ShadowFilter { window: 1025, ..SHADOWS }), "window");
    let sliced = |slicing| LaserScans::from_cloud(&upload(&device, &[]), &origin, slicing);
    assert_refused(sliced(Slicing::new(1e-30, [0.0, 1.0])), "2^28");
    assert_refused(sliced(Slicing::new(0.1, [1.0, 1.0])), "heights");
    assert_refused(sliced(Slicing { angles: [0.0, 6.0], ..Slicing::new(0.1, [0.0, 1.0]) }), "from -pi to pi");
}
