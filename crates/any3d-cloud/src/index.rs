//! Builds the neighbour index.

use any3d_cloud_kernels::index::link::{CheckHeight, FindDepths, LinkNodes, MarkLeaves};
use any3d_cloud_kernels::index::pyramid::{self, FitLeaves, FitLevels, LEVELS, Pyramid};
use any3d_cloud_kernels::index::{Entry, Tree};
use any3d_cloud_kernels::search::Search;
use any3d_primitives::compact;
use any3d_runtime::{Buffer, In, Result};

use crate::curve::along_curve;
use crate::{KERNELS, PointCloud, Queries};

/// Up to here, the 40 bits of the first keys and the halving of duplicates cannot make a tree too high for a walk.
const SURELY_LOW: usize = 1 << 26;

/// A cloud, ready for exact neighbour searches. It takes about 27 bytes a point.
#[derive(Debug)]
pub struct Index {
    cloud: PointCloud,
    entries: Buffer<Entry>,
    corners: Buffer<Entry>,
    parents: Buffer<u32>,
    leaves: Buffer<u32>,
}

/// The boxes of a [`Pyramid`] over an index's points.
#[derive(Debug)]
pub struct Boxes<'a> {
    entries: In<'a, Entry>,
    corners: Buffer<Entry>,
}

impl Boxes<'_> {
    /// The kernel's argument.
    pub fn view(&self) -> Pyramid<'_> {
        Pyramid {
            entries: self.entries,
            corners: self.corners.view(),
            first_leaf: self.corners.len() as u32 / 4,
        }
    }
}

/// The first `len` entries in leaves that begin at `starts`, or else in even ones.
fn fit_boxes<'a>(
    entries: &'a Buffer<Entry>,
    len: usize,
    starts: In<u32>,
    depths: In<u16>,
) -> Result<Boxes<'a>> {
    let (device, entries) = (entries.device(), entries.view().slice(0..len));
    let first_leaf =
        if starts.is_empty() { len / pyramid::LEAF } else { starts.len() + 1 }.next_power_of_two();
    let mut corners = device.allocate(4 * first_leaf)?;
    device.map(
        &KERNELS,
        first_leaf,
        FitLeaves { entries, starts, depths, corners: corners.out(), first_leaf },
    )?;
    let mut done = first_leaf;
    while done > 1 {
        device.map(&KERNELS, (done >> LEVELS).max(1), FitLevels { corners: corners.out(), done })?;
        done >>= LEVELS;
    }
    Ok(Boxes { entries, corners })
}

/// Adds a sort's cuts to the depths, and gives the first position of each leaf.
fn find_leaves(keys: In<u64>, sorts: u16, depths: &mut Buffer<u16>) -> Result<Buffer<u32>> {
    let (device, len) = (depths.device().clone(), depths.len());
    let mut flags = device.allocate(len)?;
    device.map(&KERNELS, len, FindDepths { keys, sorts, depths: depths.out() })?;
    device.map(&KERNELS, len, MarkLeaves { depths: depths.view(), flags: flags.out() })?;
    compact(&device, flags.view())
}

impl Index {
    /// Indexes a cloud's finite points.
    pub fn new(cloud: &PointCloud) -> Result<Self> {
        // An empty cloud's tree is one leaf, of a point that no search finds.
        let mut depths = cloud.device().allocate(cloud.len().max(1))?;
        let (entries, (starts, sorts)) = along_curve(cloud.device(), cloud.view(), |keys, sorts| {
            Ok((find_leaves(keys, sorts, &mut depths)?, sorts))
        })?;
        let index = Self::link(cloud, entries, starts.view(), depths.view())?;
        if sorts == 0 && cloud.len() <= SURELY_LOW || !index.is_too_high()? {
            return Ok(index);
        }
        let balanced = find_leaves(In::EMPTY, 0, &mut depths)?;
        Self::link(cloud, index.entries, balanced.view(), depths.view())
    }

    fn link(cloud: &PointCloud, entries: Buffer<Entry>, starts: In<u32>, depths: In<u16>) -> Result<Self> {
        let (device, boxes) = (cloud.device(), fit_boxes(&entries, depths.len(), starts, depths)?);
        let (mut corners, mut parents) = (device.allocate(4 * starts.len())?, device.allocate(starts.len())?);
        let mut leaves = device.allocate(depths.len())?;
        let kernel = LinkNodes {
            pyramid: boxes.view(),
            starts,
            corners: corners.out(),
            parents: parents.out(),
            leaves: leaves.out(),
        };
        device.map(&KERNELS, starts.len(), kernel)?;
        Ok(Self { cloud: cloud.clone(), entries, corners, parents, leaves })
    }

    fn is_too_high(&self) -> Result<bool> {
        let (device, parents) = (self.cloud.device(), self.parents.view());
        let mut answer = device.zeros(1)?;
        device.map(&KERNELS, parents.len(), CheckHeight { parents, is_too_high: answer.out() })?;
        Ok(answer.download()? == [1])
    }

    /// The cloud.
    pub fn cloud(&self) -> &PointCloud {
        &self.cloud
    }

    /// The index as a kernel takes it, in the coordinates of the cloud's offsets.
    pub fn tree(&self) -> Tree<'_> {
        Tree {
            entries: self.entries.view(),
            corners: self.corners.view(),
            parents: self.parents.view(),
            leaves: self.leaves.view(),
        }
    }

    /// Fits a balanced tree over the same positions, for work that goes level by level.
    pub fn boxes(&self) -> Result<Boxes<'_>> {
        fit_boxes(&self.entries, self.leaves.len().next_multiple_of(pyramid::LEAF), In::EMPTY, In::EMPTY)
    }

    /// A kernel's argument for looking up these queries, or else the cloud's own points.
    pub fn search<'a>(&'a self, queries: Option<&'a Queries>) -> Search<'a> {
        let own = self.entries.view().slice(0..self.cloud.len());
        Search { tree: self.tree(), queries: queries.map_or(own, Queries::view), are_own: queries.is_none() }
    }

    /// Readies another cloud's points for [`Self::search`]. The indexed points need nothing.
    pub fn queries(&self, queries: &PointCloud) -> Result<Option<Queries>> {
        self.cloud.device().check_owns("queries", &queries.view())?;
        let offsets = queries.offsets_from(self.cloud.origin())?;
        if std::sync::Arc::ptr_eq(&offsets, self.cloud.offsets()) {
            Ok(None)
        } else {
            Queries::new(&offsets).map(Some)
        }
    }
}
