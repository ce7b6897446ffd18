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
        /// The bits, with the lattice's padding.
        pub words: In<'a, u32>,
        /// Their arrangement.
        pub lattice: Lattice,
    }
}

/// A word and its neighbours, some of which may lie beyond the lattice.
pub(crate) struct Words {
    /// The rows at y + 0 or 1 and z + 0 or 1, with y fastest.
    pub rows: [u32; 4],
    /// The words that follow them.
    pub following: [u32; 4],
}

/// A word and its neighbours, and which of them are real.
pub(crate) struct Neighbourhood {
    pub words: Words,
    /// For each axis, the points that have a next one.
    edges: [u32; 3],
}

impl Signs<'_> {
    #[inline(always)]
    pub(crate) fn words_around(&self, word: u32) -> Words {
        let (row, slab) = self.lattice.strides();
        let (word, row, slab) = (word as usize, row as usize, slab as usize);
        // One check of the bounds serves all eight loads.
        let near = self.words.slice(word..word + row + slab + 2);
        Words {
            rows: [near.get(0), near.get(row), near.get(slab), near.get(row + slab)],
            following: [near.get(1), near.get(row + 1), near.get(slab + 1), near.get(row + slab + 1)],
        }
    }

    #[inline(always)]
    pub(crate) fn neighbourhood(&self, word: u32, words: Words) -> Neighbourhood {
        let ([x, y, z], [width, height, depth]) = (self.lattice.point(word), self.lattice.size());
        let all_if = |condition: bool| if condition { !0 } else { 0 };
        Neighbourhood {
            words,
            edges: [lowest_bits(width - 1 - x), all_if(y + 1 < height), all_if(z + 1 < depth)],
        }
    }
}

impl Words {
    /// One cell's row in the case table.
    #[inline(always)]
    pub fn case(&self, bit: u32) -> u8 {
        let (mut case, Words { rows, following }) = (0, self);
        for row in 0..4 {
            // Each row's two bits enter at the top, which takes a GPU two funnel shifts.
            let pair = (((following[row] as u64) << 32 | rows[row] as u64) >> (bit % 32)) as u32;
            case = case >> 2 | pair << 30;
        }
        (case >> 24) as u8
    }

    /// Whether all points are on one side, as in most of a volume. That is known without the word's coordinates.
    #[inline(always)]
    pub fn are_uniform(&self) -> bool {
        let ([a, b, c, d], [e, f, g, h]) = (self.rows, self.following);
        let (any, all) = (a | b | c | d | (e | f | g | h) & 1, a & b & c & d & (e & f & g & h | !1));
        any == 0 || all == !0
    }
}

impl Neighbourhood {
    /// One corner of each of the 32 cells. The bits of `corner` are its x, y and z.
    #[inline(always)]
    fn corner(&self, corner: usize) -> u32 {
        let (row, following) = (self.words.rows[corner / 2], self.words.following[corner / 2]);
        if corner.is_multiple_of(2) { row } else { row >> 1 | following << 31 }
    }

    /// For each corner, those of `cells` in which it is outside.
    #[inline(always)]
    fn outside(&self, cells: u32) -> [u32; 8] {
        let at = |corner| !self.corner(corner) & cells;
        [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
    }

    /// For each axis, the points whose edge the surface crosses.
    #[inline(always)]
    pub fn crossed_edges(&self) -> [u32; 3] {
        let (own, [x, y, z]) = (self.corner(0), self.edges);
        [(own ^ self.corner(1)) & x, (own ^ self.corner(2)) & y, (own ^ self.corner(4)) & z]
    }

    /// The cells that the surface passes through.
    #[inline(always)]
    pub fn crossed_cells(&self) -> u32 {
        let [a, b, c, d, e, f, g, h] = self.outside(!0);
        let mixed = (a | b | c | d | e | f | g | h) & !(a & b & c & d & e & f & g & h);
        mixed & self.edges[0] & self.edges[1] & self.edges[2]
    }

    /// The number of triangles in each of the 32 cells, without looking any of them up.
    ///
    /// A loop through n edges makes n - 2 triangles, and Euler's formula for the outside part of the cube's surface
    /// counts the loops. What remains is: outside corners, less 2 for each face that is wholly outside, less 4 if
    /// six outside corners form a ring.
    #[inline(always)]
    pub fn triangle_counts(&self) -> TriangleCounts {
        let outside = self.outside(self.crossed_cells());
        let (first, first_carry) = add_bits(outside[0], outside[1], outside[2]);
        let (second, second_carry) = add_bits(outside[3], outside[4], outside[5]);
        let (third, third_carry) = add_bits(first, second, outside[6]);
        let (ones, last_carry) = add_bits(third, outside[7], 0);
        let (some_twos, some_fours) = add_bits(first_carry, second_carry, third_carry);
        let (twos, more_fours) = add_bits(some_twos, last_carry, 0);
        let fours = some_fours | more_fours;

        // Opposite faces of a crossed cell are never both outside.
        let face = |[a, b, c, d]: [usize; 4]| outside[a] & outside[b] & outside[c] & outside[d];
        let (one_face, two_faces) = add_bits(
            face([0, 2, 4, 6]) | face([1, 3, 5, 7]),
            face([0, 1, 4, 5]) | face([2, 3, 6, 7]),
            face([0, 1, 2, 3]) | face([4, 5, 6, 7]),
        );
        let rings = fours & twos & !ones & !(one_face | two_faces);
        let borrow = one_face & !twos;
        TriangleCounts([ones, twos ^ one_face, fours ^ rings ^ two_faces ^ borrow])
    }
}

/// A number for each of 32 cells: the words hold its ones, its twos and its fours.
#[derive(Clone, Copy)]
pub(crate) struct TriangleCounts([u32; 3]);

impl TriangleCounts {
    #[inline(always)]
    pub fn total(self) -> u32 {
        self.0[0].count_ones() + 2 * self.0[1].count_ones() + 4 * self.0[2].count_ones()
    }

    #[inline(always)]
    pub fn of_cell(self, bit: u32) -> u32 {
        (self.0[0] >> bit & 1) + 2 * (self.0[1] >> bit & 1) + 4 * (self.0[2] >> bit & 1)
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
            let cell = Neighbourhood { words: Words { rows, following: [0; 4] }, edges: [1, !0, !0] };
            assert_eq!(cell.words.case(0), case);
            assert_eq!(cell.triangle_counts().total() as usize, triangles(case).count(), "case {case}");
        }
    }
}
