mod graphs;
mod kinematics;
mod paths;
mod planner;

use std::fmt::{Debug, Display};

use any3d::Device;
use any3d::robot::Graph;

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// Each edge with its weight.
fn listed(graph: &Graph) -> Vec<([u32; 2], f32)> {
    graph.edges().download().unwrap().into_iter().zip(graph.weights().download().unwrap()).collect()
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// Lowers distances until no edge can.
fn plain_distances(nodes: usize, edges: &[([u32; 2], f32)], start: usize) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; nodes];
    distances[start] = 0.0;
    loop {
        let before = distances.clone();
        for &([from, to], weight) in edges {
            distances[to as usize] = distances[to as usize].min(distances[from as usize] + f64::from(weight));
        }
        if distances == before {
            return distances;
        }
    }
}

#[track_caller]
fn assert_refused<T: Debug, E: Display>(result: Result<T, E>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
