//! The work that checks graphs and shortest paths.

use super::{Answer, noise};
use crate::Device;
use crate::cloud::Aabb;
use crate::robot::Graph;
use crate::runtime::Result;

pub(super) fn paths(device: &Device) -> Result<Answer> {
    let graph = Graph::lattice(device, &Aabb { min: [0.0; 3], max: [1.0, 2.0, 3.0] }, [9, 8, 1])?;
    // The last node has enough edges for a round to take several groups.
    let graph = graph.with_nearest_edges(0.3, 9)?.with_joined_node([0.4, 0.9, 0.1], f64::INFINITY)?;
    let weights: Vec<_> = noise(graph.edges().len()).map(|word| (word % 8) as f32 / 3.0).collect();
    let uneven = graph.with_weights(device.upload(&weights)?)?;
    let uneven = uneven.with_weight_at(&device.upload(&[[72, 3]])?, f32::INFINITY)?;

    let (found, mut answer) = (uneven.shortest_paths(72)?, Answer::default());
    answer.exact("edges", &graph.edges().download()?);
    answer.exact("lengths", &graph.weights().download()?);
    answer.exact("distances", &found.distances.download()?);
    answer.exact("predecessors", &found.predecessors.download()?);
    Ok(answer)
}
