//! Line sets.

use any3d::Device;
use any3d::cloud::{Aabb, Obb, PointCloud, Selection, Transform};
use any3d::mesh::{LineSet, shapes};
use any3d::runtime::Result;
use any3d_suite::vector::{Vector, length, minus};
use any3d_suite::{assert_refused, cpu};

use super::plain::fetch;
use super::{FAR, assert_near, everywhere};

fn on_x(device: &Device, places: &[f32]) -> Result<PointCloud> {
    PointCloud::upload(device, &places.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
}

fn ends(set: &LineSet) -> Result<Vec<[Vector; 2]>> {
    (0..set.lines().len()).map(|line| set.ends(line)).collect()
}

fn spans(make: impl Fn(&Device) -> Result<LineSet>) -> Vec<[f64; 2]> {
    everywhere(|device| ends(&make(device)?)).iter().map(|[from, to]| [from[0], to[0]]).collect()
}

/// In ascending order, to a thousandth.
fn lengths(set: Result<LineSet>) -> Vec<f64> {
    let rounded = |&[from, to]: &[Vector; 2]| (length(minus(to, from)) * 1e3).round() / 1e3;
    let mut lengths: Vec<_> = ends(&set.unwrap()).unwrap().iter().map(rounded).collect();
    lengths.sort_by(f64::total_cmp);
    lengths
}

#[test]
fn paths_and_correspondences_join_the_right_points() {
    let path = |device: &Device| LineSet::from_path(on_x(device, &[1.0, 2.0, 4.0])?);
    let pairs = |device: &Device| {
        let (source, target) = (on_x(device, &[5.0, 6.0])?, on_x(device, &[7.0, 8.0, 9.0])?);
        LineSet::from_correspondences(&source, &target, &device.upload(&[[1, 2], [0, 0]])?)
    };
    assert_eq!(
        spans(|device| path(device)?.merged(&pairs(device)?)),
        [[1.0, 2.0], [2.0, 4.0], [6.0, 9.0], [5.0, 7.0]]
    );
    assert!(spans(|device| LineSet::from_path(on_x(device, &[])?)).is_empty());
}

#[test]
fn boxes_pyramids_and_meshes_have_their_edges() {
    let (device, sides) = (cpu(), [[1.0; 4], [2.0; 4], [3.0; 4]].concat());
    let bounds = Aabb { min: FAR, max: [FAR[0] + 1.0, FAR[1] + 2.0, FAR[2] + 3.0] };
    assert_eq!(lengths(LineSet::from_box(&device, &bounds)), sides);
    assert_eq!(LineSet::from_box(&device, &bounds).unwrap().points().bounds().unwrap(), Some(bounds));

    let rotation = Transform::rotation([1.0, 0.0, 0.0, 1.0]).unwrap().linear();
    let turned = LineSet::from_oriented_box(&device, &Obb { center: FAR, rotation, extent: [1.0, 2.0, 3.0] });
    let around = turned.as_ref().unwrap().points().bounds().unwrap().unwrap();
    assert_near(&[around.center(), around.extent()], &[FAR, [2.0, 1.0, 3.0]], 1e-8);
    assert_eq!(lengths(turned), sides);

    assert_eq!(
        lengths(LineSet::from_frustum(&device, [2.0, 3.0, 6.0])),
        [4.0, 4.0, 6.0, 6.0, 7.0, 7.0, 7.0, 7.0]
    );
    assert_eq!(lengths(LineSet::from_mesh(&shapes::icosahedron(&device, 1.0).unwrap())), [2.0; 30]);
}

#[test]
fn some_lines_can_be_painted() {
    let colors = everywhere(|device| {
        let path = LineSet::from_path(on_x(device, &[0.0; 3])?)?;
        let second = Selection::from_indices(device.upload(&[1])?, 2)?;
        let green = path.painted([0.0, 1.0, 0.0])?.painted_at(&second, [0.5; 3])?;
        assert!(green.merged(&path)?.colors().is_none());
        Ok(fetch(path.painted_at(&second, [0.0; 3])?.merged(&green)?.colors()))
    });
    assert_eq!(colors, [[1.0; 3], [0.0; 3], [0.0, 1.0, 0.0], [0.5; 3]]);
}

#[test]
fn what_is_not_there_is_refused() {
    let (device, two) = (cpu(), on_x(&cpu(), &[0.0; 2]).unwrap());
    assert_refused(LineSet::upload(&device, &[[0.0; 3]], &[[0, 1]]), "index 1");
    let pairs = device.upload(&[[0, 1], [2, 0], [0, u32::MAX]]).unwrap();
    assert_refused(LineSet::from_correspondences(&two, &two, &pairs), "[2, 0] in row 1");
    let line = LineSet::from_path(two).unwrap();
    assert_refused(line.ends(1), "there are 1 lines");
    assert_refused(line.painted([f32::NAN; 3]), "color");
    assert_refused(
        line.painted_at(&Selection::from_mask(&device.zeros(5).unwrap()).unwrap(), [0.0; 3]),
        "among 5",
    );
    assert_refused(line.with_points(on_x(&device, &[0.0]).unwrap()), "index 1");
}
