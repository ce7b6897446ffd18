//! The expectation step of FilterReg: a Gaussian filter of the target, read at each point of the source.
//!
//! The filter walks the target's index, and takes a node that is no wider than sigma as one mass. So a point costs
//! about the same however large sigma is, and sigma can change from round to round with nothing built anew.

use any3d_cloud_kernels::index::Entry;
use any3d_cloud_kernels::index::pyramid::{LEAF, Pyramid};
use any3d_cloud_kernels::sum_kernel;
use any3d_cloud_kernels::sums::Tiles;
use any3d_device::linear::Vec3;
use any3d_device::math::{exp, fma, max};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::state::State;
use crate::terms::{Correlation, SUMS, Terms};

/// The Gaussian ends at so many sigmas.
pub const REACH: f32 = 3.0;

/// The sum that holds the squared weighted misses. A [`Correlation`] leaves it free.
pub const RESIDUAL: usize = SUMS - 1;

/// The density at which a point is as likely an outlier as not, where one point's Gaussian peaks at 1.
const OUTLIER_DENSITY: f32 = 0.2;

arguments! {
    /// Finds the masses of one level of a tree, from those of the level below.
    pub struct WeighNodes<'a> {
        /// The target.
        pub tree: Pyramid<'a>,
        /// The level's first node, which is also its length.
        pub first: u32,
        /// For each node the mean of its finite points, with their number as the index.
        pub masses: Out<'a, Entry>,
    }
}

#[inline(always)]
fn merged(a: Entry, b: Entry) -> Entry {
    let count = a.index() + b.index();
    let mean = a.point().plus_scaled(b.point() - a.point(), b.index() as f32 / count as f32);
    if b.index() == 0 { a } else { Entry::new(mean, count) }
}

impl MapKernel for WeighNodes<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (node, mut mass) = (self.first as usize + index, Entry::new(Vec3::ZERO, 0));
        if self.first < self.tree.first_leaf {
            mass = merged(self.masses.get(2 * node), self.masses.get(2 * node + 1));
        } else {
            for position in index * LEAF..self.tree.entries.len().min((index + 1) * LEAF) {
                let point = self.tree.entries.get(position).point();
                mass = merged(mass, Entry::new(point, point.is_finite() as u32));
            }
        }
        self.masses.set(node, mass);
    }
}

arguments! {
    /// The variance of the Gaussians.
    pub struct Variance {
        /// That of the first round.
        pub initial: f32,
        /// It falls no lower.
        pub least: f32,
    }
}

impl Variance {
    /// The most likely variance, by the sums of the round before.
    #[inline(always)]
    pub fn after(self, state: &State) -> f32 {
        if state.steps == 0 {
            self.initial
        } else {
            max(state.terms.squares / (3.0 * state.terms.count), self.least)
        }
    }
}

arguments! {
    /// Adds up the [`Terms`] with a [`Correlation`]. A point counts by its chance of being an inlier, and its square
    /// is the expected one.
    pub struct SumMixture<'a> {
        /// The result.
        pub tiles: Tiles<'a>,
        /// One element.
        pub state: In<'a, State>,
        /// The source.
        pub sources: In<'a, Entry>,
        /// The target.
        pub tree: Pyramid<'a>,
        /// From [`WeighNodes`].
        pub masses: In<'a, Entry>,
        /// The Gaussians' variance.
        pub variance: Variance,
    }
}

impl SumMixture<'_> {
    /// The target's density at a place, and the sums of the misses and their squares that are weighted by it.
    #[inline(always)]
    fn filter(&self, point: Vec3, variance: f32) -> (f32, Vec3, f32) {
        let (reach, falloff) = (REACH * REACH * variance, -0.5 / variance);
        let (mut density, mut misses, mut squares, mut node) = (0.0, Vec3::ZERO, 0.0, 1);
        let mut add = |other: Vec3, count: f32| {
            let miss = point - other;
            if miss.dot(miss) < reach {
                let weight = count * exp(miss.dot(miss) * falloff);
                (density, misses) = (density + weight, misses.plus_scaled(miss, weight));
                squares = fma(miss.dot(miss), weight, squares);
            }
        };
        loop {
            let bounds = self.tree.node(node);
            if bounds.key(point).square() < reach {
                if bounds.squared_diameter() <= variance {
                    let mass = self.masses.get(node as usize);
                    add(mass.point(), mass.index() as f32);
                } else if node < self.tree.first_leaf {
                    node *= 2;
                    continue;
                } else {
                    let leaf = self.tree.leaf((node - self.tree.first_leaf) * LEAF as u32);
                    (0..LEAF).for_each(|at| add(leaf.get(at).point(), 1.0));
                }
            }
            // On to the next sibling, of this node or else of the nearest ancestor that has one.
            node = (node + 1) >> (node + 1).trailing_zeros();
            if node == 1 {
                return (density, misses, squares);
            }
        }
    }

    #[inline(always)]
    fn add(&self, position: usize, sums: &mut [f32; SUMS]) {
        let state = self.state.get(0);
        let point = state.pose.apply(self.sources.get(position).point());
        if state.is_done != 0 || !point.is_finite() {
            return;
        }
        let (density, misses, squares) = self.filter(point, self.variance.after(&state));
        if density > 0.0 {
            let (lever, miss) = (point - state.pose.pivot, misses * (1.0 / density));
            let (chance, mut terms) =
                (density / (density + OUTLIER_DENSITY), bytemuck::cast::<_, Terms>(*sums));
            (terms.count, terms.squares) =
                (terms.count + chance, fma(chance, squares / density, terms.squares));
            terms.levers = terms.levers.plus_scaled(lever, chance);
            let mut correlation: Correlation = bytemuck::cast(terms.system);
            correlation.add(lever, miss, chance);
            terms.system = bytemuck::cast(correlation);
            *sums = bytemuck::cast(terms);
            sums[RESIDUAL] = fma(chance * chance, miss.dot(miss), sums[RESIDUAL]);
        }
    }
}

entry_point!(map weigh_nodes: WeighNodes<'_>);
sum_kernel!(sum_mixture: SumMixture<'_>, SUMS);
