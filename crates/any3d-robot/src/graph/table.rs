//! Edges in any order, on their way into a graph.

use std::sync::Arc;

use any3d_cloud::{PointCloud, Selection, Vectors, concatenate, uniform_colors};
use any3d_mesh::{LineSet, Lines};
use any3d_primitives::sort;
use any3d_robot_kernels::edges::{MarkLast, PairKeys, TurnEdges};
use any3d_robot_kernels::weights::Lengths;
use any3d_runtime::{Buffer, Result};

use super::{Graph, check_edge_count};
use crate::KERNELS;

/// Edges with all that goes with each.
pub(crate) struct Table {
    pub pairs: Lines,
    pub weights: Arc<Buffer<f32>>,
    pub colors: Option<Vectors>,
}

/// The length of each edge.
pub(super) fn lengths(nodes: &PointCloud, pairs: &Buffer<[u32; 2]>) -> Result<Buffer<f32>> {
    let mut lengths = nodes.device().allocate(pairs.len())?;
    let kernel = Lengths { nodes: nodes.coordinates(), pairs: pairs.view(), lengths: lengths.out() };
    nodes.device().map(&KERNELS, pairs.len(), kernel)?;
    Ok(lengths)
}

impl Table {
    /// Edges that weigh their lengths.
    pub fn measured(nodes: &PointCloud, pairs: Lines) -> Result<Self> {
        Ok(Self { weights: lengths(nodes, &pairs)?.into(), pairs, colors: None })
    }

    pub fn select(&self, rows: &Selection) -> Result<Self> {
        let colors = self.colors.as_ref().map(|colors| rows.gather(colors, 1)).transpose()?;
        Ok(Self {
            pairs: rows.gather(&self.pairs, 1)?.into(),
            weights: rows.gather(&self.weights, 1)?.into(),
            colors: colors.map(Arc::new),
        })
    }

    /// Each edge backwards, and perhaps as it is before that, with no colours.
    pub fn turned(&self, keeps_original: bool) -> Result<Self> {
        let device = self.pairs.device();
        let count = check_edge_count("edges", self.pairs.len() << keeps_original as u32)?;
        let (mut pairs, mut weights) = (device.allocate(count)?, device.allocate(count)?);
        let kernel = TurnEdges {
            pairs: self.pairs.view(),
            weights: self.weights.view(),
            keeps_original,
            turned: pairs.out(),
            turned_weights: weights.out(),
        };
        device.map(&KERNELS, count, kernel)?;
        Ok(Self { pairs: pairs.into(), weights: weights.into(), colors: None })
    }

    /// These edges and then others, which are white if these have colours.
    fn followed_by(self, others: Self) -> Result<Self> {
        if self.pairs.is_empty() {
            return Ok(others);
        }
        check_edge_count("edges", self.pairs.len() + others.pairs.len())?;
        let white = || uniform_colors(self.pairs.device(), [1.0; 3], others.pairs.len());
        let colors = self.colors.as_ref().map(|colors| concatenate(colors, &*white()?)).transpose()?;
        Ok(Self {
            pairs: concatenate(&self.pairs, &others.pairs)?.into(),
            weights: concatenate(&self.weights, &others.weights)?.into(),
            colors: colors.map(Arc::new),
        })
    }

    /// In ascending order, with the last of any that join the same nodes.
    pub fn sorted(&self, nodes: usize) -> Result<Self> {
        let (device, count) = (self.pairs.device(), self.pairs.len());
        let bits = nodes.next_power_of_two().ilog2().max(1);
        let (mut keys, mut flags) = (device.allocate(count)?, device.allocate(count)?);
        device.map(&KERNELS, count, PairKeys { pairs: self.pairs.view(), bits, keys: keys.out() })?;
        let (keys, order) = sort(device, keys.view(), None, 0..2 * bits)?;
        device.map(&KERNELS, count, MarkLast { keys: keys.view(), flags: flags.out() })?;
        self.select(&Selection::from_indices(Selection::from_mask(&flags)?.gather(&order, 1)?, count)?)
    }
}

impl Graph {
    pub(super) fn table(&self) -> Table {
        Table {
            pairs: self.edges().clone(),
            weights: self.weights.clone(),
            colors: self.lines.colors().cloned(),
        }
    }

    /// A graph of the same kind and nodes with these edges, which are in order.
    pub(super) fn with_table(&self, table: Table) -> Result<Self> {
        let lines = LineSet::new(self.nodes().clone(), table.pairs)?.with_colors(table.colors)?;
        Ok(Self { weights: table.weights, ..self.with_lines(lines)? })
    }

    /// The graph with more edges, which may each go both ways.
    pub(crate) fn extended(&self, more: Table, is_both_ways: bool) -> Result<Self> {
        let more = if is_both_ways { more.turned(true)? } else { more };
        self.with_table(self.table().followed_by(more)?.sorted(self.nodes().len())?)
    }
}
