//! The exact Euclidean distance transform, in integers and in place.
//!
//! Each voxel finds the nearest site in its row along z from a mask of bits. Then a lane takes each line along y, and
//! then along x, and finds the lower envelope of its parabolas (Meijster, Roerdink and Hesselink, 2000).
//! Neighbouring lanes are neighbours along z throughout, so their loads coalesce.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

use crate::lattice::{Block, Lattice, NO_VOXEL};

arguments! {
    /// Finds the voxel of a block that holds each point.
    pub struct Locate<'a> {
        /// The input.
        pub points: Coordinates<'a>,
        /// Where the voxels lie.
        pub lattice: Lattice,
        /// Their numbers.
        pub block: Block,
        /// One for each point. May be empty.
        pub places: Out<'a, u32>,
        /// One for each voxel, set where there is a point. May be empty.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for Locate<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let place = self.block.place(self.lattice.cell_of(self.points.get(index)));
        if !self.places.is_empty() {
            self.places.set(index, place);
        }
        if (place as usize) < self.flags.len() {
            self.flags.set(place as usize, 1);
        }
    }
}

arguments! {
    /// Packs 32 flags into each word.
    pub struct PackSites<'a> {
        /// Not zero at the sites.
        pub flags: In<'a, u8>,
        /// The result.
        pub words: Out<'a, u32>,
    }
}

impl MapKernel for PackSites<'_> {
    #[inline(always)]
    fn run(&self, word: usize) {
        let flags = self.flags.slice(32 * word..self.flags.len().min(32 * word + 32));
        self.words.set(word, (0..flags.len()).fold(0, |bits, at| bits | ((flags.get(at) != 0) as u32) << at));
    }
}

arguments! {
    /// Finds the nearest site in each voxel's row along z.
    pub struct NearestInRows<'a> {
        /// From [`PackSites`].
        pub words: In<'a, u32>,
        /// The voxels' numbers.
        pub block: Block,
        /// The result.
        pub nearest: Out<'a, u32>,
    }
}

impl MapKernel for NearestInRows<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let place = index as u32;
        let first = place - self.block.cell(place)[2] as u32;
        let (end, own) = (first + self.block.size[2], self.words.get(index / 32));

        let (mut word, mut bits) = (place / 32, own & u32::MAX >> (31 - place % 32));
        while bits == 0 && 32 * word > first {
            word -= 1;
            bits = self.words.get(word as usize);
        }
        let below = (32 * word + 31).wrapping_sub(bits.leading_zeros());
        let has_below = (bits != 0) & (below >= first);

        // Only a site above that is strictly nearer counts.
        let end = if has_below { end.min(2 * place - below) } else { end };
        (word, bits) = (place / 32, own & u32::MAX << (place % 32));
        while bits == 0 && 32 * word + 32 < end {
            word += 1;
            bits = self.words.get(word as usize);
        }
        let above = 32 * word + bits.trailing_zeros();
        let otherwise = if has_below { below } else { NO_VOXEL };
        self.nearest.set(index, if (bits != 0) & (above < end) { above } else { otherwise });
    }
}

arguments! {
    /// Gives each voxel the nearest of the sites that the voxels of its line hold.
    pub struct NearestInLines<'a> {
        /// The voxels' numbers.
        pub block: Block,
        /// The first voxels of the lines: the block with a size of 1 along them.
        pub starts: Block,
        /// Whether lines run along x, or else y.
        pub is_along_x: bool,
        /// Read and replaced.
        pub nearest: Out<'a, u32>,
    }
}

/// A site, whose squared distance from position `p` of the line is `p² - 2 p position + height`.
#[derive(Clone, Copy)]
struct Parabola {
    site: u32,
    position: i32,
    height: i32,
}

impl Parabola {
    /// Whether this one is strictly nearer to a position than an earlier one.
    #[inline(always)]
    fn beats(self, earlier: Self, position: i32) -> bool {
        self.height - earlier.height < 2 * position * (self.position - earlier.position)
    }
}

