use std::collections::BTreeSet;
use std::sync::Arc;

use any3d::cloud::{Aabb, PointCloud, Selection};
use any3d::mesh::shapes;
use any3d::robot::Graph;
use any3d_suite::vector::distance;
use any3d_suite::{assert_refused, cpu, devices};

use super::listed;

const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]];

/// The graph has just the edges that `joins` wants, in order, and they weigh their lengths.
fn assert_joins(graph: &Graph, joins: impl Fn(usize, usize, f64) -> bool) {
    let nodes = graph.nodes().download().unwrap();
    let pairs = (0..nodes.len()).flat_map(|from| (0..nodes.len()).map(move |to| (from, to)));
    let wanted = pairs.filter(|&(from, to)| from != to && joins(from, to, distance(nodes[from], nodes[to])));
    let wanted: Vec<_> = wanted.map(|(from, to)| [from as u32, to as u32]).collect();
    assert_eq!(graph.edges().download().unwrap(), wanted);
    for ([from, to], weight) in listed(graph) {
        assert!((f64::from(weight) / distance(nodes[from as usize], nodes[to as usize]) - 1.0).abs() < 2e-7);
    }
    let starts = (0..=nodes.len()).map(|node| wanted.partition_point(|pair| pair[0] < node as u32) as u32);
    assert_eq!(graph.starts().download().unwrap(), Vec::from_iter(starts));
}

#[test]
fn undirected_edges_are_added_weighed_painted_and_removed_both_ways() {
    for device in devices() {
        let pairs = |pairs: &[[u32; 2]]| Arc::new(device.upload(pairs).unwrap());
        let graph =
            Graph::planar(&device, &CORNERS).unwrap().with_edges(&pairs(&[[2, 0], [0, 1]]), None).unwrap();
        assert_eq!(listed(&graph), [([0, 1], 3.0), ([0, 2], 5.0), ([1, 0], 3.0), ([2, 0], 5.0)]);

        let (red, white, weights) = ([1.0, 0.0, 0.0], [1.0; 3], device.upload(&[7.0, 8.0, 9.0]).unwrap());
        let graph = graph.painted_edges(&pairs(&[[0, 2]]), red).unwrap();
        let graph = graph.with_edges(&pairs(&[[2, 3], [3, 2], [1, 0]]), Some(&weights.into())).unwrap();
        assert_eq!(graph.weights().download().unwrap(), [9.0, 5.0, 9.0, 5.0, 8.0, 8.0]);

        let graph = graph.with_weight_at(&pairs(&[[2, 0], [1, 3]]), 0.5).unwrap();
        let graph = graph.without_edges(&pairs(&[[1, 0], [0, 3]])).unwrap();
        assert_eq!(listed(&graph), [([0, 2], 0.5), ([2, 0], 0.5), ([2, 3], 8.0), ([3, 2], 8.0)]);
        assert_eq!(graph.lines().colors().unwrap().download().unwrap(), [red, red, white, white]);
        assert_joins(&graph.with_length_weights().unwrap(), |from, to, _| {
            (from == 2 || to == 2) && from + to != 3
        });

        let second = Selection::from_indices(device.upload(&[1]).unwrap(), 4).unwrap();
        let graph = graph.painted_nodes(&second, red).unwrap().with_joined_node([0.0; 3], 1.0).unwrap();
        assert_eq!(graph.nodes().colors().unwrap().download().unwrap(), [white, red, white, white, white]);
    }
}

#[test]
fn directed_edges_count_one_way() {
    let (device, nodes) = (cpu(), CORNERS.map(|[x, y]| [x, y, 0.0]));
    let graph = Graph::directed(PointCloud::upload(&device, &nodes).unwrap()).unwrap();
    let graph = graph.with_edges(&device.upload(&[[2, 0], [0, 1], [1, 0]]).unwrap().into(), None).unwrap();
    let graph = graph.without_edges(&device.upload(&[[0, 2], [0, 1]]).unwrap()).unwrap();
    assert_eq!(listed(&graph), [([1, 0], 3.0), ([2, 0], 5.0)]);
}

