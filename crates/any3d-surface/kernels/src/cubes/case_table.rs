//! The triangles of each of a cell's 256 cases, derived at compile time.
//!
//! On each face, every run of outside corners is cut off by one segment. The rule sees only that face, so the two
//! cells that share it agree, and an ambiguous face joins its inside corners. The segments close into loops, and
//! each loop gets its shortest triangulation with no diagonal in a face, where the neighbour might draw it too.
//! Every edge of the mesh therefore has exactly two triangles.

/// A cell's edge in five bits: the x, y and z of its lower end, then whether its axis is past x, and past y.
#[derive(Clone, Copy)]
pub struct CellEdge(pub u32);

impl CellEdge {
    const BITS: u32 = 5;
    pub(crate) const CODES: u32 = 1 << Self::BITS;

    /// The edge between two corners, whose bits are their x, y and z.
    #[inline(always)]
    pub const fn between(a: u32, b: u32) -> Self {
        Self(a & b | ((a ^ b) - 1) << 3)
    }

    /// The lower end's offset along an axis: 0 or 1.
    #[inline(always)]
    pub const fn offset(self, axis: u32) -> u32 {
        self.0 >> axis & 1
    }

    /// 1 if the edge's own axis comes after `axis`, else 0.
    #[inline(always)]
    pub const fn is_past(self, axis: u32) -> u32 {
        self.0 >> (3 + axis) & 1
    }

    /// Twice a coordinate of the edge's middle.
    const fn middle(self, axis: u32) -> u32 {
        2 * self.offset(axis) + (self.is_past(0) + self.is_past(1) == axis) as u32
    }
}

/// Three edges in 15 bits, anticlockwise as seen from outside the surface. It is never zero.
#[derive(Clone, Copy)]
pub struct Triangle(pub u32);

impl Triangle {
    pub(crate) const BITS: u32 = 16;

    /// The edge of corner 0, 1 or 2.
    #[inline(always)]
    pub fn edge(self, corner: u32) -> CellEdge {
        CellEdge((self.0 >> (CellEdge::BITS * corner)) % CellEdge::CODES)
    }
}

/// The triangles of the case that has a bit for each inside corner.
#[inline(always)]
pub fn triangles(case: u8) -> impl Iterator<Item = Triangle> {
    let mut rest = TABLE[case as usize];
    core::iter::from_fn(move || {
        let first = rest as u16;
        rest >>= Triangle::BITS;
        (first != 0).then_some(Triangle(first as u32))
    })
}

/// One of a case's triangles.
#[inline(always)]
pub(crate) fn triangle(case: u8, which: u32) -> Triangle {
    Triangle(bytemuck::cast_ref::<_, [u16; 8]>(&TABLE[case as usize])[which as usize % 8] as u32)
}

/// The most triangles that a cell has.
pub(crate) const MAX_TRIANGLES: u32 = 5;

static TABLE: [u128; 256] = {
    let (mut table, mut case) = ([0; 256], 0);
    while case < 256 {
        table[case] = derive(case as u32);
        assert!(table[case] >> (Triangle::BITS * MAX_TRIANGLES) == 0);
        case += 1;
    }
    table
};

const fn derive(case: u32) -> u128 {
    let (mut next, mut triangles, mut start) = (segments(case), 0, 0);
    while start < next.len() {
        let (mut ring, mut len, mut at) = ([CellEdge(0); 12], 0, start);
        while let Some(edge) = next[at].take() {
            ring[len] = edge;
            len += 1;
            at = edge.0 as usize;
        }
        if len > 0 {
            assert!(shortest(&ring, 0, len - 1).0 < FORBIDDEN);
            triangles = triangulate(&ring, 0, len - 1, triangles);
        }
        start += 1;
    }
    triangles
}

/// For each crossed edge, the edge at which its segment ends.
const fn segments(case: u32) -> [Option<CellEdge>; 32] {
    let (mut next, mut face) = ([None; 32], 0);
    while face < 6 {
        let (axis, side) = (face / 2, face % 2);
        let (base, u, v) = (side << axis, 1 << ((axis + 2 - side) % 3), 1 << ((axis + 1 + side) % 3));
        // Anticlockwise as seen from outside the cell.
        let corners = [base, base | u, base | u | v, base | v];
        let mut first = 0;
        while first < 4 {
            if case >> corners[first] & 1 == 1 && case >> corners[(first + 1) % 4] & 1 == 0 {
                let mut last = first + 1;
                while case >> corners[(last + 1) % 4] & 1 == 0 {
                    last += 1;
                }
                let leaving = CellEdge::between(corners[last % 4], corners[(last + 1) % 4]);
                next[leaving.0 as usize] = Some(CellEdge::between(corners[first], corners[(first + 1) % 4]));
            }
            first += 1;
        }
        face += 1;
    }
    next
}

const FORBIDDEN: u32 = 1000;

/// The squared length of the diagonal from `from` to `to`, or nothing for a side of the loop.
const fn cost(ring: &[CellEdge], from: usize, to: usize) -> u32 {
    let (mut squared, mut axis) = (0, 0);
    while axis < 3 && to > from + 1 {
        let (a, b) = (ring[from].middle(axis), ring[to].middle(axis));
        squared += if a == b && a != 1 { FORBIDDEN } else { a.abs_diff(b).pow(2) };
        axis += 1;
    }
    squared
}

/// The least cost of the polygon from `from` to `to`, and the third corner of the triangle on that chord.
const fn shortest(ring: &[CellEdge], from: usize, to: usize) -> (u32, usize) {
    let (mut best, mut apex) = ((0, from), from + 1);
    while apex < to {
        let total = cost(ring, from, apex)
            + cost(ring, apex, to)
            + shortest(ring, from, apex).0
            + shortest(ring, apex, to).0;
        if apex == from + 1 || total < best.0 {
            best = (total, apex);
        }
        apex += 1;
    }
    best
}

const fn triangulate(ring: &[CellEdge], from: usize, to: usize, earlier: u128) -> u128 {
    if to == from + 1 {
        return earlier;
    }
    let apex = shortest(ring, from, to).1;
    let triangle = ring[from].0 | ring[apex].0 << CellEdge::BITS | ring[to].0 << (2 * CellEdge::BITS);
    triangulate(ring, apex, to, triangulate(ring, from, apex, earlier << Triangle::BITS | triangle as u128))
}
