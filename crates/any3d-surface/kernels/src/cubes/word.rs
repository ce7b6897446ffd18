//! What the sign bits say about 32 neighbouring points of a row, and about the cells above them.

use any3d_device::{In, arguments};

use super::Lattice;

/// A word whose `count` lowest bits are set, or all of them.
#[inline(always)]
pub(crate) fn lowest_bits(count: u32) -> u32 {
    if count >= 32 { !0 } else { (1 << count) - 1 }
}

/// Adds three bits in each of the 32 places, and gives the low and the high bits of the sums.
#[inline(always)]
fn add_bits(a: u32, b: u32, c: u32) -> (u32, u32) {
    (a ^ b ^ c, a & b | c & (a | b))
}

arguments! {
    /// One bit for each lattice point, set where it is inside.
    pub struct Signs<'a> {
        /// The bits.
        pub words: In<'a, u32>,
        /// Their arrangement.
        pub lattice: Lattice,
    }
}

/// A word and its neighbours. At the lattice's upper faces a row stands in for the one that is missing.
pub(crate) struct Neighbourhood {
    /// The rows at y + 0 or 1 and z + 0 or 1, with y fastest.
    rows: [u32; 4],
    /// The words that follow them.
    following: [u32; 4],
    /// The points that have a neighbour along x.
    x_edges: u32,
    /// Whether there is a next row and a next slab.
    has_cells: bool,
}

impl Signs<'_> {
    #[inline(always)]
    pub(crate) fn neighbourhood(&self, word: u32) -> Neighbourhood {
        let ([x, y, z], [width, height, depth]) = (self.lattice.point(word), self.lattice.size());
        let (row, slab) = self.lattice.strides();
        let (has_row, has_slab) = (y + 1 < height, z + 1 < depth);
        let (row, slab) = (if has_row { row } else { 0 }, if has_slab { slab } else { 0 });
        // The last word of a row stands in for its follower too, whose bit no edge reaches.
        let next = (x + 32 < width) as u32;
        let load = |offset: u32| self.words.get((word + offset) as usize);
        Neighbourhood {
            rows: [load(0), load(row), load(slab), load(row + slab)],
            following: [load(next), load(row + next), load(slab + next), load(row + slab + next)],
            x_edges: lowest_bits(width - 1 - x),
            has_cells: has_row & has_slab,
        }
    }
}

impl Neighbourhood {
    /// One corner of each of the 32 cells. The bits of `corner` are its x, y and z.
    #[inline(always)]
    fn corner(&self, corner: usize) -> u32 {
        let row = corner / 2;
        if corner.is_multiple_of(2) {
            self.rows[row]
        } else {
            self.rows[row] >> 1 | self.following[row] << 31
        }
    }

    /// For each axis, the points whose edge the surface crosses.
    #[inline(always)]
    pub fn crossed_edges(&self) -> [u32; 3] {
        let own = self.corner(0);
        [(own ^ self.corner(1)) & self.x_edges, own ^ self.corner(2), own ^ self.corner(4)]
    }

    /// The cells that the surface passes through.
    #[inline(always)]
    pub fn crossed_cells(&self) -> u32 {
        let mixed = (1..8).fold(0, |mixed, corner| mixed | self.corner(0) ^ self.corner(corner));
        if self.has_cells { mixed & self.x_edges } else { 0 }
    }

    /// One cell's row in the case table.
    #[inline(always)]
    pub fn case(&self, bit: u32) -> u8 {
        let pair = |row: usize| {
            (((self.following[row] as u64) << 32 | self.rows[row] as u64) >> (bit % 32)) as u32 & 3
        };
        (pair(0) | pair(1) << 2 | pair(2) << 4 | pair(3) << 6) as u8
    }

    /// The number of triangles in all 32 cells, without looking any of them up.
    ///
    /// A loop through n edges makes n - 2 triangles, and Euler's formula for the outside part of the cube's surface
    /// counts the loops. What remains is: outside corners, less 2 for each face that is wholly outside, less 4 if
    /// six outside corners form a ring.
    #[inline(always)]
    pub fn triangle_count(&self) -> u32 {
        let crossed = self.crossed_cells();
        let outside = |corner| !self.corner(corner) & crossed;
        let (first, first_carry) = add_bits(outside(0), outside(1), outside(2));
        let (second, second_carry) = add_bits(outside(3), outside(4), outside(5));
        let (third, third_carry) = add_bits(first, second, outside(6));
        let (ones, last_carry) = add_bits(third, outside(7), 0);
        let (some_twos, some_fours) = add_bits(first_carry, second_carry, third_carry);
        let (twos, more_fours) = add_bits(some_twos, last_carry, 0);
        let fours = some_fours | more_fours;

        // Opposite faces of a crossed cell are never both outside.
        let face = |[a, b, c, d]: [usize; 4]| outside(a) & outside(b) & outside(c) & outside(d);
        let (one_face, two_faces) = add_bits(
            face([0, 2, 4, 6]) | face([1, 3, 5, 7]),
            face([0, 1, 4, 5]) | face([2, 3, 6, 7]),
            face([0, 1, 2, 3]) | face([4, 5, 6, 7]),
        );
        let rings = fours & twos & !ones & !(one_face | two_faces);
        ones.count_ones() + 2 * twos.count_ones() + 4 * (fours & !rings).count_ones()
            - 2 * one_face.count_ones()
            - 4 * two_faces.count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::super::case_table::triangles;
    use super::*;

    #[test]
    fn the_formula_counts_the_triangles_of_every_case() {
        for case in 0..=255_u8 {
            let rows = [0, 2, 4, 6].map(|shift| u32::from(case >> shift & 3));
            let cell = Neighbourhood { rows, following: [0; 4], x_edges: 1, has_cells: true };
            assert_eq!(cell.case(0), case);
            assert_eq!(cell.triangle_count() as usize, triangles(case).count(), "case {case}");
        }
    }
}
