//! Collisions between sets of convex bodies.

mod bodies;
mod primitive;
mod sweep;
mod tree;
mod voxelize;

use any3d_primitives::{exclusive_scan, sort};
use any3d_runtime::{Buffer, Error, In, Out, Result};
use any3d_voxel_kernels::collision::search::{MAX_PAIRS as LIMIT, Report, Search, SplitPairs};
pub use bodies::{Bodies, MAX_PRIMITIVES};
pub use primitive::{Primitive, Shape};

use crate::KERNELS;

/// The most pairs that [`Bodies::collisions`] lists.
pub const MAX_PAIRS: usize = LIMIT as usize;

/// With fewer queries than this, several lanes share each, so that one large body does not keep one lane busy.
const LANES: usize = 1 << 18;

/// The fewest bodies in a lane's share of a tree.
const SHARE: usize = 64;

impl Bodies {
    /// For each of these bodies, 1 if it comes within `margin` of any of the others, and else 0.
    pub fn hits(&self, others: &Self, margin: f64) -> Result<Buffer<u8>> {
        // A body that asks stops at its first hit, which is worth more than a small tree.
        self.flags(others, margin, self.are_voxels() && !others.are_voxels())
    }

    /// With `is_swapped`, the others ask, and these make the tree.
    fn flags(&self, others: &Self, margin: f64, is_swapped: bool) -> Result<Buffer<u8>> {
        let mut flags = self.device().zeros(self.len())?;
        if let Some((search, lanes)) = self.search(others, margin, is_swapped)? {
            let report = if is_swapped { Report::Targets } else { Report::Queries };
            self.device().map(&KERNELS, lanes, Search { report, flags: flags.out(), ..search })?;
        }
        Ok(flags)
    }

    /// Each pair of one of these bodies and one of the others that come within `margin`, in ascending order.
    pub fn collisions(&self, others: &Self, margin: f64) -> Result<Buffer<[u32; 2]>> {
        let (device, is_swapped) = (self.device(), self.is_better_tree_than(others));
        let Some((search, lanes)) = self.search(others, margin, is_swapped)? else {
            return device.allocate(0);
        };
        let (mut counts, mut tally) = (device.allocate(lanes)?, device.zeros(1)?);
        device.map(&KERNELS, lanes, Search { counts: counts.out(), tally: tally.out(), ..search })?;
        let (offsets, total) = exclusive_scan(device, counts.view())?;
        let total = total.wait()? as usize;
        if total > MAX_PAIRS {
            let problem = format!("collide in more pairs than the limit of {MAX_PAIRS}; `hits` has no limit");
            return Err(Error::argument("others", problem));
        }

        let (mut keys, offsets) = (device.allocate(total)?, offsets.view());
        let listing =
            Search { report: Report::Pairs, counts: counts.out(), offsets, keys: keys.out(), ..search };
        device.map(&KERNELS, lanes, listing)?;
        let (keys, _) = sort(device, keys.view(), None, 0..bits_for(self.len()) + search.second_bits)?;
        let mut pairs = device.allocate(total)?;
        let split = SplitPairs { keys: keys.view(), second_bits: search.second_bits, pairs: pairs.out() };
        device.map(&KERNELS, total, split)?;
        Ok(pairs)
    }

    /// Voxels make the better tree, since their boxes never overlap. Else the smaller tree is the quicker to build.
    fn is_better_tree_than(&self, others: &Self) -> bool {
        (!self.are_voxels(), self.len()) < (!others.are_voxels(), others.len())
    }

    /// A search with no outputs yet and its number of lanes, unless either side is empty.
    fn search<'a>(
        &'a self,
        others: &'a Self,
        margin: f64,
        is_swapped: bool,
    ) -> Result<Option<(Search<'a>, usize)>> {
        self.device().check_owns("others", &others.view())?;
        if !(margin >= 0.0 && margin.is_finite()) {
            return Err(Error::argument("margin", format!("must be finite and not negative, not {margin}")));
        }
        if self.is_empty() || others.is_empty() {
            return Ok(None);
        }
        let (queries, targets) = if is_swapped { (others, self) } else { (self, others) };
        let split_levels = (LANES / queries.len()).min(targets.len() / SHARE).max(1).ilog2();
        let search = Search {
            queries: queries.view(),
            targets: targets.view(),
            tree: targets.tree()?.view(),
            margin,
            split_levels,
            is_swapped,
            second_bits: bits_for(others.len()),
            report: Report::Counts,
            flags: Out::EMPTY,
            counts: Out::EMPTY,
            tally: Out::EMPTY,
            offsets: In::EMPTY,
            keys: Out::EMPTY,
        };
        Ok(Some((search, queries.len() << split_levels)))
    }
}

fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2().max(1)
}
