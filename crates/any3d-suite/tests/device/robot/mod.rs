mod graphs;
mod kinematics;
mod paths;
mod planner;

use any3d::robot::Graph;

/// Each edge with its weight.
fn listed(graph: &Graph) -> Vec<([u32; 2], f32)> {
    graph.edges().download().unwrap().into_iter().zip(graph.weights().download().unwrap()).collect()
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
