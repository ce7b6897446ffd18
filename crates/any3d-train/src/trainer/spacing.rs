//! How far points lie from their neighbours, which is the size that their splats start with.

use rayon::prelude::*;

const NEIGHBOURS: usize = 3;

/// The least squared distances so far, in order. The first is the point's own.
type Nearest = [f32; NEIGHBOURS + 1];

/// A point, and the axis along which it divides its part of the tree.
type Node = ([f32; 3], usize);

/// Puts each part's median along its longest side in its middle.
fn build(nodes: &mut [Node]) {
    if nodes.len() < 2 {
        return;
    }
    let side = |axis: usize| {
        let (low, high) = nodes
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), node| (low.min(node.0[axis]), high.max(node.0[axis])));
        (high - low, axis)
    };
    let (_, axis) = [side(1), side(2)]
        .into_iter()
        .fold(side(0), |longest, other| if other.0 > longest.0 { other } else { longest });
    let (below, median, above) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    median.1 = axis;
    rayon::join(|| build(below), || build(above));
}

fn search(nodes: &[Node], point: [f32; 3], nearest: &mut Nearest) {
    let (below, [(median, axis), above @ ..]) = nodes.split_at(nodes.len() / 2) else { return };
    let mut square: f32 = (0..3).map(|axis| (point[axis] - median[axis]).powi(2)).sum();
    for known in nearest.iter_mut() {
        (*known, square) = (known.min(square), known.max(square));
    }
    let offset = point[*axis] - median[*axis];
    let (near, far) = if offset < 0.0 { (below, above) } else { (above, below) };
    search(near, point, nearest);
    if offset * offset < nearest[NEIGHBOURS] {
        search(far, point, nearest);
    }
}

/// For each point, the root of the mean squared distance of its three nearest neighbours, if it has any.
pub(super) fn spacings(points: &[[f32; 3]]) -> Vec<Option<f32>> {
    let mut nodes: Vec<_> = points.iter().map(|&point| (point, 0)).collect();
    build(&mut nodes);
    let found = NEIGHBOURS.min(points.len().saturating_sub(1));
    let spacing = |&point| {
        let mut nearest = [f32::MAX; NEIGHBOURS + 1];
        search(&nodes, point, &mut nearest);
        (found > 0).then(|| (nearest[1..=found].iter().sum::<f32>() / found as f32).sqrt())
    };
    points.par_iter().map(spacing).collect()
}