impl MapKernel for NearestInLines<'_> {
    #[inline(always)]
    fn run(&self, line: usize) {
        let (start, [long, wide, high]) = (self.starts.cell(line as u32), self.block.size);
        let (len, stride) = if self.is_along_x { (long as i32, wide * high) } else { (wide as i32, high) };
        let first = self.block.place(start);
        let slot = |position: i32| (first + position as u32 * stride) as usize;
        let parabola = |site: u32| {
            let cell = self.block.cell(site);
            let [x, y, z] = [cell[0] - start[0], cell[1] - start[1], cell[2] - start[2]];
            Parabola { site, position: if self.is_along_x { x } else { y }, height: x * x + y * y + z * z }
        };
        let stacked = |depth: i32| parabola(self.nearest.get(slot(depth)));
        // The first position at which one parabola beats an earlier one that wins at zero.
        let takeover = |later: Parabola, earlier: Parabola| {
            ((later.height - earlier.height) as u32 / (2 * (later.position - earlier.position)) as u32) as i32
                + 1
        };

        // Each parabola on the stack wins some position, so the stack fits in the part of the line that is free.
        let (mut count, mut top, mut top_from) = (0, parabola(first), 0);
        for position in 0..len {
            let site = self.nearest.get(slot(position));
            if site == NO_VOXEL {
                continue;
            }
            let new = parabola(site);
            while count > 0 && new.beats(top, top_from) {
                count -= 1;
                if count > 0 {
                    top = stacked(count - 1);
                    top_from = if count > 1 { takeover(top, stacked(count - 2)) } else { 0 };
                }
            }
            let from = if count > 0 { takeover(new, top) } else { 0 };
            if from < len {
                self.nearest.set(slot(count), site);
                (count, top, top_from) = (count + 1, new, from);
            }
        }
        if count == 0 {
            return;
        }
        let mut under = stacked((count - 2).max(0));
        for position in (0..len).rev() {
            if count > 1 && !top.beats(under, position) {
                count -= 1;
                (top, under) = (under, stacked((count - 2).max(0)));
            }
            self.nearest.set(slot(position), top.site);
        }
    }
}

arguments! {
    /// Reads voxels' nearest sites, and measures how far they are.
    pub struct Measure<'a> {
        /// The site of each voxel.
        pub nearest: In<'a, u32>,
        /// The voxels' numbers.
        pub block: Block,
        /// The voxels to read, or nothing for all.
        pub places: In<'a, u32>,
        /// The side of a voxel.
        pub voxel_size: f32,
        /// May be empty.
        pub sites: Out<'a, u32>,
        /// In voxels. May be empty.
        pub squares: Out<'a, u32>,
        /// May be empty.
        pub distances: Out<'a, f32>,
    }
}

impl MapKernel for Measure<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let place = if self.places.is_empty() { index as u32 } else { self.places.get(index) };
        let site = if place == NO_VOXEL { NO_VOXEL } else { self.nearest.get(place as usize) };
        let (mut square, mut distance) = (u32::MAX, if place == NO_VOXEL { f32::NAN } else { f32::INFINITY });
        if site != NO_VOXEL {
            let ([x, y, z], [i, j, k]) = (self.block.cell(place), self.block.cell(site));
            square = ((x - i) * (x - i) + (y - j) * (y - j) + (z - k) * (z - k)) as u32;
            distance = math::sqrt(square as f32) * self.voxel_size;
        }
        if !self.sites.is_empty() {
            self.sites.set(index, site);
        }
        if !self.squares.is_empty() {
            self.squares.set(index, square);
        }
        if !self.distances.is_empty() {
            self.distances.set(index, distance);
        }
    }
}

entry_point!(map locate: Locate<'_>);
entry_point!(map pack_sites: PackSites<'_>);
entry_point!(map nearest_in_rows: NearestInRows<'_>);
entry_point!(map nearest_in_lines: NearestInLines<'_>);
entry_point!(map measure: Measure<'_>);
