//! Whether a convex set comes near the origin, after Gilbert, Johnson and Keerthi (1988).
//!
//! Only a separating plane gives a no, so rounding can never hide a collision.

use any3d_device::rolled;

use crate::vector::{Wide, greater, lesser};

/// A search that has not ended by then is circling within rounding error of the limit.
const MAX_STEPS: u32 = 32;

/// The point of a segment that is nearest to the origin.
#[inline(always)]
fn on_edge(from: Wide, to: Wide) -> Wide {
    let edge = to - from;
    let (progress, squared) = (-from.dot(edge), edge.squared());
    // Unlike a sum along the edge, this is square to it however near the origin is.
    let foot = edge.cross(from.cross(edge)) * (1.0 / squared);
    from.or_else(progress <= 0.0, to.or_else(progress >= squared, foot))
}

/// The foot of the origin on a triangle's plane, and whether it is inside the triangle.
#[inline(always)]
fn on_face(a: Wide, b: Wide, c: Wide) -> (Wide, bool) {
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let (area, turned) = (normal.squared(), normal.cross(a));
    let (toward_b, toward_c) = (-turned.dot(ac), turned.dot(ab));
    let has_area = area > 1e-20 * ab.squared() * ac.squared();
    (
        normal * (normal.dot(a) / area),
        has_area & (toward_b >= 0.0) & (toward_c >= 0.0) & (toward_b + toward_c <= area),
    )
}

/// Whether the set with this point, and this farthest point in each direction, comes within `reach` of the origin.
/// Up to `slack` beyond that, the answer may be yes too. `support` also gets the number of the step.
#[inline(always)]
pub(super) fn comes_within(start: Wide, support: impl Fn(Wide, u32) -> Wide, reach: f64, slack: f64) -> bool {
    // The simplex, in which corners may repeat.
    let (mut nearest, mut a, mut b, mut c) = (start, start, start, start);
    let (near_enough, too_far) =
        ((reach + slack) * (reach + slack), (reach + 0.5 * slack) * (reach + 0.5 * slack));
    for step in rolled(MAX_STEPS) {
        if nearest.squared() <= near_enough {
            break;
        }
        let new = support(-nearest, step);
        let clearance = new.dot(nearest);
        if (clearance > 0.0) & (clearance * clearance > too_far * nearest.squared()) {
            return false;
        }

        // The origin is in the tetrahedron if it cuts it into four volumes of one sign.
        let base = -a.dot(b.cross(c));
        let (mut least_volume, mut most_volume) = (base, base);
        let (mut least, mut best_turn, mut is_face) = (f64::INFINITY, 0, false);
        for turn in rolled(3) {
            let foot = on_edge(new, a);
            if foot.squared() < least {
                (nearest, least, best_turn, is_face) = (foot, foot.squared(), turn, false);
            }
            let (foot, is_inside) = on_face(new, a, b);
            if is_inside & (foot.squared() <= least) {
                (nearest, least, best_turn, is_face) = (foot, foot.squared(), turn, true);
            }
            let volume = new.dot(a.cross(b));
            (least_volume, most_volume) = (lesser(least_volume, volume), greater(most_volume, volume));
            (a, b, c) = (b, c, a);
        }
        let size = new.taxicab() + a.taxicab() + b.taxicab() + c.taxicab();
        if greater(least_volume, -most_volume) > 1e-15 * size * size * size {
            break;
        }
        let first = a.or_else(best_turn == 0, b.or_else(best_turn == 1, c));
        let second = b.or_else(best_turn == 0, c.or_else(best_turn == 1, a));
        (a, b, c) = (new, first, second.or_else(is_face, first));
    }
    true
}
