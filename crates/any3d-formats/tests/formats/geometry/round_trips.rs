//! What is written reads back.

use any3d_formats::GeometryEncoding::*;

use super::support::*;

/// The last spans several blocks of every reader and writer.
const COUNTS: [usize; 4] = [0, 1, 40, 20_000];

#[test]
fn ply_keeps_everything() {
    for (seed, count) in (0..).zip(COUNTS) {
        for (encoding, is_survey) in
            [Ascii, Binary, BigEndian].into_iter().flat_map(|e| [(e, false), (e, true)])
        {
            let mesh = mesh(seed, count, is_survey);
            assert!(round_trip("a.ply", &mesh, encoding) == mesh, "{count} {encoding:?}");
        }
    }
}
