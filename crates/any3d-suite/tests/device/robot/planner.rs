use any3d::Device;
use any3d::cloud::{Aabb, PointCloud};
use any3d::robot::{Graph, Planner};
use any3d::voxel::{Bodies, VoxelGrid};
use any3d_suite::vector::distance;
use any3d_suite::{assert_refused, cpu, devices};

use super::{listed, plain_distances};

const RADIUS: f64 = 0.3;
const REACH: f64 = 1.6;

/// Cubes of side 1 about (2.1, y, 0), for some whole y.
fn wall(device: &Device, rows: std::ops::Range<i32>) -> Bodies {
    let centres: Vec<_> = rows.map(|y| [2.1, y as f32, 0.0]).collect();
    Bodies::from_voxels(&VoxelGrid::from_cloud(&PointCloud::upload(device, &centres).unwrap(), 1.0).unwrap())
}

fn floor(device: &Device) -> Graph {
    Graph::lattice(device, &Aabb { min: [0.0; 3], max: [4.0, 4.0, 0.0] }, [5, 5, 1]).unwrap()
}

/// Whether the ball clears the wall of rows 0 to 2 at each of many places along a segment.
fn is_clear(from: [f64; 3], to: [f64; 3]) -> bool {
    (0..=1000).all(|step| {
        let at = [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / 1000.0);
        distance(at, [at[0].clamp(1.6, 2.6), at[1].clamp(-0.5, 2.5), at[2].clamp(-0.5, 0.5)]) > RADIUS
    })
}

#[test]
fn the_route_is_the_shortest_that_clears_the_wall() {
    let (start, goal) = ([1.2, 0.1, 0.1], [3.4, 0.2, 0.0]);
    let points = [floor(&cpu()).nodes().download().unwrap(), vec![start, goal]].concat();
    let pairs = (0..27).flat_map(|from| (0..27).map(move |to| (from, to)));
    let free: Vec<_> = pairs
        .map(|(from, to)| (from, to, distance(points[from], points[to])))
        .filter(|&(from, to, length)| from != to && length < REACH && is_clear(points[from], points[to]))
        .map(|(from, to, length)| ([from as u32, to as u32], length as f32))
        .collect();
    let shortest = plain_distances(27, &free, 25)[26];
    for device in devices() {
        let planner = Planner::new(floor(&device), RADIUS, REACH).unwrap();
        let planner = planner.with_obstacle(&wall(&device, 0..3)).unwrap();
        let open = listed(planner.graph()).into_iter().filter(|edge| edge.1.is_finite());
        assert!(open.eq(free.iter().copied().filter(|(pair, _)| pair[0].max(pair[1]) < 25)));

        let route = planner.find_path(start, goal).unwrap().unwrap();
        assert_eq!((route.points[0], route.points.last()), (start, Some(&goal)));
        assert!(route.points.windows(2).all(|pair| is_clear(pair[0], pair[1])));
        let walked: f64 = route.points.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
        assert!(shortest > 7.0 && (route.length - shortest).abs() < 1e-6 && (walked - shortest).abs() < 1e-6);
    }
}

#[test]
fn there_is_no_route_through_a_closed_wall_from_inside_it_or_from_afar() {
    let planner =
        Planner::new(floor(&cpu()), RADIUS, REACH).unwrap().with_obstacle(&wall(&cpu(), 0..3)).unwrap();
    let closed = planner.with_obstacle(&wall(&cpu(), 3..5)).unwrap();
    assert_eq!(closed.find_path([0.0; 3], [4.0, 0.0, 0.0]).unwrap(), None);
    assert_eq!(planner.find_path([2.0, 1.0, 0.0], [0.0; 3]).unwrap(), None);
    assert_eq!(planner.find_path([0.0; 3], [0.0, 0.0, 9.0]).unwrap(), None);
    // Places near each other need no node.
    assert_eq!(closed.find_path([0.0, 0.0, 8.0], [0.0, 0.0, 9.0]).unwrap().unwrap().length, 1.0);
}

#[test]
fn bad_arguments_are_named() {
    assert_refused(Planner::new(floor(&cpu()), -1.0, 1.0), "object_radius");
    assert_refused(Planner::new(floor(&cpu()), 0.0, f64::NAN), "max_edge_distance");
    assert_refused(Planner::new(floor(&cpu()), 0.0, 1.0).unwrap().find_path([0.0; 3], [f64::NAN; 3]), "goal");
}
