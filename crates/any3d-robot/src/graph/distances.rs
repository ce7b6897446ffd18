//! Each node's distance from one: by Dijkstra's method on the CPU, and in parallel rounds on a GPU.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use any3d_robot_kernels::relax::{Begin, COUNTERS, Frontier, GROUP_NODES, NARROW, Relax};
use any3d_runtime::{Backend, Buffer, Result};

use super::Graph;
use crate::KERNELS;

/// The rounds that are queued between two looks at the progress.
const WIDE_ROUNDS: u32 = 16;

/// The most rounds that a single group runs in a launch, which a display's watchdog must not cut short.
const NARROW_ROUNDS: u32 = 4096;

/// Enough groups to fill a large GPU.
const MAX_GROUPS: u32 = 2048;

/// If `goal` is a node, distances beyond its own may be too high.
pub(super) fn distances(forward: &Graph, backward: &Graph, start: u32, goal: u32) -> Result<Buffer<f64>> {
    match forward.device().info().backend {
        Backend::Cpu => forward.device().upload(&nearest_first(forward, start, goal)),
        _ => in_rounds(forward, backward, start, goal),
    }
}

fn nearest_first(graph: &Graph, start: u32, goal: u32) -> Vec<f64> {
    let (edges, mut distances) = (graph.view(), vec![f64::INFINITY; graph.nodes().len()]);
    distances[start as usize] = 0.0;
    // The bits of floats that are not negative have the floats' order.
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((bits, node))) = queue.pop() {
        let distance = f64::from_bits(bits);
        if distances.get(goal as usize).is_some_and(|&horizon| distance > horizon) {
            break;
        }
        if distance > distances[node as usize] {
            continue;
        }
        for (other, weight) in edges.leaving(node).map(|edge| edges.follow(edge)) {
            if distance + weight < distances[other as usize] {
                distances[other as usize] = distance + weight;
                queue.push(Reverse(((distance + weight).to_bits(), other)));
            }
        }
    }
    distances
}

fn in_rounds(forward: &Graph, backward: &Graph, start: u32, goal: u32) -> Result<Buffer<f64>> {
    let (device, nodes) = (forward.device(), forward.nodes().len());
    let (mut distances, mut listed_for) = (device.allocate(nodes)?, device.allocate(nodes)?);
    let (mut lists, mut progress) = (device.allocate(2 * nodes)?, device.zeros(COUNTERS + 1)?);
    let (mut round, mut listed) = (0, 1);
    while listed > 0 {
        let frontier = Frontier {
            distances: distances.out(),
            listed_for: listed_for.out(),
            lists: lists.out(),
            progress: progress.out(),
        };
        if round == 0 {
            device.map(&KERNELS, nodes, Begin { frontier, start })?;
        }
        // The list may grow much before the next look.
        let most_groups = (nodes as u32).div_ceil(GROUP_NODES).min(MAX_GROUPS);
        let (launches, rounds, groups) =
            if listed <= NARROW { (1, NARROW_ROUNDS, 1) } else { (WIDE_ROUNDS, 1, listed.min(most_groups)) };
        let (forward, backward) = (forward.view(), backward.view());
        for round in round..round + launches {
            let kernel = Relax { forward, backward, frontier, goal, round, rounds, groups };
            device.groups(&KERNELS, groups as usize, kernel)?;
        }
        let progress = progress.download()?;
        round = progress[COUNTERS];
        listed = progress[round as usize % COUNTERS];
    }
    Ok(distances)
}
