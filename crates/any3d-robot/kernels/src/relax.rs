//! Distances from one node, by Bellman and Ford's rounds over a list of the nodes that may improve.
//!
//! A team of lanes takes a listed node, lowers its distance from the edges that enter it, and lists the nodes that
//! gain from that for the next round. Only that team writes the distance, so no 64-bit atomic is needed. Rounded
//! addition is monotonic, so any order of work ends at the distances that Dijkstra's method gives, bit for bit.

use any3d_device::{GroupKernel, Lane, MapKernel, Out, SharedMemory, SoloLane, arguments, entry_point};

use crate::edges::Edges;

const LANES: u32 = 256;
const TEAM: u32 = 8;

/// The nodes that a group takes at once.
pub const GROUP_NODES: u32 = LANES / TEAM;

/// The longest list with which one group goes on alone, since a barrier costs less than a launch.
pub const NARROW: u32 = 2 * GROUP_NODES;

/// The lists' lengths take turns in this many counters. The word after them is the next round.
pub const COUNTERS: usize = 3;

arguments! {
    /// What lasts from round to round.
    pub struct Frontier<'a> {
        /// The shortest distance to each node so far.
        pub distances: Out<'a, f64>,
        /// The last round for which each node was listed.
        pub listed_for: Out<'a, u32>,
        /// The lists of even and odd rounds, with room for all nodes in each.
        pub lists: Out<'a, u32>,
        /// See [`COUNTERS`].
        pub progress: Out<'a, u32>,
    }
}

impl Frontier<'_> {
    #[inline(always)]
    fn list_of(&self, round: u32) -> usize {
        round as usize % 2 * self.distances.len()
    }

    #[inline(always)]
    fn counter_of(round: u32) -> usize {
        (round % COUNTERS as u32) as usize
    }
}

arguments! {
    /// Readies a node for round 0, which lists only the start.
    pub struct Begin<'a> {
        /// Its `progress` starts as zeros.
        pub frontier: Frontier<'a>,
        /// The node at distance zero.
        pub start: u32,
    }
}

impl MapKernel for Begin<'_> {
    #[inline(always)]
    fn run(&self, node: usize) {
        self.frontier.distances.set(node, f64::INFINITY);
        self.frontier.listed_for.set(node, 0);
        if node == 0 {
            self.frontier.lists.set(0, self.start);
            self.frontier.progress.set(0, 1);
        }
    }
}

arguments! {
    /// Runs one round, or with a single group as many as stay narrow.
    pub struct Relax<'a> {
        /// The graph.
        pub forward: Edges<'a>,
        /// The graph with its edges turned.
        pub backward: Edges<'a>,
        /// The state.
        pub frontier: Frontier<'a>,
        /// If this is a node, distances beyond its own may be left too high.
        pub goal: u32,
        /// The first round.
        pub round: u32,
        /// The most rounds to run, which is 1 unless there is a single group.
        pub rounds: u32,
        /// The groups of the launch.
        pub groups: u32,
    }
}

/// The distance of the goal, beyond which nothing matters.
#[inline(always)]
pub(crate) fn horizon(goal: u32, nodes: usize, distance: impl Fn(usize) -> f64) -> f64 {
    if (goal as usize) < nodes { distance(goal as usize) } else { f64::INFINITY }
}

impl Relax<'_> {
    /// All lanes of the wave call this, and those of a team with the same node or none.
    #[inline(always)]
    fn visit(&self, lane: &impl Lane, team: u32, round: u32, node: Option<u32>) {
        let Frontier { distances, listed_for, lists, progress } = self.frontier;
        let place = lane.index() % team;
        let (mut best, mut old) = (if round == 0 { 0.0 } else { f64::INFINITY }, 0.0);
        if let Some(node) = node {
            old = distances.get(node as usize);
            let mut edges = self.backward.leaving(node);
            while edges.start + place < edges.end {
                let (other, weight) = self.backward.follow(edges.start + place);
                let offer = distances.get(other as usize) + weight;
                best = if offer < best { offer } else { best };
                edges.start += team;
            }
        }
        for step in 0..team.ilog2() {
            let half = |shift: u32| {
                u64::from(lane.shuffle((best.to_bits() >> shift) as u32, lane.index() ^ 1 << step)) << shift
            };
            let offer = f64::from_bits(half(32) | half(0));
            best = if offer < best { offer } else { best };
        }
        // The whole team has read the old distance before it changes.
        lane.wave_barrier();
        let Some(node) = node.filter(|_| best < old) else { return };
        if place == 0 {
            distances.set(node as usize, best);
        }
        let horizon = horizon(self.goal, distances.len(), |goal| distances.get(goal));
        let (mut edges, next) = (self.forward.leaving(node), round + 1);
        while edges.start + place < edges.end {
            let (other, weight) = self.forward.follow(edges.start + place);
            let gains = best + weight < distances.get(other as usize) && best + weight <= horizon;
            if gains && listed_for.atomic(other as usize).max(next) < next {
                let at = progress.atomic(Frontier::counter_of(next)).add(1);
                lists.set(self.frontier.list_of(next) + at as usize, other);
            }
            edges.start += team;
        }
    }

    #[inline(always)]
    fn run_in_teams(&self, lane: &impl Lane, team: u32) {
        let Frontier { lists, progress, .. } = self.frontier;
        let (teams, is_leader) = (lane.group_size() / team, lane.group() == 0 && lane.index() == 0);
        for round in self.round..self.round + self.rounds {
            if is_leader {
                progress.atomic(Frontier::counter_of(round + 2)).store(0);
            }
            let count = lane.uniform(progress.atomic(Frontier::counter_of(round)).load());
            if count == 0 || (round > self.round && count > NARROW) {
                return;
            }
            let mut first = lane.group() as u32 * teams;
            while first < count {
                let at = first + lane.index() / team;
                let node = (at < count).then(|| lists.get(self.frontier.list_of(round) + at as usize));
                self.visit(lane, team, round, node);
                first += self.groups * teams;
            }
            if is_leader {
                progress.set(COUNTERS, round + 1);
            }
            lane.barrier();
        }
    }
}

impl GroupKernel for Relax<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        self.run_in_teams(lane, TEAM);
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.run_in_teams(&SoloLane { group }, 1);
    }
}

entry_point!(map begin: Begin<'_>);
entry_point!(group relax: Relax<'_>);
