use std::collections::HashMap;

use any3d::Device;
use any3d::cloud::{Aabb, PointCloud};
use any3d::robot::Graph;
use any3d_suite::devices;

use super::{listed, plain_distances};

/// The distances from node 0 are the plain ones, each path adds up to its length, and all devices choose alike.
fn assert_shortest(make: impl Fn(&Device) -> Graph) -> Vec<f64> {
    let search = |device: Device| {
        let graph = make(&device);
        let (edges, count, found) = (listed(&graph), graph.nodes().len(), graph.shortest_paths(0).unwrap());
        let (distances, before) =
            (found.distances.download().unwrap(), found.predecessors.download().unwrap());
        assert_eq!(distances, plain_distances(count, &edges, 0), "{device}");
        let weights: HashMap<_, _> = edges.into_iter().collect();
        for (goal, &distance) in distances.iter().enumerate() {
            let Some(path) = found.path_to(goal).unwrap() else {
                assert_eq!((distance, before[goal]), (f64::INFINITY, -1));
                continue;
            };
            let length = path.nodes.windows(2).fold(0.0, |sum, pair| sum + f64::from(weights[pair]));
            assert_eq!((path.nodes[0], path.nodes.last(), length), (0, Some(&(goal as u32)), distance));
        }
        for goal in [0, count / 3] {
            assert_eq!(graph.shortest_path(0, goal).unwrap(), found.path_to(goal).unwrap());
        }
        (distances, before)
    };
    let mut results: Vec<_> = devices().into_iter().map(search).collect();
    assert!(results.iter().all(|result| *result == results[0]));
    results.swap_remove(0).0
}

fn random_graph(device: &Device, nodes: u32, edges: usize, weight: fn(&mut fastrand::Rng) -> f32) -> Graph {
    let mut random = fastrand::Rng::with_seed(3);
    let pairs: Vec<_> = (0..edges as u32).map(|edge| [edge % nodes, random.u32(..nodes)]).collect();
    let weights: Vec<_> = (0..edges).map(|_| weight(&mut random)).collect();
    let graph =
        Graph::directed(PointCloud::upload(device, &vec![[0.0; 3]; nodes as usize]).unwrap()).unwrap();
    graph
        .with_edges(&device.upload(&pairs).unwrap().into(), Some(&device.upload(&weights).unwrap().into()))
        .unwrap()
}

#[test]
fn a_directed_graph_with_a_wide_frontier_has_the_plain_distances() {
    let distances = assert_shortest(|device| random_graph(device, 300, 1200, |random| random.f32()));
    assert!((1..30).contains(&distances.iter().filter(|distance| distance.is_infinite()).count()));
}

#[test]
fn edges_of_no_weight_make_no_circles() {
    // The last weight vanishes in a sum with the one before it.
    let weight = |random: &mut fastrand::Rng| [0.0, 0.0, f32::INFINITY, 1.0, 1e-30][random.usize(..5)];
    let distances = assert_shortest(|device| random_graph(device, 50, 170, weight));
    assert!(distances.contains(&1.0) && distances[1..].contains(&0.0));
}

#[test]
fn a_lattice_has_its_closed_form_despite_ties() {
    let bounds = Aabb { min: [0.0; 3], max: [3.0, 2.0, 1.0] };
    let distances = assert_shortest(|device| Graph::lattice(device, &bounds, [4, 3, 2]).unwrap());
    assert_eq!(distances[23], 1.0 + f64::from(2_f32.sqrt()) + f64::from(3_f32.sqrt()));
}

#[test]
fn a_chain_may_weigh_otherwise_on_the_way_back() {
    let distances = assert_shortest(|device| {
        let chain = Graph::lattice(device, &Aabb::default(), [30, 1, 1]).unwrap();
        chain.with_weights(device.upload(&[2.0, 1.0].repeat(29)).unwrap()).unwrap()
    });
    assert_eq!(distances[29], 58.0);
}
