//! Pairs each point of the source with the nearest of the target.

use any3d_cloud_kernels::index::{Entry, Key, Tree};
use any3d_cloud_kernels::normals::Moments;
use any3d_cloud_kernels::search::Query;
use any3d_cloud_kernels::sum_kernel;
use any3d_cloud_kernels::sums::Tiles;
use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::sqrt;
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use crate::state::State;

/// Set in the match of a point that has none. The rest is where its next search starts.
pub const UNMATCHED: u32 = 1 << 31;

arguments! {
    /// Finds the matches that may have changed, each from where it was a round before.
    pub struct Match<'a> {
        /// One element.
        pub state: In<'a, State>,
        /// The source.
        pub sources: In<'a, Entry>,
        /// The target.
        pub tree: Tree<'a>,
        /// A pair is nearer than the root of this.
        pub square: f32,
        /// For each source entry a position in the tree, or [`UNMATCHED`] with a node.
        pub matches: Out<'a, u32>,
        /// For each, where it was at its last search, and a distance that no point but its match was within.
        pub searches: Out<'a, Vec4<f32>>,
    }
}

impl MapKernel for Match<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let State { pose, steps, is_done, .. } = self.state.get(0);
        if is_done != 0 {
            return;
        }
        let point = pose.apply(self.sources.get(position).point());
        let old = if steps == 0 { UNMATCHED | 1 } else { self.matches.get(position) };
        if steps > 0 && self.still_holds(old, point, self.searches.get(position)) {
            return;
        }
        let start = if old < UNMATCHED { self.tree.leaf_of(old) } else { old - UNMATCHED };
        let (found, others) = Query { tree: self.tree, point, start }.closest(Key::within(self.square));
        self.matches.set(position, found.unwrap_or(UNMATCHED | start));
        self.searches.set(position, Vec4([point.x, point.y, point.z, sqrt(others)]));
    }
}

impl Match<'_> {
    /// Whether a point has moved too little since its search for any other to have come as near as its match.
    #[inline(always)]
    fn still_holds(&self, old: u32, point: Vec3, Vec4([x, y, z, others]): Vec4<f32>) -> bool {
        let is_matched = old < UNMATCHED;
        let own = self.tree.entries.get(if is_matched { old as usize } else { 0 }).key(point).square();
        let (moved, square) = (point - vec3(x, y, z), if is_matched { own } else { self.square });
        // The margins cover rounding and underflow, so a search would give the same.
        let reach = (sqrt(square) + sqrt(moved.dot(moved))) * 1.00001 + 1e-18;
        (reach < others) & (!is_matched | (own < self.square))
    }
}

arguments! {
    /// Points of the source with points of the target.
    pub struct Pairs<'a> {
        /// The source.
        pub sources: In<'a, Entry>,
        /// The target.
        pub targets: In<'a, Entry>,
        /// From [`Match`]. If this is empty, the two pair up in order where both are finite.
        pub matches: In<'a, u32>,
    }
}

impl Pairs<'_> {
    /// A source entry with its match, if it has one.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<(Entry, Entry)> {
        let other = if self.matches.is_empty() { position as u32 } else { self.matches.get(position) };
        let is_matched = other < UNMATCHED;
        let (source, target) =
            (self.sources.get(position), self.targets.get(if is_matched { other as usize } else { 0 }));
        (is_matched & (source.point().x < f32::INFINITY) & (target.point().x < f32::INFINITY))
            .then_some((source, target))
    }
}

arguments! {
    /// Lists the matches by index, and adds up the [`Moments`] of the matched source about the pivot.
    pub struct ListMatches<'a> {
        /// Ten sums.
        pub tiles: Tiles<'a>,
        /// One element.
        pub state: In<'a, State>,
        /// The input.
        pub pairs: Pairs<'a>,
        /// For each point of the source one of the target, or -1.
        pub indices: Out<'a, i32>,
    }
}

impl ListMatches<'_> {
    #[inline(always)]
    fn add(&self, position: usize, sums: &mut [f32; 10]) {
        let (pose, mut moments, mut index) = (self.state.get(0).pose, Moments(*sums), -1);
        if let Some((source, target)) = self.pairs.get(position) {
            moments.add(pose.apply(source.point()) - pose.pivot);
            index = target.index() as i32;
        }
        self.indices.set(self.pairs.sources.get(position).index() as usize, index);
        *sums = moments.0;
    }
}

entry_point!(map match_points: Match<'_>);
sum_kernel!(list_matches: ListMatches<'_>, 10);
