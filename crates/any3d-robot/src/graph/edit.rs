//! Adding, removing, weighing and painting the edges that the caller names.

use std::sync::Arc;

use any3d_cloud::{Selection, check, uniform_colors};
use any3d_mesh::Lines;
use any3d_mesh_kernels::lines::PaintMarked;
use any3d_primitives::{Reduction, reduce};
use any3d_robot_kernels::edges::MarkListed;
use any3d_robot_kernels::weights::{CheckWeights, WeighMarked};
use any3d_runtime::{Buffer, Error, Result};

use super::table::lengths;
use super::{Graph, Table, check_edge_count};
use crate::KERNELS;

impl Graph {
    /// The graph with more edges, which weigh their lengths unless there are weights. A new edge replaces any
    /// earlier one between the same nodes. If the others have colours, it is white.
    pub fn with_edges(&self, edges: &Lines, weights: Option<&Arc<Buffer<f32>>>) -> Result<Self> {
        self.check_pairs(edges)?;
        let more = match weights {
            Some(weights) => {
                self.check_weights(weights, edges.len())?;
                Table { pairs: edges.clone(), weights: weights.clone(), colors: None }
            }
            None => Table::measured(self.nodes(), edges.clone())?,
        };
        self.extended(more, !self.is_directed)
    }

    /// The graph without the edges between these pairs of nodes.
    pub fn without_edges(&self, edges: &Buffer<[u32; 2]>) -> Result<Self> {
        self.with_table(self.table().select(&self.find_edges(edges)?.inverted()?)?)
    }

    /// Where the edges between these pairs of nodes are, in order. A pair with no edge is passed over.
    pub fn find_edges(&self, edges: &Buffer<[u32; 2]>) -> Result<Selection> {
        Selection::from_mask(&self.mark(edges)?)
    }

    /// The same graph with a weight for each of its [edges](Self::edges). The way back may weigh otherwise.
    pub fn with_weights(&self, weights: impl Into<Arc<Buffer<f32>>>) -> Result<Self> {
        let weights = weights.into();
        self.check_weights(&weights, self.edges().len())?;
        Ok(Self { weights, is_symmetric: false, ..self.clone() })
    }

    /// The same graph with each edge weighing its length.
    pub fn with_length_weights(&self) -> Result<Self> {
        let weights = lengths(self.nodes(), self.edges())?.into();
        Ok(Self { weights, is_symmetric: !self.is_directed, ..self.clone() })
    }

    /// The same graph with one weight for the edges between these pairs of nodes. Infinity closes them.
    pub fn with_weight_at(&self, edges: &Buffer<[u32; 2]>, weight: f32) -> Result<Self> {
        if weight < 0.0 || weight.is_nan() {
            return Err(Error::argument("weight", format!("must be zero or more, not {weight}")));
        }
        let (flags, mut changed) = (self.mark(edges)?, self.device().allocate(self.weights.len())?);
        let kernel =
            WeighMarked { weights: self.weights.view(), flags: flags.view(), weight, changed: changed.out() };
        self.device().map(&KERNELS, flags.len(), kernel)?;
        Ok(Self { weights: changed.into(), ..self.clone() })
    }

    /// The same graph with a colour for the edges between these pairs of nodes. Others that had none are white.
    pub fn painted_edges(&self, edges: &Buffer<[u32; 2]>, color: [f32; 3]) -> Result<Self> {
        Ok(Self { lines: self.lines.painted_at(&self.find_edges(edges)?, color)?, ..self.clone() })
    }

    /// The same graph with a colour for the selected nodes. Others that had none are white.
    pub fn painted_nodes(&self, nodes: &Selection, color: [f32; 3]) -> Result<Self> {
        let (device, count, flags) = (self.device(), self.nodes().len(), nodes.mask()?);
        check::finite("color", &color.map(f64::from))?;
        device.check_owns("nodes", &flags.view())?;
        if flags.len() != count {
            let problem = format!("is a selection among {} nodes, but there are {count}", flags.len());
            return Err(Error::argument("nodes", problem));
        }
        let colors =
            self.nodes().colors().cloned().map_or_else(|| uniform_colors(device, [1.0; 3], count), Ok)?;
        let mut painted = device.allocate(count)?;
        let kernel =
            PaintMarked { colors: colors.view(), flags: flags.view(), color, painted: painted.out() };
        device.map(&any3d_mesh::KERNELS, count, kernel)?;
        self.with_nodes(self.nodes().clone().with_colors(Some(painted.into()))?)
    }

    fn mark(&self, listed: &Buffer<[u32; 2]>) -> Result<Buffer<u8>> {
        self.check_pairs(listed)?;
        let (mut flags, is_both_ways) = (self.device().zeros(self.edges().len())?, !self.is_directed);
        let kernel =
            MarkListed { edges: self.view(), listed: listed.view(), is_both_ways, flags: flags.out() };
        self.device().map(&KERNELS, listed.len(), kernel)?;
        Ok(flags)
    }

    fn check_pairs(&self, pairs: &Buffer<[u32; 2]>) -> Result<()> {
        self.device().check_owns("edges", &pairs.view())?;
        if check_edge_count("edges", pairs.len())? > 0
            && let highest = reduce::<u32>(self.device(), pairs.view().cast(), Reduction::Max)?
            && highest as usize >= self.nodes().len()
        {
            // A negative index shows as it was written.
            let problem = format!("holds the node {}, but there are {}", highest as i32, self.nodes().len());
            return Err(Error::argument("edges", problem));
        }
        Ok(())
    }

    fn check_weights(&self, weights: &Buffer<f32>, count: usize) -> Result<()> {
        let device = self.device();
        device.check_owns("weights", &weights.view())?;
        if weights.len() != count {
            return Err(Error::argument(
                "weights",
                format!("has {} values for {count} edges", weights.len()),
            ));
        }
        let mut fault = device.zeros(1)?;
        device.map(&KERNELS, count, CheckWeights { weights: weights.view(), fault: fault.out() })?;
        match !fault.download()?[0] as usize {
            edge if edge < count => {
                let weight = device.download(weights.view().slice(edge..edge + 1))?[0];
                Err(Error::argument("weights", format!("must be zero or more, but edge {edge} has {weight}")))
            }
            _ => Ok(()),
        }
    }
}