#[test]
fn lattices_and_meshes_join_their_neighbours() {
    let bounds = Aabb { min: [5e6, 0.0, -1.0], max: [5e6 + 2.0, 3.0, 0.0] };
    for device in devices() {
        for (counts, last) in [([3, 4, 2], bounds.max), ([3, 4, 1], [5e6 + 2.0, 3.0, -1.0])] {
            let graph = Graph::lattice(&device, &bounds, counts).unwrap();
            let nodes = graph.nodes().download().unwrap();
            assert_eq!(
                (nodes[0], nodes[counts[2]], nodes[12 * counts[2] - 1]),
                (bounds.min, [5e6, 1.0, -1.0], last)
            );
            assert_joins(&graph, |_, _, length| length < 1.8);
        }
    }
    assert_joins(&Graph::from_mesh(&shapes::icosahedron(&cpu(), 1.0).unwrap()).unwrap(), |_, _, length| {
        length < 2.1
    });
}

#[test]
fn nodes_join_those_that_are_near() {
    let mut random = fastrand::Rng::with_seed(1);
    let points: Vec<_> = (0..40).map(|_| [(); 3].map(|()| f64::from(random.f32()))).collect();
    let mut nearest = BTreeSet::new();
    for from in 0..points.len() {
        let (mut others, far) =
            (Vec::from_iter(0..points.len()), |to: usize| distance(points[from], points[to]));
        others.sort_by(|&a, &b| far(a).total_cmp(&far(b)));
        nearest.extend(
            others[1..4].iter().filter(|&&to| far(to) < 0.3).flat_map(|&to| [(from, to), (to, from)]),
        );
    }
    for device in devices() {
        let graph = Graph::new(PointCloud::upload_f64(&device, &points).unwrap()).unwrap();
        let graph = graph.with_nearest_edges(0.3, 3).unwrap().with_joined_node([0.5; 3], 0.4).unwrap();
        assert_joins(&graph, |from, to, length| {
            nearest.contains(&(from, to)) || from.max(to) == 40 && length <= 0.4
        });
    }
}

#[test]
fn empty_graphs_stay_empty() {
    for device in devices() {
        let (none, graph) = (Arc::new(device.allocate(0).unwrap()), Graph::planar(&device, &[]).unwrap());
        let graph = graph.with_edges(&none, None).unwrap().without_edges(&none).unwrap();
        assert!(graph.with_nearest_edges(1.0, 5).unwrap().edges().is_empty());
        assert!(Graph::lattice(&device, &Aabb::default(), [0, 9, 9]).unwrap().nodes().is_empty());
    }
}

#[test]
fn bad_arguments_are_named() {
    let (device, graph) = (cpu(), Graph::planar(&cpu(), &CORNERS).unwrap());
    let (edge, stray) =
        (Arc::new(device.upload(&[[0, 1]]).unwrap()), Arc::new(device.upload(&[[0, 4]]).unwrap()));
    let weighed = |weights: &[f32]| graph.with_edges(&edge, Some(&device.upload(weights).unwrap().into()));
    assert_refused(graph.with_edges(&stray, None), "holds the node 4");
    assert_refused(graph.without_edges(&stray), "holds the node 4");
    assert_refused(weighed(&[-1.0]), "edge 0 has -1");
    assert_refused(weighed(&[f32::NAN]), "edge 0 has NaN");
    assert_refused(weighed(&[1.0, 1.0]), "2 values for 1 edges");
    assert_refused(graph.with_weight_at(&edge, -1.0), "weight");
    assert_refused(graph.with_joined_node([f64::NAN; 3], 1.0), "point");
    assert_refused(graph.with_nearest_edges(-1.0, 3), "radius");
    assert_refused(graph.shortest_paths(4), "start");
    assert_refused(graph.shortest_path(0, 4), "goal");
    assert_refused(Graph::lattice(&device, &Aabb::default(), [1 << 20; 3]), "counts");
    assert_refused(Graph::lattice(&device, &Aabb { min: [1.0; 3], max: [0.0; 3] }, [2; 3]), "bounds");
}
